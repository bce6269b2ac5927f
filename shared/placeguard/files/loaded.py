"""What the readers return."""

from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from placeguard.events import LabelName, Reason, Tip

T = TypeVar("T")


class BadRow(NamedTuple):
    """A row that was left out. `detail` names the field; only `text` holds the row's data."""

    line: int
    reason: Reason
    detail: str
    text: str


@dataclass(frozen=True)
class Loaded(Generic[T]):
    """A file's good rows, in its order, and an account of the others."""

    rows: T
    rejected: list[BadRow] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    """Lines to show the user. One of them counts the rejected rows and gives the first lines."""
    sha256: str = ""
    """Of the bytes as stored."""


class LabelledTips(NamedTuple):
    tips: list[Tip]
    labels: list[LabelName]


class FeatureTable(NamedTuple):
    """Labelled rows of numbers, with NaN where one is missing."""

    names: list[str]
    values: NDArray[np.float64]
    labels: list[LabelName]
    users: list[str] | None = None
