"""CSV, TSV and their kin."""

import csv
import re

import polars as pl

from placeguard.errors import PlaceguardError
from placeguard.files.columns import HEAD_ROWS, ColumnFinder, Header, is_comment
from placeguard.files.formats import grid
from placeguard.files.table import Table

_SEPARATORS = "\t,;| "
_NO_SEPARATOR = "\x1f"
_HEAD_BYTES = 120_000
"""Within the csv module's limit on one cell."""
_SPARE_COLUMNS = 2


def read(data: bytes, finder: ColumnFinder, separator: str | None) -> Table:
    if b"\0" in data[:4]:
        raise PlaceguardError("it is not text; if it is UTF-16, give --encoding utf-16-le")
    separator, header = _find_header(data, finder, separator)
    if len(header.names) == 1:
        separator = _NO_SEPARATOR
    elif separator == " ":
        data = _squeeze(data)
    cells, lines = split(data, separator, len(header.names))
    body, lines = cells.slice(header.first_row), lines.slice(header.first_row)
    titles = cells.row(header.first_row - 1) if header.first_row else ()
    if any(title and title.startswith(" ") for title in titles):
        body = body.select(pl.all().str.strip_chars())
    return grid.to_table(body, lines, header, separator)


def split(data: bytes, separator: str, width: int) -> tuple[pl.DataFrame, pl.Series]:
    """A row of strings for each record, blank ones too, and the line on which each starts."""
    quoted = b'"' in data
    cells = pl.read_csv(
        _mend_quotes(data, separator) if quoted else data,
        has_header=False,
        separator=separator,
        schema={str(index): pl.String for index in range(width + _SPARE_COLUMNS)},
        truncate_ragged_lines=True,
        missing_columns="insert",
        extra_columns="ignore",
        raise_if_empty=False,
    )
    lines = pl.int_range(1, len(cells) + 1, eager=True)
    if quoted and data.count(b"\n") + (not data.endswith(b"\n")) > len(cells):
        breaks = pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True))
        lines += cells.select(breaks.cum_sum().shift(fill_value=0)).to_series()
    return cells, lines


def _find_header(data: bytes, finder: ColumnFinder, given: str | None) -> tuple[str, Header]:
    sample = b"\n".join(data[:_HEAD_BYTES].split(b"\n", 4 * HEAD_ROWS)[: 4 * HEAD_ROWS])
    heads = {mark: _head(sample, mark) for mark in given or _SEPARATORS}
    found = [(mark, header) for mark, head in heads.items() if (header := _try(finder, mark, head))]
    if not found:
        raise finder.failure([row for mark in heads if mark != " " for row in heads[mark]])
    # Words in a title or a tip can pass for names, so spaces separate only if nothing else does.
    return max(found, key=lambda each: (each[0] != " ", each[1].score, len(each[1].names)))


def _try(finder: ColumnFinder, separator: str, head: list[list[str]]) -> Header | None:
    if separator == " ":
        widths = [len(row) for row in head if row and not is_comment(row)]
        if not widths or widths.count(widths[0]) < 0.8 * len(widths):
            return None
    return finder.find_header(head)


def _head(sample: bytes, separator: str) -> list[list[str]]:
    mended = _mend_quotes(_squeeze(sample) if separator == " " else sample, separator)
    # A lone CR or NUL ends no row for Polars, and the two readers must count rows alike.
    text = re.sub(r"[\r\0]", "", mended.decode(errors="ignore"))
    rows = csv.reader(text.split("\n"), delimiter=separator)
    return [[cell.strip() for cell in row] for _, row in zip(range(HEAD_ROWS), rows, strict=False)]


def _squeeze(data: bytes) -> bytes:
    """Runs of spaces that line columns up are one separator."""
    return re.sub(rb"(?m)^ +| +(?= )", b"", data) if b'"' not in data else data


def _mend_quotes(data: bytes, separator: str) -> bytes:
    r"""Rewrite as RFC 4180, taking a quote that does not enclose its cell as part of the text.

    >>> _mend_quotes(b'1,a 12" pizza, "b, c","d \\"e\\" f"', ",")
    b'1,"a 12"" pizza","b, c","d ""e"" f"'
    """
    if b'"' not in data:
        return data
    mark = rf"\x{ord(separator):02x}"
    # Many TSV files quote nothing, and there two stray quotes must not swallow the rows between.
    insides = (r'[^"\t]', r'[^"\n]') if separator == "\t" else ('[^"]',)
    enclosed = "|".join(f'"{inside}*(?:""{inside}*)*"' for inside in insides)
    cell = rf'(?:{enclosed}|[^"{mark}\n]*)'
    if (
        pl.Series([data])
        .cast(pl.String, strict=False)
        .str.contains(rf"\A{cell}(?:(?:{mark}|\r?\n){cell})*\z")[0]
    ):
        return data

    def mend(match: re.Match[bytes]) -> bytes:
        plain, escaped, bare = match.groups()
        inner = bare or re.sub(rb'\\(["\\])', rb"\1", escaped or b"")
        return plain or b'"' + inner.replace(b'"', b'""') + b'"'

    pad, end = ("" if separator == " " else " *+"), rf"(?=[{mark}\n]|\r\n|\Z)"
    pattern = (
        rf"(?<![^{mark}\n])(?:{pad}({enclosed.replace('*', '*+')}){pad}{end}"
        rf'|{pad}"((?:[^"\\\t]++|\\.)*+)"{pad}{end}|([^"{mark}\n]*+"[^{mark}\n]*?){end})'
    )
    return re.sub(pattern.encode(), mend, data)
