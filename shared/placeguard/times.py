"""Times, which are milliseconds since 1970 everywhere inside Placeguard."""

import time
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from operator import attrgetter
from typing import Any

import numpy as np

HOUR = 3_600_000
DAY = 24 * HOUR
EPOCH_SECONDS_BELOW = 1e11
"""An epoch number below this counts seconds; from here on it counts milliseconds."""

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)


def now() -> int:
    return time.time_ns() // 1_000_000


def to_millis(value: datetime | float) -> int:
    """Read a date and time (UTC if it has no zone) or an epoch number.

    >>> to_millis(1.5), to_millis(1_700_000_000_123), to_millis(datetime(1970, 1, 2))
    (1500, 1700000000123, 86400000)
    """
    if isinstance(value, datetime):
        return ((value if value.tzinfo else value.replace(tzinfo=UTC)) - _EPOCH) // _MILLISECOND
    return round(value * 1e6) // 1000 if value < EPOCH_SECONDS_BELOW else int(value)


def column_to_millis(column: Sequence[Any]) -> list[Any]:
    """`to_millis` of each value but None. It is quickest when all are spelt alike, as is usual.

    >>> column_to_millis([datetime(1970, 1, 1, 0, 0, 1, 999, UTC)]), column_to_millis([None, 2])
    ([1000], [None, 2000])
    """
    kinds = set(map(type, column))
    if kinds == {datetime} and all(map(attrgetter("tzinfo"), column)):
        seconds = np.fromiter(map(datetime.timestamp, column), float, len(column))
        millis: list[int] = (np.rint(seconds * 1e6).astype(np.int64) // 1000).tolist()
        return millis
    if kinds == {float} and min(column) >= EPOCH_SECONDS_BELOW:
        return list(map(int, column))
    return [value if value is None else to_millis(value) for value in column]


def to_rfc3339(millis: int) -> str:
    """
    >>> to_rfc3339(86_400_000), to_rfc3339(1500)
    ('1970-01-02T00:00:00Z', '1970-01-01T00:00:01.500Z')
    """
    moment = _EPOCH + millis * _MILLISECOND
    return moment.isoformat(timespec="milliseconds" if millis % 1000 else "seconds")[:-6] + "Z"
