"""Posting bursts, and near-duplicates within and across accounts."""

import numpy as np
from numba import njit

from placeguard.moderation.behaviour.columns import COLUMN
from placeguard.moderation.behaviour.statistics import Row
from placeguard.moderation.behaviour.windows import NO_TIME, OWNER, TIME, TIP, Ints
from placeguard.times import DAY, HOUR

_EARLIER, _AT_PLACE = COLUMN["earlier_tips"], COLUMN["tips_at_place"]
_IN_HOUR, _IN_DAY, _PAUSE = (
    COLUMN[n] for n in ("tips_in_hour", "tips_in_day", "seconds_since_tip")
)
_OWN, _OTHERS = COLUMN["own_copies"], COLUMN["copying_accounts"]
_OTHERS_IN_DAY = COLUMN["copying_accounts_in_day"]
_NEVER = 2**62


@njit(cache=True, nogil=True)
def measure_bursts(pool: Ints, tip: int, earlier: Ints, out: Row) -> None:
    """Count the author's earlier tips: in all, at this place, and close in time."""
    at_place = in_hour = in_day = 0
    pause = _NEVER
    for other in earlier:
        gap = _gap(pool, tip, other)
        at_place += pool[other + OWNER] == pool[tip + OWNER]
        in_hour += gap <= HOUR
        in_day += gap <= DAY
        pause = min(pause, gap)
    out[_EARLIER] = len(earlier)
    if pool[tip + OWNER]:
        out[_AT_PLACE] = at_place
    if pool[tip + TIME] != NO_TIME:
        out[_IN_HOUR], out[_IN_DAY] = in_hour, in_day
    if pause < _NEVER:
        out[_PAUSE] = pause / 1000


@njit(cache=True, nogil=True)
def measure_copies(pool: Ints, tip: int, copies: Ints, out: Row) -> None:
    """`copies` are the entries of all the tip's bands, so one tip may be there many times."""
    seen = np.empty((3, len(copies)), np.int64)
    own = others = others_in_day = 0
    for copy in copies:
        author = pool[copy + OWNER]
        if author == pool[tip + OWNER]:
            own = _add(seen[0], own, pool[copy + TIP])
        else:
            others = _add(seen[1], others, author)
            if _gap(pool, tip, copy) <= DAY:
                others_in_day = _add(seen[2], others_in_day, author)
    out[_OWN], out[_OTHERS] = own, others
    if pool[tip + TIME] != NO_TIME:
        out[_OTHERS_IN_DAY] = others_in_day


@njit(cache=True, nogil=True, inline="always")
def _gap(pool: Ints, one: int, other: int) -> int:
    times = pool[one + TIME], pool[other + TIME]
    return _NEVER if min(times) == NO_TIME else int(abs(times[0] - times[1]))


@njit(cache=True, nogil=True, inline="always")
def _add(members: Ints, size: int, member: int) -> int:
    for index in range(size):
        if members[index] == member:
            return size
    members[size] = member
    return size + 1
