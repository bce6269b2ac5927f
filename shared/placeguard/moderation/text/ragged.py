"""Rows of different lengths, stored end to end so that compiled code can walk them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
int64 = cast("Callable[[Any], int]", np.int64)
"""Numba compiles a kernel again for each constant or narrower integer that it is called with."""


@dataclass(frozen=True, slots=True)
class Ragged:
    """Row `i` is `values[offsets[i]:offsets[i + 1]]`.

    >>> rows = Ragged(np.array([1, 2, 3]), np.array([0, 2, 2, 3]))
    >>> rows.take([2, 0]).values.tolist()
    [3, 1, 2]
    """

    values: Array
    offsets: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> Array:
        return self.values[self.offsets[row] : self.offsets[row + 1]]

    def take(self, rows: ArrayLike) -> Self:
        """The rows picked by indices or by a mask."""
        picked = np.arange(len(self))[np.asarray(rows)]
        starts = self.offsets[picked]
        lengths = self.offsets[picked + 1] - starts
        offsets = np.concatenate(([0], np.cumsum(lengths)))
        positions = np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])
        return type(self)(self.values[positions], offsets)
