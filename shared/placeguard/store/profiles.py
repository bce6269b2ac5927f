"""Each user's check-ins and histograms. `lua/histograms.lua` describes the keys."""

import hashlib
import secrets
import struct
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress, islice
from operator import attrgetter
from typing import Any, Literal

import numpy as np
from msgspec import Struct, msgpack, structs

from placeguard.errors import PlaceguardError
from placeguard.events import CheckIn
from placeguard.regions import Region, parse_regions
from placeguard.store.cells import find_cells, in_region, region_code
from placeguard.store.database import Database, Script
from placeguard.store.updates import CheckInColumns, ProfileUpdate

_ADD = Script("horizon", "histograms", "add_checkins")
_REMOVE = Script("horizon", "histograms", "remove_checkins")
_REBUILD = Script("horizon", "histograms", "rebuild")
_READ = Script("read_checkins")

_ROWS_PER_CALL = 1000
"""Bounds how long a script blocks Redis, and the size of the update that it causes."""

_Cursor = tuple[str, str]
_Page = tuple[list[str], list[str], list[int], list[float], list[float], list[str], list[_Cursor]]
_decode_page = msgpack.Decoder(_Page).decode


class Histograms(Struct):
    """How often a user checked in at each place of one region, in all and in each time slot."""

    places: Counter[str]
    slots: dict[int, Counter[str]]


