"""How the training tips with the very same author profile, or place profile, were labelled.

A tree needs a split for each column to single out one profile, so it seldom does.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from placeguard.events import LABELS
from placeguard.moderation.learning.arrays import Indices, Mask, Table, require, require_array
from placeguard.moderation.learning.folds import deal_folds

_DOUBT = 2
"""Tips of no label added to each record, so that a short one counts for less."""
_FOLDS = 5


@dataclass(frozen=True)
class TrackRecord:
    """Adds a column for each label: its share of the training tips that had this profile."""

    columns: Indices
    """Those that make up the profile."""
    keys: NDArray[np.uint64]
    shares: Table

    @classmethod
    def fit(
        cls,
        table: Table,
        classes: Indices,
        groups: NDArray[Any] | None,
        columns: Sequence[int],
        seed: int,
    ) -> tuple[Self, Table]:
        """The record, and the training tips' own columns, each from the other folds' tips alone."""
        profile = np.array(columns, np.intp)
        keys, key_of = np.unique(_fingerprints(table[:, profile]), return_inverse=True)
        described: Mask = np.any(~np.isnan(table[:, profile]), axis=1)

        def shares(rows: Mask) -> Table:
            counts = np.zeros((len(keys), len(LABELS)), np.float32)
            np.add.at(counts, (key_of[rows], classes[rows]), 1)
            smoothed: Table = counts / (counts.sum(axis=1, keepdims=True) + _DOUBT)
            return smoothed

        own = np.empty((len(table), len(LABELS)), np.float32)
        for test in deal_folds(classes, groups, _FOLDS, seed):
            own[test] = shares(described & ~test)[key_of[test]]
        return cls(profile, keys, shares(described)), own

    def look_up(self, table: Table) -> Table:
        """All zero for a profile that is new, or of which nothing is known."""
        keys = _fingerprints(table[:, self.columns])
        at = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        found: Table = self.shares[at] * (self.keys[at] == keys)[:, None]
        return found

    def check(self, features: int) -> None:
        require(self.columns.size > 0 and self.keys.size > 0, "a track record is empty")
        require_array(self.columns, np.intp, (self.columns.size,), "columns")
        require_array(self.keys, np.uint64, (self.keys.size,), "keys")
        require_array(self.shares, np.float32, (self.keys.size, len(LABELS)), "shares")
        require(((self.columns >= 0) & (self.columns < features)).all(), "a column is out of range")


def _fingerprints(profiles: Table) -> NDArray[np.uint64]:
    # NaN and zero each have several bit patterns.
    bits = np.where(np.isnan(profiles), np.float32(np.inf), profiles + 0).view(np.uint32)
    keys = np.zeros(len(profiles), np.uint64)
    for column in bits.T:
        keys = (keys ^ (keys >> 32) ^ column) * np.uint64(0x9E3779B97F4A7C15)
    return keys
