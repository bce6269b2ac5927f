"""The five statistics that the paper takes of similarities and of distances."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Row = NDArray[np.float32]


@njit(cache=True, nogil=True)
def summarise(values: NDArray[np.float64], out: Row) -> None:
    """Write the mean, median, maximum, minimum and standard deviation. Reorders `values`."""
    count = len(values)
    total, squares, highest, lowest = 0.0, 0.0, values[0], values[0]
    for value in values:
        total += value
        highest, lowest = max(highest, value), min(lowest, value)
    for value in values:
        squares += (value - total / count) ** 2
    out[0], out[2], out[3], out[4] = total / count, highest, lowest, np.sqrt(squares / count)
    out[1] = (_select(values, (count - 1) // 2) + _select(values, count // 2)) / 2


@njit(cache=True, nogil=True)
def _select(values: NDArray[np.float64], rank: int) -> float:
    """Hoare's selection. Numba's own median allocates, and takes seconds to compile."""
    low, high = 0, len(values) - 1
    while low < high:
        pivot, left, right = values[rank], low, high
        while left <= right:
            while values[left] < pivot:
                left += 1
            while values[right] > pivot:
                right -= 1
            if left <= right:
                values[left], values[right] = values[right], values[left]
                left, right = left + 1, right - 1
        if right < rank:
            low = left
        if rank < left:
            high = right
    return float(values[rank])
