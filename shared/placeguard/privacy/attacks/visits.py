"""An inverted index: for a place, cell or period, who checked in there and how often."""

from typing import Any

import numpy as np
from numba import njit
from numpy.typing import DTypeLike, NDArray
from scipy.sparse import csr_array

from placeguard.privacy.traces import Codes, Integers, Traces

KEYS = 2**31 - 1
"""Keys are taken modulo this prime, so that a key and a user pack into one sortable number."""

Reals = NDArray[np.floating[Any]]


class Visits:
    """A sparse table with a row per key and a column per user."""

    def __init__(self, profiles: Traces, keys: Integers, dtype: DTypeLike = np.float64) -> None:
        """`keys` holds one for each of the profiles' check-ins."""
        pairs = keys % KEYS
        pairs <<= 32
        pairs |= profiles.user
        pairs.sort()
        pairs, bounds = _runs(pairs)
        counts = np.diff(bounds).astype(dtype)
        keys, rows = _runs(pairs >> 32)
        self.keys = keys.astype(np.int32)
        # The last row stays empty, and stands for every key that nobody has visited.
        self.table = csr_array(
            (counts, pairs.astype(np.int32), np.append(rows, len(pairs)).astype(np.int32)),
            shape=(len(self.keys) + 1, len(profiles)),
        )

    def rows(self, keys: Integers) -> Integers:
        wanted = (keys % KEYS).astype(np.int32)
        rows = np.searchsorted(self.keys, wanted)
        return np.where(self.keys.take(rows, mode="clip") == wanted, rows, len(self.keys))


def sum_rows(table: csr_array, rows: Integers, starts: Integers, scale: Reals | None = None) -> Any:
    """Dense sums of a sparse table's `rows`, each scaled, in the groups that `starts` bounds.

    >>> sum_rows(csr_array([[1.0, 0], [0, 2]]), np.array([0, 0, 1]), np.array([0, 2, 3])).tolist()
    [[2.0, 0.0], [0.0, 2.0]]
    """
    sums = np.zeros((len(starts) - 1, table.shape[1]), dtype=table.dtype)
    scale = np.ones(len(rows), table.dtype) if scale is None else scale.astype(table.dtype)
    bounds, users = (part.astype(np.int32, copy=False) for part in (table.indptr, table.indices))
    _add_rows(sums, starts, rows, scale, bounds, users, table.data)
    return sums


@njit(cache=True, nogil=True)
def _add_rows(
    sums: Reals,
    starts: Integers,
    rows: Integers,
    scale: Reals,
    bounds: Codes,
    users: Codes,
    values: Reals,
) -> None:
    # Unsigned indexes spare Numba's test for negative ones.
    for group in range(len(sums)):
        for i in range(starts[group], starts[group + 1]):
            for at in range(np.uint64(bounds[rows[i]]), np.uint64(bounds[rows[i] + 1])):
                sums[group, np.uint32(users[at])] += scale[i] * values[at]


def _runs(ordered: Integers) -> tuple[Integers, NDArray[np.intp]]:
    """The distinct values, and the bounds of the run that each one fills."""
    bounds = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]))
    return ordered[bounds[:-1]], bounds
