"""Times as people and programs write them, read into milliseconds since 1970."""

import re
from contextlib import suppress
from datetime import date
from typing import get_args

import polars as pl

from placeguard import times
from placeguard.errors import PlaceguardError
from placeguard.events import MAX_TIME_AHEAD
from placeguard.files.columns import simplify
from placeguard.files.layout import DateOrder
from placeguard.files.table import Table

# A column is tried whole against the first of these that suits its first value. The flag says
# whether the format fixes the zone. Polars is several times quicker on those of fixed length.
_FORMATS = {
    "%Y-%m-%dT%H:%M:%SZ": True,
    "%Y-%m-%d %H:%M:%S": False,
    "%Y-%m-%dT%H:%M:%S": False,
    "%Y-%m-%dT%H:%M:%S.%3fZ": True,
    "%Y-%m-%dT%H:%M:%S%.f%#z": True,
    "%Y-%m-%d %H:%M:%S%.f%#z": True,
    "%Y-%m-%d %H:%M:%S%.f": False,
    "%a %b %d %H:%M:%S %z %Y": True,
}
_CLOCK = (
    r"(?<hour>[0-9]{1,2})[:h](?<minute>[0-9]{2})(?::(?<second>[0-9]{2})(?:[.,](?<part>[0-9]+))?)?"
    r"\s*(?:(?<half>[ap])\.?m\.?)?\s*(?<utc>z|utc|gmt)?"
    r"\s*(?:(?<sign>[-+])(?<hours>[0-9]{1,2}?):?(?<minutes>[0-9]{2})?\b)?"
)
_COMPACT = r"^((?:19|20)[0-9]{2})([0-9]{2})([0-9]{2})t?([0-9]{2})([0-9]{2})([0-9]{2})"
_WEEKDAY = re.compile(r"\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th|t)\b|\b(at|de)\b")
_ENGLISH = "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"
_PORTUGUESE = "jan", "fev", "mar", "abr", "mai", "jun", "jul", "ago", "set", "out", "nov", "dez"
_MONTHS = {name: n for names in (_ENGLISH, _PORTUGUESE) for n, name in enumerate(names, 1)}
_ZONE_NAME = re.compile("timezone|tz|utcoffset")
_EPOCH_DAY = date(1970, 1, 1).toordinal()
_SPREADSHEET_DAY_OF_1970 = 25_569
_SPREADSHEET_DAYS = 30_000, 60_000
_FAR = 2**53


def time_cells(table: Table) -> tuple[str, pl.Series]:
    """The name and the cells of the times, from one column or from a date's and a time's."""
    found = [table.columns[field] for field in ("time", "date") if field in table.columns]
    filled = [(table.names[i], table.cells[i]) for i in found if table.cells[i].count()]
    if not filled:
        return "", pl.repeat(None, len(table.lines), dtype=pl.String, eager=True)
    name, cells = filled[0]
    if len(filled) == 2 and (joined := _join(filled[1][1], cells)) is not None:
        return name, joined
    if "time" not in table.columns and not re.search(r"\d:\d\d|\d{9}", _first(cells)):
        for index, other in enumerate(table.cells):
            if index not in table.columns.values() and re.match(r"\d\d?:\d\d", _first(other)):
                raise PlaceguardError(
                    f"{name!r} has no time of day; give --column time={index + 1} to add column "
                    f"{table.names[index]!r}, or --column time={found[0] + 1} to do without"
                )
    return name, cells


def ignored_zones(table: Table, cells: pl.Series) -> str | None:
    """The name of a column of time zones, if the times carry none themselves."""
    if re.search(r":\d\d(\.\d+)?( ?[AaPp][Mm])?$", re.sub(r"[-+]\d\d:\d\d$", "Z", _first(cells))):
        return next((name for name in table.names if _ZONE_NAME.match(simplify(name))), None)
    return None


def _first(cells: pl.Series) -> str:
    return "".join(cells.drop_nulls().head(1).cast(pl.String)).strip()


