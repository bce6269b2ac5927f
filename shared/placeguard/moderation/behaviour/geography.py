"""Where an author posts: distances, areas, focus and entropy (Costa et al., section 4.2)."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from placeguard.moderation.behaviour.columns import COLUMN
from placeguard.moderation.behaviour.statistics import Row, summarise
from placeguard.moderation.behaviour.windows import OWNER, POSITION, Ints
from placeguard.regions import EARTH_RADIUS_KM

AREA_RADIUS_KM = 50
_DISTANCE, _AREAS = COLUMN["distance_mean"], COLUMN["areas"]


@njit(cache=True, nogil=True)
def measure_geography(pool: Ints, tips: Ints, out: Row) -> None:
    """Over those of the tips, oldest first, whose place had a known position."""
    degrees = pool.view(np.float32)
    points = np.empty((len(tips), 3))
    places, centres = np.empty(len(tips), np.int64), np.empty(len(tips), np.int64)
    tips_in_area = np.zeros(len(tips), np.int64)
    distances = np.empty(len(tips) * len(tips) // 2)
    located = areas = pairs = 0

    for tip in tips:
        lat = math.radians(np.float64(degrees[2 * (tip + POSITION)]))
        lon = math.radians(np.float64(degrees[2 * (tip + POSITION) + 1]))
        if math.isnan(lat + lon):
            continue
        points[located, 0] = math.cos(lat) * math.cos(lon)
        points[located, 1] = math.cos(lat) * math.sin(lon)
        points[located, 2] = math.sin(lat)

        places[located] = pool[tip + OWNER]
        first_visit = 0
        while places[first_visit] != places[located]:
            first_visit += 1
        if first_visit < located:
            places[located] = 0
        else:
            for other in range(located):
                if places[other]:
                    distances[pairs] = _km(points, located, other)
                    pairs += 1

        area = 0
        while area < areas and _km(points, located, centres[area]) > AREA_RADIUS_KM:
            area += 1
        if area == areas:
            centres[area] = located
            areas += 1
        tips_in_area[area] += 1
        located += 1

    if pairs:
        summarise(distances[:pairs], out[_DISTANCE:])
    if located:
        focus = entropy = 0.0
        for count in tips_in_area[:areas]:
            focus = max(focus, count / located)  # Eq. 1
            entropy -= count / located * math.log2(count / located)  # Eq. 2
        out[_AREAS], out[_AREAS + 1], out[_AREAS + 2] = areas, focus, entropy


@njit(cache=True, nogil=True, inline="always")
def _km(points: NDArray[np.float64], one: int, other: int) -> float:
    squared = 0.0
    for axis in range(3):
        squared += (points[one, axis] - points[other, axis]) ** 2
    return 2 * EARTH_RADIUS_KM * math.asin(min(1.0, math.sqrt(squared) / 2))
