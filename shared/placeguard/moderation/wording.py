"""The first stage of every model: linear in a text's hashed n-grams and a few of its measures."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from placeguard.moderation.kernel_loading import quick_to_load
from placeguard.moderation.text import TextFeatures
from placeguard.moderation.text.columns import At
from placeguard.moderation.text.grams import bucket_of_kind
from placeguard.moderation.text.ragged import Array
from placeguard.moderation.text.tokens import Kind

# Each measure, and the value past which more of it says nothing new. Length and counts of
# characters are left out: they tell one corpus from another better than spam from tips.
SIGNALS = {
    At.urls: 2,
    At.emails: 1,
    At.phones: 1,
    At.spam_words: 5,
    At.solicitations: 3,
    At.offensive_words: 4,
    At.insults: 3,
    At.slurs: 2,
    At.threats: 1,
    At.off_topic_words: 4,
    At.place_words: 30,
    At.place_word_share: 1,
    At.gibberish: 1,
    At.unknown_word_share: 1,
    At.repetition: 1,
    At.unknown_language: 1,
}
_CEILINGS = np.array(list(SIGNALS.values()), np.float32)
# A long review holds a few listed phrases by chance. Once a text has this many words about the
# place, each further one speaks for it, and thins out these counts.
_DETAILED = 4
_THINNED = np.isin(
    list(SIGNALS),
    [At.spam_words, At.solicitations, At.offensive_words, At.insults, At.off_topic_words],
)
_DETAIL = list(SIGNALS).index(At.place_words)
_CONTACTS = {At.urls: Kind.URL, At.emails: Kind.EMAIL, At.phones: Kind.PHONE}
SMOOTHING = 16
"""Added to a text's number of n-grams, so that a single word cannot weigh as much as a sentence."""


def signals(text: TextFeatures) -> Array:
    """The measures as the stage sees them: zero when absent, and with diminishing returns."""
    measures = np.ascontiguousarray(text.columns[:, list(SIGNALS)], np.float64)
    detail = np.maximum(measures[:, _DETAIL], _DETAILED)
    measures[:, _THINNED] *= (_DETAILED / detail)[:, None]
    measures[:, _DETAIL] = detail - _DETAILED
    levels: Array = np.log2(1 + np.minimum(measures, _CEILINGS))
    return levels


@dataclass(frozen=True)
class Wording:
    """Each array's last axis is the three kinds of spam, as log-odds against non-spam."""

    gram_weights: Array
    signal_weights: Array
    bias: Array

    def log_odds(self, text: TextFeatures) -> Array:
        """[tip, kind of spam]."""
        return _sum_weights(
            text.grams.values,
            text.grams.offsets,
            signals(text),
            self.gram_weights,
            self.signal_weights,
            self.bias,
        )

    def contributions(self, text: TextFeatures, kinds: Array) -> Array:
        """[tip, signal]: the push towards each tip's kind. One more column holds the n-grams'."""
        pushes = signals(text) * self.signal_weights.T[kinds]
        # A contact is also an n-gram, whose push belongs with the contact's own.
        norms = np.sqrt(np.diff(text.grams.offsets) + SMOOTHING)
        for column, kind in _CONTACTS.items():
            as_gram = self.gram_weights[bucket_of_kind(kind), kinds] / norms
            pushes[:, list(SIGNALS).index(column)] += as_gram * (text.columns[:, column] > 0)
        whole = self.log_odds(text)[np.arange(len(text)), kinds] - self.bias[kinds]
        return np.column_stack([pushes, whole - pushes.sum(axis=1)])


@quick_to_load
@njit(cache=True, nogil=True)
def _sum_weights(
    grams: Array,
    offsets: Array,
    measures: Array,
    gram_weights: Array,
    signal_weights: Array,
    bias: Array,
) -> Array:
    # A matrix product would round differently from one batch size to another.
    log_odds = np.empty((len(measures), 3))
    for tip in range(len(measures)):
        marketing = pollution = abuse = 0.0
        for gram in grams[offsets[tip] : offsets[tip + 1]]:
            marketing += gram_weights[gram, 0]
            pollution += gram_weights[gram, 1]
            abuse += gram_weights[gram, 2]
        norm = np.sqrt(offsets[tip + 1] - offsets[tip] + SMOOTHING)
        for kind, total in enumerate((marketing, pollution, abuse)):
            log_odds[tip, kind] = bias[kind] + total / norm
            for signal in range(measures.shape[1]):
                log_odds[tip, kind] += measures[tip, signal] * signal_weights[signal, kind]
    return log_odds
