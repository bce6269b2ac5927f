"""Totals that the platform reports for users, places and tips."""

import math
from collections.abc import Sequence

from placeguard.times import to_rfc3339

USER_TOTALS = ("places_registered", "tips", "photos")
PLACE_TOTALS = ("lat", "lon", "rating", "clicks", "tips", "thumbs_up", "thumbs_down")
REACTION_TOTALS = ("helpful", "abuse")


def unknown(fields: Sequence[str]) -> list[float]:
    """Totals that nothing has been said about: a value for each field, then the time of each."""
    return [math.nan] * len(fields) + [-1.0] * len(fields)


def update(totals: list[float], fields: Sequence[str], event: object, time: int) -> None:
    """Per field the latest time wins, then the larger value, so events may come in any order."""
    for index, field in enumerate(fields):
        value, dated = getattr(event, field), len(fields) + index
        if value is not None and (time, value) > (totals[dated], totals[index]):
            totals[index], totals[dated] = float(value), float(time)


def known(totals: Sequence[float], fields: Sequence[str]) -> dict[str, tuple[float, int]]:
    """The value and the time of each field that has been reported."""
    return {
        field: (int(value) if value.is_integer() else value, int(time))
        for field, value, time in zip(fields, totals, totals[len(fields) :], strict=False)
        if time >= 0
    }


def describe(totals: Sequence[float], fields: Sequence[str]) -> dict[str, object]:
    """The same as JSON values."""
    return {
        field: {"value": value, "time": to_rfc3339(time)}
        for field, (value, time) in known(totals, fields).items()
    }
