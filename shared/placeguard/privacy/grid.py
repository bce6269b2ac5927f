"""Coarse space and time: what an attacker may know, or an operator may choose to publish."""

import math

import numpy as np

from placeguard.privacy.traces import Floats, Integers
from placeguard.regions import EARTH_RADIUS_KM, Region
from placeguard.times import DAY, HOUR

KM_PER_DEGREE = math.radians(EARTH_RADIUS_KM)
_A_MONDAY = 4 * DAY


def snap(lat: Floats, lon: Floats, side_km: float) -> tuple[Integers, Floats, Floats]:
    """The square that holds each position, numbered from 0, and its centre.

    >>> snap(np.array([40.001, 40.002, 41.0]), np.array([-74.001, -74.002, -74.0]), 5)[0].tolist()
    [0, 0, 1]
    """
    rows = math.ceil(180 * KM_PER_DEGREE / side_km)
    row = np.minimum((lat + 90) / 180 * rows, rows - 1).astype(np.int64)
    centre_lat = (row + 0.5) / rows * 180 - 90
    columns = np.ceil(2 * rows * np.cos(np.radians(centre_lat)))
    column = np.floor((lon + 180) / 360 * columns) % columns
    square = np.unique(row * 2 * rows + column.astype(np.int64), return_inverse=True)[1]
    return square, centre_lat, (column + 0.5) / columns * 360 - 180


def periods(region: Region, time: Integers, hours: float) -> tuple[Integers, Integers]:
    """The period of local time that holds each moment, and how far into it the moment is.

    Days start at midnight, and weeks on Monday.
    """
    return np.divmod(region.local_time(time) - _A_MONDAY, round(hours * HOUR))