def _join(day: pl.Series, clock: pl.Series) -> pl.Series | None:
    """One column from a date's and a time's, or None if `clock` is more than times of day."""
    clock = clock.cast(pl.String).str.strip_chars().str.replace(r"^1899-12-3\d |^1904-01-01 ", "")
    if 2 * clock.str.contains(r"^\d\d?[:h]\d\d|^\d{1,6}([.,]\d+)?\D*$").sum() < max(
        clock.count(), 1
    ):
        return None
    day = day.cast(pl.String).str.strip_chars().str.replace(r"[ T]00:00:00(\.0+)?$", "")
    serial = day.cast(pl.Float64, strict=False)
    if (numbered := serial.is_between(*_SPREADSHEET_DAYS).fill_null(False)).any():
        dates = (serial.set(~numbered, None) - _SPREADSHEET_DAY_OF_1970).cast(pl.Int32)
        day = dates.cast(pl.Date).cast(pl.String).fill_null(day)
    return day + " " + clock


def read_times(
    cells: pl.Series, lines: pl.Series, order: DateOrder | None, zone: str, *, by_hand: bool
) -> pl.Series:
    """Null where a cell is empty or no time. `zone` is for the times that carry none."""
    if cells.dtype.is_temporal() and cells.dtype != pl.Time:
        zoned = getattr(cells.dtype, "time_zone", None)
        millis = cells.dt.epoch("ms")
        return millis if zoned else _localise(millis, zone)
    if cells.dtype.is_numeric():
        return _from_numbers(cells.cast(pl.Float64), zone, by_hand)

    cells = cells.cast(pl.String)
    first = cells.drop_nulls().head(1)
    millis = pl.repeat(None, len(cells), dtype=pl.Int64, eager=True)
    for pattern, zoned in _FORMATS.items():
        if _strptime(first, pattern).count():
            millis = _strptime(cells, pattern)
            millis = millis if zoned else _localise(millis, zone)
            break
    rest = (millis.is_null() & cells.is_not_null()).arg_true()
    if not len(rest):
        return millis
    texts = cells.gather(rest).str.strip_chars()
    numbers = texts.cast(pl.Float64, strict=False)
    others = _from_numbers(numbers, zone, by_hand)
    if len(spelled := numbers.is_null().arg_true()):
        read = _from_words(texts.gather(spelled), lines.gather(rest.gather(spelled)), order, zone)
        others = others.scatter(spelled, read)
    return millis.scatter(rest, others)


def _strptime(cells: pl.Series, pattern: str) -> pl.Series:
    millis = cells.str.to_datetime(pattern, time_unit="ms", strict=False, cache=False).dt.epoch(
        "ms"
    )
    # %Y also takes a year of two digits, which may really be a day.
    return millis.set(millis < -1000 * 365 * times.DAY, None)


def _localise(millis: pl.Series, zone: str) -> pl.Series:
    if zone == "UTC":
        return millis
    wall = millis.clip(-400 * 365 * times.DAY, 400 * 365 * times.DAY).cast(pl.Datetime("ms"))
    return wall.dt.replace_time_zone(zone, ambiguous="earliest", non_existent="null").dt.epoch("ms")


def _from_numbers(numbers: pl.Series, zone: str, by_hand: bool) -> pl.Series:
    """Epoch numbers, as in `times.to_millis`.

    Spreadsheets' day numbers, and dates such as 20240131, would all fall in 1970 or centuries
    ahead. So a hand-made column that holds nothing else is read as those.
    """
    numbers = numbers.fill_nan(None)
    present = numbers.drop_nulls()
    if by_hand and len(present):
        if 2 * int(present.is_between(*_SPREADSHEET_DAYS).sum()) > len(present):
            days = numbers.set(~numbers.is_between(*_SPREADSHEET_DAYS), None)
            seconds = ((days - _SPREADSHEET_DAY_OF_1970) * 86_400).round().cast(pl.Int64)
            return _localise(seconds * 1000, zone)
        for pattern, scale in (("%Y%m%d", 1), ("%Y%m%d%H%M%S", 10**6)):
            if present.is_between(19_900_101 * scale, 21_000_000 * scale).all():
                return _localise(_strptime(numbers.cast(pl.Int64).cast(pl.String), pattern), zone)
    number = pl.lit(numbers).clip(-_FAR / 1e6, _FAR)
    from_seconds = (number * 1e6).round().cast(pl.Int64, strict=False) // 1000
    millis = pl.when(number < times.EPOCH_SECONDS_BELOW).then(from_seconds)
    return pl.select(millis.otherwise(number.cast(pl.Int64))).to_series()


