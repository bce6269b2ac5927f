"""From a source in any format to a `Table`. A file's format is told by its content."""

import hashlib
import os
import re
from collections.abc import Iterable
from typing import Any, TypeAlias

import polars as pl

from placeguard.files.columns import ColumnFinder
from placeguard.files.formats import arff, delimited, frames, records, stored, workbook
from placeguard.files.layout import Layout
from placeguard.files.table import Table

Source: TypeAlias = str | os.PathLike[str] | pl.DataFrame | pl.LazyFrame | Iterable[Any]
"""A path, `-` for standard input, a Polars or pandas frame, or rows: dicts, events or tuples."""

_FOURSQUARE = re.compile(rb"([^\t\n]*\t){7}\w{3} \w{3} \d\d \d\d:\d\d:\d\d [-+]\d{4} \d{4}")


def name_of(source: Source) -> str:
    if not isinstance(source, str | os.PathLike):
        return "the data"
    return "standard input" if os.fspath(source) == "-" else os.fspath(source)


def read_table(source: Source, finder: ColumnFinder, layout: Layout) -> tuple[Table | None, str]:
    """The table, or None if the source is blank, and the SHA-256 of a file's bytes."""
    if isinstance(source, str | os.PathLike):
        data = stored.read_bytes(os.fspath(source))
        return _parse(stored.unpack(data), finder, layout), hashlib.sha256(data).hexdigest()
    if isinstance(source, pl.DataFrame | pl.LazyFrame):
        return frames.from_polars(source.lazy().collect(), finder), ""
    if hasattr(source, "iloc") and hasattr(source, "columns"):
        return frames.from_pandas(source, finder), ""
    return records.from_objects(source, finder), ""


def _parse(data: bytes, finder: ColumnFinder, layout: Layout) -> Table | None:
    if data.startswith(b"PAR1"):
        return frames.from_parquet(data, finder)
    if data.startswith((stored.ZIP, workbook.OLD_EXCEL)):
        return workbook.read(data, finder, layout.sheet)
    encoding = layout.encoding or ("latin-1" if _FOURSQUARE.match(data) else "utf-8")
    data = stored.to_utf8(data, encoding)
    if re.match(rb"```|//", data):  # Copied from documentation, with its fence or its comment.
        data = b"\n" + data.partition(b"\n")[2].rstrip().removesuffix(b"```")
    if not data or data.isspace():
        return None
    if records.is_json(data):
        return records.from_json(data, finder)
    if arff.is_arff(data):
        return arff.read(data, finder)
    return delimited.read(data, finder, layout.separator_mark)
