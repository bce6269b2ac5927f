"""Undoes s p a c e d and l33t writing in folded characters."""

import numpy as np
from numba import njit

from placeguard.moderation.kernel_loading import quick_to_load
from placeguard.moderation.text.characters import (
    ALPHANUMERIC,
    CAPITAL,
    CODE,
    DIGIT,
    LATIN,
    REJOINED,
    SPACE,
)
from placeguard.moderation.text.dictionary import EMPTY_HASH, Listed, extend, find
from placeguard.moderation.text.ragged import Array, int64

_LEET = np.zeros(128, np.int32)
_LEET[list(b"013456789@$!|+")] = list(b"oieasgtbgasilt")
_LONGEST_WORD = 24
_AMBIGUOUS_ONES = 4  # A 1 is an i or an l: every reading of a word's first few is tried.
_COMMON = 30  # The Zipf value from which a decoded word is no coincidence.


@quick_to_load
@njit(cache=True, nogil=True)
def rejoin(characters: Array, offsets: Array) -> None:
    """Turn "f r e e" and "f.r.e.e" into "free", in place. Offsets shrink to match."""
    count = start = int64(0)
    for text in range(1, len(offsets)):
        end = offsets[text]
        habit = 0  # Once a text has shown its separator, even "t o" is taken for a word.
        for at in range(start, end - 6):
            if _may_start_run(characters, at, start) and _run(characters, at, end, at + 16)[1] >= 4:
                habit = characters[at + 1]
                break
        at, settled = start, start
        while at < end:
            last = at
            if at >= settled and at + 2 < end and _may_start_run(characters, at, start):
                last, size = _run(characters, at, end, end)
                if size < (1 if characters[at + 1] == habit else 3):
                    last, settled = at, last
            for member in range(at, last + 1, 2):
                characters[count] = characters[member] | (REJOINED if last > at else 0)
                count += 1
            at = last + 1
        start, offsets[text] = end, count


@njit(cache=True, nogil=True, inline="always")
def _may_start_run(characters: Array, at: int, start: int) -> bool:
    return bool(
        not characters[at + 1] & ALPHANUMERIC
        and characters[at] != characters[at + 1]
        and characters[at] != SPACE
        and (at == start or not characters[at - 1] & ALPHANUMERIC)
    )


@njit(cache=True, nogil=True)
def _run(characters: Array, at: int, end: int, reach: int) -> tuple[int, int]:
    """The last of the characters that alternate with one separator, and how many are not marks."""
    separator = characters[at + 1]
    size = 1 if characters[at] & ALPHANUMERIC else 0
    while at < reach:
        if at + 2 >= end or characters[at + 1] != separator:
            break
        if characters[at + 2] == SPACE == separator:
            break
        if at + 3 < end and characters[at + 3] & ALPHANUMERIC:
            break
        at += 2
        size += 1 if characters[at] & ALPHANUMERIC else 0
    return at, size


@quick_to_load
@njit(cache=True, nogil=True)
def decode_leet(characters: Array, offsets: Array, dictionary: Array) -> None:
    """Turn "ch34p" into "cheap", in place.

    A word is decoded if that makes it a known one. In a text with two such words the doubtful
    ones follow: names, "4nd", and "70" for "to".
    """
    for text in range(len(offsets) - 1):
        own = characters[offsets[text] : offsets[text + 1]]
        for boldly in range(2):
            if _decode_words(own, dictionary, boldly) < 2:
                break


