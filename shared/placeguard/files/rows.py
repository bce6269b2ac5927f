"""A table's fields as typed values, and the account of the rows that are not valid."""

from collections.abc import Iterable
from functools import cached_property
from typing import TypeVar, get_args

import msgspec
import numpy as np
import polars as pl
from msgspec.inspect import BoolType, FloatType, IntType, NoneType, StrType, Type, UnionType

from placeguard.errors import PlaceguardError
from placeguard.events import Context, Count, Reason
from placeguard.files import moments, numbers
from placeguard.files.layout import Decimal, Layout
from placeguard.files.loaded import BadRow
from placeguard.files.positions import read_positions
from placeguard.files.table import Fault, Table
from placeguard.validity import TIME_RULES

E = TypeVar("E", bound=msgspec.Struct)

NOTHING = ["", "\\N", "NULL", "null", "NaN", "nan", "None", "NA", "N/A", "n/a", "#N/A", "<NA>", "?"]
"""How databases, spreadsheets and data frames write an empty cell."""

_FLAGS = dict.fromkeys(["true", "t", "yes", "y", "1", "1.0"], True) | dict.fromkeys(
    ["false", "f", "no", "n", "0", "0.0"], False
)
_COUNTS = {
    field.name
    for event in get_args(Context)
    for field in msgspec.structs.fields(event)
    if field.type == Count | None
}
_EXACT_BELOW = 1e15
"""A spreadsheet keeps 15 digits of a number."""
_LINES_SHOWN = 5

Parsed = tuple[pl.Series, list[Fault]]


