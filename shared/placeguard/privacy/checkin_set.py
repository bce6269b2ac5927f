"""A set of check-ins: gapless columns, found through a hash table of row numbers."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from placeguard.privacy.numbering import with_room

_EMPTY = -1
_MAX_LOAD = 0.7


class Rows(NamedTuple):
    """Check-ins whose users and places are numbers. The first three columns are the identity."""

    user: NDArray[np.int32]
    place: NDArray[np.int32]
    time: NDArray[np.int64]
    lat: NDArray[np.float64]
    lon: NDArray[np.float64]


class CheckInSet:
    """About 40 bytes a check-in, and constant time a change whoever the user or the place is."""

    def __init__(self) -> None:
        kinds = (np.int32, np.int32, np.int64, np.float64, np.float64)
        self._rows = Rows._make(np.zeros(0, kind) for kind in kinds)
        self._table = np.full(16, _EMPTY, np.int32)
        self._size = 0

    @property
    def rows(self) -> Rows:
        """Views that the next change overwrites."""
        return Rows._make(column[: self._size] for column in self._rows)

    def add(self, batch: Rows) -> NDArray[np.bool_]:
        """Say which check-ins are new. Of a repeat's two positions, the smaller stands."""
        self._make_room(self._size + len(batch.user))
        new: NDArray[np.bool_] = _add(self._table, self._rows, self._size, batch)
        self._size += int(np.count_nonzero(new))
        return new

    def remove(
        self, user: NDArray[np.int32], place: NDArray[np.int32], time: NDArray[np.int64]
    ) -> NDArray[np.bool_]:
        """Say which check-ins were there."""
        found: NDArray[np.bool_] = _remove(self._table, self._rows, self._size, user, place, time)
        self._size -= int(np.count_nonzero(found))
        return found

    def _make_room(self, size: int) -> None:
        if size > len(self._rows.user):
            for name in Rows._fields:  # One at a time, so that only one column is ever held twice.
                longer = with_room(getattr(self._rows, name), size)
                self._rows = self._rows._replace(**{name: longer})
        if size > _MAX_LOAD * len(self._table):
            self._table = np.full(1 << int(size / _MAX_LOAD).bit_length(), _EMPTY, np.int32)
            _index(self._table, self._rows, self._size)


@njit(cache=True, nogil=True)
def _home(user: int, place: int, time: int, mask: int) -> int:
    """Where the search for a check-in starts. The constants are SplitMix64's."""
    mixed = np.uint64((np.int64(user) << 32) | place) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(30)) ^ np.uint64(time)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return int(np.int64(mixed >> np.uint64(32))) & mask


@njit(cache=True, nogil=True, inline="always")
def _bucket(table: NDArray[np.int32], rows: Rows, user: int, place: int, time: int) -> int:
    """The bucket that holds the check-in's row, or the empty one that would."""
    mask = len(table) - 1
    bucket: int = _home(user, place, time, mask)
    while table[bucket] != _EMPTY:
        row = table[bucket]
        if rows.time[row] == time and rows.user[row] == user and rows.place[row] == place:
            break
        bucket = (bucket + 1) & mask
    return bucket


@njit(cache=True, nogil=True)
def _index(table: NDArray[np.int32], rows: Rows, size: int) -> None:
    mask = len(table) - 1
    for row in range(size):
        bucket = _home(rows.user[row], rows.place[row], rows.time[row], mask)
        while table[bucket] != _EMPTY:
            bucket = (bucket + 1) & mask
        table[bucket] = row


@njit(cache=True, nogil=True)
def _add(table: NDArray[np.int32], rows: Rows, size: int, batch: Rows) -> NDArray[np.bool_]:
    new = np.zeros(len(batch.user), np.bool_)
    for i in range(len(new)):
        bucket = _bucket(table, rows, batch.user[i], batch.place[i], batch.time[i])
        if table[bucket] == _EMPTY:
            new[i] = True
            table[bucket] = size
            _copy(batch, i, rows, size)
            size += 1
        elif (batch.lat[i], batch.lon[i]) < (rows.lat[table[bucket]], rows.lon[table[bucket]]):
            _copy(batch, i, rows, table[bucket])
    return new


@njit(cache=True, nogil=True)
def _remove(
    table: NDArray[np.int32],
    rows: Rows,
    size: int,
    user: NDArray[np.int32],
    place: NDArray[np.int32],
    time: NDArray[np.int64],
) -> NDArray[np.bool_]:
    found = np.zeros(len(user), np.bool_)
    for i in range(len(found)):
        bucket = _bucket(table, rows, user[i], place[i], time[i])
        row = table[bucket]
        if row != _EMPTY:
            found[i] = True
            _vacate(table, rows, bucket)
            size -= 1
            if row != size:
                moved = _bucket(table, rows, rows.user[size], rows.place[size], rows.time[size])
                table[moved] = row
                _copy(rows, size, rows, row)
    return found


@njit(cache=True, nogil=True)
def _vacate(table: NDArray[np.int32], rows: Rows, hole: int) -> None:
    """Empty a bucket, and move back the later entries whose search would have stopped at it."""
    mask = len(table) - 1
    bucket = (hole + 1) & mask
    while table[bucket] != _EMPTY:
        row = table[bucket]
        home = _home(rows.user[row], rows.place[row], rows.time[row], mask)
        if (bucket - home) & mask >= (bucket - hole) & mask:
            table[hole] = row
            hole = bucket
        bucket = (bucket + 1) & mask
    table[hole] = _EMPTY


@njit(cache=True, nogil=True, inline="always")
def _copy(source: Rows, i: int, target: Rows, j: int) -> None:
    target.user[j], target.place[j] = source.user[i], source.place[i]
    target.time[j], target.lat[j], target.lon[j] = source.time[i], source.lat[i], source.lon[i]
