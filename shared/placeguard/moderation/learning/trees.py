"""A fitted forest or boosted ensemble, as arrays."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

from placeguard.moderation.learning.arrays import Floats, Table, require, require_array
from placeguard.moderation.learning.softmax import softmax, through_softmax

LEAF = -1
FEATURE = 3
"""The column of `links` that holds the feature. The others hold the three ways onward."""
_BLOCK = 512


@dataclass(frozen=True)
class Forest:
    """Trees whose leaves add up to probabilities."""

    roots: NDArray[np.int32]
    links: NDArray[np.int32]
    """For each node: the next if at most the threshold, if above, if missing; then the feature."""
    thresholds: NDArray[np.float32]
    values: NDArray[np.float32]
    """[node, class]: what a leaf adds, and for an inner node the mean of its training tips."""

    def check(self, features: int, classes: int) -> None:
        nodes = self.thresholds.size
        require_array(self.roots, np.int32, (self.roots.size,), "roots")
        require_array(self.links, np.int32, (nodes, 4), "links")
        require_array(self.thresholds, np.float32, (nodes,), "thresholds")
        require_array(self.values, np.float32, (nodes, classes), "values")
        require(self.roots.size > 0, "there is no tree")
        require(((self.roots >= 0) & (self.roots < nodes)).all(), "a root is out of range")
        tested = self.links[:, FEATURE]
        require(((tested >= LEAF) & (tested < features)).all(), "a feature is out of range")
        inner = np.flatnonzero(tested != LEAF)
        onward = self.links[inner, :FEATURE]
        require(((onward > inner[:, None]) & (onward < nodes)).all(), "a branch leads nowhere")

    def baseline(self) -> Floats:
        total: Floats = self.values[self.roots].sum(axis=0, dtype=np.float64)
        return total

    def probabilities(self, table: Table) -> Floats:
        totals = np.zeros((len(table), self.values.shape[1]))
        _add_leaves(self.roots, self.links, self.thresholds, self.values, table, totals)
        return totals

    def contributions(self, table: Table) -> Floats:
        """Credit each step down a tree to the feature that was tested (Saabas's method)."""
        shares = np.zeros((*table.shape, self.values.shape[1]))
        _add_steps(self.roots, self.links, self.thresholds, self.values, table, shares)
        return shares


@dataclass(frozen=True)
class Boosting(Forest):
    """Trees whose leaves add up to the margins of a softmax."""

    def baseline(self) -> Floats:
        return softmax(super().baseline())

    def probabilities(self, table: Table) -> Floats:
        return softmax(super().probabilities(table))

    def contributions(self, table: Table) -> Floats:
        return through_softmax(super().baseline(), super().contributions(table))


@njit(cache=True, nogil=True, inline="always")
def _way(value: float, threshold: float) -> int:
    return (value > threshold) + 2 * (value != value)


@njit(cache=True, nogil=True)
def _add_leaves(
    roots: NDArray[np.int32],
    links: NDArray[np.int32],
    thresholds: NDArray[np.float32],
    values: NDArray[np.float32],
    table: Table,
    totals: Floats,
) -> None:
    # A block of tips descends each tree together, a level at a time and without a branch, so that
    # the processor overlaps their memory reads. Unsigned indices spare the check for negatives.
    reached = np.empty(_BLOCK, np.uint32)
    descending = np.empty(_BLOCK, np.uint32)
    for first in range(0, len(table), _BLOCK):
        block = table[first : first + _BLOCK]
        for root in roots:
            for tip in range(len(block)):
                reached[tip] = root
                descending[tip] = tip
            left = len(block) * (links[root, FEATURE] != LEAF)
            while left:
                kept = 0
                for slot in range(left):
                    tip = descending[slot]
                    node = reached[tip]
                    way = _way(block[tip, np.uint32(links[node, FEATURE])], thresholds[node])
                    node = np.uint32(links[node, np.uint32(way)])
                    reached[tip] = node
                    descending[np.uint32(kept)] = tip
                    kept += links[node, FEATURE] != LEAF
                left = kept
            for tip in range(len(block)):
                for label in range(values.shape[1]):
                    totals[np.uint32(first + tip), label] += values[reached[tip], label]


@njit(cache=True, nogil=True)
def _add_steps(
    roots: NDArray[np.int32],
    links: NDArray[np.int32],
    thresholds: NDArray[np.float32],
    values: NDArray[np.float32],
    table: Table,
    shares: Floats,
) -> None:
    for root in roots:
        for tip in range(len(table)):
            node = root
            while links[node, FEATURE] != LEAF:
                feature = links[node, FEATURE]
                child = links[node, _way(table[tip, feature], thresholds[node])]
                for label in range(values.shape[1]):
                    shares[tip, feature, label] += values[child, label] - values[node, label]
                node = child
