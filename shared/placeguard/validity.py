"""The rules on events that their types cannot state, for the stream and for files alike.

Each test takes single values or whole columns.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from placeguard import times
from placeguard.events import MAX_TIME_AHEAD, Reason


class Rule(NamedTuple):
    reason: Reason
    detail: str
    broken_by: Callable[..., Any]


TIME_RULES = (
    Rule(Reason.INVALID_TIME, "the time is before 1970", lambda millis: millis < 0),
    Rule(
        Reason.FUTURE_TIME,
        "the time is more than a year ahead",
        lambda millis: millis > times.now() + MAX_TIME_AHEAD,
    ),
)
REAL_POSITION = Rule(
    Reason.MISSING_POSITION, "0,0 stands for no position", lambda lat, lon: (lat == 0) & (lon == 0)
)
