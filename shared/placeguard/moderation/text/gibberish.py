"""Tells words from random typing, by the odds of two models of the next letter."""

import math

import numpy as np
from numba import njit

from placeguard.moderation.text.characters import CODE, LATIN
from placeguard.moderation.text.ragged import Array

EDGE = 26
"""Stands beside the letters for the start or end of a word."""

_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_ENDS = 0.1
_NEW_WORDS = 0.03  # The share of real words that the vocabulary lacks.


def _mashing() -> Array:
    """Probability of each key after another, for a hand that stays low and drifts sideways."""
    places = {key: (x + y / 3, y) for y, row in enumerate(_ROWS) for x, key in enumerate(row)}
    x, y = np.array([places[key] for key in sorted(places)]).T
    near = np.exp(-((x[:, None] - x) ** 2) / 3 - (y[:, None] - y) ** 2 * 1.2)
    anywhere = np.where(y == 1, 3.0, 1.0)
    anywhere /= anywhere.sum()
    moves = 0.5 * near / near.sum(axis=1, keepdims=True) + 0.5 * anywhere
    return np.vstack([moves * (1 - _ENDS), anywhere * (1 - _ENDS)])


_MASHING = _mashing()


@njit(cache=True, nogil=True)
def mashed(characters: Array, start: int, end: int, zipf: int, spelling: Array) -> float:
    """The probability that a word is random typing, from even odds."""
    as_word, as_mashing = math.log(_NEW_WORDS), math.log(_ENDS)
    third = second = last = EDGE
    for at in range(start, end):
        if characters[at] & LATIN:
            letter = (characters[at] & CODE) - ord("a")
            # Mashing also loops, as in "asdasdasd".
            loops = 0.1 * (letter == second) + 0.1 * (letter == third)
            as_mashing += math.log(0.8 * _MASHING[last, letter] + loops)
            as_word += spelling[second, last, letter]
            third, second, last = second, last, letter
    as_word += spelling[second, last, EDGE]
    if zipf:
        as_word = max(as_word, (zipf / 10 - 9) * math.log(10))
    return 1 / (1 + math.exp(min(as_word - as_mashing, 30.0)))
