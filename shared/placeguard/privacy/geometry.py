"""Positions as points in space, where distance is arithmetic and no meridian or pole is special."""

import numpy as np

from placeguard.privacy.traces import Floats, Integers
from placeguard.regions import EARTH_RADIUS_KM


def to_points(lat: Floats, lon: Floats) -> Floats:
    """Rows x, y and z, in kilometres from the Earth's centre.

    The straight line between two points orders them exactly as the great circle does.

    >>> to_points(np.array([0.0]), np.array([90.0])).round().ravel().tolist()
    [0.0, 6371.0, 0.0]
    """
    points = np.empty((3, len(lat)))
    points[2] = np.radians(lat)
    points[:2] = EARTH_RADIUS_KM * np.cos(points[2])
    points[0] *= np.cos(np.radians(lon))
    points[1] *= np.sin(np.radians(lon))
    points[2] = EARTH_RADIUS_KM * np.sin(points[2])
    return points


def to_cells(points: Floats, side_km: float) -> Integers:
    """A number for the cube that holds each point. Sides from 10 m up give distinct numbers."""
    cells = np.zeros(points.shape[1], dtype=np.int64)
    for axis in points:
        cells <<= 21
        cells += ((axis + EARTH_RADIUS_KM) / side_km).astype(np.int64)
    return cells
