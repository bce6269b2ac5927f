"""Cells: the regions and time slots in which a stored check-in is counted.

A cell is written as its region's number (three digits) and its slot (one digit). A check-in
carries one for each region that holds it, so that Redis can subtract it without any geometry.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from placeguard.regions import SLOTS, Region


def region_code(number: int) -> str:
    return f"{number:03}"


def find_cells(
    regions: Sequence[Region], time: Sequence[int], lat: Sequence[float], lon: Sequence[float]
) -> NDArray[np.object_]:
    """
    >>> find_cells([Region("all"), Region("north", 80, 0, 100)], [0, 50_000_000], [1, 80], [0, 0])
    array(['0000', '00020012'], dtype=object)
    """
    times, lats, lons = np.asarray(time), np.asarray(lat, float), np.asarray(lon, float)
    cells = np.full(len(times), "", object)
    for number, region in enumerate(regions):
        rows = np.flatnonzero(region.contains(lats, lons))
        if rows.size:
            names = np.array([f"{region_code(number)}{slot}" for slot in range(SLOTS)], object)
            cells[rows] += names[region.slots(times[rows])]
    return cells


def in_region(cells: Sequence[str], code: str) -> list[bool]:
    """
    >>> in_region(["0000", "00020012", ""], "001")
    [False, True, False]
    """
    answers = {c: any(c.startswith(code, at) for at in range(0, len(c), 4)) for c in set(cells)}
    return list(map(answers.__getitem__, cells))
