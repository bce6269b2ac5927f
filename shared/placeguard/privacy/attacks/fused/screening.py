"""The first stage of `fused`: clues cheap enough to weigh for every user in the population."""

from collections.abc import Iterable, Iterator

import numpy as np
from scipy.sparse import csr_array

from placeguard.privacy.attacks.fused.rough import rough_log
from placeguard.privacy.attacks.visits import KEYS, Visits, sum_rows
from placeguard.privacy.geometry import to_cells, to_points
from placeguard.privacy.holdout import Profiles
from placeguard.privacy.traces import Floats, Integers, Singles, Traces, ranges, starts_of
from placeguard.regions import SLOTS
from placeguard.times import DAY, HOUR

CLUES = {
    "place": 0.5,
    "place_ever": 0.5,
    "place_and_slot": 0.2,
    "cell_15m": 0.2,
    "cell_300m": 0.5,
    "cell_2km": 0.5,
    "period_4h": 0.0,
    "period_2d": 0.0,
    "period_3w": 0.0,
    "circle_was_there": 0.0,
    "circle_knows_place": 0.0,
    "distance_between_centres": -0.3,
    "activity": 0.0,
    "lifetime": 0.0,
    "gap_to_last_seen": 0.0,
    "begins_after_last_seen": 0.0,
    "silence_before_leak": 0.0,
    "ends_after_last_seen": 0.0,
    "begins_before_first_seen": 0.0,
    "ends_before_first_seen": 0.0,
}
"""Each clue with the weight that it has until validation leaks say otherwise."""

_CELLS_KM = (0.015, 0.3, 2.0)
_PERIODS = (4 * HOUR, 2 * DAY, 21 * DAY)
_LOOSE, _STRICT = 3, 300
"""Odds that a user with a long profile follows their own habits rather than the crowd's."""
_SHORT_PROFILE = 5
_TOGETHER = HOUR // 6
_CROWD = 30
"""A place with more visitors than this says nothing about any one visitor's circle."""


class Screen:
    def __init__(self, profiles: Profiles) -> None:
        traces = profiles.traces
        activity = traces.lengths.astype(np.float32)
        self.circles = _circles(profiles)
        self.meetings = Visits(traces, _meeting_keys(traces), np.float32)
        self.habits = [_habits(traces, keys, odds, activity) for keys, odds in _habit_keys(traces)]
        self.centres = _centres(traces)
        self.origin = traces.time.min()
        self.first, self.last = self._span(traces)
        self.activity, self.lifetime = np.log(activity), np.log(1 + self.last - self.first)

    def clues(self, leaks: Traces) -> Iterator[Singles]:
        """The clues in the order of `CLUES`, each of which broadcasts to (leaks, users)."""
        # A leak's check-ins are far from independent, so their evidence grows as a square root.
        scale = np.repeat(leaks.lengths**-0.5, leaks.lengths)
        for habits, (keys, _) in zip(self.habits, _habit_keys(leaks), strict=True):
            yield sum_rows(habits.table, habits.rows(keys), leaks.starts, scale)
        yield self._vouched(self.meetings, _meeting_keys(leaks), leaks.starts, scale)
        yield self._vouched(self.habits[0], leaks.place.astype(np.int64), leaks.starts, scale)
        apart = np.zeros((len(leaks), len(self.activity)), dtype=np.float32)
        for own, theirs in zip(_centres(leaks), self.centres, strict=True):
            step = own[:, None] - theirs
            apart += np.square(step, out=step)
        yield rough_log(apart)
        yield self.activity
        yield self.lifetime
        begins, ends = (bound[:, None] for bound in self._span(leaks))
        silence = begins - self.last
        after = (silence >= 0).astype(np.float32)
        gap = rough_log(np.abs(silence, out=silence))
        yield from (gap, after, gap * after)
        for hours in (ends - self.last, self.first - begins, self.first - ends):
            yield rough_log(hours.clip(0, np.inf, out=hours))

    def _vouched(self, visits: Visits, keys: Integers, starts: Integers, scale: Floats) -> Singles:
        """How close each user is to the few people who share each of a leak's keys."""
        rows, bounds = visits.rows(keys), visits.table.indptr
        people = (bounds[rows + 1] - bounds[rows]).astype(np.int64)
        people[people > _CROWD] = 0
        witnesses = visits.table.indices[ranges(bounds[rows], people)].astype(np.int64)
        shares = np.repeat(scale, people) / np.repeat(people, people)
        return rough_log(sum_rows(self.circles, witnesses, starts_of(people)[starts], shares))

    def _span(self, traces: Traces) -> list[Singles]:
        """The hours of each trace's first and last check-ins."""
        bounds = (end.reduceat(traces.time, traces.starts[:-1]) for end in (np.minimum, np.maximum))
        return [((bound - self.origin) / HOUR).astype(np.float32) for bound in bounds]


