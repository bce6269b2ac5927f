"""How hard users are to tell apart (Rossi and Musolesi, Eq. 14 to 16), kept up to date.

With n users of equal weight, and m(x) the sum over users of their share of check-ins at x,

    JS = H(mixture) - mean H(user) = log n - (Σ m(x) log m(x) + Σ H(user)) / n.

A change to a user touches only that user's entropy and the m(x) of that user's places. No error
builds up: m(x) is an integer in fixed point, and the two sums carry their rounding errors along.
A *cell* is a place in one six-hour slot, numbered `place * SLOTS + slot`.
"""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import numpy as np
from numba import njit
from numpy.typing import NDArray

from placeguard.privacy.numbering import with_room
from placeguard.regions import SLOTS

Model = Literal["multinomial", "temporal"]
MODELS: tuple[Model, ...] = get_args(Model)

_Whole = int | np.int64

_LIMB = 2**32
_NOTHING = 1e-100
"""A mass that has a logarithm and adds nothing to a sum."""
_X_LOG_X = np.arange(1024) * np.log(np.maximum(np.arange(1024), 1))

_USER = np.dtype([("start", "i8"), ("cells", "i4"), ("checkins", "i4"), ("term", "f8", 2)])
_PLACE = np.dtype([("term", "f8", 2), ("cells", "i8")])
_BAR = np.dtype([("cell", "i4"), ("count", "i4")])
_TOTALS = np.dtype(
    [
        ("users", "i8"),
        ("excluded_users", "i8"),
        ("checkins", "i8"),
        ("places", "i8"),
        ("cells", "i8"),
        ("sum", "f8", 2),
        ("error", "f8", 2),
        ("bars", "i8"),
    ]
)


@dataclass(frozen=True)
class Divergence:
    """The Jensen-Shannon divergence (Eq. 14), in nats, of `users` histograms over `outcomes`."""

    nats: float
    users: int
    outcomes: int

    def complexity(self) -> float | None:
        """Eq. 16: 1 when all users are alike, 0 when no two share an outcome.

        >>> Divergence(math.log(2), users=4, outcomes=9).complexity()
        0.5
        """
        if (fewer := min(self.users, self.outcomes)) < 2:
            return None
        return min(max(1 - self.nats / math.log(fewer), 0.0), 1.0)

    def bayes_error(self) -> tuple[float, float] | None:
        """Eq. 15, in bits: bounds on the least error from one check-in. The upper may pass 1.

        >>> Divergence(0, users=2, outcomes=5).bayes_error()
        (0.25, 0.5)
        """
        if self.users < 2:
            return None
        doubt = max(math.log(self.users) - self.nats, 0.0) / math.log(2)
        return doubt**2 / (4 * (self.users - 1)), doubt / 2


@dataclass(frozen=True)
class Census:
    """The size and the spread of a population."""

    users: int
    excluded_users: int
    places: int
    checkins: int
    divergence: dict[Model, Divergence]


class _State(NamedTuple):
    users: NDArray[np.void]
    bars: NDArray[np.void]
    """Every user's histogram, sorted by cell. A changed one is written anew at the end."""
    mass: NDArray[np.int64]
    """Each cell's m, as multiples of 2^-32 and of 2^-64."""
    places: NDArray[np.void]
    touched: NDArray[np.bool_]
    totals: NDArray[np.void]