class Rows:
    """Limits and required fields come from the types in `events`, as they do in the stream."""

    def __init__(self, table: Table, layout: Layout, sha256: str) -> None:
        self.table, self.layout, self.sha256 = table, layout, sha256
        self.warnings: list[str] = []
        self._causes: list[tuple[Reason, str]] = []
        self._cause = np.full(len(table.lines), -1, dtype=np.int16)
        self._parsed: dict[str, Parsed] = {}
        for fault in table.faults:
            self.reject(*fault)

    def __len__(self) -> int:
        return len(self._cause)

    @property
    def good(self) -> pl.Series:
        return pl.Series(self._cause < 0)

    def reject(self, rows: pl.Series, reason: Reason, detail: str) -> None:
        """A row is reported for the first fault that is found in it."""
        if rows.any():
            self._cause[rows.fill_null(False).to_numpy() & (self._cause < 0)] = len(self._causes)
            self._causes.append((reason, detail))

    def require(self, field: str, missing: pl.Series) -> None:
        self.reject(missing, Reason.MISSING_FIELD, f"`{field}` is missing")

    def read(
        self,
        event: type[msgspec.Struct],
        optional: Iterable[str] = (),
        only: pl.Series | None = None,
    ) -> pl.DataFrame:
        """A column for each field of an event, with bad rows still in. `only` limits the checks."""
        columns = {}
        for field in msgspec.inspect.type_info(event).fields:  # type: ignore[attr-defined]
            values, faults = self.parse(field.name, field.type)
            for rows, reason, detail in faults:
                self.reject(rows if only is None else rows & only, reason, detail)
            if field.required and field.name not in optional:
                missing = values.is_null()
                self.require(field.name, missing if only is None else missing & only)
            columns[field.name] = values
        return pl.DataFrame(columns)

    def events(self, event: type[E], frame: pl.DataFrame, only: pl.Series | None = None) -> list[E]:
        kept = frame.filter(self.good if only is None else self.good & only)
        return list(map(event, *(column.to_list() for column in kept)))

    def parse(self, field: str, limits: Type) -> Parsed:
        if field not in self._parsed:
            if isinstance(limits, UnionType):
                limits = next(each for each in limits.types if not isinstance(each, NoneType))
            limits = getattr(limits, "type", limits)
            if field == "time":
                self._parsed[field] = self._times()
            elif isinstance(limits, StrType):
                self._parsed[field] = self._strings(field, limits)
            elif isinstance(limits, BoolType):
                self._parsed[field] = self._flags(field)
            else:
                assert isinstance(limits, FloatType | IntType)
                self._parsed[field] = self._numbers(field, limits)
        return self._parsed[field]

    def cells(self, field: str) -> pl.Series:
        if field in self.table.columns:
            return self.table.cells[self.table.columns[field]]
        return pl.repeat(None, len(self), dtype=pl.String, eager=True)

    def account(self) -> list[BadRow]:
        """The rejected rows, of which it adds a warning. Raises if they outnumber the others."""
        bad = np.flatnonzero(self._cause >= 0)
        if not len(bad):
            return []
        causes, lines = self._cause[bad], self.table.lines.to_numpy()[bad]
        if 2 * len(bad) > len(self):
            commonest = np.bincount(causes).argmax()
            raise PlaceguardError(
                f"{len(bad):,} of {len(self):,} rows are bad, most often as on line "
                f"{lines[causes == commonest][0]}: {self._causes[commonest][1]}"
            )
        found, texts = [self._causes[cause] for cause in causes], self.table.quote(bad.tolist())
        rejected = [
            BadRow(line, reason, detail, text)
            for line, (reason, detail), text in zip(lines.tolist(), found, texts, strict=True)
        ]
        shown = "; ".join(f"line {row.line}: {row.detail}" for row in rejected[:_LINES_SHOWN])
        more = f"; and {len(bad) - _LINES_SHOWN:,} more" if len(bad) > _LINES_SHOWN else ""
        self.warnings.append(f"left out {len(bad):,} of {len(self):,} rows ({shown}{more})")
        return rejected

    def _strings(self, field: str, limits: StrType) -> Parsed:
        cells = self.cells(field)
        if limits.min_length:
            values, faults = self._ids(field, cells)
        else:
            whole = cells.dtype.is_float()
            values = (
                cells.cast(pl.String).str.strip_suffix(".0") if whole else cells.cast(pl.String)
            )
            if self.table.typed_by_hand and field != "text":
                values = values.str.strip_chars()
            faults = self._mistyped(field, "a string", "int", "float", "bool")
        most = limits.max_length
        if most is not None and (values.str.len_bytes() > most).any():
            detail = f"`{field}` is over {most:,} characters"
            faults.append(Fault(values.str.len_chars() > most, Reason.TOO_LONG, detail))
        return values, faults

    def _ids(self, field: str, cells: pl.Series) -> Parsed:
        faults = self._mistyped(field, "a string or a whole number", "bool")
        rounded = f"`{field}` has been rounded, as a number; export ids as text"
        if cells.dtype.is_float():
            cells = cells.fill_nan(None)
            inexact = (cells.abs() >= _EXACT_BELOW) | (cells != cells.floor())
            faults.append(Fault(inexact, Reason.INVALID_FIELD, rounded))
            return cells.cast(pl.Int64, strict=False).cast(pl.String), faults
        ids = cells.cast(pl.String)
        if not self.table.typed_by_hand:
            faults += self._mistyped(field, "a string or a whole number", "float")
            return ids, [*faults, Fault(ids == "", Reason.MISSING_FIELD, f"`{field}` is empty")]
        # One pass finds whether any id needs a closer look, and in most files none does.
        if ids.str.contains(r"^[\s\\Nn#<?]|[\s.+]|^$").any():
            ids = ids.str.strip_chars()
            ids = ids.set(ids.is_in(NOTHING) | ids.str.contains(r"^#[A-Z/0]+[!?]$"), None)
            faults.append(
                Fault(ids.str.contains(r"^\d([.,]\d+)?[eE]\+\d+$"), Reason.INVALID_FIELD, rounded)
            )
            # pandas writes whole numbers so, once a column has a gap.
            if ids.str.contains(r"^\d+\.0$").all():
                ids = ids.str.strip_suffix(".0")
        return ids, faults

    def _flags(self, field: str) -> Parsed:
        cells = self.cells(field)
        if cells.dtype == pl.Boolean or not cells.count():
            return cells.is_not_null() if not cells.count() else cells.fill_null(False), []
        words = cells.cast(pl.String).str.strip_chars().str.to_lowercase()
        flags = words.replace_strict(_FLAGS, default=None, return_dtype=pl.Boolean)
        fault = Fault(unread(cells, flags), Reason.INVALID_FIELD, f"`{field}` is not true or false")
        return flags.fill_null(False), [fault]

    def _numbers(self, field: str, limits: FloatType | IntType) -> Parsed:
        whole = isinstance(limits, IntType)
        if field in ("lat", "lon"):
            cells, values = self._positions[field == "lon"]
        else:
            cells = self.cells(field)
            values = numbers.read_numbers(cells, self._decimal if whole else None)
        values = values.fill_nan(None)
        outside = ~values.is_between(limits.ge, limits.le)
        faults = [
            *self._mistyped(field, "a number"),
            Fault(unread(cells, values), Reason.INVALID_FIELD, f"`{field}` is not a number"),
            Fault(
                outside, Reason.OUT_OF_RANGE, f"`{field}` is not from {limits.ge} to {limits.le}"
            ),
        ]
        if not whole:
            return values, faults
        faults.append(
            Fault(values != values.floor(), Reason.INVALID_FIELD, f"`{field}` is not whole")
        )
        return values.cast(pl.Int64, strict=False), faults

    def _times(self) -> Parsed:
        table, layout = self.table, self.layout
        name, cells = moments.time_cells(table)
        zone = layout.timezone
        if "utc" in name.lower():
            zone = "UTC"
        elif zone == "UTC" and (zones := moments.ignored_zones(table, cells)):
            self.warnings.append(
                f"column {zones!r} is not used, and times were read as UTC; "
                "if they are local, give --timezone"
            )
        millis = moments.read_times(
            cells, table.lines, layout.date_order, zone, by_hand=table.typed_by_hand
        )
        detail = "the time is not a date and time such as 2024-01-31T18:00:00Z"
        return millis, [
            *self._mistyped("time", "a time"),
            Fault(unread(cells, millis), Reason.INVALID_TIME, detail),
            *(Fault(rule.broken_by(millis), rule.reason, rule.detail) for rule in TIME_RULES),
        ]

    def _mistyped(self, field: str, expected: str, *wrong: str) -> list[Fault]:
        types = self.table.json_types.get(self.table.columns.get(field, -1))
        if types is None:
            return []
        rows = types.is_in([*wrong, "dict", "list"])
        return [Fault(rows, Reason.INVALID_FIELD, f"`{field}` is not {expected}")]

    @cached_property
    def _positions(self) -> list[tuple[pl.Series, pl.Series]]:
        return read_positions(self.table, self.layout.position_order)

    @cached_property
    def _decimal(self) -> Decimal:
        counts = [self.cells(field) for field in self.table.columns if field in _COUNTS]
        others = [self.cells(field) for field in ("lat", "lon", "rating")]
        if self.layout.decimal or not counts:
            return self.layout.decimal or "point"
        return numbers.find_decimal(counts + others, counts, self.table.lines)


def unread(cells: pl.Series, values: pl.Series) -> pl.Series:
    """The cells that gave no value though they are not empty."""
    failed = values.is_null() & cells.is_not_null()
    if not failed.any():
        return failed
    return failed & ~cells.cast(pl.String).str.strip_chars().is_in(NOTHING)
