"""A fitted support vector machine with a radial basis kernel, as arrays."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from placeguard.moderation.learning.arrays import Floats, Table, require, require_array
from placeguard.moderation.learning.softmax import softmax, through_softmax


def compress(table: Table) -> Floats:
    """Pull in the long tails of counts and distances, which would swamp a Euclidean distance."""
    return np.sign(table) * np.log1p(np.abs(table, dtype=np.float64))


def place(table: Table, centre: Floats, scale: Floats) -> Floats:
    """Put tips in the kernel's space, where a missing value is the typical one."""
    return np.nan_to_num((compress(table) - centre) * scale, posinf=0, neginf=0)


@dataclass(frozen=True)
class Svm:
    """The pairwise machines and their calibration, multiplied out into one margin a class."""

    centre: Floats
    scale: Floats
    """Includes the root of gamma, so that the kernel is exp(-distance²)."""
    vectors: Floats
    weights: Floats
    """[support vector, class]"""
    intercept: Floats

    def check(self, features: int, classes: int) -> None:
        count = self.weights.size // classes
        require(count > 0, "there is no support vector")
        require_array(self.centre, np.float64, (features,), "centre")
        require_array(self.scale, np.float64, (features,), "scale")
        require_array(self.vectors, np.float64, (count, features), "vectors")
        require_array(self.weights, np.float64, (count, classes), "weights")
        require_array(self.intercept, np.float64, (classes,), "intercept")

    def baseline(self) -> Floats:
        return softmax(self._typical_margins())

    def probabilities(self, table: Table) -> Floats:
        points = place(table, self.centre, self.scale)
        return softmax(_margins(points, self.vectors, self.weights) + self.intercept)

    def contributions(self, table: Table) -> Floats:
        """Share each kernel's change from the typical tip as the change in distance² is shared."""
        typical = (self.vectors**2).sum(axis=1)
        shares = np.empty((*table.shape, len(self.intercept)))
        for tip, point in enumerate(place(table, self.centre, self.scale)):
            parts = point * (point - 2 * self.vectors)
            further = parts.sum(axis=1)
            change = np.exp(-typical - further) - np.exp(-typical)
            slope = np.divide(change, further, out=-np.exp(-typical), where=abs(further) > 1e-9)
            shares[tip] = parts.T @ (slope[:, None] * self.weights)
        return through_softmax(self._typical_margins(), shares)

    def _typical_margins(self) -> Floats:
        margins: Floats = np.exp(-(self.vectors**2).sum(axis=1)) @ self.weights + self.intercept
        return margins


# Not a matrix product, whose rounding would depend on which other tips are in the batch.
@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _margins(points: Floats, vectors: Floats, weights: Floats) -> Floats:
    margins = np.zeros((len(points), weights.shape[1]))
    for tip in range(len(points)):
        for vector in range(len(vectors)):
            distance = 0.0
            for feature in range(points.shape[1]):
                distance += (points[tip, feature] - vectors[vector, feature]) ** 2
            kernel = np.exp(-distance)
            for label in range(weights.shape[1]):
                margins[tip, label] += kernel * weights[vector, label]
    return margins
