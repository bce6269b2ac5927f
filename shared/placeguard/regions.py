"""Regions: the circles within which users are compared, each with its own clock."""

import math
import re
from dataclasses import dataclass
from typing import Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
from numpy.typing import ArrayLike, NDArray

from placeguard.errors import PlaceguardError
from placeguard.times import DAY, HOUR

EARTH_RADIUS_KM = 6371.0088
SLOTS = 4
"""The parts of a local day, six hours each from midnight."""


def haversine_km(
    lat1: ArrayLike, lon1: ArrayLike, lat2: ArrayLike, lon2: ArrayLike
) -> NDArray[np.float64]:
    """Great-circle distance between positions in degrees.

    >>> round(float(haversine_km(0, 0, 0, 1)), 2)
    111.2
    """
    phi1, phi2 = np.radians(lat1), np.radians(lat2)
    across = np.sin(np.radians(np.subtract(lon2, lon1)) / 2) ** 2
    chord = np.sin((phi2 - phi1) / 2) ** 2 + np.cos(phi1) * np.cos(phi2) * across
    return np.asarray(2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(np.minimum(chord, 1))))


@dataclass(frozen=True)
class Region:
    name: str
    lat: float = 0
    lon: float = 0
    radius_km: float = math.inf
    timezone: str = "UTC"

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read `NAME=LAT,LON,RADIUS_KM,TIMEZONE`.

        >>> Region.parse("nyc=40.7128,-74.0060,20,America/New_York").radius_km
        20.0
        """
        try:
            name, circle = (part.strip() for part in text.split("="))
            *numbers, timezone = (part.strip() for part in circle.split(","))
            lat, lon, radius_km = map(float, numbers)
        except ValueError:
            raise PlaceguardError(
                f"region {text!r} is not NAME=LAT,LON,RADIUS_KM,TIMEZONE, "
                "such as nyc=40.7128,-74.0060,20,America/New_York"
            ) from None
        if not re.fullmatch(r"\w[\w .-]{0,63}", name):
            raise PlaceguardError(f"region name {name!r} must be 1 to 64 letters, digits or ._-")
        if not (abs(lat) <= 90 and abs(lon) <= 180 and radius_km > 0):
            raise PlaceguardError(
                f"region {name} needs a latitude within ±90, a longitude within ±180 "
                "and a radius above 0"
            )
        try:
            ZoneInfo(timezone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise PlaceguardError(
                f"region {name} has the unknown time zone {timezone!r}; "
                "use a name such as America/New_York"
            ) from None
        return cls(name, lat, lon, radius_km, timezone)

    def __str__(self) -> str:
        return f"{self.name}={self.lat},{self.lon},{self.radius_km},{self.timezone}"

    def contains(self, lat: NDArray[np.float64], lon: NDArray[np.float64]) -> NDArray[np.bool_]:
        # Latitude alone rules out most of the world, which keeps many regions cheap.
        inside = np.abs(lat - self.lat) <= math.degrees(self.radius_km / EARTH_RADIUS_KM) + 1e-9
        if math.isfinite(self.radius_km):
            distance = haversine_km(self.lat, self.lon, lat[inside], lon[inside])
            inside[inside] = distance <= self.radius_km
        return inside

    def local_time(self, time: NDArray[np.int64]) -> NDArray[np.int64]:
        """Shift times to the region's wall clock, summer time included."""
        if self.timezone == "UTC":
            return time
        import polars as pl  # Slow to import, and many commands never need a local time.

        moments = pl.Series(time).cast(pl.Datetime("ms", "UTC"))
        local = moments.dt.convert_time_zone(self.timezone).dt.replace_time_zone(None)
        return local.cast(pl.Int64).to_numpy()

    def slots(self, time: NDArray[np.int64]) -> NDArray[np.int64]:
        """The six-hour slot, 0 to 3, of each time."""
        return self.local_time(time) % DAY // (24 // SLOTS * HOUR)


EVERYWHERE = Region("all")
"""The one region that there is when none is given."""

MAX_REGIONS = 1000


def parse_regions(texts: list[str]) -> list[Region]:
    """Read region options, sorted by name so that their order never matters."""
    regions = sorted(map(Region.parse, texts), key=lambda region: region.name)
    if len({region.name for region in regions}) < len(regions):
        raise PlaceguardError("two regions have the same name")
    if len(regions) > MAX_REGIONS:
        raise PlaceguardError(f"{len(regions)} regions are more than the limit of {MAX_REGIONS}")
    return regions or [EVERYWHERE]