class ProfileStore:
    def __init__(self, database: Database, regions: Sequence[Region]) -> None:
        self._database, self._regions = database, regions
        self._codes = {region.name: region_code(i) for i, region in enumerate(regions)}
        self._names = {code: name for name, code in self._codes.items()}
        digest = hashlib.sha256(" ".join(map(str, regions)).encode()).hexdigest()
        self._fingerprint = f"{len(regions):04}:{digest[:16]}"

    def apply(self, checkins: Sequence[CheckIn]) -> list[ProfileUpdate]:
        """Add or delete check-ins. The stored result is the same in any order and on any repeat."""
        if not any(map(attrgetter("deleted"), checkins)):
            return self._add(checkins)
        deletions = self._remove("delete", [c for c in checkins if c.deleted])
        return deletions + self._add([c for c in checkins if not c.deleted])

    def _add(self, checkins: Sequence[CheckIn]) -> list[ProfileUpdate]:
        if not checkins:
            return []
        database = self._database
        shards = database.shards_of([checkin.user_id for checkin in checkins])
        order = np.argsort(shards.astype(np.int16), kind="stable")
        checkins = list(map(checkins.__getitem__, order.tolist()))
        users, places, times, lats, lons, _ = zip(*map(structs.astuple, checkins), strict=True)
        cells = find_cells(self._regions, times, lats, lons).tolist()
        columns = (users, places, times, lats, lons, cells, database.pseudonyms(users))
        calls = [
            (shard, _new_head(), [column[rows] for column in columns], checkins[rows])
            for shard, rows in _slices(shards[order])
        ]
        replies = database.run(
            _ADD, [(s, (self._fingerprint, head, msgpack.encode(c))) for s, head, c, _ in calls]
        )
        if None in replies:
            self._reclaim()
            return self._add(checkins)

        updates: list[ProfileUpdate] = []
        replacements = []
        for (shard, head, sent, events), reply in zip(calls, replies, strict=True):
            previous, skipped, smaller = reply
            rows: list[Any] = sent[:-1]
            if skipped:
                added = np.ones(len(events), bool)
                added[skipped] = False
                rows = [list(compress(column, added.tolist())) for column in rows]
            updates += self._updates(shard, previous, head, rows, removed=False)
            replacements += [events[row] for row in smaller]
        if replacements:
            updates += self._remove("replace", replacements) + self._add(replacements)
        return updates

    def _remove(
        self, how: Literal["delete", "replace"], checkins: Sequence[CheckIn]
    ) -> list[ProfileUpdate]:
        return self._run_removal(how, [(c.user_id, c.time, c.place_id) for c in checkins])[0]

    def purge(self, users: Iterable[str]) -> Iterator[list[ProfileUpdate]]:
        """Remove what the users' tombstones and the cutoff cover, a short step at a time."""
        cursors = [(user, "0") for user in users]
        while cursors:
            updates, cursors = self._run_removal("purge", cursors)
            yield updates

    def _run_removal(
        self, how: str, rows: Sequence[tuple[Any, ...]]
    ) -> tuple[list[ProfileUpdate], list[_Cursor]]:
        database = self._database
        named = [(user, database.pseudonym(user), *rest) for user, *rest in rows]
        calls = [(shard, _new_head(), part) for shard, part in self._by_shard(named)]
        replies = database.run(_REMOVE, [(s, (h, how, msgpack.encode(r))) for s, h, r in calls])
        updates: list[ProfileUpdate] = []
        unfinished = []
        for (shard, head, part), (previous, removed, cursors) in zip(calls, replies, strict=True):
            columns = [list(column) for column in zip(*map(_unpack, removed), strict=True)]
            updates += self._updates(shard, previous, head, columns, removed=True)
            unfinished += [(r[0], c.decode()) for r, c in zip(part, cursors, strict=False) if c]
        return updates, unfinished

    def _by_shard(self, rows: list[tuple[Any, ...]]) -> list[tuple[int, list[tuple[Any, ...]]]]:
        """Cut rows that start with a user id into calls."""
        shards = self._database.shards_of([row[0] for row in rows])
        order = np.argsort(shards, kind="stable")
        return [(shard, [rows[i] for i in order[part]]) for shard, part in _slices(shards[order])]

    def _updates(
        self, shard: int, previous: list[bytes], head: str, rows: list[list[Any]], *, removed: bool
    ) -> Iterator[ProfileUpdate]:
        """One update for each region whose head moved. The last column of `rows` is the cells."""
        for code, old_head in zip(previous[::2], previous[1::2], strict=True):
            # A check-in that a rebuild has yet to reach may be counted in a former region.
            if name := self._names.get(code.decode()):
                checkins = _select(rows[:-1], in_region(rows[-1], code.decode()))
                yield ProfileUpdate(name, shard, old_head.decode(), head, removed, checkins)

    def built(self) -> bool:
        """Whether every histogram has been counted for these regions."""
        return set(self._in_every_shard("GET", "built")) == {self._fingerprint}

    def heads(self, region: str) -> list[str]:
        return self._in_every_shard("HGET", "heads", self._codes[region])

    def _in_every_shard(self, command: str, name: str, *arguments: str) -> list[str]:
        database = self._database
        replies = database.pipeline(
            (command, database.key(shard, name), *arguments) for shard in range(database.shards)
        )
        return [(reply or b"").decode() for reply in replies]

    def read(self, region: str, shard: int) -> Iterator[CheckInColumns]:
        """A region's check-ins in one shard. Pages are read as needed, and may repeat a row."""
        code = self._codes[region]
        members = self._database.client.sscan_iter(
            self._database.key(shard, f"users:{code}"), count=_ROWS_PER_CALL
        )
        for users in _chunks(member.decode() for member in members):
            for *columns, cells in self._pages(users):
                yield _select(columns, in_region(cells, code))

    def _pages(self, users: list[str]) -> Iterator[list[list[Any]]]:
        """The users' check-ins as the columns user, place, time, lat, lon and cells."""
        for shard, cursors in self._by_shard([(user, "0") for user in users]):
            while cursors:
                [reply] = self._database.run(_READ, [(shard, [msgpack.encode(cursors)])])
                page = _decode_page(reply)
                cursors = list(page[-1])
                yield list(page[:-1])

    def checkins(self, user_id: str) -> list[CheckIn]:
        """All of a user's check-ins, also those outside every region, oldest first."""
        rows = {row for page in self._pages([user_id]) for row in zip(*page[:-1], strict=True)}
        return sorted((CheckIn(*row) for row in rows), key=attrgetter("time", "place_id"))

    def profile(self, user_id: str) -> dict[str, Histograms]:
        """A user's histograms in each region in which they have checked in."""
        key = self._database.key(self._database.shard(user_id), f"h:{user_id}")
        regions: dict[str, Histograms] = {}
        for field, count in dict(self._database.client.hscan_iter(key, count=5000)).items():
            code, slot, place = field[:3].decode(), int(field[3:4]), field[4:].decode()
            histograms = regions.setdefault(
                self._names.get(code, f"region {code}"), Histograms(Counter(), defaultdict(Counter))
            )
            histograms.places[place] += int(count)
            histograms.slots[slot][place] += int(count)
        return regions

    def users(self) -> Iterator[list[str]]:
        """Everyone who has a check-in, in chunks. A user may come twice."""
        keys = self._database.client.scan_iter(self._database.key("*", "c:*"), count=5000)
        # Another store's key may hold "}:c:" within an id, and then names a user with no check-in.
        return _chunks(key.decode().split("}:c:", 1)[1] for key in keys)

    def begin_rebuild(self) -> None:
        """Count new check-ins for these regions from now on, whatever the regions were."""
        database = self._database
        database.client.set(database.key("store", "regions"), ";".join(map(str, self._regions)))
        self._rebuild((shard, ["begin"]) for shard in range(database.shards))

    def rebuild(self) -> Iterator[None]:
        """Recount the stored check-ins, a short step at a time, while new ones keep coming."""
        for users in self.users():
            for ids, places, times, lats, lons, _ in self._pages(users):
                cells = find_cells(self._regions, times, lats, lons)
                calls = self._by_shard(
                    list(zip(ids, times, places, lats, lons, cells, strict=True))
                )
                self._rebuild((shard, ["recount", msgpack.encode(rows)]) for shard, rows in calls)
                yield
        self._rebuild((shard, ["finish", _new_head()]) for shard in range(self._database.shards))

    def _rebuild(self, calls: Iterable[tuple[int, list[str | bytes]]]) -> None:
        steps = ((shard, [self._fingerprint, *step]) for shard, step in calls)
        if None in self._database.run(_REBUILD, steps):
            self._reclaim()

    def _reclaim(self) -> None:
        """A shard that names no regions has been emptied; one that names others is not ours."""
        if set(self._in_every_shard("GET", "regions")) - {self._fingerprint, ""}:
            raise PlaceguardError(
                "another profile updater has started with other regions; give all copies the same"
            )
        self.begin_rebuild()


