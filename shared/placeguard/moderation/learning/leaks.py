"""Finds features of which one value all but gives the label away."""

from typing import NamedTuple

import numpy as np

from placeguard.events import LABELS
from placeguard.moderation.learning.arrays import Indices, Table

_LEAST_TIPS = 20
_LEAST_COVERAGE = 0.25
_LEAST_PURITY = 0.99
_LEAST_RATIO = 50
"""Purity alone would be met by chance wherever nearly all tips have one label."""
_TARGETS = ("spam", *LABELS)
_MEMBERSHIP = np.column_stack([np.arange(len(LABELS)) > 0, np.eye(len(LABELS), dtype=int)])


class Leak(NamedTuple):
    column: int
    value: float
    label: str
    """One of LABELS, or "spam" for all three kinds."""
    tips: int
    """How many have the value and the label."""
    others: int
    """How many have the value and another label."""


def find_leaks(table: Table, classes: Indices) -> list[Leak]:
    """Each column's worst value, if it has one, the widest leak first. NaN counts as a value."""
    inside_total = np.bincount(classes, minlength=len(LABELS)) @ _MEMBERSHIP
    outside_total = len(classes) - inside_total
    leaks = []
    for column in range(table.shape[1]):
        values, which = np.unique(table[:, column], return_inverse=True)
        cells = np.bincount(which * len(LABELS) + classes, minlength=len(values) * len(LABELS))
        counts = cells.reshape(-1, len(LABELS))
        inside = counts @ _MEMBERSHIP
        outside = counts.sum(axis=1, keepdims=True) - inside
        coverage = inside / np.maximum(inside_total, 1)
        telling = (
            (inside >= _LEAST_TIPS)
            & (coverage >= _LEAST_COVERAGE)
            & (inside >= _LEAST_PURITY * (inside + outside))
            & (coverage >= _LEAST_RATIO * (outside + 0.5) / (outside_total + 1))
        )
        if telling.any():
            value, target = np.unravel_index((coverage * telling).argmax(), telling.shape)
            tips, others = int(inside[value, target]), int(outside[value, target])
            leaks.append(Leak(column, float(values[value]), _TARGETS[target], tips, others))
    return sorted(leaks, key=lambda leak: -leak.tips)
