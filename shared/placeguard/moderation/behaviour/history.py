"""Walks a batch of tips through their windows, so that each sees exactly those before it."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from msgspec import Struct
from numba import njit
from numpy.typing import NDArray

from placeguard.moderation.behaviour import windows
from placeguard.moderation.behaviour.activity import measure_bursts, measure_copies
from placeguard.moderation.behaviour.geography import measure_geography
from placeguard.moderation.behaviour.keys import Keys, id_keys
from placeguard.moderation.behaviour.reuse import measure_reuse
from placeguard.moderation.behaviour.windows import CAPACITY, MAX_WORDS, Ints, change, same_tip
from placeguard.moderation.kernel_loading import quick_to_load
from placeguard.moderation.text import BANDS, TextFeatures

NO_BANDS = bytes(8 * BANDS)


class Trace(Struct, array_like=True, gc=False):
    """What it takes to find one version of a tip in the windows."""

    user_id: str | None
    place_id: str | None
    time: int
    """`NO_TIME` if the tip has none."""
    bands: bytes
    """The keys of its near-duplicate windows. `NO_BANDS` for a very short text."""


class Step(Struct, gc=False):
    """A version of a tip that enters the windows or leaves them."""

    tip: bytes
    trace: Trace
    row: int = -1
    """Its row of the batch's features, or -1 if it leaves."""


def band_keys(text: TextFeatures) -> list[bytes]:
    """For each text, the `bands` of its trace."""
    return list(text.bands.astype("<u8").view(f"V{len(NO_BANDS)}").ravel().tolist())


class Walk:
    """Steps, each of which has a user, as entries for the windows that they touch."""

    def __init__(self, steps: Sequence[Step], text: TextFeatures | None = None) -> None:
        """`text` has the rows of the steps that enter, if any does."""
        self.steps = steps
        self.rows = np.array([step.row for step in steps], np.int64)
        self.users = id_keys([step.trace.user_id for step in steps])
        bands = np.frombuffer(b"".join([step.trace.bands for step in steps]), "<u8")
        touched = np.column_stack((self.users, bands.reshape(len(steps), BANDS)))
        self.keys: Keys
        self.keys, indexes = np.unique(touched, return_inverse=True)
        self.windows: Ints = indexes.reshape(touched.shape)
        """For each step, as indexes of `keys`: its user's window, then each band's or -1."""
        if not touched.all():
            self.keys, self.windows = self.keys[1:], self.windows - 1

        headers = np.zeros((len(steps), 2, windows.HEADER), np.int64)
        tips = np.frombuffer(b"".join([step.tip for step in steps]), "<i8")
        headers[:, :, windows.TIP : windows.TIP + 2] = tips.reshape(-1, 1, 2)
        headers[:, :, windows.TIME].T[:] = [step.trace.time for step in steps]
        headers[:, 1, windows.OWNER] = self.users.view(np.int64)
        words, (starts, counts) = np.empty(0, np.uint32), np.zeros((2, len(steps), 2), np.int64)
        if text:
            words, offsets = text.words.values, text.words.offsets
            starts[:, 0] = offsets[self.rows]
            counts[:, 0] = np.diff(offsets)[self.rows].clip(max=MAX_WORDS) * (self.rows >= 0)
        self.pool, entries = windows.pack(
            headers.reshape(-1, windows.HEADER), words, starts.ravel(), counts.ravel()
        )
        self.entries = entries.reshape(-1, 2)
        """For each step: its entry for the user's window, and the one for those of its bands."""

    def locate(self, places: Keys, positions: NDArray[np.float64]) -> None:
        """Note the place and the (lat, lon) of each row."""
        entries, rows = self.entries[self.rows >= 0, 0], self.rows[self.rows >= 0]
        degrees = np.ascontiguousarray(positions[rows], np.float32)
        self.pool[entries + windows.OWNER] = places[rows].view(np.int64)
        self.pool[entries + windows.POSITION] = degrees.view(np.int64)[:, 0]

    def measure(self, held: bytes, table: NDArray[np.float32]) -> None:
        """Take the steps from the windows `held` for `keys`, filling their rows of `table`."""
        start = len(self.pool)
        self.pool = np.concatenate((self.pool, np.frombuffer(held, "<i8")))
        self._held, self._sizes = windows.unpack(self.pool, start, len(self.keys))
        _walk(self.pool, self.entries, self.windows, self.rows, self._held, self._sizes, table)

    def outcome(self) -> list[bytes]:
        """The window of each of `keys` after `measure`, in the form in which it was `held`."""
        laid, bounds = windows.repack(self.pool, self._held, self._sizes)
        data = laid.tobytes()
        return [data[start:end] for start, end in pairwise((8 * bounds).tolist())]


@quick_to_load
@njit(cache=True, nogil=True)
def _walk(
    pool: Ints,
    entries: Ints,
    touched: Ints,
    rows: Ints,
    held: Ints,
    sizes: Ints,
    table: NDArray[np.float32],
) -> None:
    found = np.empty(touched.shape[1] * CAPACITY + 1, np.int64)
    for step, row in enumerate(rows):
        tip, copy = entries[step, 0], entries[step, 1]
        if row >= 0:
            count = _others(pool, tip, touched[step, :1], held, sizes, found)
            measure_bursts(pool, tip, found[:count], table[row])
            if count:
                measure_reuse(pool, tip, found[:count], table[row])
            found[count] = tip
            measure_geography(pool, found[: count + 1], table[row])
            if touched[step, 1] >= 0:
                count = _others(pool, tip, touched[step, 1:], held, sizes, found)
                measure_copies(pool, copy, found[:count], table[row])
        for index, window in enumerate(touched[step]):
            if window >= 0:
                entry = copy if index else tip
                sizes[window] = change(pool, held[window], sizes[window], entry, row < 0)


@njit(cache=True, nogil=True)
def _others(pool: Ints, tip: int, touched: Ints, held: Ints, sizes: Ints, found: Ints) -> int:
    """Collect the windows' entries, but for those of the tip itself."""
    count = 0
    for window in touched:
        for index in range(sizes[window] if window >= 0 else 0):
            if not same_tip(pool, held[window, index], tip):
                found[count] = held[window, index]
                count += 1
    return count
