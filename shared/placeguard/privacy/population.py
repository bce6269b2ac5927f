"""One region's check-ins, changed a batch at a time, with their census always up to date."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from placeguard.privacy.checkin_set import CheckInSet, Rows
from placeguard.privacy.complexity import Census, Histograms
from placeguard.privacy.numbering import Numbering
from placeguard.regions import SLOTS, Region
from placeguard.times import DAY

_STEP = 100_000
_LIVE_DAYS = 7


class Snapshot(NamedTuple):
    """A copy of the check-ins of the users who have enough, with the ids that they index."""

    user_ids: list[str]
    place_ids: list[str]
    rows: Rows


class Population:
    """A set: adding a check-in twice, or removing one that is not there, changes nothing."""

    def __init__(self, region: Region, min_checkins: int) -> None:
        self.region = region
        self.min_checkins = min_checkins
        self._users, self._places = Numbering(), Numbering()
        self._checkins = CheckInSet()
        self._histograms = Histograms(min_checkins)

    def add(
        self,
        user_id: Sequence[str],
        place_id: Sequence[str],
        time: ArrayLike,
        lat: ArrayLike,
        lon: ArrayLike,
    ) -> None:
        batch = Rows(
            self._users.assign(user_id),
            self._places.assign(place_id),
            np.array(time, np.int64),
            np.array(lat, np.float64),
            np.array(lon, np.float64),
        )
        new = self._checkins.add(batch)
        user, place = batch.user[new], batch.place[new]
        self._histograms.count(user, place, _slots(self.region, batch.time[new]), 1)
        self._users.hold(user)
        self._places.hold(place)

    def remove(self, user_id: Sequence[str], place_id: Sequence[str], time: ArrayLike) -> None:
        self._remove(
            self._users.find(user_id), self._places.find(place_id), np.array(time, np.int64)
        )

    def remove_users(self, chosen: Callable[[str], bool]) -> Iterator[None]:
        """Remove the users with the chosen ids, a short step a yield.

        Between steps, only other users may be changed.
        """
        ids, rows = self._users.ids, self._checkins.rows
        leaves = np.fromiter(map(chosen, ids), np.bool_, len(ids))[rows.user]
        user, place, time = rows.user[leaves], rows.place[leaves], rows.time[leaves]
        for start in range(0, len(user), _STEP):
            step = slice(start, start + _STEP)
            self._remove(user[step], place[step], time[step])
            yield

    def census(self) -> Census:
        return self._histograms.census()

    def snapshot(self) -> Snapshot:
        rows, member = self._checkins.rows, self._histograms.checkins() >= self.min_checkins
        theirs = member[rows.user]
        copy = Rows._make(column[theirs] for column in rows)
        number = np.cumsum(member, dtype=np.int32) - 1
        user_ids = list(compress(self._users.ids, member.tolist()))
        return Snapshot(user_ids, self._places.ids.copy(), copy._replace(user=number[copy.user]))

    def _remove(
        self, user: NDArray[np.int32], place: NDArray[np.int32], time: NDArray[np.int64]
    ) -> None:
        found = self._checkins.remove(user, place, time)
        user, place = user[found], place[found]
        self._histograms.count(user, place, _slots(self.region, time[found]), -1)
        self._users.release(user)
        self._places.release(place)


def _slots(region: Region, time: NDArray[np.int64]) -> NDArray[np.int64]:
    """`Region.slots`, whose fixed cost is a quarter of a live batch's, spared on ordinary days."""
    if len(time):
        offset = _steady_offset(region, int(time.min()) // DAY, int(time.max()) // DAY)
        if offset is not None:
            return (time + offset) % DAY // (DAY // SLOTS)
    return region.slots(time)


@lru_cache(maxsize=4096)
def _steady_offset(region: Region, first_day: int, last_day: int) -> int | None:
    """Local time less UTC, if these are a few days on which the clocks do not change."""
    if last_day - first_day > _LIVE_DAYS:
        return None
    midnights = np.arange(first_day, last_day + 2) * DAY
    offset, *others = set((region.local_time(midnights) - midnights).tolist())
    return None if others else int(offset)
