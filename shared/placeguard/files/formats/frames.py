"""Parquet files and data frames, whose columns already have types."""

import io
from collections.abc import Iterator
from typing import Any

import polars as pl

from placeguard.errors import PlaceguardError
from placeguard.files.columns import ColumnFinder
from placeguard.files.formats.records import LISTED_ITEMS, to_series
from placeguard.files.kinds import FRIENDS
from placeguard.files.table import Table


def from_parquet(data: bytes, finder: ColumnFinder) -> Table:
    try:
        frame = pl.read_parquet(io.BytesIO(data))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        cause = str(error).splitlines()[0]
        raise PlaceguardError(f"it is a damaged Parquet file, or cut short ({cause})") from None
    return from_polars(frame, finder)


def from_pandas(frame: Any, finder: ColumnFinder) -> Table:
    """Polars' own conversion would need PyArrow."""
    columns = []
    for name, column in (frame.reset_index() if any(frame.index.names) else frame).items():
        if getattr(column.dtype, "tz", None):
            utc = pl.Series(column.dt.tz_convert(None).to_numpy(dtype="datetime64[us]"))
            cells = utc.dt.replace_time_zone("UTC")
        elif column.dtype.kind == "M":
            cells = pl.Series(column.to_numpy(dtype="datetime64[us]"))
        elif column.dtype.kind in "fiub" and not column.hasnans:
            cells = pl.Series(column.to_numpy())
        else:
            cells = to_series(column.astype(object).where(column.notna(), None).tolist())
        columns.append(cells.alias(str(name)))
    return from_polars(pl.DataFrame(columns), finder)


def from_polars(frame: pl.DataFrame, finder: ColumnFinder) -> Table:
    cells = [flat for column in frame for flat in _flatten(column, column.name)]
    names = [column.name for column in cells]
    if finder.kind is FRIENDS and len(names) == 2 and not finder.fits(names):
        names = list(FRIENDS.required)

    def quote(rows: list[int]) -> list[str]:
        return [str(row) for row in frame[rows].iter_rows()]

    lines = pl.int_range(1, len(frame) + 1, eager=True)
    return Table(names, cells, finder.match(names), lines, quote)


def _flatten(column: pl.Series, name: str) -> Iterator[pl.Series]:
    dtype = column.dtype
    if dtype == pl.Struct:
        for inner in column.struct.unnest():
            yield from _flatten(inner, f"{name}.{inner.name}")
    elif dtype in (pl.List, pl.Array):
        items = column.arr.to_list() if dtype == pl.Array else column
        for index in range(LISTED_ITEMS):
            yield from _flatten(items.list.get(index, null_on_oob=True), f"{name}.{index}")
    elif dtype == pl.Object:
        yield to_series(column.to_list()).alias(name)
    elif dtype == pl.Binary:
        # Older writers store text as bytes, and newer ones UUIDs.
        try:
            yield column.cast(pl.String).alias(name)
        except pl.exceptions.PolarsError:
            yield column.bin.encode("hex").alias(name)
    elif dtype == pl.Duration:
        yield column.dt.to_string().alias(name)
    else:
        yield column.alias(name)
