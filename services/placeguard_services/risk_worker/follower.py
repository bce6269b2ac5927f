"""A region's population, loaded from Redis and then kept equal to it by the chain of updates."""

import logging
import threading
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain

from placeguard.privacy.population import Population, Snapshot
from placeguard.regions import Region
from placeguard.store.database import Database
from placeguard.store.profiles import ProfileStore
from placeguard.store.updates import CheckInColumns, ProfileUpdate, state_digest

STALL_SECONDS = 3.0
"""A shard that is behind Redis, and has not moved for this long, has missed an update."""
WAIT_SECONDS = 30.0
MAX_WAITING_CHECKINS = 300_000
"""Updates that do not chain are dropped past this age or number. Most are simply old."""

log = logging.getLogger(__name__)


class Follower:
    """`now` is a monotonic time in seconds. Only `snapshot` may be called from another thread."""

    def __init__(
        self, region: Region, database: Database, profiles: ProfileStore, min_checkins: int
    ) -> None:
        self.region = region
        self.population = Population(region, min_checkins)
        self._database, self._profiles = database, profiles
        self._heads = [""] * database.shards
        self._stored_heads = profiles.heads(region.name)
        self._unread = set(range(database.shards))
        self._reading: Iterator[None] | None = None
        self._behind_since: dict[int, float] = {}
        self._waiting: OrderedDict[tuple[int, str], tuple[ProfileUpdate, float]] = OrderedDict()
        self._waiting_checkins = 0
        self._changing = threading.Lock()
        self.state: str | None = None
        """The digest of the heads that the population reflects; None while it is half loaded."""

    def receive(self, updates: Sequence[ProfileUpdate], now: float) -> None:
        """Apply the updates that continue their shard's chain, and keep the others a while."""
        for update in updates:
            self._take(update.shard, update.previous)
            self._waiting[update.shard, update.previous] = update, now
            self._waiting_checkins += len(update.checkins.time)
        self._follow({update.shard for update in updates if update.shard < len(self._heads)})
        self._drop_waiting(now)

    def compare(self, now: float) -> int:
        """Look at the heads in Redis, and return how many shards must now be read again."""
        self._stored_heads = self._profiles.heads(self.region.name)
        self._drop_waiting(now)
        self._behind_since = {
            shard: self._behind_since.get(shard, now)
            for shard, stored in enumerate(self._stored_heads)
            if stored != self._heads[shard] and shard not in self._unread
        }
        stalled = [s for s, since in self._behind_since.items() if now - since >= STALL_SECONDS]
        if self._unread or not stalled:
            return 0
        log.info("Region %s missed updates: reading %d shards", self.region.name, len(stalled))
        with self._changing:
            self._unread, self.state = set(stalled), None
        return len(stalled)

    def load(self) -> None:
        """Take one short step towards a `state`. After a Redis error, the shard starts over."""
        reading, self._reading = self._reading or self._read_unread(), None
        for _ in reading:
            self._reading = reading
            break

    def snapshot(self) -> tuple[str, Snapshot] | None:
        with self._changing:
            return (self.state, self.population.snapshot()) if self.state else None

    def _read_unread(self) -> Iterator[None]:
        shard_of = self._database.shard
        yield from self.population.remove_users(lambda user: shard_of(user) in self._unread)
        for shard in sorted(self._unread):
            # The head is older than all that is read, so the updates after it mend any torn read.
            self._heads[shard] = self._stored_heads[shard]
            for page in _read_ahead(self._profiles.read(self.region.name, shard)):
                self.population.add(page.user_id, page.place_id, page.time, page.lat, page.lon)
                yield
            self._unread.remove(shard)
            self._behind_since.pop(shard, None)
            self._follow({shard})
            yield

    def _follow(self, shards: set[int]) -> None:
        """Order matters only within a shard, so all shards add together, then remove together."""
        with self._changing:
            while shards := {
                shard
                for shard in shards - self._unread
                if (shard, self._heads[shard]) in self._waiting
            }:
                new = self._advance(shards, removed=False)
                if new.time:
                    self.population.add(new.user_id, new.place_id, new.time, new.lat, new.lon)
                gone = self._advance(shards, removed=True)
                if gone.time:
                    self.population.remove(gone.user_id, gone.place_id, gone.time)
            if not self._unread:
                self.state = state_digest(self._heads)

    def _advance(self, shards: set[int], *, removed: bool) -> CheckInColumns:
        """Move each head past the additions, or the removals, that come next, and join them."""
        parts = []
        for shard in shards:
            while next_ := self._waiting.get((shard, self._heads[shard])):
                update = next_[0]
                if update.removed != removed:
                    break
                self._take(shard, update.previous)
                self._heads[shard] = update.head
                self._behind_since.pop(shard, None)
                parts.append(update.checkins)
        return CheckInColumns(
            *(
                list(chain.from_iterable(getattr(part, column) for part in parts))
                for column in CheckInColumns.__struct_fields__
            )
        )

    def _take(self, shard: int, previous: str) -> None:
        if waiting := self._waiting.pop((shard, previous), None):
            self._waiting_checkins -= len(waiting[0].checkins.time)

    def _drop_waiting(self, now: float) -> None:
        while self._waiting:
            oldest, (_, arrived) = next(iter(self._waiting.items()))
            if now - arrived < WAIT_SECONDS and self._waiting_checkins <= MAX_WAITING_CHECKINS:
                break
            self._take(*oldest)


def _read_ahead(pages: Iterator[CheckInColumns]) -> Iterator[CheckInColumns]:
    """Have Redis make the next page while this one is counted: each takes about as long."""
    with ThreadPoolExecutor(1, "reading") as reader:
        coming = reader.submit(next, pages, None)
        while page := coming.result():
            coming = reader.submit(next, pages, None)
            yield page
