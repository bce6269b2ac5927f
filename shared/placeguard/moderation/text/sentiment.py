"""Eight measures of tone, from -1 to 1, in place of the paper's eight sentiment tools."""

import math

import numpy as np
from numba import njit

from placeguard.moderation.kernel_loading import quick_to_load
from placeguard.moderation.text.characters import ALPHANUMERIC, CODE
from placeguard.moderation.text.columns import At
from placeguard.moderation.text.dictionary import Listed
from placeguard.moderation.text.ragged import Array, int64
from placeguard.moderation.text.tokens import Kind

# VADER's constants (Hutto and Gilbert, 2014).
_NEGATED = -0.74
_NEGATION_REACH = 3
_SATURATION = 15
_STRONGEST = 4

_MOUTHS = np.zeros(128, np.int64)
_MOUTHS[list(b")]dp3*")] = 1
_MOUTHS[list(b"([/\\")] = -1


@quick_to_load
@njit(cache=True, nogil=True)
def measure_sentiment(
    characters: Array, ends: Array, tokens: Array, offsets: Array, columns: Array
) -> None:
    """Fill the sentiment columns of each text."""
    for text in range(len(offsets) - 1):
        limit = ends[text + 1]
        rated = leaning = faces = smiles = moods = cheer = verdicts = praise = negated = 0
        total = plain_total = best = worst = 0.0
        for at in range(offsets[text], offsets[text + 1]):
            token = tokens[at]
            valence, lists = token["valence"] / 10, token["lists"]
            if token["kind"] >= Kind.EMOJI:
                face = np.sign(valence) if valence else _face(characters, token["start"], limit)
                faces, smiles = faces + abs(face), smiles + face
                negated = 0
                continue
            sign = -1 if negated else 1
            if valence:
                rated, plain_total = rated + 1, plain_total + valence
                valence *= _NEGATED if negated else 1.0
                leaning += 1 if valence > 0 else -1
                total, best, worst = total + valence, max(best, valence), min(worst, valence)
            if lists & (Listed.HAPPY.value | Listed.UNHAPPY.value):
                moods, cheer = moods + 1, cheer + (sign if lists & Listed.HAPPY.value else -sign)
            if lists & (Listed.PRAISE.value | Listed.COMPLAINTS.value):
                verdicts += 1
                praise += sign if lists & Listed.PRAISE.value else -sign
            negated = _NEGATION_REACH if lists & Listed.NEGATIONS.value else max(negated - 1, 0)
        row = columns[text]
        row[At.sentiment_balance.value] = leaning / max(rated, 1)
        row[At.sentiment_emoticons.value] = smiles / max(faces, 1)
        row[At.sentiment_mood.value] = cheer / max(moods, 1)
        row[At.sentiment_compound.value] = total / math.sqrt(total * total + _SATURATION)
        row[At.sentiment_phrases.value] = praise / max(verdicts, 1)
        row[At.sentiment_happiness.value] = plain_total / max(rated, 1) / _STRONGEST
        row[At.sentiment_strength.value] = (best + worst) / _STRONGEST
        votes = 0.0
        for column in range(At.sentiment_balance.value, At.sentiment_combined.value):
            votes += np.sign(row[column])
        row[At.sentiment_combined.value] = votes / 7


@njit(cache=True, nogil=True, inline="always")
def _face(characters: Array, eyes: int, limit: int) -> int:
    """1 for a smile such as ":-)" that starts here, -1 for a frown, and otherwise 0."""
    if characters[eyes] & CODE not in (ord(":"), ord(";"), ord("=")):
        return 0
    mouth = eyes + 1 + (eyes + 1 < limit and characters[eyes + 1] & CODE == ord("-"))
    if mouth >= limit or (mouth + 1 < limit and characters[mouth + 1] & ALPHANUMERIC):
        return 0
    return int64(_MOUTHS[min(characters[mouth] & CODE, 127)])
