"""Changes that an operator could make before publishing check-ins, and what each one costs."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import msgspec
import numpy as np
import polars as pl
from numpy.typing import NDArray

from placeguard.privacy.grid import KM_PER_DEGREE, periods, snap
from placeguard.privacy.history import History
from placeguard.privacy.traces import Codes, Floats, Integers
from placeguard.regions import haversine_km
from placeguard.times import DAY, HOUR

HALF_WORTH_KM = 0.5
HALF_WORTH_HOURS = 24
"""A check-in is worth half as much for each such distance, or time, by which it is moved."""


class Utility(msgspec.Struct, frozen=True):
    """What is left of the population's check-ins after a defence."""

    kept: float
    """The mean worth of a check-in: 1 if it is unchanged, less if it is moved, 0 if dropped."""
    checkins: float
    """The share that is not dropped."""
    moved_km: float
    moved_hours: float
    """With `moved_km`, the mean shift of those that are not dropped."""


@dataclass(frozen=True)
class _Draft:
    """What would be published: a row for each check-in of `history`."""

    history: History
    rng: np.random.Generator
    kept: NDArray[np.bool_]
    place: Codes | Integers
    time: Integers
    lat: Floats
    lon: Floats
    shuffled: bool = False
    """The milliseconds of `time` only put the check-ins of one period in order."""


@dataclass(frozen=True)
class Defence:
    kind: str
    description: str
    change: Callable[[_Draft], _Draft]

    def apply(self, history: History, min_checkins: int, seed: int) -> tuple[History, Utility]:
        """The population of the changed data, and how much of the original's worth is left."""
        everything = np.ones(len(history.time), np.bool_)
        columns = history.place, history.time, history.lat, history.lon
        draft = self.change(_Draft(history, np.random.default_rng(seed), everything, *columns))
        kept = draft.kept
        defended = History.from_codes(
            history.region,
            history.user_ids,
            pl.int_range(draft.place.max(initial=0) + 1, eager=True).cast(pl.String).str.zfill(10),
            user=history.user[kept],
            place=draft.place[kept],
            time=draft.time[kept],
            lat=draft.lat[kept],
            lon=draft.lon[kept],
            friends=history.friends,
            more_than=min_checkins - 1,
        )
        if draft.shuffled:  # Or they would show whose profile ends where a leak begins.
            defended = replace(defended, time=defended.time // 1000 * 1000)
        return defended, _utility(draft)


def _utility(draft: _Draft) -> Utility:
    history, kept = draft.history, draft.kept
    if not kept.any():
        return Utility(0.0, 0.0, 0.0, 0.0)
    km = haversine_km(history.lat, history.lon, draft.lat, draft.lon)[kept]
    hours = np.abs(draft.time - history.time)[kept] / HOUR
    worth = 0.5 ** (km / HALF_WORTH_KM + hours / HALF_WORTH_HOURS)
    return Utility(
        kept=float(worth.sum() / len(kept)),
        checkins=float(kept.mean()),
        moved_km=float(km.mean()),
        moved_hours=float(hours.mean()),
    )


def _coarsen_places(draft: _Draft, km: float) -> _Draft:
    square, lat, lon = snap(draft.lat, draft.lon, km)
    return replace(draft, place=square, lat=lat, lon=lon)


def _coarsen_times(draft: _Draft, hours: int | None) -> _Draft:
    """Every moment becomes the middle of its period, one instant even if the clocks change.

    With no `hours` there is one period for all of the history.
    Up to a second of noise shuffles each period. Ties would be ordered by place, and a `later`
    leak would then favour places that the profile lacks.
    """
    noise = draft.rng.integers(1000, size=len(draft.time))
    if hours is None:
        second = int(draft.time.mean() if len(noise) else 0) // 1000
        return replace(draft, time=second * 1000 + noise, shuffled=True)
    region = draft.history.region
    local = region.local_time(draft.time)
    middle = local - periods(region, draft.time, hours)[1] + hours * HOUR // 2
    return replace(draft, time=2 * middle - region.local_time(middle) + noise, shuffled=True)


def _coarsen_both(draft: _Draft, km: float, hours: int | None) -> _Draft:
    return _coarsen_times(_coarsen_places(draft, km), hours)


def _add_noise(draft: _Draft, km: float) -> _Draft:
    """Planar Laplace noise with a mean of `km`.

    A place id would undo the noise, so none is published. The attacker makes places of squares
    about as wide as the noise, and keeps the positions.
    """
    degrees = draft.rng.gamma(2, km / 2, len(draft.lat)) / KM_PER_DEGREE
    bearing = draft.rng.uniform(0, math.tau, len(draft.lat))
    lat = np.clip(draft.lat + degrees * np.cos(bearing), -90, 90)
    lon = (draft.lon + degrees * np.sin(bearing) / np.cos(np.radians(draft.lat)) + 180) % 360 - 180
    return replace(draft, place=snap(lat, lon, 2 * km)[0], lat=lat, lon=lon)


def _drop_rare_places(draft: _Draft, visitors: int) -> _Draft:
    visits = np.unique(draft.history.user.astype(np.int64) << 32 | draft.place)
    return replace(draft, kept=(np.bincount(visits % 2**32) >= visitors)[draft.place])


def _shorten_history(draft: _Draft, days: int) -> _Draft:
    return replace(draft, kept=draft.time > draft.time.max(initial=0) - days * DAY)


_PERIODS = {24: "times to the day", 168: "times to the week", None: "no times"}

DEFENCES = (
    *(
        Defence("coarser places", f"places as {km:g} km squares", partial(_coarsen_places, km=km))
        for km in (0.25, 1, 5)
    ),
    *(Defence("coarser times", _PERIODS[h], partial(_coarsen_times, hours=h)) for h in _PERIODS),
    *(
        Defence("position noise", f"{km:g} km of noise, no place ids", partial(_add_noise, km=km))
        for km in (0.2, 1)
    ),
    *(
        Defence(
            "dropping rare places",
            f"only places with {least}+ visitors",
            partial(_drop_rare_places, visitors=least),
        )
        for least in (5, 20)
    ),
    *(
        Defence("shorter history", f"only the last {d} days", partial(_shorten_history, days=d))
        for d in (90, 30)
    ),
    *(
        Defence(
            "coarser places and times",
            f"{km} km squares, {_PERIODS[h]}",
            partial(_coarsen_both, km=km, hours=h),
        )
        for km, h in ((1, 24), (5, 168), (1, None), (5, None))
    ),
)
