"""Totals that the platform reports for users, places and tips."""

import math
from collections.abc import Sequence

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
            totals[index], totals[dated] = value, time
