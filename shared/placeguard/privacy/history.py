"""One region's population, as arrays in an order that the order of the input cannot change."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from placeguard.privacy.places import name_places
from placeguard.privacy.traces import Codes, Floats, Integers, Traces, starts_of
from placeguard.regions import EVERYWHERE, Region
from placeguard.times import HOUR

MORE_THAN = 10
"""The paper's population is the users with more check-ins than this."""

Friendships = pl.DataFrame | Iterable[tuple[str, str]]
_HOURS_FROM_MONDAY_TO_EPOCH = 72


@dataclass(frozen=True, eq=False)
class History(Traces):
    """A trace per user. Users and places are numbered by id, and each trace is in time order."""

    region: Region
    user_ids: pl.Series
    place_ids: pl.Series
    friends: Codes
    """A row per friendship within the population: two users, the smaller first."""
    excluded_users: int
    """Users who were seen in the region, but too seldom to join the population."""

    @classmethod
    def from_frame(
        cls,
        checkins: pl.DataFrame,
        region: Region = EVERYWHERE,
        friends: Friendships | None = None,
        *,
        more_than: int = MORE_THAN,
    ) -> Self:
        """The population among check-ins as `read_checkins` gives them.

        For many regions, call `distinct_checkins` once and `from_distinct` for each.
        """
        return cls.from_distinct(distinct_checkins(checkins), region, friends, more_than=more_than)

    @classmethod
    def from_distinct(
        cls,
        checkins: pl.DataFrame,
        region: Region = EVERYWHERE,
        friends: Friendships | None = None,
        *,
        more_than: int = MORE_THAN,
    ) -> Self:
        """The population among check-ins that hold no repeat and no deletion."""
        inside = region.contains(checkins["lat"].to_numpy(), checkins["lon"].to_numpy())
        checkins = name_places(checkins.filter(inside))
        user_ids, place_ids = checkins["user_id"].unique(), checkins["place_id"].unique()
        return cls.from_codes(
            region,
            user_ids,
            place_ids,
            user=codes_of(checkins["user_id"], user_ids),
            place=codes_of(checkins["place_id"], place_ids),
            time=checkins["time"].to_numpy(),
            lat=checkins["lat"].to_numpy(),
            lon=checkins["lon"].to_numpy(),
            friends=friends,
            more_than=more_than,
        )

    @classmethod
    def from_codes(
        cls,
        region: Region,
        user_ids: Sequence[str] | pl.Series,
        place_ids: Sequence[str] | pl.Series,
        *,
        user: NDArray[np.integer[Any]],
        place: NDArray[np.integer[Any]],
        time: Integers,
        lat: Floats,
        lon: Floats,
        friends: Friendships | Codes | None = None,
        more_than: int = MORE_THAN,
    ) -> Self:
        """The population among check-ins whose `user` and `place` index the lists of ids.

        Every row counts, so the caller has already dropped repeats and other regions' rows.
        Rows and ids may come in any order, and ids may be unused. `friends` holds pairs of
        ids, or is an array of pairs of indexes into `user_ids`. The arguments are not changed.
        """
        users, places = pl.Series(user_ids, dtype=pl.String), pl.Series(place_ids, dtype=pl.String)
        activity = np.bincount(user, minlength=len(users))
        member = activity > more_than
        rows = np.flatnonzero(member[user])
        visited = np.zeros(len(places), dtype=bool)
        visited[place[rows]] = True
        user_order, user_code = _number_by_id(users, member)
        place_order, place_code = _number_by_id(places, visited)

        rows = rows[np.argsort(time[rows])]
        rows = rows[np.argsort(user_code[user[rows]], kind="stable")]
        # Check-ins of one user at one moment are rare, so only they pay for the full sort.
        same = (np.diff(time[rows]) == 0) & (np.diff(user[rows]) == 0)
        at = np.union1d(np.flatnonzero(same), np.flatnonzero(same) + 1)
        tied = rows[at]
        keys = (lon[tied], lat[tied], place_code[place[tied]], time[tied], user_code[user[tied]])
        rows[at] = tied[np.lexsort(keys)]

        time = time[rows].astype(np.int64, copy=False)
        hour = (region.local_time(time) // HOUR + _HOURS_FROM_MONDAY_TO_EPOCH) % (7 * 24)
        return cls(
            starts=starts_of(activity[user_order]),
            place=place_code[place[rows]],
            time=time,
            hour=hour.astype(np.uint8),
            lat=lat[rows].astype(np.float64, copy=False),
            lon=lon[rows].astype(np.float64, copy=False),
            region=region,
            user_ids=users.gather(user_order),
            place_ids=places.gather(place_order),
            friends=_friendships(friends, users, user_code),
            excluded_users=int(np.count_nonzero(activity[~member])),
        )


def distinct_checkins(checkins: pl.DataFrame) -> pl.DataFrame:
    """Count each check-in once: a deletion wins, and otherwise the smallest position stands."""
    identity = ["user_id", "time", "place_id"]
    repeated = checkins.select(pl.struct(identity).is_duplicated()).to_series()
    standing = (
        checkins.filter(repeated)
        .sort(["deleted", "lat", "lon"], descending=[True, False, False])
        .unique(identity, keep="first")
    )
    return pl.concat([checkins.filter(~repeated), standing]).filter(~pl.col("deleted"))


def codes_of(ids: pl.Series, known: pl.Series) -> Codes:
    """The index of each id in `known`, or -1.

    >>> codes_of(pl.Series(["b", "z", "a"]), pl.Series(["a", "b"])).tolist()
    [1, -1, 0]
    """
    index = known.to_frame("id").with_row_index("code")
    found = ids.to_frame("id").join(index, on="id", how="left", maintain_order="left")
    return found["code"].cast(pl.Int32).fill_null(-1).to_numpy()


def _number_by_id(ids: pl.Series, kept: NDArray[np.bool_]) -> tuple[Integers, Codes]:
    """The old codes of the kept ids in order of id, and the new code (or -1) of each old one."""
    order = np.flatnonzero(kept)
    order = order[ids.gather(order).arg_sort().to_numpy()]
    code = np.full(len(ids), -1, dtype=np.int32)
    code[order] = np.arange(len(order))
    return order, code


def _friendships(friends: Friendships | Codes | None, ids: pl.Series, code: Codes) -> Codes:
    if not isinstance(friends, np.ndarray):
        if not isinstance(friends, pl.DataFrame):
            schema = {"user_id": pl.String, "friend_id": pl.String}
            friends = pl.DataFrame(list(friends or ()), schema=schema, orient="row")
        friends = np.column_stack([codes_of(friends[end], ids) for end in ("user_id", "friend_id")])
    pairs = np.sort(code[friends[(friends >= 0).all(axis=1)]], axis=1).astype(np.int64)
    pairs = pairs[(pairs[:, 0] >= 0) & (pairs[:, 0] != pairs[:, 1])]
    packed = np.unique(pairs[:, 0] << 32 | pairs[:, 1])
    return np.column_stack([packed >> 32, packed & 0xFFFFFFFF]).astype(np.int32)
