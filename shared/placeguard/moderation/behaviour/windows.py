"""Windows: the latest few tips of one user, or of one band of the near-duplicate signature.

A window holds the `CAPACITY` latest entries, oldest first, and each tip once. That makes it the
same however often and in whatever order its tips came, and bounds the work for a tip.

An entry is a run of int64 in a pool: a header, then word hashes, two to an element.
`store/lua/remember.lua` keeps the same format in Redis.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from placeguard.moderation.kernel_loading import quick_to_load

Ints = NDArray[np.int64]

CAPACITY = 20
MAX_WORDS = 100
NO_TIME = -1

COUNTS, TIME, TIP, OWNER, POSITION, HEADER = 0, 1, 2, 4, 5, 6
"""COUNTS: words, then distinct words, as two uint32. TIP: two elements. POSITION: two float32.
OWNER: the place's key in a user's window, and the user's key in a band's."""

_LOW = 0xFFFFFFFF


@njit(cache=True, nogil=True)
def entry_size(pool: Ints, entry: int) -> int:
    return HEADER + ((pool[entry + COUNTS] & _LOW) + 1) // 2  # type: ignore[no-any-return]


@njit(cache=True, nogil=True)
def same_tip(pool: Ints, one: int, other: int) -> bool:
    return bool(
        pool[one + TIP] == pool[other + TIP] and pool[one + TIP + 1] == pool[other + TIP + 1]
    )


@quick_to_load
@njit(cache=True, nogil=True)
def pack(headers: Ints, words: NDArray[np.uint32], starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Make a pool of an entry for each header. Returns it, and where each entry starts."""
    entries = np.empty(len(headers), np.int64)
    pool = np.zeros(HEADER * len(headers) + (sum(counts) + len(counts)) // 2, np.int64)
    halves = pool.view(np.uint32)
    entry = 0
    for row in range(len(headers)):
        entries[row] = entry
        for field in range(HEADER):
            pool[entry + field] = headers[row, field]
        first, distinct = 2 * (entry + HEADER), 0
        for index in range(counts[row]):
            halves[first + index] = words[starts[row] + index]
            earliest = 0
            while halves[first + earliest] != halves[first + index]:
                earliest += 1
            distinct += earliest == index
        pool[entry + COUNTS] = counts[row] | distinct << 32
        entry += entry_size(pool, entry)
    return pool, entries


@quick_to_load
@njit(cache=True, nogil=True)
def unpack(pool: Ints, start: int, count: int) -> tuple[Ints, Ints]:
    """Find the entries of `count` windows that lie from `start` on, each behind its length."""
    windows = np.empty((count, CAPACITY + 1), np.int64)
    sizes = np.zeros(count, np.int64)
    for window in range(count):
        entry = start + 1
        start = entry + (pool[start] & _LOW)
        while entry < start:
            windows[window, sizes[window]] = entry
            sizes[window] += 1
            entry += entry_size(pool, entry)
    return windows, sizes


@quick_to_load
@njit(cache=True, nogil=True)
def repack(pool: Ints, windows: Ints, sizes: Ints) -> tuple[Ints, Ints]:
    """The reverse of `unpack`. Returns the windows end to end, and their bounds."""
    bounds = np.zeros(len(sizes) + 1, np.int64)
    for window, size in enumerate(sizes):
        bounds[window + 1] = bounds[window] + 1
        for entry in windows[window, :size]:
            bounds[window + 1] += entry_size(pool, entry)
    laid = np.empty(bounds[-1], np.int64)
    for window, size in enumerate(sizes):
        end = bounds[window] + 1
        laid[end - 1] = bounds[window + 1] - end
        for entry in windows[window, :size]:
            end = _copy(pool, entry, laid, end)
    return laid, bounds


@njit(cache=True, nogil=True)
def change(pool: Ints, window: Ints, size: int, entry: int, forget: bool) -> int:
    """Add the entry, or forget its tip up to its time. Returns the window's new size."""
    time = pool[entry + TIME]
    for index in range(size):
        if same_tip(pool, window[index], entry):
            held = pool[window[index] + TIME]
            if held > time or (held == time and not forget):
                return size
            size = _drop(window, size, index)
            break
    if forget:
        return size
    rank = (time, pool[entry + TIP] & _LOW)
    index = size
    while index and (pool[window[index - 1] + TIME], pool[window[index - 1] + TIP] & _LOW) > rank:
        window[index] = window[index - 1]
        index -= 1
    window[index] = entry
    return size + 1 if size < CAPACITY else _drop(window, size + 1, 0)


@njit(cache=True, nogil=True)
def _drop(window: Ints, size: int, index: int) -> int:
    for later in range(index + 1, size):
        window[later - 1] = window[later]
    return size - 1


@quick_to_load
@njit(cache=True, nogil=True)
def gather(pool: Ints, entries: Ints, prefixes: Ints) -> tuple[Ints, Ints]:
    """Lay entries end to end, each behind its row of `prefixes`. Returns them, and their bounds."""
    width = prefixes.shape[1]
    bounds = np.zeros(len(entries) + 1, np.int64)
    for row, entry in enumerate(entries):
        bounds[row + 1] = bounds[row] + width + entry_size(pool, entry)
    laid = np.empty(bounds[-1], np.int64)
    for row, entry in enumerate(entries):
        for index in range(width):
            laid[bounds[row] + index] = prefixes[row, index]
        _copy(pool, entry, laid, bounds[row] + width)
    return laid, bounds


@njit(cache=True, nogil=True)
def _copy(pool: Ints, entry: int, laid: Ints, start: int) -> int:
    size = entry_size(pool, entry)
    for index in range(size):
        laid[start + index] = pool[entry + index]
    return start + size
