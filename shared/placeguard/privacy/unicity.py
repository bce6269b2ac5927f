"""Unicity (de Montjoye et al., 2013): the share of users whom a few known points single out."""

import math
from dataclasses import dataclass
from typing import Self

import msgspec
import numpy as np
from numba import njit

from placeguard.errors import PlaceguardError
from placeguard.privacy.grid import periods, snap
from placeguard.privacy.history import History
from placeguard.privacy.protocol import estimate
from placeguard.privacy.traces import Integers, starts_of

MAX_POINTS = 5


@dataclass(frozen=True)
class Resolution:
    """How exactly a point is known. No `km` means the very place; no `hours`, any time."""

    km: float | None = None
    hours: float | None = None

    def __post_init__(self) -> None:
        if not all(size is None or 0.001 <= size <= 100_000 for size in (self.km, self.hours)):
            raise PlaceguardError("a resolution's kilometres and hours are from 0.001 to 100000")

    @classmethod
    def parse(cls, text: str) -> Self:
        """
        >>> print(Resolution.parse("place,1"), Resolution.parse("0.5,any"), sep="; ")
        the place, to 1 h; a 0.5 km square, at any time
        """
        try:
            space, time = (part.strip() for part in text.split(","))
            km = None if space == "place" else float(space)
            return cls(km, None if time == "any" else float(time))
        except ValueError:
            raise PlaceguardError(
                f"resolution {text!r} is not KM,HOURS, such as 0.5,24 or place,1 or place,any"
            ) from None

    def __str__(self) -> str:
        space = "the place" if self.km is None else f"a {self.km:g} km square"
        return f"{space}, " + ("at any time" if self.hours is None else f"to {self.hours:g} h")


RESOLUTIONS = (Resolution(hours=1), Resolution(), Resolution(km=1, hours=24))


class Share(msgspec.Struct, frozen=True):
    """A share of the population, with its 95% interval. Null if the population is empty."""

    share: float | None
    low: float | None
    high: float | None


class Unicity(msgspec.Struct, frozen=True):
    resolution: str
    km: float | None
    hours: float | None
    singled_out: dict[str, Share]
    """Keyed by the number of known points."""


def unicity(history: History, resolution: Resolution, runs: int = 1, seed: int = 0) -> Unicity:
    """For 1 to 5 of a user's distinct points, drawn at random: how often nobody else has them all.

    Every user is tried. One with fewer points than asked for is known by all of them.
    """
    user, point = _distinct_points(history, resolution)
    visitors = user[np.argsort(point, kind="stable")]
    visitor_starts = starts_of(np.bincount(point))
    starts = starts_of(np.bincount(user, minlength=len(history)))
    rng = np.random.default_rng(seed)
    singled_out = np.zeros((MAX_POINTS, len(history)))
    for _ in range(runs):
        shuffled = point[np.argsort(user + rng.random(len(user)) / 2)]
        needed = _points_needed(shuffled, starts, visitors, visitor_starts)
        singled_out += needed <= np.arange(1, MAX_POINTS + 1)[:, None]
    estimates = enumerate(map(estimate, singled_out / runs), start=1)
    shares = {str(points): Share(e.accuracy, e.low, e.high) for points, e in estimates}
    return Unicity(str(resolution), resolution.km, resolution.hours, shares)


def _distinct_points(history: History, resolution: Resolution) -> tuple[Integers, Integers]:
    """Pairs of user and point, sorted, each once."""
    point = history.place.astype(np.int64)
    if resolution.km is not None:
        point = snap(history.lat, history.lon, resolution.km)[0]
    if resolution.hours is not None:
        period = periods(history.region, history.time, resolution.hours)[0]
        period = np.unique(period, return_inverse=True)[1]
        point = np.unique(point << 32 | period, return_inverse=True)[1]
    pairs = np.sort(history.user.astype(np.int64) << 32 | point)
    return np.divmod(pairs[np.diff(pairs, prepend=-1) != 0], 2**32)


@njit(cache=True, nogil=True)
def _points_needed(
    points: Integers, starts: Integers, visitors: Integers, visitor_starts: Integers
) -> Integers:
    """How many of each user's first points leave no other user; past the limit if none do."""
    needed = np.full(len(starts) - 1, MAX_POINTS + 1)
    for user in range(len(needed)):
        known = points[starts[user] : starts[user + 1]][:MAX_POINTS]
        for count in range(1, len(known) + 1):
            if not _shared(user, known[:count], visitors, visitor_starts):
                needed[user] = count
                break
    return needed


@njit(cache=True, nogil=True)
def _shared(user: int, known: Integers, visitors: Integers, starts: Integers) -> bool:
    """Whether another user has all these points. Only the rarest one's visitors need be tried."""
    rarest, fewest = 0, math.inf
    for point in known:
        if starts[point + 1] - starts[point] < fewest:
            rarest, fewest = point, starts[point + 1] - starts[point]
    for other in visitors[starts[rarest] : starts[rarest + 1]]:
        if other != user:
            for point in known:
                crowd = visitors[starts[point] : starts[point + 1]]
                at = np.searchsorted(crowd, other)
                if at == len(crowd) or crowd[at] != other:
                    break
            else:
                return True
    return False
