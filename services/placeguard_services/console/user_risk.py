"""One user's risk, as `audit --per-user` defines it, from the check-ins now in Redis."""

from collections import Counter

import polars as pl
from fastapi import HTTPException
from msgspec import Struct, structs

from placeguard.privacy.exposure import exposure
from placeguard.privacy.history import History
from placeguard.regions import Region
from placeguard.store.context import ContextStore
from placeguard.store.database import Database
from placeguard.store.lookups import LookupLog
from placeguard.store.profiles import ProfileStore, stored_regions

KNOWN_VISITS = (1, 2, 3)

_COLUMNS = {
    "user_id": pl.String,
    "place_id": pl.String,
    "time": pl.Int64,
    "lat": pl.Float64,
    "lon": pl.Float64,
}


class VisitedPlace(Struct):
    place_id: str
    name: str | None
    checkins: int


class WorstCase(Struct):
    """The fewest users, this one included, who match any `known_visits` of this user's visits."""

    known_visits: int
    matching_users: int
    risk: float
    exposing_places: list[VisitedPlace]


class RegionRisk(Struct):
    """A user compared with the `other_users` of a region's population."""

    region: str
    checkins: int
    places: int
    unshared_places: int
    other_users: int
    worst_cases: list[WorstCase]


class UserRisk(Struct):
    """How easily a few known visits single out one user."""

    user_id: str
    regions: list[RegionRisk]


def look_up(database: Database, min_checkins: int, by: str, user_id: str, reason: str) -> UserRisk:
    """The look-up is on record before anything is returned, even the news that nothing is held."""
    regions = stored_regions(database)
    profiles = ProfileStore(database, regions)
    profile = profiles.profile(user_id)
    LookupLog(database).record(by, user_id, reason, known=bool(profile))
    found = [
        risk
        for region in regions
        if region.name in profile
        and (
            risk := _measure(
                database, profiles, region, user_id, profile[region.name].places, min_checkins
            )
        )
    ]
    if not found:
        raise HTTPException(404, "No check-in of that user lies in any region.")
    return UserRisk(user_id, found)


def _measure(
    database: Database,
    profiles: ProfileStore,
    region: Region,
    user_id: str,
    visits: Counter[str],
    min_checkins: int,
) -> RegionRisk | None:
    """Only visits to the user's own places can match theirs, so no others are kept."""
    parts, other_users = [], 0
    is_user = pl.col("user_id") == user_id
    for shard in range(database.shards):
        pages = (structs.asdict(page) for page in profiles.read(region.name, shard))
        members = (
            pl.concat([pl.DataFrame(schema=_COLUMNS), *(pl.DataFrame(p, _COLUMNS) for p in pages)])
            .unique(["user_id", "time", "place_id"])
            .filter(is_user | (pl.len().over("user_id") >= min_checkins))
        )
        other_users += members.filter(~is_user)["user_id"].n_unique()
        parts.append(members.filter(pl.col("place_id").is_in(list(visits))))
    history = History.from_distinct(pl.concat(parts), region, more_than=0)
    if user_id not in history.user_ids:
        return None

    rows = [
        exposure(history, known).row(by_predicate=is_user, named=True) for known in KNOWN_VISITS
    ]
    names = ContextStore(database).place_names({p for r in rows for p in r["exposing_places"]})

    def describe(place_id: str) -> VisitedPlace:
        return VisitedPlace(place_id, names.get(place_id), visits[place_id])

    return RegionRisk(
        region=region.name,
        checkins=visits.total(),
        places=len(visits),
        unshared_places=rows[0]["unshared_places"],
        other_users=other_users,
        worst_cases=[
            WorstCase(known, r["matching_users"], r["risk"], [*map(describe, r["exposing_places"])])
            for known, r in zip(KNOWN_VISITS, rows, strict=True)
        ],
    )