def stored_regions(database: Database) -> list[Region]:
    """The regions that the profile updater counts for."""
    [text] = database.pipeline([("GET", database.key("store", "regions"))])
    return parse_regions(text.decode().split(";") if text else [])


def _new_head() -> str:
    return secrets.token_hex(8)


def _slices(sorted_shards: np.typing.NDArray[np.int64]) -> Iterator[tuple[int, slice]]:
    shards, starts, sizes = np.unique(sorted_shards, return_index=True, return_counts=True)
    for shard, first, size in zip(shards.tolist(), starts.tolist(), sizes.tolist(), strict=True):
        for start in range(first, first + size, _ROWS_PER_CALL):
            yield shard, slice(start, min(start + _ROWS_PER_CALL, first + size))


def _chunks(users: Iterator[str]) -> Iterator[list[str]]:
    while chunk := list(islice(users, _ROWS_PER_CALL)):
        yield chunk


def _select(columns: list[list[Any]], wanted: list[bool]) -> CheckInColumns:
    return CheckInColumns(*(columns if all(wanted) else [[*compress(c, wanted)] for c in columns]))


def _unpack(stored: list[bytes]) -> tuple[str, str, int, float, float, str]:
    user, field, value = stored
    lat, lon = struct.unpack_from(">dd", value)
    time = int.from_bytes(field[:6])
    return user.decode(), field[6:].decode(), time, lat, lon, value[16:].decode()
