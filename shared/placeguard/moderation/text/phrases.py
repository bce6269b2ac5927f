"""Matches the lexicons' phrases against tokens: leftmost, longest and on whole words only."""

import numpy as np
from numba import njit

from placeguard.moderation.kernel_loading import quick_to_load
from placeguard.moderation.text.dictionary import ENTRY, PHRASE_GOES_ON, Listed, extend, find
from placeguard.moderation.text.ragged import Array
from placeguard.moderation.text.tokens import Kind

LONGEST_PHRASE = 12
"""In tokens. It keeps matching linear in the length of the text."""


@quick_to_load
@njit(cache=True, nogil=True)
def match_phrases(tokens: Array, offsets: Array, dictionary: Array) -> None:
    """Leave on each token the lists of the word or phrase that starts at it, in place."""
    for text in range(len(offsets) - 1):
        at, limit = offsets[text], offsets[text + 1]
        while at < limit:
            key, lists = tokens[at]["hash"], tokens[at]["lists"]
            if Kind.PHONE <= tokens[at]["kind"] <= Kind.URL:
                lists = dictionary[find(dictionary, key)]["lists"]
            matched, end, probe = lists, at + 1, at + 1
            while lists & PHRASE_GOES_ON and probe < limit:
                key = extend(key, tokens[probe]["hash"])
                lists = dictionary[find(dictionary, key)]["lists"]
                probe += 1
                if lists & ~PHRASE_GOES_ON:
                    matched, end = lists, probe
            for inner in range(at, end):
                tokens[inner]["lists"] = 0
            if not matched & Listed.HARMLESS.value:
                tokens[at]["lists"] = matched & ~PHRASE_GOES_ON
            at = end


@quick_to_load
@njit(cache=True, nogil=True)
def phrase_entries(hashes: Array, offsets: Array, lists: Array) -> Array:
    """The dictionary entries that make `match_phrases` find each of these token sequences."""
    entries = np.zeros(len(hashes), ENTRY)
    for phrase in range(len(lists)):
        first, last = offsets[phrase], offsets[phrase + 1] - 1
        key = 0
        for at in range(first, last + 1):
            key = hashes[at] if at == first else extend(key, hashes[at])
            entries[at]["hash"] = key
            entries[at]["lists"] = lists[phrase] if at == last else PHRASE_GOES_ON
            if first == last:
                entries[at]["zipf"], entries[at]["familiarity"] = 25, 10
    return entries