def of_candidates(clues: Iterable[Singles], candidates: Integers, users: int) -> list[Singles]:
    """Each clue for the users in each leak's row of `candidates`."""
    cells = candidates + users * np.arange(len(candidates))[:, None]
    return [clue.take(cells if clue.ndim == 2 else candidates) for clue in clues]


def by_likeness(weights: Floats) -> Floats:
    """The nearest weights under which resembling a leak never counts against a user.

    The circle's clues are dropped: they favour whoever lacks what the people around them have.
    """
    circle, apart, activity, spans = map(
        list(CLUES).index,
        ("circle_was_there", "distance_between_centres", "activity", "gap_to_last_seen"),
    )
    kept = weights.clip(max=0)
    kept[:circle] = weights[:circle].clip(min=0)
    kept[circle:apart] = 0
    kept[activity:spans] = weights[activity:spans]
    return kept


def _habit_keys(traces: Traces) -> Iterator[tuple[Integers, float]]:
    place = traces.place.astype(np.int64)
    yield from ((place, _LOOSE), (place, _STRICT))
    yield place * SLOTS + traces.slot, _STRICT
    for side in _CELLS_KM:
        yield to_cells(to_points(traces.lat, traces.lon), side), _LOOSE
    for period in _PERIODS:
        yield traces.time // period, _LOOSE


def _meeting_keys(traces: Traces) -> Integers:
    return traces.place.astype(np.int64) * 1_000_003 % KEYS + traces.time // _PERIODS[0]


def _habits(traces: Traces, keys: Integers, odds: float, activity: Singles) -> Visits:
    """The log ratio of a key's likelihood, as a blend of user and crowd, to the crowd's alone."""
    visits = Visits(traces, keys, np.float32)
    table = visits.table
    crowd = np.repeat(table.sum(axis=1) / np.float32(len(keys)), np.diff(table.indptr))
    own = table.data / (activity[table.indices] + _SHORT_PROFILE)
    table.data = np.log(1 + odds * own / crowd)
    return visits


def _circles(profiles: Profiles) -> csr_array:
    """Ties between friends, and between users who have often checked in one after the other."""
    traces = profiles.traces
    order = np.lexsort((traces.time, traces.place))
    user = traces.user[order]
    together = (np.diff(traces.place[order]) == 0) & (np.diff(traces.time[order]) <= _TOGETHER)
    together &= user[1:] != user[:-1]

    def ties(one: Integers, other: Integers) -> csr_array:
        weights = np.ones(len(one), dtype=np.float32)
        one_way = csr_array((weights, (one, other)), shape=(len(traces), len(traces)))
        return one_way + one_way.T

    companions = ties(user[1:][together], user[:-1][together])
    companions.data = np.minimum(companions.data, 5) ** 2 / 5
    return companions + ties(*profiles.friends.T)


def _centres(traces: Traces) -> Singles:
    points = to_points(traces.lat, traces.lon)
    return (np.add.reduceat(points, traces.starts[:-1], axis=1) / traces.lengths).astype(np.float32)
