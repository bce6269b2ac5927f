"""Finds phone numbers, email addresses and links, however they are spelled out."""

import numpy as np
from numba import njit

from placeguard.moderation.kernel_loading import quick_to_load
from placeguard.moderation.text.characters import CAPITAL, CODE, REJOINED
from placeguard.moderation.text.dictionary import EMPTY_HASH, Listed, extend, hash_word
from placeguard.moderation.text.ragged import Array, int64
from placeguard.moderation.text.tokens import Kind


def _marks(marks: bytes) -> Array:
    return np.isin(np.arange(128), list(marks))


_SILENT = _marks(b"-_\"'()[]{}<>*~^|\\")
_BRACKETS = _marks(b"()[]{}<>-_")
_IN_PHONE = _marks(b"-.()_*")
_IN_NAME = _marks(b"-._+")
_IN_PATH = _marks(b"-._/?=&%#:;+~@")
_SCHEMES = (hash_word("http"), hash_word("https"), hash_word("hxxp"), hash_word("hxxps"))
_WWW, _COM = hash_word("www"), hash_word("com")
_LONGEST_NAME = 12  # In tokens. Bounds the look back from each @ or dot.
_FEWEST_DIGITS, _MOST_DIGITS = 7, 15  # E.164 allows no more.


@quick_to_load
@njit(cache=True, nogil=True)
def merge_contacts(characters: Array, tokens: Array, offsets: Array) -> None:
    """Make each contact one token and drop marks that say nothing, in place."""
    symbols = np.zeros(len(tokens), np.int64)  # A mark's character, or 0.
    for at in range(len(tokens)):
        if tokens[at]["kind"] == Kind.MARK:
            symbols[at] = min(characters[tokens[at]["start"]] & CODE, 127)
    count = start = 0
    for text in range(1, len(offsets)):
        own, marks = tokens[start : offsets[text]], symbols[start : offsets[text]]
        _mark_contacts(characters, own, marks)
        for at in range(len(own)):
            if not _SILENT[marks[at]]:
                tokens[count] = own[at]
                count += 1
        start, offsets[text] = offsets[text], count


@njit(cache=True, nogil=True)
def _mark_contacts(characters: Array, tokens: Array, marks: Array) -> None:
    at = floor = int64(0)
    while at < len(tokens):
        token = tokens[at]
        first, end, kind = at, at, Kind.URL.value
        if token["hash"] in _SCHEMES or token["hash"] == _WWW:
            end = _link_end(tokens, marks, at)
        elif token["kind"] == Kind.NUMBER or token["lists"] & Listed.DIGITS.value:
            end, kind = _phone_end(characters, tokens, marks, at), Kind.PHONE.value
        elif marks[at] == ord("@") or token["lists"] & Listed.AT.value:
            first = _name_start(tokens, marks, at, floor)
            if first < at:
                end, kind = _email_end(characters, tokens, marks, at), Kind.EMAIL.value
        elif marks[at] == ord(".") or token["lists"] & Listed.DOT.value:
            end = _domain_end(characters, tokens, marks, at)
            if end > at:
                first = _name_start(tokens, marks, at, floor)
                end = _path_end(tokens, marks, end) if first < at else at
        elif token["hash"] == _COM and _lost_its_dot(characters, tokens, at):
            first, end = _name_start(tokens, marks, at, floor), at + 1
        if end > at:
            _merge(tokens, marks, first, end, kind)
            floor = end
        at = max(end, at + 1)


@njit(cache=True, nogil=True)
def _merge(tokens: Array, marks: Array, first: int, end: int, kind: int) -> None:
    key = EMPTY_HASH
    for at in range(first, end):
        if not marks[at]:
            key = extend(key, tokens[at]["hash"])
        marks[at] = ord("_") if at > first else 0
    token = tokens[first]
    token["end"], token["hash"], token["kind"] = tokens[end - 1]["end"], key, kind
    token["lists"] = token["valence"] = 0


@njit(cache=True, nogil=True)
def _touches(tokens: Array, at: int) -> bool:
    """Whether a token follows the one before it with no space between."""
    return bool(0 < at < len(tokens) and tokens[at]["start"] == tokens[at - 1]["end"])


@njit(cache=True, nogil=True)
def _lost_its_dot(characters: Array, tokens: Array, at: int) -> bool:
    """Whether a word ends a rejoined run, as in "s.h.o.p.c.o.m", where one dot was a real one."""
    rejoined = _touches(tokens, at) and characters[tokens[at]["start"]] & REJOINED != 0
    goes_on = _touches(tokens, at + 1) and tokens[at + 1]["kind"] == Kind.WORD
    return bool(rejoined and tokens[at - 1]["kind"] == Kind.WORD and not goes_on)


@njit(cache=True, nogil=True)
def _past_brackets(marks: Array, at: int, step: int) -> int:
    for _ in range(2):
        if 0 <= at < len(marks) and _BRACKETS[marks[at]]:
            at += step
    return at


@njit(cache=True, nogil=True)
def _name_start(tokens: Array, marks: Array, sign: int, floor: int) -> int:
    """Where the name before an "at" or a "dot" starts, or `sign` if there is none."""
    at = _past_brackets(marks, sign - 1, int64(-1))
    if at < floor or tokens[at]["kind"] > Kind.NUMBER:
        return sign
    while at > max(floor, sign - _LONGEST_NAME) and _touches(tokens, at):
        if tokens[at - 1]["kind"] > Kind.NUMBER and not _IN_NAME[marks[at - 1]]:
            break
        at -= 1
    return at


