"""Excel and OpenDocument workbooks."""

import logging
from typing import TYPE_CHECKING

import polars as pl

from placeguard.errors import PlaceguardError
from placeguard.files.columns import HEAD_ROWS, ColumnFinder
from placeguard.files.formats import grid
from placeguard.files.table import Table

if TYPE_CHECKING:
    from fastexcel import ExcelReader

OLD_EXCEL = b"\xd0\xcf\x11\xe0"


def read(data: bytes, finder: ColumnFinder, sheet: str | None) -> Table:
    import fastexcel

    logging.getLogger("fastexcel").setLevel(logging.ERROR)  # It warns of every empty column.
    try:
        return _read(fastexcel.read_excel(data), finder, sheet)
    except fastexcel.FastExcelError as error:
        cause = str(error).splitlines()[0]
        raise PlaceguardError(
            f"it is not a readable workbook ({cause}); save it again with no password, or as CSV"
        ) from None


def _read(book: "ExcelReader", finder: ColumnFinder, wanted: str | None) -> Table:
    sheets = book.sheet_names
    if wanted is not None:
        if wanted not in sheets:
            raise PlaceguardError(f"it has no sheet {wanted!r}; --sheet is one of {sheets}")
        sheets = [wanted]
    heads = {sheet: _head(book, sheet) for sheet in sheets}
    # A table need not start in column A.
    margins = {sheet: _margin(head) for sheet, head in heads.items()}
    headers = {
        sheet: header
        for sheet, head in heads.items()
        if (header := finder.find_header([row[margins[sheet] :] for row in head]))
    }
    if not headers:
        raise finder.failure([row for head in heads.values() for row in head])
    most = max((header.score > 1, len(header.columns)) for header in headers.values())
    best = [name for name, each in headers.items() if (each.score > 1, len(each.columns)) == most]
    if len(best) > 1:
        raise PlaceguardError(f"sheets {best} could each be meant; choose one with --sheet")

    sheet, header = best[0], headers[best[0]]
    # Read again, for numbers lose digits in a column that is text because of its header.
    below = book.load_sheet(
        sheet, header_row=None, skip_rows=header.first_row, schema_sample_rows=None
    ).to_polars()
    body = below[:, margins[sheet] : margins[sheet] + len(header.names)]
    lines = pl.int_range(1, len(body) + 1, eager=True) + header.first_row
    return grid.to_table(body, lines, header, "\t")


def _head(book: "ExcelReader", sheet: str) -> list[list[str]]:
    cells = book.load_sheet(sheet, header_row=None, skip_rows=0, n_rows=HEAD_ROWS, dtypes="string")
    return [[(cell or "").strip() for cell in row] for row in cells.to_polars().rows()]


def _margin(head: list[list[str]]) -> int:
    return next((index for index, cells in enumerate(zip(*head, strict=True)) if any(cells)), 0)