def _from_words(
    texts: pl.Series, lines: pl.Series, order: DateOrder | None, zone: str
) -> pl.Series:
    """The clock is read by column. What remains is a date, and few of those are distinct."""
    texts = texts.str.to_lowercase().str.replace(_COMPACT, "$1-$2-$3 $4:$5:$6")
    clocks = texts.str.extract_groups(_CLOCK).struct.unnest()
    dates = texts.str.replace(_CLOCK, " ")
    days = dates.replace_strict(_read_dates(dates, lines, order), return_dtype=pl.Int64)

    hour, minute, second, hours, minutes = (
        pl.col(name).cast(pl.Int64).fill_null(0)
        for name in ("hour", "minute", "second", "hours", "minutes")
    )
    half = pl.col("half")
    valid = (hour <= pl.when(half.is_null()).then(23).otherwise(12)) & (minute < 60) & (second < 61)
    hour = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "p"))
    part = pl.col("part").str.pad_end(3, "0").str.head(3).cast(pl.Int64).fill_null(0)
    ahead = (hours * 60 + minutes) * pl.when(pl.col("sign") == "-").then(-1).otherwise(1)
    elapsed = ((hour * 60 + minute - ahead) * 60 + second) * 1000 + part
    millis, zoned = clocks.select(
        millis=pl.when(valid, hours < 24, minutes < 60).then(pl.lit(days) * times.DAY + elapsed),
        zoned=pl.col("utc").is_not_null() | pl.col("sign").is_not_null(),
    )
    return millis.zip_with(zoned, _localise(millis, zone))


def _read_dates(
    dates: pl.Series, lines: pl.Series, given: DateOrder | None
) -> dict[str, int | None]:
    """Each distinct date's day since 1970, in the one order that suits the whole column."""
    parts = {text: _date_parts(text) for text in dates.unique(maintain_order=True)}
    orders = [given] if given else get_args(DateOrder)
    readings = {
        order: {text: _day(each, order) for text, each in parts.items()} for order in orders
    }
    latest = (times.now() + MAX_TIME_AHEAD) // times.DAY
    suited = {
        order: {text for text, day in reading.items() if day is not None and day <= latest}
        for order, reading in readings.items()
    }
    best = max(orders, key=lambda order: len(suited[order]))
    for rival in orders:
        tied = len(suited[rival]) == len(suited[best])
        contested = suited[rival] if tied else suited[rival] - suited[best]
        for text in parts if tied or rival != "ymd" else ():
            if text in contested and readings[rival][text] != readings[best][text]:
                line = lines.filter(dates == text)[0]
                problem = (
                    "day and month cannot be told apart in" if tied else "other rows contradict"
                )
                raise PlaceguardError(
                    f"line {line}: {problem} the date {text.strip(' t,')}; "
                    f"give --date-order {best} or --date-order {rival}"
                )
    return readings[best]


def _date_parts(text: str) -> list[str]:
    if len(text) > 60 or re.search(r"[^-\w\s/.,]", text):
        return []
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)\b", r"\1-\2-\3", text)
    return re.findall(r"\d+|[^\W\d_]+", _WEEKDAY.sub(" ", text))


def _day(parts: list[str], order: str) -> int | None:
    """
    >>> _day(["2", "1", "1970"], "dmy"), _day(["jan", "3", "70"], "dmy")
    (1, 2)
    """
    if len(parts) != 3:
        return None
    if len(parts[0]) == 4 and parts[0].isdecimal():
        order = "ymd"
    elif not parts[0].isdecimal():
        order = "mdy"
    elif not parts[1].isdecimal() and (order != "ymd" or len(parts[2]) == 4):
        order = "dmy"
    year, month, day = (parts[order.index(letter)] for letter in "ymd")
    with suppress(ValueError, OverflowError):
        century = {2: 1900 if int(year) >= 70 else 2000, 4: 0}.get(len(year))
        if century is not None:
            number = _MONTHS.get(month[:3]) or int(month)
            return date(century + int(year), number, int(day)).toordinal() - _EPOCH_DAY
    return None
