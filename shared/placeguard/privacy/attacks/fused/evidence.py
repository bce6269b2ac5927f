"""The second stage's view: each leaked check-in set beside one candidate's own check-ins."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from placeguard.privacy.attacks.fused.rough import rough_log
from placeguard.privacy.geometry import to_points
from placeguard.privacy.traces import Codes, Integers, Singles, Traces
from placeguard.times import HOUR

WINDOW = 256
"""Of a longer profile, only this many check-ins around the leaked one's time are looked at."""

_SPACES, _TIMES = 6, 7
_DENSITIES = _SPACES * _TIMES
MEASURES = _DENSITIES + 10

_FLOOR = 0.01
_NEVER_HOURS = 1e5
_LANES = 16


class Evidence:
    def __init__(self, profiles: Traces) -> None:
        self.profiles = profiles
        points = to_points(profiles.lat, profiles.lon)
        # Measured from the middle of a city, single precision is good to a millimetre.
        self.origin = points.mean(axis=1, keepdims=True)
        points -= self.origin
        self.points = points.astype(np.float32)

    def measure(self, leaks: Traces, candidates: Integers) -> Singles:
        """Rough logarithms in the shape (leaks, candidates, check-ins, `MEASURES`).

        The leaks are all of one length, and `candidates` has a row for each.

        The first 42 measures count the candidate's check-ins, weighted by each pairing of
        - space: anywhere, the same place, the same position, and within 100 m, 500 m, 2.5 km;
        - time: any time, within 2 hours, a day, 10 days, 2 months, and near the same time of
          day and of week.
        Then come the hours, kilometres and speed from the candidate's previous check-in, the same
        to their next, the lesser of those hours, the distance to their nearest check-in, their
        number of check-ins, and the hours from their first to their last.
        """
        known = self.profiles
        out = np.empty((*candidates.shape, leaks.lengths[0], MEASURES), dtype=np.float32)
        points = (to_points(leaks.lat, leaks.lon) - self.origin).astype(np.float32)
        _measure(
            out,
            np.ascontiguousarray(candidates),
            (points, leaks.time, leaks.place),
            known.starts,
            (self.points, known.time, known.place),
        )
        return rough_log(out, _FLOOR)


_Columns = tuple[Singles, Integers, Codes]


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _measure(
    out: NDArray[np.float32],
    candidates: Integers,
    leaked: _Columns,
    starts: Integers,
    known: _Columns,
) -> None:
    (leaked_points, leaked_time, leaked_place), (points, time, place) = leaked, known
    f = np.float32
    space = np.zeros((_SPACES, WINDOW), dtype=f)
    when = np.zeros((_TIMES, WINDOW), dtype=f)
    km2, hours = np.zeros(WINDOW, dtype=f), np.zeros(WINDOW, dtype=f)
    for leak, candidate, nth in np.ndindex(out.shape[:3]):
        i, measures = leak * out.shape[2] + nth, out[leak, candidate, nth]
        user = candidates[leak, candidate]
        first, end = starts[user], starts[user + 1]
        following, beyond = first, end
        while following < beyond:
            middle = (following + beyond) // 2
            if time[middle] < leaked_time[i]:
                following = middle + 1
            else:
                beyond = middle
        start = max(first, min(following - WINDOW // 2, end - WINDOW))
        seen = WINDOW if end - start > WINDOW else end - start

        xs, ys, zs = points[0, start:], points[1, start:], points[2, start:]
        times, places = time[start:], place[start:]
        x, y, z = leaked_points[0, i], leaked_points[1, i], leaked_points[2, i]
        moment, here, nearest = leaked_time[i], leaked_place[i], f(1e9)
        for j in range(seen):
            km2[j] = (xs[j] - x) ** 2 + (ys[j] - y) ** 2 + (zs[j] - z) ** 2
            hours[j] = abs(times[j] - moment) / HOUR
        for j in range(seen):
            space[1, j] = places[j] == here
            nearest = min(nearest, km2[j])
        # Whole vectors of work, padded with check-ins of no weight, beat a scalar remainder.
        padded = (seen + _LANES - 1) // _LANES * _LANES
        for j in range(padded):
            space[2, j] = km2[j] < f(0.003**2)
            space[3, j] = _fade(km2[j] * f(0.1**-2))
            space[4, j] = _fade(km2[j] * f(0.5**-2))
            space[5, j] = _fade(km2[j] * f(2.5**-2))
        for j in range(padded):
            real, h = f(j < seen), hours[j]
            of_day = h - f(24) * np.floor(h * f(1 / 24) + f(0.5))
            of_week = h - f(168) * np.floor(h * f(1 / 168) + f(0.5))
            when[0, j] = real
            when[1, j] = real * _fade(h * f(1 / 2))
            when[2, j] = real * _fade(h * f(1 / 24))
            when[3, j] = real * _fade(h * f(1 / 240))
            when[4, j] = real * _fade(h * f(1 / 1500))
            when[5, j] = real * _fade(of_day * of_day * f(2.0**-2))
            when[6, j] = real * _fade(of_week * of_week * f(6.0**-2))
        for t in range(_TIMES):
            s0 = s1 = s2 = s3 = s4 = s5 = f(0)
            for j in range(padded):
                weight = when[t, j]
                s0 += weight
                s1 += weight * space[1, j]
                s2 += weight * space[2, j]
                s3 += weight * space[3, j]
                s4 += weight * space[4, j]
                s5 += weight * space[5, j]
            for s, density in enumerate((s0, s1, s2, s3, s4, s5)):
                measures[s * _TIMES + t] = density

        for side in range(2):
            neighbour, at = following - 1 + side - start, _DENSITIES + 3 * side
            exists = 0 <= neighbour < seen
            measures[at] = hours[neighbour] if exists else _NEVER_HOURS
            measures[at + 1] = math.sqrt(km2[neighbour] if exists else nearest)
            measures[at + 2] = measures[at + 1] / (measures[at] + 1 / 60)
        measures[_DENSITIES + 6] = min(measures[_DENSITIES], measures[_DENSITIES + 3])
        measures[_DENSITIES + 7] = 10 * math.sqrt(nearest)  # Lifts a metre to the floor.
        measures[_DENSITIES + 8] = end - first
        measures[_DENSITIES + 9] = (time[end - 1] - time[first]) / HOUR


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _fade(apart: np.float32) -> np.float32:
    """A kernel with a heavy tail, as the distances and waits between check-ins have."""
    base = np.float32(1) + apart
    return np.float32(1) / (base * base)
