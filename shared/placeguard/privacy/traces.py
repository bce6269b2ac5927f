"""Check-ins grouped by whoever made them: users' profiles, or the leaks set against them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from placeguard.regions import SLOTS

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Integers = NDArray[np.int64]
Codes = NDArray[np.int32]


@dataclass(frozen=True, eq=False)
class Traces:
    """Columns with a row per check-in. Trace `i` runs from row `starts[i]` to `starts[i + 1]`."""

    starts: Integers
    place: Codes
    time: Integers
    hour: NDArray[np.uint8]
    """The hour of the local week, from 0 at midnight on Monday morning."""
    lat: Floats
    lon: Floats

    def __len__(self) -> int:
        return len(self.starts) - 1

    @property
    def lengths(self) -> Integers:
        return np.diff(self.starts)

    @property
    def user(self) -> Codes:
        """The trace that each check-in belongs to."""
        return np.repeat(np.arange(len(self), dtype=np.int32), self.lengths)

    @property
    def slot(self) -> NDArray[np.uint8]:
        """The six-hour slot of each check-in's local day."""
        return (self.hour % 24 // (24 // SLOTS)).astype(np.uint8)

    def take(self, rows: Integers | NDArray[np.bool_], lengths: Integers) -> "Traces":
        """The check-ins in `rows`, cut into traces of the given lengths."""
        columns = (self.place, self.time, self.hour, self.lat, self.lon)
        return Traces(starts_of(lengths), *(column[rows] for column in columns))  # type: ignore[arg-type]

    def select(self, traces: Integers) -> "Traces":
        lengths = self.starts[traces + 1] - self.starts[traces]
        return self.take(ranges(self.starts[traces], lengths), lengths)

    def first(self, count: int) -> "Traces":
        """Every trace, cut to its first `count` check-ins."""
        lengths = np.minimum(self.lengths, count)
        return self.take(ranges(self.starts[:-1], lengths), lengths)

    def blocks(self, size: int) -> Iterator[tuple[slice, "Traces"]]:
        """The traces, `size` at a time, each block with its position."""
        for start in range(0, len(self), size):
            stop = min(start + size, len(self))
            yield slice(start, stop), self.select(np.arange(start, stop))


def starts_of(lengths: Integers) -> Integers:
    """
    >>> starts_of(np.array([2, 0, 3])).tolist()
    [0, 2, 2, 5]
    """
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)


def ranges(firsts: Integers, lengths: Integers) -> Integers:
    """
    >>> ranges(np.array([10, 3]), np.array([2, 3])).tolist()
    [10, 11, 3, 4, 5]
    """
    starts = starts_of(lengths)
    return np.repeat(firsts - starts[:-1], lengths) + np.arange(starts[-1])
