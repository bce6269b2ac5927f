"""A text's words, and a MinHash signature by which near-duplicates find one another."""

import numpy as np
from numba import njit

from placeguard.moderation.kernel_loading import quick_to_load
from placeguard.moderation.text.dictionary import extend
from placeguard.moderation.text.ragged import Array
from placeguard.moderation.text.tokens import Kind

BANDS = 6
ROWS = 4
"""Two texts whose word pairs have a Jaccard coefficient J share a given band with chance J**4."""
FEWEST_WORDS = 6
"""Shorter texts get no signature: many people write "great food, friendly staff"."""

_SALTS = np.array([pow(0x9E3779B1, n + 1, 1 << 32) for n in range(BANDS * ROWS)], np.uint32)
# Bands have 64 bits: with 32, unrelated texts would start to match at some 100,000 tips.
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@quick_to_load
@njit(cache=True, nogil=True)
def sign(tokens: Array, offsets: Array) -> tuple[Array, Array, Array]:
    """Each text's word hashes, their offsets, and its bands."""
    words = np.empty(len(tokens), np.uint32)
    ends = np.zeros(len(offsets), np.int64)
    bands = np.zeros((len(offsets) - 1, BANDS), np.uint64)
    lowest = np.empty(BANDS * ROWS, np.uint32)
    count = 0
    for text in range(len(bands)):
        lowest[:] = 0xFFFFFFFF
        previous = 0
        for token in tokens[offsets[text] : offsets[text + 1]]:
            if token["kind"] >= Kind.EMOJI:
                continue
            words[count] = token["hash"]
            count += 1
            # A campaign that varies its number or link is still one campaign.
            word = token["hash"] if token["kind"] < Kind.NUMBER else token["kind"]
            if previous:
                pair = np.uint32(extend(previous, word))
                for row in range(BANDS * ROWS):
                    lowest[row] = min(lowest[row], np.uint32(pair * _SALTS[row]))
            previous = word
        ends[text + 1] = count
        if count - ends[text] >= FEWEST_WORDS:
            for band in range(BANDS):
                key = np.uint64(band + 1)
                for row in range(band * ROWS, (band + 1) * ROWS):
                    key = (key * _MIXER ^ np.uint64(lowest[row])) * _MIXER
                    key ^= key >> np.uint64(32)
                bands[text, band] = key
    return words[:count], ends, bands
