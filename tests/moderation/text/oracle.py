"""The content features of plainly written ASCII text, word by word, with strings and no hashes."""

import math
import re
from collections import defaultdict
from functools import cache

import numpy as np

from placeguard.moderation.text.dictionary import hash_word
from placeguard.moderation.text.lexicons import BUILT_IN, VOCABULARY, _read_lists

TOKEN = re.compile(
    r"(?P<emails>\w+@\w+\.com)|(?P<urls>www\.\w+\.com|http://\S+)|(?P<phones>\d{3}-\d{3}-\d{4})"
    r"|(?P<word>[A-Za-z]+|\d+)|(?P<smile>:\))|(?P<frown>:\()|(?P<mark>\S)"
)
COUNTS = {
    "spam_words": {"ADVERTS", "SOLICITATIONS"},
    "offensive_words": {"PROFANITY", "INSULTS", "SLURS", "THREATS"},
    "insults": {"INSULTS"},
    "slurs": {"SLURS"},
    "threats": {"THREATS"},
    "solicitations": {"SOLICITATIONS"},
    "off_topic_words": {"OFF_TOPIC"},
    "place_words": {"PLACES", "PRAISE", "COMPLAINTS"},
}


@cache
def phrases():
    lists = defaultdict(set)
    for phrase, listed in _read_lists(BUILT_IN):
        lists[tuple(phrase.lower().split())].add(listed.name)
    return dict(lists)


@cache
def ratings():
    with np.load(VOCABULARY) as stored:
        return dict(zip(stored["hash"].tolist(), (stored["valence"] / 10).tolist(), strict=True))


def listed(words):
    """For each word, the lists of the longest phrase that starts at it and overlaps no earlier."""
    found, at = [set() for _ in words], 0
    while at < len(words):
        ends = [end for end in range(at + 1, len(words) + 1) if tuple(words[at:end]) in phrases()]
        if ends and "HARMLESS" not in (lists := phrases()[tuple(words[at : ends[-1]])]):
            found[at] = lists
        at = ends[-1] if ends else at + 1
    return found


def mean(values):
    return sum(values) / len(values) if values else 0


def sentiment(kinds, words, lists):
    plain, rated, moods, verdicts = [], [], [], []
    for at, word in enumerate(words):
        if kinds[at] != "word":
            continue
        negated = any(
            "NEGATIONS" in lists[before] and not {"mark", "smile", "frown"} & {*kinds[before:at]}
            for before in range(max(at - 3, 0), at)
        )
        if rating := ratings().get(hash_word(word), 0):
            plain.append(rating)
            rated.append(rating * -0.74 if negated else rating)
        for votes, good, bad in ((moods, "HAPPY", "UNHAPPY"), (verdicts, "PRAISE", "COMPLAINTS")):
            if lists[at] & {good, bad}:
                votes.append(1 if (good in lists[at]) != negated else -1)
    tones = {
        "balance": mean([np.sign(rating) for rating in rated]),
        "emoticons": mean([1] * kinds.count("smile") + [-1] * kinds.count("frown")),
        "mood": mean(moods),
        "compound": sum(rated) / math.sqrt(sum(rated) ** 2 + 15),
        "phrases": mean(verdicts),
        "happiness": mean(plain) / 4,
        "strength": (max([0, *rated]) + min([0, *rated])) / 4,
    }
    tones["combined"] = mean([np.sign(tone) for tone in tones.values()])
    return {f"sentiment_{name}": tone for name, tone in tones.items()}


def content(text):
    tokens = list(TOKEN.finditer(text))
    kinds, folded = [token.lastgroup for token in tokens], [token[0].lower() for token in tokens]
    words = [token[0] for token in tokens if token.lastgroup not in ("mark", "smile", "frown")]
    lists = listed(folded)
    found = {
        "words": len(words),
        "digits": sum(map(str.isdigit, text)),
        "capital_letters": sum(map(str.isupper, text)),
        "capital_words": sum(word.isupper() and len(word) > 1 for word in words),
        **{kind: kinds.count(kind) for kind in ("urls", "emails", "phones")},
        **{name: sum(bool(own & wanted) for own in lists) for name, wanted in COUNTS.items()},
    }
    found["contacts"] = found["emails"] + found["phones"]
    found["has_offensive_word"] = min(found["offensive_words"], 1)
    found["place_word_share"] = found["place_words"] / max(len(words), 1)
    return found | sentiment(kinds, folded, lists)
