"""All that is held about people, across every store: erasing it, expiring it and exporting it."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from placeguard import times
from placeguard.events import Erasure
from placeguard.regions import Region
from placeguard.store.context import ContextStore
from placeguard.store.database import Database, Script
from placeguard.store.lookups import LookupLog
from placeguard.store.profiles import ProfileStore
from placeguard.store.tips import TipStore
from placeguard.store.updates import ProfileUpdate, region_partition
from placeguard.topics import Record, Topic

_RAISE_HORIZON = Script("horizon", "raise_horizon")
_LARGEST_UPDATE_BYTES = 900_000


def update_records(updates: Sequence[ProfileUpdate], partitions: int) -> list[Record]:
    """An update too large for Kafka is left out: the risk worker then reads Redis instead."""
    return [
        Record(Topic.PROFILE_UPDATES, None, value, region_partition(update.region, partitions))
        for update in updates
        if len(value := msgspec.json.encode(update)) <= _LARGEST_UPDATE_BYTES
    ]


class PersonalData:
    """`partitions` is the number that `profile-updates` has."""

    def __init__(self, database: Database, regions: Sequence[Region], partitions: int = 1) -> None:
        self._database, self._partitions = database, partitions
        self.profiles = ProfileStore(database, regions)
        self.context = ContextStore(database)
        self.tips = TipStore(database)
        self._lookups = LookupLog(database)

    def erase(self, erasure: Erasure) -> list[Record]:
        """The tombstone comes first, so that no write can slip in behind the removal."""
        self._raise_horizon(erasure.time, self._database.pseudonym(erasure.user_id))
        updates = [update for step in self.profiles.purge([erasure.user_id]) for update in step]
        self.context.erase(erasure)
        self._lookups.erase(erasure)
        return update_records(updates, self._partitions) + self.tips.erase(erasure)

    def refuse_until(self, cutoff: int) -> int:
        """Have every store refuse what is this old. Returns the cutoff, which never moves back."""
        return self._raise_horizon(cutoff)

    def expire(self, cutoff: int) -> Iterator[list[Record]]:
        """Remove check-ins and tips from before `refuse_until`, a short step at a time."""
        for users in self.profiles.users():
            for updates in self.profiles.purge(users):
                yield update_records(updates, self._partitions)
        for shard in range(self._database.shards):
            yield from self.tips.expire(shard, cutoff)

    def delivered(self) -> None:
        """Kafka has every record returned so far."""
        self.tips.delivered()

    def latest(self, user_id: str) -> int:
        """The time of the newest thing held about a user, or 0."""
        visits = (checkin.time for checkin in self.profiles.checkins(user_id))
        return max(self.tips.latest(user_id), self.context.latest(user_id), *visits)

    def _raise_horizon(self, *arguments: int | str) -> int:
        calls = [(shard, arguments) for shard in range(self._database.shards)]
        return int(min(self._database.run(_RAISE_HORIZON, calls)))

    def export(self, user_id: str) -> dict[str, Any]:
        database = self._database
        tombstone = ("HGET", database.key(0, "erased"), database.pseudonym(user_id))
        [erased] = database.pipeline([tombstone])
        return {
            "user_id": user_id,
            "erased_until": erased and times.to_rfc3339(int(erased)),
            "checkins": [
                {
                    "time": times.to_rfc3339(c.time),
                    "place_id": c.place_id,
                    "lat": c.lat,
                    "lon": c.lon,
                }
                for c in self.profiles.checkins(user_id)
            ],
            "histograms": self.profiles.profile(user_id),
            "context": self.context.export(user_id),
            "moderation": self.tips.export(user_id),
            "lookups": self._lookups.export(user_id),
        }
