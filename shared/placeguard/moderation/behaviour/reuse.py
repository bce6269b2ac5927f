"""How much of a tip its author has said before (Costa et al., section 4.1)."""

import numpy as np
from numba import njit

from placeguard.moderation.behaviour.columns import COLUMN
from placeguard.moderation.behaviour.keys import Keys
from placeguard.moderation.behaviour.statistics import Row, summarise
from placeguard.moderation.behaviour.windows import COUNTS, HEADER, Ints

_SIMILARITY, _REUSED = COLUMN["similarity_mean"], COLUMN["reused_unigram_count"]
_SLOTS = 512
"""More than the n-grams of `MAX_WORDS` words, so the table always has a free slot."""
_ODD = np.uint64(0x9E3779B97F4A7C15)
"""Unsigned, since the compiler takes it that signed products never overflow."""


@njit(cache=True, nogil=True)
def measure_reuse(pool: Ints, tip: int, earlier: Ints, out: Row) -> None:
    """Jaccard coefficients with each earlier tip, and the 1- to 3-grams that any of them has."""
    halves = pool.view(np.uint32)
    grams = np.zeros(_SLOTS, np.uint64)
    last_seen = np.zeros(_SLOTS, np.int8)
    distinct, reused = np.zeros(3, np.int64), np.zeros(3, np.int64)

    words = halves[2 * (tip + HEADER) :][: halves[2 * (tip + COUNTS)]]
    for start in range(len(words)):
        gram = _ODD
        for order in range(min(3, len(words) - start)):
            gram = gram * _ODD + words[start + order]
            slot = _slot(grams, gram)
            distinct[order] += grams[slot] == 0
            grams[slot] = gram

    jaccard = np.empty(len(earlier))
    for index, other in enumerate(earlier):
        words = halves[2 * (other + HEADER) :][: halves[2 * (other + COUNTS)]]
        shared = 0
        for start in range(len(words)):
            gram = _ODD
            for order in range(min(3, len(words) - start)):
                gram = gram * _ODD + words[start + order]
                slot = _slot(grams, gram)
                if grams[slot] == 0:
                    break
                reused[order] += last_seen[slot] == 0
                shared += order == 0 and last_seen[slot] != index + 1
                last_seen[slot] = index + 1
        jaccard[index] = shared / max(1, distinct[0] + halves[2 * (other + COUNTS) + 1] - shared)

    summarise(jaccard, out[_SIMILARITY:])
    for order in range(3):
        out[_REUSED + 2 * order] = reused[order]
        if distinct[order]:
            out[_REUSED + 2 * order + 1] = reused[order] / distinct[order]


@njit(cache=True, nogil=True, inline="always")
def _slot(grams: Keys, gram: np.uint64) -> int:
    slot = int(np.int64(gram * _ODD >> np.uint64(40))) & (_SLOTS - 1)
    while grams[slot] != 0 and grams[slot] != gram:
        slot = (slot + 1) & (_SLOTS - 1)
    return slot
