"""Cuts folded characters into words, numbers, emoji and marks."""

from enum import IntEnum

import numpy as np
from numba import njit

from placeguard.moderation.kernel_loading import quick_to_load
from placeguard.moderation.text.characters import (
    CODE,
    DIGIT,
    EMOJI,
    FOREIGN,
    LATIN,
    LETTER,
    REJOINED,
    SPACE,
)
from placeguard.moderation.text.dictionary import EMPTY_HASH, Listed, extend, find
from placeguard.moderation.text.ragged import Array, int64

TOKEN = np.dtype(
    [
        ("start", np.int64),
        ("end", np.int64),
        ("hash", np.int64),
        ("lists", np.int32),
        ("kind", np.int8),
        ("zipf", np.int8),
        ("familiarity", np.int8),
        ("valence", np.int8),
    ]
)


class Kind(IntEnum):
    """What a token is. Those below `EMOJI` count as words."""

    WORD = 0
    FOREIGN_WORD = 1
    NUMBER = 2
    PHONE = 3
    EMAIL = 4
    URL = 5
    EMOJI = 6
    MARK = 7


_APOSTROPHE, _HASH = ord("'"), ord("#")
_LONGEST_PIECE = 16
_UNKNOWN_LETTER_COST = 45  # On the scale of 90 less a word's Zipf value.


@quick_to_load
@njit(cache=True, nogil=True)
def tokenize(characters: Array, offsets: Array, dictionary: Array) -> tuple[Array, Array]:
    """Each text's `TOKEN`s, with what the dictionary holds on each, and the texts' offsets."""
    tokens = np.empty(len(characters), TOKEN)
    ends = np.zeros(len(offsets), np.int64)
    count = int64(0)
    for text in range(len(offsets) - 1):
        at, limit = offsets[text], offsets[text + 1]
        while at < limit:
            first = characters[at]
            if first & CODE == SPACE:
                at += 1
                continue
            end, key, seen, masked = at, EMPTY_HASH, 0, False
            if first & LETTER:
                end, key, seen, masked = _scan_word(characters, at, limit)
            while end == at or (first & DIGIT and end < limit and characters[end] & DIGIT):
                key = extend(key, characters[end] & CODE)
                end += 1
            kind = _kind_of(first | seen)
            entry = dictionary[find(dictionary, key)]
            if kind == Kind.WORD and entry["hash"] == 0:
                if seen & REJOINED or (at > offsets[text] and characters[at - 1] == _HASH):
                    count = _split(characters, at, end, dictionary, tokens, count)
                    at = end
                    continue
                key = _unstretch(characters, at, end, dictionary, key)
                entry = dictionary[find(dictionary, key)]
            _fill(tokens[count], at, end, key, kind, entry)
            if masked:
                tokens[count]["lists"] |= Listed.PROFANITY.value
                tokens[count]["zipf"] = 30
            count += 1
            at = end
        ends[text + 1] = count
    return tokens[:count], ends


@njit(cache=True, nogil=True)
def _kind_of(flags: int) -> int:
    if flags & LETTER:
        return Kind.FOREIGN_WORD.value if flags & FOREIGN else Kind.WORD.value
    if flags & DIGIT:
        return Kind.NUMBER.value
    return Kind.EMOJI.value if flags & EMOJI else Kind.MARK.value


@njit(cache=True, nogil=True)
def _fill(token: Array, start: int, end: int, key: int, kind: int, entry: Array) -> None:
    token["start"], token["end"], token["hash"], token["kind"] = start, end, key, kind
    token["lists"], token["zipf"] = entry["lists"], entry["zipf"]
    token["familiarity"], token["valence"] = entry["familiarity"], entry["valence"]


@njit(cache=True, nogil=True, inline="always")
def _scan_word(characters: Array, start: int, limit: int) -> tuple[int, int, int, bool]:
    """A word's end, hash and flags, and whether it is masked like "f*ck". "Don't" is "dont"."""
    at, key, seen, masked = start, EMPTY_HASH, 0, False
    while at < limit:
        code = characters[at] & CODE
        if characters[at] & LETTER:
            key = extend(key, code)
            seen |= characters[at]
        elif code == ord("*") and at - start <= 4 and at + 1 < limit:
            if not (characters[at + 1] & LATIN or characters[at + 1] == code or masked):
                break
            masked = True
        elif not (code == _APOSTROPHE and at + 1 < limit and characters[at + 1] & LATIN):
            break
        at += 1
    return at, key, seen, masked and at - start <= 8 and seen & FOREIGN == 0


@njit(cache=True, nogil=True)
def _unstretch(characters: Array, start: int, end: int, dictionary: Array, key: int) -> int:
    """The hash of "good" for "goooood" and of "yum" for "yuuum", or else `key`."""
    best, best_zipf = key, 0
    for longest in range(1, 3):
        shorter, run, stretched = EMPTY_HASH, 0, False
        for at in range(start, end):
            code = characters[at] & CODE
            run = run + 1 if at > start and code == characters[at - 1] & CODE else 1
            stretched |= run > 2 or (run == 2 and at == end - 1)
            if run <= longest:
                shorter = extend(shorter, code)
        zipf = dictionary[find(dictionary, shorter)]["zipf"]
        if stretched and zipf > best_zipf:
            best, best_zipf = shorter, zipf
    return best


@njit(cache=True, nogil=True)
def _split(
    characters: Array, start: int, end: int, dictionary: Array, tokens: Array, count: int
) -> int:
    """Append the likeliest words of a run that has lost its gaps: "c a l l n o w" or a hashtag."""
    size = end - start
    cost = np.zeros(size + 1, np.int64)
    cut = np.zeros(size + 1, np.int64)
    keys = np.zeros(size + 1, np.int64)
    for at in range(size - 1, -1, -1):
        cost[at], cut[at] = cost[at + 1] + _UNKNOWN_LETTER_COST, at + 1
        key = EMPTY_HASH
        for stop in range(at + 1, min(at + _LONGEST_PIECE, size) + 1):
            if characters[start + stop - 1] & LETTER:
                key = extend(key, characters[start + stop - 1] & CODE)
            entry = dictionary[find(dictionary, key)]
            total = cost[stop] + 90 - int64(entry["zipf"]) - min(entry["familiarity"], 0)
            if entry["zipf"] and total < cost[at]:
                cost[at], cut[at], keys[at] = total, stop, key
    at = 0
    while at < size:
        stop, key = cut[at], keys[at]
        if key == 0:
            stop, key = at, EMPTY_HASH
            while stop < size and keys[stop] == 0:
                key = extend(key, characters[start + stop] & CODE)
                stop += 1
        entry = dictionary[find(dictionary, key)]
        _fill(tokens[count], start + at, start + stop, key, _kind_of(characters[start]), entry)
        count += 1
        at = stop
    return count
