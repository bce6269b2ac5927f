"""Says in plain words what drove a flagged tip's score."""

import numpy as np

from placeguard.moderation.features import FEATURES, Features
from placeguard.moderation.model import COLUMN_OF, Model
from placeguard.moderation.text import TEXT_COLUMNS
from placeguard.moderation.text.columns import At
from placeguard.moderation.text.ragged import Array
from placeguard.moderation.wording import SIGNALS

MOST_REASONS = 3
LEAST_SHARE = 0.1
"""A cause is named if it gave this share of the push towards spam, or if none gave more."""

_WORDING = len(FEATURES)  # The causes are the features, then the n-grams for each kind of spam.
# "Describes the place" is no reason to flag a tip, so what these two add counts as wording.
_ABOUT_THE_PLACE = [At.place_words, At.place_word_share]
_PHRASES = (
    *(feature.phrase for feature in FEATURES),
    "is worded like an advert",
    "does not read like a tip about a place",
    "is worded like abuse",
)


def explain(model: Model, features: Features, kinds: Array) -> list[list[str]]:
    """Each tip's reasons for being of its kind of spam, the strongest first."""
    shares = _shares(model, features, kinds)
    causes = np.argsort(-shares, axis=1, kind="stable")[:, : 2 * MOST_REASONS]
    counts = np.maximum((shares >= LEAST_SHARE).sum(axis=1), 1)
    return [
        list(dict.fromkeys(_PHRASES[cause] for cause in strongest[:count]))[:MOST_REASONS]
        for strongest, count in zip(causes.tolist(), counts.tolist(), strict=True)
    ]


def _shares(model: Model, features: Features, kinds: Array) -> Array:
    """[tip, cause]: each row adds up to 1."""
    rows = np.arange(len(kinds))
    pushes = np.maximum(model.wording.contributions(features.text, kinds), 0)
    shares = np.zeros((len(kinds), len(_PHRASES)))
    shares[:, list(SIGNALS)] = pushes[:, :-1]
    # Where nothing pushes, the text has nothing of a genuine tip, and that is the reason.
    shares[rows, _WORDING + kinds] = pushes[:, -1] + 1e-9
    shares /= shares.sum(axis=1, keepdims=True)

    if model.predictor:
        table = model.predictor_table(features, model.wording.log_odds(features.text))
        moves = model.predictor.contributions(table)[rows, :, kinds + 1]
        shares *= np.maximum(moves[:, -3:].sum(axis=1, keepdims=True), 1e-9)
        measured = np.zeros(features.table.shape)
        measured[:, [COLUMN_OF[name] for name in model.card.features]] = moves[:, :-3]
        # A phrase such as "contains a link" would be false of a value that is zero or missing.
        absent = np.isnan(features.table)
        absent[:, : len(TEXT_COLUMNS)] = features.text.columns == 0
        shares[:, :_WORDING] += np.where(absent, 0, np.maximum(measured, 0))
        shares /= shares.sum(axis=1, keepdims=True)

    shares[rows, _WORDING + kinds] += shares[:, _ABOUT_THE_PLACE].sum(axis=1)
    shares[:, _ABOUT_THE_PLACE] = 0

    if model.card.suspicions:
        learned, evidence = (part.sum(axis=1, keepdims=True) for part in model.evidence(features))
        shares *= learned / evidence
        suspected = [COLUMN_OF[rule.feature] for rule in model.card.suspicions]
        shares[:, suspected] += model.suspicions(features) / evidence
    return shares
