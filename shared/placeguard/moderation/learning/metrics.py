"""The tip paper's measures (its section 5.1), all read from a confusion matrix."""

import numpy as np

from placeguard.events import LABELS
from placeguard.moderation.learning.arrays import Floats, Indices


def confusion(truth: Indices, predicted: Indices, classes: int = len(LABELS)) -> Indices:
    """Counts, by [true label, predicted label]."""
    return np.bincount(truth * classes + predicted, minlength=classes**2).reshape(classes, classes)


def precision(counts: Indices) -> Floats:
    return _share(counts.diagonal(), counts.sum(axis=0))


def recall(counts: Indices) -> Floats:
    return _share(counts.diagonal(), counts.sum(axis=1))


def f1(counts: Indices) -> Floats:
    return _share(2 * counts.diagonal(), counts.sum(axis=0) + counts.sum(axis=1))


def accuracy(counts: Indices) -> float:
    """Also micro-F1, since every tip has exactly one label."""
    return float(counts.trace() / counts.sum())


def macro_f1(counts: Indices) -> float:
    """The mean F1 of the labels that occur.

    >>> macro_f1(np.array([[3, 1, 0], [0, 4, 0], [0, 0, 0]])) == (6 / 7 + 8 / 9) / 2
    True
    """
    return float(f1(counts)[counts.any(axis=1)].mean())


def _share(part: Indices, whole: Indices) -> Floats:
    return part / np.maximum(whole, 1)