class Histograms:
    """Every user's count of check-ins in each cell. Only those with `min_checkins` are compared."""

    def __init__(self, min_checkins: int) -> None:
        self._min_checkins = min_checkins
        self._state = _State(
            users=np.zeros(0, _USER),
            bars=np.zeros(0, _BAR),
            mass=np.zeros((0, 2), np.int64),
            places=np.zeros(0, _PLACE),
            touched=np.zeros(0, np.bool_),
            totals=np.zeros(1, _TOTALS),
        )

    def count(
        self, user: NDArray[np.int32], place: NDArray[np.int32], slot: NDArray[np.int64], sign: int
    ) -> None:
        """Count check-ins in (`sign` 1), or out (-1) if they were counted in before."""
        if not len(user):
            return
        changes = user.astype(np.int64) * _LIMB + place * SLOTS + slot
        changes.sort()
        owner = changes // _LIMB
        bounds = np.flatnonzero(np.concatenate([[True], owner[1:] != owner[:-1], [True]]))
        users = owner[bounds[:-1]]
        self._make_room(users, int(place.max()) + 1, len(changes))
        _count(self._state, users, bounds, changes % _LIMB, sign, self._min_checkins)
        # Visiting places in the order of their addresses is three times as fast as in any other.
        touched = np.flatnonzero(self._state.touched)
        # NumPy takes logarithms several at a time, which Numba does not.
        masses = _masses(self._state.mass, touched)
        _sum_places(self._state, touched, masses, np.log(masses))

    def checkins(self) -> NDArray[np.int32]:
        """How many check-ins each user has."""
        return self._state.users["checkins"]

    def census(self) -> Census:
        totals = self._state.totals[0]
        users, places, cells = int(totals["users"]), int(totals["places"]), int(totals["cells"])
        sums = (totals["sum"] + totals["error"]).tolist()
        divergence = {
            model: Divergence(math.log(users) - total / users if users else 0.0, users, outcomes)
            for model, total, outcomes in zip(MODELS, sums, (places, cells), strict=True)
        }
        excluded, checkins = int(totals["excluded_users"]), int(totals["checkins"])
        return Census(users, excluded, places, checkins, divergence)

    def _make_room(self, changed: NDArray[np.int64], places: int, changes: int) -> None:
        users, bars, mass, terms, touched, totals = self._state
        users = with_room(users, int(changed[-1]) + 1)
        rewritten = int(users["cells"][changed].sum()) + changes
        if totals["bars"][0] + rewritten > len(bars):
            live = int(users["cells"].sum())
            bars, old = np.empty(live + live // 2 + 2 * rewritten, _BAR), bars
            totals["bars"] = _compact(users, old, bars)
        terms, touched = with_room(terms, places), with_room(touched, places)
        self._state = _State(users, bars, with_room(mass, places * SLOTS), terms, touched, totals)


@njit(cache=True, nogil=True)
def _compact(users: NDArray[np.void], old: NDArray[np.void], bars: NDArray[np.void]) -> int:
    end = 0
    for user in users:
        for i in range(user["cells"]):
            bars[end + i] = old[user["start"] + i]
        user["start"] = end
        end += user["cells"]
    return end


@njit(cache=True, nogil=True)
def _count(
    state: _State,
    numbers: NDArray[np.int64],
    bounds: NDArray[np.int64],
    cells: NDArray[np.int64],
    sign: int,
    min_checkins: int,
) -> None:
    users, bars, mass, _, touched, _ = state
    totals = state.totals[0]
    for i in range(len(numbers)):
        user, changed = users[numbers[i]], cells[bounds[i] : bounds[i + 1]]
        before = np.int64(user["checkins"])
        after = before + sign * len(changed)
        old = bars[user["start"] : user["start"] + user["cells"]]
        user["start"], user["checkins"] = totals["bars"], after
        user["cells"] = _merge(old, changed, sign, bars[user["start"] :])
        totals["bars"] += user["cells"]

        was_in, is_in = before >= min_checkins, after >= min_checkins
        totals["users"] += int(is_in) - int(was_in)
        totals["checkins"] += after * is_in - before * was_in
        totals["excluded_users"] += int(0 < after < min_checkins) - int(0 < before < min_checkins)
        if not (was_in or is_in):
            continue

        entropies = _entropies(bars[user["start"] : totals["bars"]], after * is_in)
        _replace_terms(totals, user, entropies)
        old_high, old_low = _reciprocal(before * was_in)
        high, low = _reciprocal(after * is_in)
        for bar in old:
            mass[bar["cell"], 0] += bar["count"] * (high - old_high)
            mass[bar["cell"], 1] += bar["count"] * (low - old_low)
            touched[bar["cell"] // SLOTS] = True
        for cell in changed:
            mass[cell, 0] += sign * high
            mass[cell, 1] += sign * low
            touched[cell // SLOTS] = True


@njit(cache=True, nogil=True)
def _merge(
    old: NDArray[np.void], changed: NDArray[np.int64], sign: int, new: NDArray[np.void]
) -> int:
    """Write the histogram that results from the sorted changes, and return its length."""
    read = written = 0
    for cell in changed:
        while read < len(old) and old[read]["cell"] <= cell:
            new[written] = old[read]
            read, written = read + 1, written + 1
        if not written or new[written - 1]["cell"] != cell:
            new[written]["cell"], new[written]["count"] = cell, 0
            written += 1
        new[written - 1]["count"] += sign
        written -= new[written - 1]["count"] == 0
    for i in range(len(old) - read):
        new[written + i] = old[read + i]
    return written + len(old) - read


@njit(cache=True, nogil=True)
def _entropies(histogram: NDArray[np.void], checkins: _Whole) -> tuple[float, float]:
    """A user's entropy over places and over cells, as log N - Σ c log c / N."""
    if not checkins:
        return 0.0, 0.0
    over_places = over_cells = 0.0
    place, at_place = -1, 0
    for bar in histogram:
        earlier = at_place * (bar["cell"] // SLOTS == place)
        place, at_place = bar["cell"] // SLOTS, earlier + bar["count"]
        over_places += _x_log_x(at_place) - _x_log_x(earlier)
        over_cells += _x_log_x(np.int64(bar["count"]))
    return math.log(checkins) - over_places / checkins, math.log(checkins) - over_cells / checkins


@njit(cache=True, nogil=True)
def _masses(mass: NDArray[np.int64], numbers: NDArray[np.int64]) -> NDArray[np.float64]:
    """A row for each place: the m of each of its cells, then its own. Zero becomes `_NOTHING`."""
    masses = np.empty((len(numbers), SLOTS + 1))
    for row, number in enumerate(numbers):
        whole = 0.0
        for slot in range(SLOTS):
            cell = number * SLOTS + slot
            m = (mass[cell, 0] + mass[cell, 1] / _LIMB) / _LIMB
            masses[row, slot], whole = max(m, _NOTHING), whole + m
        masses[row, SLOTS] = max(whole, _NOTHING)
    return masses


@njit(cache=True, nogil=True)
def _sum_places(
    state: _State,
    numbers: NDArray[np.int64],
    masses: NDArray[np.float64],
    logs: NDArray[np.float64],
) -> None:
    """Replace the part of Σ m log m that comes from each place whose mass has changed."""
    _, _, _, places, touched, _ = state
    totals = state.totals[0]
    for row, number in enumerate(numbers):
        place, touched[number] = places[number], False
        over_cells, cells = 0.0, 0
        for slot in range(SLOTS):
            over_cells += masses[row, slot] * logs[row, slot]
            cells += masses[row, slot] > _NOTHING
        _replace_terms(totals, place, (masses[row, SLOTS] * logs[row, SLOTS], over_cells))
        totals["places"] += int(cells > 0) - int(place["cells"] > 0)
        totals["cells"] += cells - place["cells"]
        place["cells"] = cells


@njit(cache=True, nogil=True)
def _x_log_x(count: _Whole) -> float:
    return float(_X_LOG_X[count]) if count < len(_X_LOG_X) else count * math.log(count)


@njit(cache=True, nogil=True)
def _reciprocal(checkins: _Whole) -> tuple[_Whole, _Whole]:
    """One check-in's share of its user, as multiples of 2^-32 and of 2^-64."""
    return (_LIMB // checkins, _LIMB % checkins * _LIMB // checkins) if checkins else (0, 0)


@njit(cache=True, nogil=True, inline="always")
def _replace_terms(totals: np.void, owner: np.void, terms: tuple[float, float]) -> None:
    """Swap a user's or a place's term in each model's sum, keeping what rounding drops."""
    for model in range(len(MODELS)):
        total, first = _two_sum(totals["sum"][model], terms[model])
        total, second = _two_sum(total, -owner["term"][model])
        totals["sum"][model], owner["term"][model] = total, terms[model]
        totals["error"][model] += first + second


@njit(cache=True, nogil=True)
def _two_sum(a: float, b: float) -> tuple[float, float]:
    """The rounded sum and its exact error (Knuth)."""
    total = a + b
    from_b = total - a
    return total, (a - (total - from_b)) + (b - from_b)
