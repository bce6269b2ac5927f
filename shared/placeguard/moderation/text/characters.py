"""Folds text to plain lower-case letters: no accents, look-alikes or invisible characters.

A folded character is an integer: its code point, with the flags below in the bits above it.
"""

# ruff: noqa: RUF001, RUF002

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
from numba import njit

from placeguard.moderation.kernel_loading import quick_to_load
from placeguard.moderation.text.ragged import Array, Ragged

CODE = (1 << 21) - 1
LATIN = 1 << 21
FOREIGN = 1 << 22
DIGIT = 1 << 23
EMOJI = 1 << 24
CAPITAL = 1 << 25
REJOINED = 1 << 26
"""Set on characters that were written s p a c e d out."""
LETTER = LATIN | FOREIGN
ALPHANUMERIC = LETTER | DIGIT
SPACE = ord(" ")

# Russian and Greek words are folded too, but keep enough other letters to stay foreign.
_LOOK_ALIKES = {
    "a": "аαɑ", "b": "вьЬβƅ", "c": "сϲςᴄ", "d": "ԁ", "e": "еεєҽ", "g": "ɡց", "h": "нһհ",
    "i": "іιɩ", "j": "јϳ", "k": "кκ", "l": "ӏǀ", "m": "м", "n": "ηոп", "o": "оοσօ",
    "p": "рρ", "q": "ԛ", "r": "г", "s": "ѕ", "t": "тτ", "u": "υս", "v": "νѵ", "w": "ԝωѡ",
    "x": "хχ", "y": "уγү", "A": "АΑᎪ", "B": "ВΒᏴ", "C": "СϹᏟ", "D": "ԀᎠ", "E": "ЕΕᎬ",
    "F": "Ϝ", "G": "ԌᏀ", "H": "НΗҺᎻ", "I": "ІΙӀ", "J": "ЈᎫ", "K": "КΚᏦ", "L": "Ꮮ",
    "M": "МΜᎷ", "N": "Ν", "O": "ОΟՕ", "P": "РΡᏢ", "Q": "Ԛ", "R": "Ꭱ", "S": "ЅᏚ",
    "T": "ТΤᎢ", "U": "Ս", "V": "ѴᏙ", "W": "ԜᎳ", "X": "ХΧ", "Y": "УΥҮ", "Z": "ΖᏃ",
    "ss": "ß", "th": "þ", "'": "’‘ʼ´`", "-": "‐‑‒–—−", ".": "。", " ": "\u2800",
    "": "\u115f\u1160\u3164\uffa0™",
}  # fmt: skip
_PLAIN = {odd: plain for plain, odds in _LOOK_ALIKES.items() for odd in odds}
_LATIN_NAME = re.compile(r"LATIN (CAPITAL)?.*?(?:LETTER|LIGATURE) (?:\w{4,} )*([A-Z]{1,2})\b")
_LONGEST_FOLD = 3

# Per code point: one more than the length of its fold, then the fold. Rows are filled on first
# sight, because folding all of Unicode takes seconds. Untouched pages cost no memory.
_FOLDS = np.zeros((0x110000, 1 + _LONGEST_FOLD), np.int32)


def fold(texts: Sequence[str]) -> Ragged:
    """Each text's folded characters.

    >>> "".join(chr(code & CODE) for code in fold(["Ｃаfé\\u200b ①"])[0])
    'cafe 1'
    """
    codes = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.int32)
    offsets = np.zeros(len(texts) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)), out=offsets[1:])
    for code in set(_unseen(codes, _FOLDS).tolist()):
        folded = [_flagged(plain) for plain in _plain(chr(code))[:_LONGEST_FOLD]]
        _FOLDS[code, 1 : 1 + len(folded)] = folded
        _FOLDS[code, 0] = 1 + len(folded)  # Last, so that no other thread reads half a row.
    return Ragged(*_apply(codes, offsets, _FOLDS))


def _plain(character: str) -> str:
    if character in _PLAIN:
        return _PLAIN[character]
    if character.isspace():
        return " "
    if unicodedata.category(character) in ("Cc", "Cf", "Cs", "Me", "Mn"):
        return ""
    if character.isascii():
        return character
    if (digit := unicodedata.digit(character, None)) is not None:
        return str(digit)
    if (parts := unicodedata.normalize("NFKD", character)) != character:
        return "".join(map(_plain, parts))
    if named := _LATIN_NAME.search(unicodedata.name(character, "")):
        return named[2] if named[1] else named[2].lower()
    return character


def _flagged(character: str) -> int:
    category = unicodedata.category(character)
    code = ord(character.lower()[0]) | (CAPITAL if category == "Lu" else 0)
    if category[0] in "LM":
        return code | (LATIN if character.isascii() else FOREIGN)
    if category == "Nd":
        return code | DIGIT
    return code | (EMOJI if category in ("So", "Sk", "Cn") and not character.isascii() else 0)


@quick_to_load
@njit(cache=True, nogil=True)
def _unseen(codes: Array, folds: Array) -> Array:
    unseen = np.empty(len(codes), np.int32)
    count = 0
    for code in codes:
        if folds[code, 0] == 0:
            unseen[count] = code
            count += 1
    return unseen[:count]


@quick_to_load
@njit(cache=True, nogil=True)
def _apply(codes: Array, offsets: Array, folds: Array) -> tuple[Array, Array]:
    folded = np.empty(len(codes) * _LONGEST_FOLD, np.int32)
    ends = np.zeros(len(offsets), np.int64)
    count = 0
    for text in range(len(offsets) - 1):
        for at in range(offsets[text], offsets[text + 1]):
            for part in range(1, folds[codes[at], 0]):
                folded[count] = folds[codes[at], part]
                count += 1
        ends[text + 1] = count
    return folded[:count], ends
