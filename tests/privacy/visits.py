"""Small histories, written as one string of places or one list of check-ins for each user."""

import polars as pl

from placeguard.privacy.history import History
from placeguard.regions import EVERYWHERE
from placeguard.times import HOUR

_SCHEMA = {
    "user_id": pl.String,
    "place_id": pl.String,
    "time": pl.Int64,
    "lat": pl.Float64,
    "lon": pl.Float64,
}


def history_of(users, region=EVERYWHERE):
    """A check-in is (place, time, lat, lon), or only a place. Every row is kept."""
    rows = [
        (f"u{user:04}", *((visit, step * HOUR, 0, 0) if isinstance(visit, str) else visit))
        for user, visits in enumerate(users)
        for step, visit in enumerate(visits)
    ]
    return History.from_distinct(pl.DataFrame(rows, _SCHEMA, orient="row"), region, more_than=0)
