"""Hashes a text's character n-grams, words and word pairs into a fixed number of buckets."""

import numpy as np
from numba import njit

from placeguard.moderation.kernel_loading import quick_to_load
from placeguard.moderation.text.characters import CODE, LETTER, SPACE
from placeguard.moderation.text.dictionary import Listed, extend
from placeguard.moderation.text.ragged import Array
from placeguard.moderation.text.tokens import Kind

_BITS = 17
HALF = 1 << _BITS
"""Character n-grams fall in the buckets below this one; words and pairs in as many from it on."""
BUCKETS = 2 * HALF

_SHORTEST, _LONGEST = 3, 5
_TOPICS = Listed.HAPPY - 1  # The lists that stand in for a word in pairs.
_HOSTILE = -20  # Words rated this low or lower are one more such list.
_MULTIPLIER = 0x2545F4914F6CDD1D


@quick_to_load
@njit(cache=True, nogil=True)
def hash_grams(characters: Array, tokens: Array, offsets: Array) -> tuple[Array, Array]:
    """Each text's distinct buckets, and the texts' offsets.

    A listed word also counts as its list, so that "what a moron" teaches about every insult.
    Numbers and contacts count as their kind.
    """
    grams = np.empty((_LONGEST - _SHORTEST + 1) * len(characters) + 4 * len(tokens) + 1, np.int32)
    ends = np.zeros(len(offsets), np.int64)
    seen = np.zeros(BUCKETS, np.uint8)
    count = 0
    for text in range(len(offsets) - 1):
        first = count
        previous = previous_topic = 0
        for token in tokens[offsets[text] : offsets[text + 1]]:
            kind, topics = token["kind"], token["lists"] & _TOPICS
            word = kind + _TOPICS if Kind.NUMBER <= kind <= Kind.URL else token["hash"]
            if not topics and token["valence"] <= _HOSTILE:
                topics = _TOPICS + 1
            topic = topics & -topics if topics else word
            grams[count] = HALF + _bucket(word)
            grams[count + 1] = HALF + _bucket(extend(previous, word))
            grams[count + 2] = HALF + _bucket(topic)
            grams[count + 3] = HALF + _bucket(extend(previous_topic, topic))
            count += 4
            previous, previous_topic = word, topic
            if kind > Kind.FOREIGN_WORD:
                continue
            window, size = SPACE, 1  # The latest letters, twelve bits each.
            for at in range(token["start"], token["end"] + 1):
                if at < token["end"] and not characters[at] & LETTER:
                    continue
                code = characters[at] & CODE if at < token["end"] else SPACE
                window, size = window << 12 | (code ^ code >> 12) & 0xFFF, size + 1
                for length in range(_SHORTEST, _LONGEST + 1):
                    grams[count] = _bucket(window & (1 << 12 * length) - 1)
                    count += size >= length
        last, count = count, first
        for at in range(first, last):
            gram = grams[at]
            grams[count] = gram
            count += 1 - seen[gram]
            seen[gram] = 1
        for at in range(first, count):
            seen[grams[at]] = 0
        ends[text + 1] = count
    return grams[:count], ends


def bucket_of_kind(kind: Kind) -> int:
    """The bucket that every number, or every contact of one kind, falls in."""
    return int(HALF + _bucket.py_func(kind + _TOPICS))


@njit(cache=True, nogil=True)
def _bucket(key: int) -> int:
    return key * _MULTIPLIER >> 64 - _BITS & HALF - 1
