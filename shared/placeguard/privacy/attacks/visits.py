"""An inverted index: for a place, cell or period, who checked in there and how often."""

import numpy as np
from numpy.typing import DTypeLike, NDArray
from scipy.sparse import csr_array

from placeguard.privacy.traces import Floats, Integers, Traces

KEYS = 2**31 - 1
"""Keys are taken modulo this prime, so that a key and a user pack into one sortable number."""


class Visits:
    """A sparse table with a row per key and a column per user."""

    def __init__(self, profiles: Traces, keys: Integers, dtype: DTypeLike = np.float64) -> None:
        """`keys` holds one for each of the profiles' check-ins."""
        pairs = (keys % KEYS) << 32
        pairs |= profiles.user
        pairs.sort()
        pairs, bounds = _runs(pairs)
        counts = np.diff(bounds).astype(dtype)
        self.keys, rows = _runs(pairs >> 32)
        # The last row stays empty, and stands for every key that nobody has visited.
        self.table = csr_array(
            (counts, pairs.astype(np.int32), np.append(rows, len(pairs)).astype(np.int32)),
            shape=(len(self.keys) + 1, len(profiles)),
        )

    def rows(self, keys: Integers) -> Integers:
        keys = keys % KEYS
        rows = np.searchsorted(self.keys, keys)
        return np.where(self.keys.take(rows, mode="clip") == keys, rows, len(self.keys))

    def at(self, keys: Integers) -> csr_array:
        """A copy of each key's row."""
        return self.table[self.rows(keys)]


def sum_by_leak(rows: csr_array, leaks: Traces) -> Floats:
    """Add up a sparse row per check-in into a dense row per leak."""
    # Joining a leak's rows repeats columns, which SciPy adds up as it makes them dense.
    joined = (rows.data, rows.indices, rows.indptr[leaks.starts])
    return np.asarray(csr_array(joined, shape=(len(leaks), rows.shape[1])).toarray())


def _runs(ordered: Integers) -> tuple[Integers, NDArray[np.intp]]:
    """The distinct values, and the bounds of the run that each one fills."""
    bounds = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1], [True]]))
    return ordered[bounds[:-1]], bounds
