"""What every format is read into: columns of cells that nobody has interpreted yet."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import polars as pl

from placeguard.events import Reason


class Fault(NamedTuple):
    rows: pl.Series
    """True for each row that has the fault."""
    reason: Reason
    detail: str


@dataclass
class Table:
    names: list[str]
    cells: list[pl.Series]
    columns: dict[str, int]
    """The index of each field's column."""
    lines: pl.Series
    """Where each row starts in its file, or its number from 1 if the format has no lines."""
    quote: Callable[[list[int]], list[str]]
    """The text of some rows, for the report of those that are rejected."""
    faults: list[Fault] = field(default_factory=list)
    typed_by_hand: bool = False
    """Whether cells may be padded, or spell out that they are empty, as in CSV or a workbook."""
    lat_first: bool = False
    json_types: dict[int, pl.Series] = field(default_factory=dict)
    """The name of each cell's Python type, in the columns of JSON that hold more than strings."""

    @classmethod
    def empty(cls) -> Self:
        return cls([], [], {}, pl.Series(dtype=pl.Int64), lambda rows: [])
