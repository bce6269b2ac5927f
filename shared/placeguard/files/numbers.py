"""Numbers with a decimal point or comma, and with or without marks between thousands."""

from collections.abc import Iterable

import polars as pl

from placeguard.errors import PlaceguardError
from placeguard.files.layout import Decimal

_SPACES = r"[ \u00a0\u202f']"
_NUMBER = r"^[-+]?(\d*|[1-9]\d{0,2}((%s|%s)\d{3})+)(%s\d*)?([eE][-+]?\d+)?$"
_GRAMMARS: dict[Decimal, str] = {
    "point": _NUMBER % (",", _SPACES, r"\."),
    "comma": _NUMBER % (r"\.", _SPACES, ","),
}


def find_decimal(
    columns: Iterable[pl.Series], counts: Iterable[pl.Series], lines: pl.Series
) -> Decimal:
    """The mark that a table's numbers show. `counts` are those of its columns that are whole."""
    texts = [column for column in columns if column.dtype == pl.String]
    doubtful = [(text, text.str.contains(r"\d,\d")) for text in texts]
    doubtful += [(c, c.str.contains(r"\.\d{3}\s*$")) for c in counts if c.dtype == pl.String]
    if not any(rows.any() for _, rows in doubtful):
        return "point"
    cells = _tidy(pl.concat(texts))
    point, comma = (cells.str.contains(grammar) for grammar in _GRAMMARS.values())
    lead = int(point.sum()) - int(comma.sum())
    for text, rows in () if lead else doubtful:
        rows &= _tidy(text).str.contains(r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$")
        if rows.any():
            raise PlaceguardError(
                f"line {lines.filter(rows)[0]}: the mark in {text.filter(rows)[0].strip()} could "
                "be for decimals or for thousands; give --decimal point or --decimal comma"
            )
    return "comma" if lead < 0 else "point"


def read_numbers(cells: pl.Series, decimal: Decimal | None) -> pl.Series:
    """Null where a cell is no number. With no `decimal`, as for degrees, either mark is one."""
    if cells.dtype.is_numeric():
        return cells.cast(pl.Float64)
    cells = cells.cast(pl.String)
    plain = cells.cast(pl.Float64, strict=False)
    if plain.null_count() == cells.null_count() and decimal != "comma":
        return plain
    cells = _tidy(cells)
    if decimal:
        group = "," if decimal == "point" else r"\."
        ungrouped = cells.str.replace_all(f"{group}|{_SPACES}", "").str.replace(",", ".")
        cells = ungrouped.zip_with(cells.str.contains(_GRAMMARS[decimal]), cells)
    else:
        cells = cells.str.replace(",", ".").str.strip_suffix("°")
    return cells.cast(pl.Float64, strict=False)


def _tidy(cells: pl.Series) -> pl.Series:
    return cells.str.strip_chars().str.replace("\u2212", "-", literal=True)
