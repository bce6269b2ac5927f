"""The rows below a header, as CSV and workbooks have them, less those that hold no data."""

import polars as pl

from placeguard.events import Reason
from placeguard.files.columns import Header
from placeguard.files.table import Fault, Table

_TOTALS = {"total", "totals", "total:", "grand total", "sum"}


def to_table(body: pl.DataFrame, lines: pl.Series, header: Header, separator: str) -> Table:
    """Any column of `body` past the header's last should be empty."""
    width = len(header.names)
    texts = [pl.nth(index).cast(pl.String) for index in range(body.width)]

    # Most rows show by one cell that they are neither blank nor the header of an appended file.
    key = min(header.columns.values())
    sample = body.to_series(key).cast(pl.String)
    doubtful = (~sample.str.contains(r"\S") | (sample == header.names[key])).fill_null(True)
    if doubtful.any():
        cells = [text.str.strip_chars().fill_null("") for text in texts]
        blank = pl.all_horizontal(cell == "" for cell in cells)
        repeated = pl.all_horizontal(cells[i] == header.names[i] for i in header.columns.values())
        empty = body.filter(doubtful).select(blank | (repeated & (width > 1))).to_series()
        kept = ~doubtful.scatter(doubtful.arg_true(), empty)
        body, lines = body.filter(kept), lines.filter(kept)

    faults = [
        Fault(
            extra.str.contains(r"\S"),
            Reason.INVALID_FIELD,
            f"the row has more than {width} cells; a cell that holds {separator!r} needs quotes",
        )
        for extra in body.get_columns()[width:]
    ]
    if width > 1 and len(body) > 1 and str(body.item(-1, 0)).strip().lower() in _TOTALS:
        faults.append(Fault(lines == lines[-1], Reason.INVALID_FIELD, "this is a row of totals"))

    def quote(rows: list[int]) -> list[str]:
        joined = pl.concat_str((text.fill_null("") for text in texts), separator=separator)
        return body[rows].select(joined.str.strip_chars_end(separator)).to_series().to_list()

    return Table(
        header.names,
        body.get_columns()[:width],
        header.columns,
        lines,
        quote,
        faults,
        typed_by_hand=True,
        lat_first=header.lat_first,
    )
