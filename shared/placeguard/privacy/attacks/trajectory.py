"""The attack that knows users by where they have been (section 4.1)."""

import math
from collections.abc import Sequence

import numpy as np
from numba import njit

from placeguard.privacy.geometry import to_points
from placeguard.privacy.traces import Floats, Integers, Traces, starts_of
from placeguard.regions import EARTH_RADIUS_KM
from placeguard.times import HOUR

_DIAMETER_KM = 2 * EARTH_RADIUS_KM
_LANES = 4
_SHORT_KM = 200.0
"""Below this, three terms of the arcsine's series are exact to twelve digits."""


class Trajectory:
    """Eq. 5, the modified Hausdorff distance; with a finite time constant, over Eq. 4."""

    def __init__(self, profiles: Traces, time_constant_hours: float = math.inf) -> None:
        self.tau = time_constant_hours * HOUR
        if math.isinf(self.tau):
            rows, self.starts = _distinct_positions(profiles)
            self.points = to_points(profiles.lat[rows], profiles.lon[rows])
        else:
            self.starts, self.time = profiles.starts, profiles.time
            self.points = to_points(profiles.lat, profiles.lon)

    def distances(self, leaks: Traces, sizes: Sequence[int]) -> Floats:
        """Kilometres from each leak to each user, for each of the rising sizes of leak.

        The shape is (sizes, leaks, users).
        """
        leaks = leaks.first(sizes[-1])
        # Each check-in is measured once, for the smallest leak that holds it.
        position = np.arange(len(leaks.time)) - leaks.starts[leaks.user]
        columns = np.searchsorted(sizes, position, side="right") * len(leaks) + leaks.user
        sums = np.zeros((len(self.starts) - 1, len(sizes) * len(leaks)))
        leaked = to_points(leaks.lat, leaks.lon)
        if math.isinf(self.tau):
            _, first, spot = np.unique(
                leaks.lat + 1j * leaks.lon, return_index=True, return_inverse=True
            )
            # Whole vectors of work, padded with repeats, beat a scalar remainder.
            spots = leaked.take(np.resize(first, -(-len(first) // _LANES) * _LANES), axis=1)
            _add_nearest(sums, columns, spot, spots, self.starts, self.points)
        else:
            _add_nearest_in_time(
                sums, columns, leaked, leaks.time, self.starts, self.points, self.time, self.tau
            )
        means: Floats = sums.T.copy().reshape(len(sizes), len(leaks), -1)
        for larger in range(1, len(sizes)):
            means[larger] += means[larger - 1]
        means /= np.minimum.outer(sizes, leaks.lengths)[:, :, None]
        return means


def _distinct_positions(profiles: Traces) -> tuple[Integers, Integers]:
    """The rows left once users' returns to the same place and position are dropped."""
    user = profiles.user
    rows = np.argsort(user.astype(np.int64) << 32 | profiles.place)
    new = np.zeros(len(rows), dtype=bool)
    new[profiles.starts[:-1]] = True
    for column in (profiles.lat, profiles.lon):
        new[1:] |= np.diff(column[rows]) != 0
    return rows[new], starts_of(np.bincount(user[new]))


@njit(cache=True, nogil=True, fastmath={"nnan", "nsz", "contract"})
def _add_nearest(
    sums: Floats, columns: Integers, spot: Integers, spots: Floats, starts: Integers, points: Floats
) -> None:
    # Profiles are short, so trying every point beats a tree. The leaked points are the inner
    # loop, which the compiler turns into vector instructions, against four points at a time.
    x, y, z = spots[0], spots[1], spots[2]
    nearest = np.empty(len(x))
    for user in range(len(starts) - 1):
        last = starts[user + 1] - 1
        for i in range(len(x)):
            nearest[i] = _DIAMETER_KM**2
        for a in range(starts[user], last + 1, 4):
            b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
            ax, ay, az = points[0, a], points[1, a], points[2, a]
            bx, by, bz = points[0, b], points[1, b], points[2, b]
            cx, cy, cz = points[0, c], points[1, c], points[2, c]
            dx, dy, dz = points[0, d], points[1, d], points[2, d]
            for i in range(len(x)):
                to_a = (x[i] - ax) ** 2 + (y[i] - ay) ** 2 + (z[i] - az) ** 2
                to_b = (x[i] - bx) ** 2 + (y[i] - by) ** 2 + (z[i] - bz) ** 2
                to_c = (x[i] - cx) ** 2 + (y[i] - cy) ** 2 + (z[i] - cz) ** 2
                to_d = (x[i] - dx) ** 2 + (y[i] - dy) ** 2 + (z[i] - dz) ** 2
                # With nearest[i] outermost, this compiles to a masked store, which is slow on AMD.
                nearest[i] = min(min(min(nearest[i], to_a), to_b), min(to_c, to_d))
        far = 0
        for i in range(len(x)):
            far += nearest[i] > _SHORT_KM**2
        if far:
            for i in range(len(x)):
                nearest[i] = _arc(nearest[i])
        else:
            for i in range(len(x)):
                sine2 = nearest[i] * _DIAMETER_KM**-2
                nearest[i] = math.sqrt(nearest[i]) * (1 + sine2 * (1 / 6 + sine2 * (3 / 40)))
        for i in range(len(spot)):
            sums[user, np.uint64(columns[i])] += nearest[np.uint64(spot[i])]


@njit(cache=True, nogil=True)
def _add_nearest_in_time(
    sums: Floats,
    columns: Integers,
    leaked: Floats,
    leaked_time: Integers,
    starts: Integers,
    points: Floats,
    time: Integers,
    tau: float,
) -> None:
    chord2 = np.empty(len(time))
    for user in range(len(starts) - 1):
        first, end = starts[user], starts[user + 1]
        for i in range(len(columns)):
            least, earlier = math.inf, first - 1
            for j in range(first, end):
                chord2[j] = (
                    (leaked[0, i] - points[0, j]) ** 2
                    + (leaked[1, i] - points[1, j]) ** 2
                    + (leaked[2, i] - points[2, j]) ** 2
                )
                least = min(least, chord2[j])
                earlier += time[j] < leaked_time[i]
            # Walk outwards in time, until even the user's nearest position could not do better.
            floor = _arc(least)
            best = math.inf if floor else 0.0
            for start, stop, step in ((earlier, first - 1, -1), (earlier + 1, end, 1)):
                for j in range(start, stop, step):
                    stretch = math.exp(min(abs(time[j] - leaked_time[i]) / tau, 690.0))
                    if floor * stretch >= best:
                        break
                    best = min(best, _arc(chord2[j]) * stretch)
            sums[user, columns[i]] += best


@njit(cache=True, nogil=True)
def _arc(chord2: float) -> float:
    """The haversine distance between two points, from the square of the line between them."""
    return _DIAMETER_KM * math.asin(min(1.0, math.sqrt(chord2) / _DIAMETER_KM))
