"""A hash table of words and phrases, which compiled code reads in one probe a word."""

from enum import IntEnum

import numpy as np
from numba import njit

from placeguard.moderation.kernel_loading import quick_to_load
from placeguard.moderation.text.ragged import Array, int64

ENTRY = np.dtype(
    [
        ("hash", np.uint32),
        ("lists", np.int32),  # A bit for each `Listed`.
        ("zipf", np.uint8),  # Ten times log10 of the uses in a billion words; 0 if unknown.
        ("familiarity", np.int8),  # Zipf in English or Portuguese, less that in other languages.
        ("valence", np.int8),  # Ten times VADER's rating, from -40 to 40.
    ],
    align=True,
)


class Listed(IntEnum):
    """The lexicons, each as a bit. In lower case, a name is that of the lexicon's file."""

    SLURS = 1 << 0
    THREATS = 1 << 1
    INSULTS = 1 << 2
    PROFANITY = 1 << 3
    SOLICITATIONS = 1 << 4
    ADVERTS = 1 << 5
    OFF_TOPIC = 1 << 6
    COMPLAINTS = 1 << 7
    PRAISE = 1 << 8
    PLACES = 1 << 9
    PEOPLE = 1 << 10
    HAPPY = 1 << 11
    UNHAPPY = 1 << 12
    NEGATIONS = 1 << 13
    HARMLESS = 1 << 14
    DIGITS = 1 << 15
    AT = 1 << 16
    DOT = 1 << 17
    DOMAINS = 1 << 18
    MAIL_HOSTS = 1 << 19
    UNITS = 1 << 20
    VOCABULARY = 1 << 21


PHRASE_GOES_ON = 1 << 30
"""Among the `lists` of every start of a listed phrase, so that matching stops when it can."""

EMPTY_HASH = 0x811C9DC5


@njit(cache=True, nogil=True)
def extend(running: int, value: int) -> int:
    """The 32-bit hash of a sequence with one more character or word. Never 0, which means none."""
    mixed = ((running * 31 + value) & 0xFFFFFFFF) * 0x2C1B3C6D & 0xFFFFFFFF
    return max(mixed ^ (mixed >> 15), 1)


def hash_word(word: str) -> int:
    """The hash of a word that is already folded."""
    key = EMPTY_HASH
    for letter in word:
        key = extend.py_func(key, ord(letter))
    return key


@njit(cache=True, nogil=True)
def find(dictionary: Array, key: int) -> int:
    """The slot that holds this hash, or else an empty slot, whose fields are all zero."""
    last = len(dictionary) - 1
    slot = key & last
    while dictionary[slot]["hash"] != key and dictionary[slot]["hash"] != 0:
        slot = (slot + 1) & last
    return slot


def build_dictionary(entries: Array) -> Array:
    """A table of `ENTRY`s. A repeated hash gathers all its lists, and keeps its first ratings."""
    dictionary = np.zeros(1 << (3 * len(entries) // 2 + 1).bit_length(), ENTRY)
    _insert(dictionary, entries)
    return dictionary


@quick_to_load
@njit(cache=True, nogil=True)
def _insert(dictionary: Array, entries: Array) -> None:
    for entry in entries:
        slot = find(dictionary, int64(entry["hash"]))
        if dictionary[slot]["hash"] == 0:
            dictionary[slot] = entry
        else:
            dictionary[slot]["lists"] |= entry["lists"]
