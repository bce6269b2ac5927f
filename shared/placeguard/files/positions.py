"""Telling latitude from longitude."""

import polars as pl

from placeguard.errors import PlaceguardError
from placeguard.files.columns import simplify
from placeguard.files.layout import PositionOrder
from placeguard.files.numbers import read_numbers
from placeguard.files.table import Table

_PAIR = r"^\s*(?i:(?:srid=4326;)?point)?\s*[(\[]?\s*([^\s,;]+)\s*[,; ]\s*([^\s,;)\]]+)\s*[)\]]?\s*$"
_SURE_SHARE = 0.05
"""With this share of its values past 90 degrees a column is longitude, not a few bad rows."""


def read_positions(table: Table, order: PositionOrder | None) -> list[tuple[pl.Series, pl.Series]]:
    """The cells and the values of the latitudes, and then of the longitudes."""
    cells = {field: table.cells[index] for field, index in table.columns.items()}
    blank = pl.repeat(None, len(table.lines), dtype=pl.String, eager=True)
    usual: PositionOrder | None = "lat-lon" if table.lat_first else None
    named = "lat" in cells or "lon" in cells
    if named or cells.keys().isdisjoint(("x", "y", "position")):
        pair, order, usual = [cells.get("lat", blank), cells.get("lon", blank)], None, "lat-lon"
    elif "x" in cells or "y" in cells:
        pair = [cells.get("x", blank), cells.get("y", blank)]
    else:
        both = cells["position"].cast(pl.String)
        pair = [half.fill_null(both) for half in both.str.extract_groups(_PAIR).struct.unnest()]
        name = simplify(table.names[table.columns["position"]])
        if name.startswith(("lon", "lng")) or both.str.contains("(?i)point").any():
            usual = "lon-lat"
        elif name.startswith("lat"):
            usual = "lat-lon"

    read = [(each, read_numbers(each, None)) for each in pair]
    shown = _shown_order(read[0][1], read[1][1])
    if order is None and usual and shown and shown != usual:
        columns = table.columns
        remedy = f"--position-order {shown}"
        if named:
            remedy = f"--column lat={columns['lon'] + 1} --column lon={columns['lat'] + 1}"
        raise PlaceguardError(
            f"many latitudes are past 90, so they look swapped with longitudes; give {remedy}"
        )
    order = order or usual or shown
    if order is None and read[0][1].count():
        raise PlaceguardError(
            "latitude and longitude cannot be told apart; "
            "give --position-order lat-lon or --position-order lon-lat"
        )
    return read[::-1] if order == "lon-lat" else read


def _shown_order(first: pl.Series, second: pl.Series) -> PositionOrder | None:
    far_first, far_second = (
        each.abs().is_between(90, 180, closed="right").sum() for each in (first, second)
    )
    if not (first.count() and second.count()):
        return None
    if max(far_first, far_second) <= max(_SURE_SHARE * len(first), len(first) > 2):
        return None
    return "lon-lat" if far_first > far_second else "lat-lon"
