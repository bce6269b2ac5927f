"""What a user may say about a file when the file itself does not tell."""

from dataclasses import dataclass
from typing import Literal, get_args
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from placeguard.errors import PlaceguardError

DateOrder = Literal["dmy", "mdy", "ymd"]
PositionOrder = Literal["lat-lon", "lon-lat"]
Decimal = Literal["point", "comma"]

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


@dataclass(frozen=True)
class Layout:
    """Reading options. Each has a command-line option of the same name."""

    columns: tuple[str, ...] = ()
    """`[FILE.]FIELD=COLUMN` pairs. A column is a name, a dotted path in JSON or a number from 1."""
    separator: str | None = None
    encoding: str | None = None
    """UTF-8 unless given, except in Foursquare's published layout, which is Latin-1."""
    date_order: DateOrder | None = None
    position_order: PositionOrder | None = None
    decimal: Decimal | None = None
    timezone: str = "UTC"
    """The zone of times that carry none."""
    sheet: str | None = None

    def __post_init__(self) -> None:
        for option, value, choices in (
            ("--date-order", self.date_order, get_args(DateOrder)),
            ("--position-order", self.position_order, get_args(PositionOrder)),
            ("--decimal", self.decimal, get_args(Decimal)),
        ):
            if value not in (None, *choices):
                raise PlaceguardError(f"{option} is {' or '.join(choices)}, not {value!r}")
        mark = self.separator_mark
        if mark is not None and (len(mark.encode()) != 1 or mark in '"\r\n'):
            raise PlaceguardError(f"--separator is one ASCII character, tab or space, not {mark!r}")
        try:
            if self.timezone != "UTC":
                ZoneInfo(self.timezone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise PlaceguardError(
                f"--timezone {self.timezone!r} is unknown; use a name such as America/New_York"
            ) from None

    @property
    def separator_mark(self) -> str | None:
        return self.separator and _SEPARATOR_NAMES.get(self.separator, self.separator)


DEFAULT_LAYOUT = Layout()