@njit(cache=True, nogil=True)
def _decode_words(characters: Array, dictionary: Array, boldly: int) -> int:
    decoded = at = int64(0)
    end = len(characters)
    while at < end:
        first, letters, digits = at, 0, 0
        while at < end and (characters[at] & LATIN or _stand_in(characters[at])):
            letters += 1 if characters[at] & LATIN else 0
            digits += 1 if characters[at] & DIGIT else 0
            at += 1
        last = at
        at += 1
        while last > first and characters[last - 1] & CODE in (ord("!"), ord("+"), ord("|")):
            last -= 1
        if letters == last - first or (letters == 0 and not boldly):
            continue
        if (first > 0 and characters[first - 1] & DIGIT) or (
            last < end and characters[last] & DIGIT
        ):
            continue  # Part of a number with a 2 in it.
        if _is_quantity(characters, first, last, dictionary):
            continue
        reading, zipf = _best_reading(characters, first, last, dictionary)
        if letters == 0:
            sure = zipf >= 58 and 1 < last - first < 5 and _stands_alone(characters, first, last)
        elif boldly:
            sure = zipf > 0 or letters + 1 >= digits or last - first <= 6
        else:
            sure = zipf >= _COMMON and last - first >= (3 if characters[first] & LATIN else 4)
        if sure:
            _rewrite(characters, first, last, reading, zipf > 0)
            decoded += 1
    return decoded


@njit(cache=True, nogil=True)
def _stand_in(character: int) -> int:
    """The letter that this digit or mark may stand for, or 0."""
    return int64(_LEET[character & CODE]) if character & CODE < len(_LEET) else 0


@njit(cache=True, nogil=True)
def _stands_alone(characters: Array, first: int, last: int) -> bool:
    """Whether a number is between two words, and so no part of a price or a phone number."""
    return bool(
        first >= 2
        and characters[first] & DIGIT
        and characters[last - 1] & DIGIT
        and characters[first] & CODE != ord("1")
        and characters[first - 1] == SPACE
        and not characters[first - 2] & DIGIT
    )


@njit(cache=True, nogil=True)
def _is_quantity(characters: Array, first: int, last: int, dictionary: Array) -> bool:
    """Whether this is "10am" or "1st", which would otherwise read as "loam" and "ist"."""
    at = first + (characters[first] & CODE == ord("$"))
    while at < last and characters[at] & DIGIT:
        at += 1
    unit = EMPTY_HASH
    for letter in range(at, last):
        unit = extend(unit, characters[letter] & CODE)
    return bool(at > first and dictionary[find(dictionary, unit)]["lists"] & Listed.UNITS.value)


@njit(cache=True, nogil=True)
def _letter(character: int, reading: int) -> tuple[int, int]:
    """The letter under a reading, whose bits say which 1s are l; and the rest of the reading."""
    if character & LATIN:
        return character & CODE, reading
    if character & CODE == ord("1"):
        return ord("l") if reading & 1 else ord("i"), reading >> 1
    return _stand_in(character), reading


@njit(cache=True, nogil=True)
def _best_reading(characters: Array, first: int, last: int, dictionary: Array) -> tuple[int, int]:
    best = best_zipf = ones = 0
    if last - first > _LONGEST_WORD:
        return best, best_zipf
    for at in range(first, last):
        ones += characters[at] & CODE == ord("1")
    for reading in range(1 << min(ones, _AMBIGUOUS_ONES)):
        word, rest = EMPTY_HASH, reading
        for at in range(first, last):
            letter, rest = _letter(int64(characters[at]), rest)
            word = extend(word, letter)
        entry = dictionary[find(dictionary, word)]
        zipf = max(int64(entry["zipf"]), _COMMON if entry["lists"] else 0)
        if zipf > best_zipf:
            best, best_zipf = reading, zipf
    return best, best_zipf


@njit(cache=True, nogil=True)
def _rewrite(characters: Array, first: int, last: int, reading: int, known: bool) -> None:
    capital = CAPITAL
    for at in range(first, last):
        if characters[at] & LATIN:
            capital &= characters[at]
    # In an unknown word before a dot, one @ is likely to be that of an email address.
    kept = -1
    if not known and last < len(characters) and characters[last] & CODE == ord("."):
        for at in range(first + 1, last - 3):
            if characters[at] & CODE == ord("@") and (kept < 0 or at <= last - 6):
                kept = at
    for at in range(first, last):
        if at != kept and not characters[at] & LATIN:
            letter, reading = _letter(int64(characters[at]), reading)
            characters[at] = letter | LATIN | capital | (characters[at] & REJOINED)
