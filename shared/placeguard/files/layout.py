"""What a user may say about a file when the file itself does not tell."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Layout:
    """Reading options. Each has a command-line option of the same name."""

    columns: tuple[str, ...] = ()
    """`FIELD=COLUMN` pairs. A column is a name, a dotted path in JSON, or a number from 1."""
    separator: str | None = None
    encoding: str | None = None
    """UTF-8 unless given, except in Foursquare's published layout, which is Latin-1."""
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    position_order: Literal["lat-lon", "lon-lat"] | None = None
    decimal: Literal["point", "comma"] | None = None
    timezone: str = "UTC"
    """The zone of times that carry none."""
    sheet: str | None = None


DEFAULT_LAYOUT = Layout()
