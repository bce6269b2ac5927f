"""Each user's worst case: the fewest users who match any k of their visits (Pellungrini et al.).

A *clue* is "was at this place at least j times", and takes j visits to know. Clues are numbered
from the rarest. The search goes depth first through sets of clues, once for all users and not once
for each: a set's holders are found among those of the set before it. It leaves a set as soon as
all its holders are singled out, which rare clues soon achieve for most users.
"""

from typing import NamedTuple

import numpy as np
import polars as pl
from numba import njit

from placeguard.errors import PlaceguardError
from placeguard.privacy.history import History
from placeguard.privacy.traces import Integers, ranges, starts_of
from placeguard.progress import Progress, silent

MAX_KNOWN_VISITS = 4

_STEPS = 20
_NONE = -1


class _Clues(NamedTuple):
    """An *entry* is one user's holding of one clue. Entries are sorted by user, then clue."""

    user: Integers
    clue: Integers
    user_ends: Integers
    entries: Integers
    """Sorted by clue, and cut at `entry_starts`."""
    entry_starts: Integers
    place: Integers
    cost: Integers


def check_known_visits(known_visits: int) -> None:
    if not 1 <= known_visits <= MAX_KNOWN_VISITS:
        raise PlaceguardError(f"the number of known visits must be from 1 to {MAX_KNOWN_VISITS}")


def exposure(history: History, known_visits: int = 2, progress: Progress = silent) -> pl.DataFrame:
    """A row per user: `risk` is 1 over `matching_users`, who share their `exposing_places`."""
    check_known_visits(known_visits)
    clues = _clues(history, known_visits)
    matching = np.full(len(history), len(history) + 1)
    worst = np.full((len(history), known_visits), _NONE)
    cuts = np.linspace(0, len(clues.entries), _STEPS + 1)
    bounds = np.searchsorted(clues.entry_starts, cuts)
    for step in range(_STEPS):
        _search(clues, bounds[step], bounds[step + 1], matching, worst)
        progress("per-user risk", step + 1, _STEPS)

    holders = np.diff(clues.entry_starts)
    alone = clues.user[((holders == 1) & (clues.cost == 1))[clues.clue]]
    places = history.place_ids.gather(clues.place[worst[worst != _NONE]])
    exposing = (
        pl.DataFrame({"user": np.nonzero(worst != _NONE)[0], "place": places})
        .group_by("user", maintain_order=True)
        .agg(pl.col("place").unique(maintain_order=True))
    )
    return pl.DataFrame(
        {
            "user_id": history.user_ids,
            "checkins": history.lengths,
            "risk": 1 / matching,
            "matching_users": matching,
            "exposing_places": exposing["place"],
            "unshared_places": np.bincount(alone, minlength=len(history)),
        }
    )


def _clues(history: History, known_visits: int) -> _Clues:
    pairs, visits = np.unique(
        history.user.astype(np.int64) << 32 | history.place, return_counts=True
    )
    levels = np.minimum(visits, known_visits)
    user, place = np.divmod(np.repeat(pairs, levels), 2**32)
    code = place * known_visits + ranges(np.zeros_like(levels), levels)
    holders = np.bincount(code)
    codes = np.flatnonzero(holders)
    # Among equally rare clues the busiest place comes first: a home tells more than a stop.
    busy = np.bincount(history.place)[codes // known_visits]
    codes = codes[np.lexsort((-busy, codes % known_visits, holders[codes]))]
    number = np.zeros_like(holders)
    number[codes] = np.arange(len(codes))
    clue = np.sort(user << 32 | number[code]) % 2**32
    return _Clues(
        user=user,
        clue=clue,
        user_ends=np.cumsum(np.bincount(user)),
        entries=np.argsort(clue, kind="stable"),
        entry_starts=starts_of(holders[codes]),
        place=codes // known_visits,
        cost=codes % known_visits + 1,
    )


@njit(cache=True, nogil=True)
def _search(clues: _Clues, first: int, last: int, matching: Integers, worst: Integers) -> None:
    """Lower `matching` by every set of clues whose rarest is from `first` up to `last`."""
    user, clue, user_ends, entries, entry_starts, _, cost = clues
    shared = np.zeros(len(cost), np.int64)
    chosen = np.zeros(worst.shape[1], np.int64)
    for rarest in range(first, last):
        sets = [(entries[entry_starts[rarest] : entry_starts[rarest + 1]], 0, len(chosen))]
        while sets:
            holders, depth, budget = sets.pop()
            chosen[depth] = clue[holders[0]]
            budget -= cost[chosen[depth]]
            hidden = 0
            for entry in holders:
                _note(user[entry], len(holders), chosen, depth + 1, matching, worst)
                hidden += matching[user[entry]] > 1
            if not (budget and hidden):
                continue

            further = [
                later
                for entry in holders
                for later in range(entry + 1, user_ends[user[entry]])
                if cost[clue[later]] <= budget
            ]
            for later in further:
                shared[clue[later]] += 1
            for later in further:
                chosen[depth + 1] = clue[later]
                _note(user[later], shared[clue[later]], chosen, depth + 2, matching, worst)
            if budget > 1:
                for narrower in _narrower(clues, further, shared, len(holders), budget):
                    sets.append((narrower, depth + 1, budget))
            for later in further:
                shared[clue[later]] = 0


@njit(cache=True, nogil=True, inline="always")
def _note(
    user: int, holders: int, chosen: Integers, size: int, matching: Integers, worst: Integers
) -> None:
    if holders < matching[user]:
        matching[user] = holders
        for i in range(len(chosen)):
            worst[user, i] = chosen[i] if i < size else _NONE


@njit(cache=True, nogil=True)
def _narrower(
    clues: _Clues, further: list[int], shared: Integers, holders: int, budget: int
) -> list[Integers]:
    """The holders of each further clue that rules someone out and leaves room for another."""
    clue, cost = clues.clue, clues.cost
    kept = np.array(
        [e for e in further if 1 < shared[clue[e]] < holders and cost[clue[e]] < budget]
    )
    kept = kept[np.argsort(-clue[kept])]
    groups, start = [], 0
    while start < len(kept):
        groups.append(kept[start : start + shared[clue[kept[start]]]])
        start += len(groups[-1])
    return groups
