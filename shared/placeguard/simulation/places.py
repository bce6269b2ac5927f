"""The map: districts on a spiral out from the centre, each with its places."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from placeguard.regions import EARTH_RADIUS_KM, Region

REGION = Region("simulated-city", 40.7128, -74.0060, 20, "America/New_York")
KINDS = ("restaurant", "cafe", "bar", "shop", "park", "gym", "museum")
PLACES_PER_DISTRICT = 60

_KIND_SHARES = (0.32, 0.22, 0.16, 0.12, 0.07, 0.06, 0.05)
_OUTERMOST_DISTRICT_KM = 14
_DISTRICT_SPREAD_KM = 0.45
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))

Indices = NDArray[np.int64]


def skewed(rng: Generator, below: int, size: int, power: float = 2) -> Indices:
    """Draw numbers from a power law, so that 0 is by far the likeliest."""
    return (rng.random(size) ** power * below).astype(np.int64)


@dataclass(frozen=True)
class Places:
    """Numbered district by district from the centre, and by falling popularity within each."""

    lat: NDArray[np.float64]
    lon: NDArray[np.float64]
    kind: Indices
    rating: NDArray[np.float64]

    @classmethod
    def build(cls, rng: Generator, districts: int) -> Self:
        district = np.arange(districts).repeat(PLACES_PER_DISTRICT)
        count = len(district)
        radius = _OUTERMOST_DISTRICT_KM * (district / districts) ** 0.7
        scatter = rng.standard_normal((2, count)).clip(-4, 4) * _DISTRICT_SPREAD_KM
        north = radius * np.cos(district * _GOLDEN_ANGLE) + scatter[0]
        east = radius * np.sin(district * _GOLDEN_ANGLE) + scatter[1]
        parallel_km = EARTH_RADIUS_KM * math.cos(math.radians(REGION.lat))
        return cls(
            lat=(REGION.lat + np.degrees(north / EARTH_RADIUS_KM)).round(6),
            lon=(REGION.lon + np.degrees(east / parallel_km)).round(6),
            kind=rng.choice(len(KINDS), count, p=_KIND_SHARES),
            rating=(1 + 4 * rng.beta(5, 2, count)).round(1),
        )

    def __len__(self) -> int:
        return len(self.lat)

    @property
    def districts(self) -> int:
        return len(self) // PLACES_PER_DISTRICT

    @property
    def popularity(self) -> NDArray[np.float64]:
        """Roughly how often each place is drawn, from 1 for the busiest down."""
        district, rank = np.divmod(np.arange(len(self)), PLACES_PER_DISTRICT)
        return np.asarray((1 + rank) ** -0.6 * (1 + district) ** -0.3)

    def within(self, rng: Generator, district: Indices) -> Indices:
        """Draw a place in each district."""
        return district * PLACES_PER_DISTRICT + skewed(rng, PLACES_PER_DISTRICT, len(district), 2.5)

    def central_districts(self, rng: Generator, size: int) -> Indices:
        return skewed(rng, self.districts, size, 3)
