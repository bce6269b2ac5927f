"""From scores to success: where the true user stands among everyone."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from placeguard.privacy.report import AttackName
from placeguard.privacy.traces import Floats, Integers, Singles, Traces

_TIE = 1e-10
"""Scores this close differ only in the order in which their terms were added."""

_SCORES_AT_ONCE = 2**19


class Scored(NamedTuple):
    """One attack's scores for the leaks `at` some positions: a row each, and a column per user."""

    at: slice
    attack: AttackName
    size: int
    scores: Floats | Singles


def blocks(leaks: Traces, users: int) -> Iterator[tuple[slice, Traces]]:
    """The leaks, so few at a time that their scores for every user take little memory."""
    return leaks.blocks(int(np.clip(_SCORES_AT_ONCE // max(users, 1), 2, 128)))


def standing(scores: Floats | Singles, owners: Integers) -> Floats:
    """Two rows: each owner's chance of being the first guess, and their expected rank.

    Ties count as if broken at random.

    >>> standing(np.array([[5.0, 5.0, 1.0], [9.0, 2.0, 2.0]]), np.array([0, 2])).tolist()
    [[0.5, 0.0], [1.5, 2.5]]
    """
    own = scores[np.arange(len(owners)), owners][:, None]
    margin = _TIE * (1 + np.abs(own))
    ahead = (scores > own + margin).sum(axis=1, dtype=np.int32)
    level = (scores >= own - margin).sum(axis=1, dtype=np.int32) - ahead
    return np.array([(ahead == 0) / level, ahead + (level + 1) / 2])