@njit(cache=True, nogil=True)
def _domain_end(characters: Array, tokens: Array, marks: Array, dot: int) -> int:
    """The end of ".com" or "(dot) com dot br", or `dot` if these tokens are no such thing."""
    end = at = dot
    while at < len(tokens) and (marks[at] == ord(".") or tokens[at]["lists"] & Listed.DOT.value):
        ending = _past_brackets(marks, at + 1, int64(1))
        if ending >= len(tokens) or not tokens[ending]["lists"] & Listed.DOMAINS.value:
            break
        if end == dot and _reads_as_prose(characters, tokens, marks, at, ending):
            break
        end = ending + 1
        at = _past_brackets(marks, end, int64(1))
    return end


@njit(cache=True, nogil=True)
def _reads_as_prose(characters: Array, tokens: Array, marks: Array, dot: int, ending: int) -> bool:
    """Whether the ending is the next word, as in "bom. Com fila" or "carne ao ponto com arroz"."""
    start, after = tokens[ending]["start"], ending + 1
    if ending > dot + 1 or dot == 0 or characters[start] & REJOINED:
        return False
    if after < len(tokens) and marks[after] == ord("/"):
        return False
    if marks[dot]:
        titled = characters[start] & CAPITAL and not characters[start + 1] & CAPITAL
        return bool(titled or _touches(tokens, dot) != _touches(tokens, ending))
    goes_on = after < len(tokens) and tokens[after]["kind"] == Kind.WORD
    goes_on = goes_on and not tokens[after]["lists"] & Listed.DOT.value
    portuguese = tokens[dot]["end"] - tokens[dot]["start"] > len("dot")
    return bool(portuguese and goes_on and tokens[dot - 1]["zipf"] >= 55)


@njit(cache=True, nogil=True)
def _path_end(tokens: Array, marks: Array, at: int) -> int:
    end = at
    while _touches(tokens, at) and (tokens[at]["kind"] <= Kind.NUMBER or _IN_PATH[marks[at]]):
        at += 1
        if not marks[at - 1] or marks[at - 1] == ord("/"):
            end = at
    return end


@njit(cache=True, nogil=True)
def _link_end(tokens: Array, marks: Array, at: int) -> int:
    """The end of what starts with "http" or "www"."""
    sign = _past_brackets(marks, at + 1, int64(1))
    if sign + 1 >= len(tokens):
        return at
    if marks[sign] == ord(":") or (marks[sign] == ord(".") and _touches(tokens, sign + 1)):
        return _path_end(tokens, marks, sign + 1)
    return at


@njit(cache=True, nogil=True)
def _email_end(characters: Array, tokens: Array, marks: Array, sign: int) -> int:
    """The end of the host after an "at". "Book at example.com" is left to be a link."""
    host = _past_brackets(marks, sign + 1, int64(1))
    if host >= len(tokens) or tokens[host]["kind"] > Kind.NUMBER:
        return sign
    tight = marks[sign] != 0 and _touches(tokens, sign) and _touches(tokens, host)
    mail_host = tokens[host]["lists"] & Listed.MAIL_HOSTS.value != 0
    for dot in range(host + 1, min(host + _LONGEST_NAME, len(tokens) - 1)):
        end = _domain_end(characters, tokens, marks, dot)
        if end == dot and tight and marks[dot] == ord(".") and _touches(tokens, dot + 1):
            return _path_end(tokens, marks, dot)
        if end > dot:
            plain_word = not marks[sign] and host == sign + 1 and marks[dot]
            return _path_end(tokens, marks, end) if mail_host or not plain_word else sign
        if not _touches(tokens, dot) and not _BRACKETS[marks[dot]]:
            break
    return host + 1 if mail_host and (marks[sign] or host > sign + 1) else sign


@njit(cache=True, nogil=True)
def _phone_end(characters: Array, tokens: Array, marks: Array, first: int) -> int:
    """The end of the phone number that starts here, or `first`."""
    before = marks[first - 1] if first else 0
    if before in (ord("$"), ord("/")) and _touches(tokens, first):
        return first
    dialled = before == ord("+") or characters[tokens[first]["start"]] & CODE == ord("0")
    shape = digits = gap = 0  # The sizes of the groups of digits, as a hexadecimal number.
    end, at, years = first, first, True
    while at < len(tokens) and gap <= 2:
        token = tokens[at]
        if token["kind"] == Kind.NUMBER or token["lists"] & Listed.DIGITS.value:
            size = token["end"] - token["start"] if token["kind"] == Kind.NUMBER else 1
            if digits + size > _MOST_DIGITS:
                break
            shape, digits, gap = shape << 4 | size, digits + size, 0
            years = years and size == 4 and _is_year_or_hour(characters, token["start"])
            if _is_phone(shape, digits, dialled) and not years:
                end = at + 1
        elif _IN_PHONE[marks[at]]:
            gap += 1
        else:
            break
        at += 1
    return end


@njit(cache=True, nogil=True)
def _is_year_or_hour(characters: Array, start: int) -> bool:
    number = 0
    for at in range(start, start + 4):
        number = 10 * number + (characters[at] & CODE) - ord("0")
    return 1900 <= number <= 2099 or (number <= 2400 and number % 100 in (0, 30))


@njit(cache=True, nogil=True)
def _is_phone(shape: int, digits: int, dialled: bool) -> bool:
    """Whether groups of these sizes make a phone number and not a date, a price or a postcode.

    A `dialled` number starts with + or 0, and may be grouped in any way.
    """
    if digits < _FEWEST_DIGITS:
        return False
    if shape == digits or shape & 0xFFFFFFF == 0x1111111:
        return True
    if digits <= 8:
        return shape in (0x34, 0x44, 0x134)
    if dialled and digits >= 10:
        return True
    if shape & 0xF <= 2:
        return shape & 0xFFF in (0x322, 0x332, 0x342)
    return shape not in (0x1224, 0x2224, 0x4224, 0x1333)
