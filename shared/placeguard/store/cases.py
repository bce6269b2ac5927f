"""Cases in Redis. A worker reads them, changes them in Python, and writes them back only if nobody
else has meanwhile, so two workers with one tip never make the same revision twice.
"""

import os
import struct
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from msgspec import Struct, json, msgpack

from placeguard import times
from placeguard.moderation.behaviour.keys import key_shard, tip_key
from placeguard.moderation.behaviour.windows import NO_TIME
from placeguard.moderation.cases import FOREVER, Case
from placeguard.moderation.classifier import Events
from placeguard.store import listings
from placeguard.store.database import Argument, Database, Script

_ADMIT, _SAVE, _REMOVE = (
    Script("horizon", "dated", "bulk", "cases", f"{name}_cases")
    for name in ("admit", "save", "remove")
)
_HEADER, _EVENT, _WRITE = map(struct.Struct, ("<8sd?", "<16s32s32sd", "<16s8s32s32sdIII"))
"""As `cases.lua`, `admit_cases.lua` and `save_cases.lua` describe them."""
_PAGE = 1000
_ABOUT, _REFUSED = b"-" * 32, -1
_encode, _decode = msgpack.Encoder().encode, msgpack.Decoder(Case).decode


class Held(Struct, gc=False):
    """A case, and what Redis had when it was read."""

    case: Case
    key: bytes
    shard: int
    pseudonym: bytes
    stamp: bytes = bytes(8)
    body: bytes = b""
    author: tuple[str | None] | None = None
    """The stored tip's user id, if its tip had come."""

    def fill(self, stored: bytes) -> None:
        self.stamp, self.body = stored[:8], stored[_HEADER.size :]
        self.case = _decode(self.body)
        if self.case.post:
            self.author = (self.case.post.user_id,)

    def listed(self) -> list[bytes]:
        """Where the stored case is listed. Only a write needs to know."""
        return listings.members(self.key, _decode(self.body)) if self.body else []


class Docket(NamedTuple):
    """The events of a batch that are neither erased nor expired, and their cases by tip id."""

    events: Events
    held: dict[str, Held]

    @property
    def cases(self) -> dict[str, Case]:
        return {tip_id: entry.case for tip_id, entry in self.held.items()}


class CaseStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def admit(self, events: Events) -> Docket:
        database = self._database
        rows = [
            (tip.tip_id, _ABOUT, FOREVER if tip.time is None else tip.time)
            if tip.deleted
            else (tip.tip_id, self._author(tip.user_id), NO_TIME if tip.time is None else tip.time)
            for tip in events.tips
        ]
        rows += [(event.tip_id, _ABOUT, event.time) for event in events.reactions]
        rows += [(event.tip_id, _ABOUT, event.time) for event in events.verdicts]

        held: dict[str, Held] = {}
        calls: dict[int, bytearray] = defaultdict(bytearray)
        asked: dict[int, list[int]] = defaultdict(list)
        for row, (tip_id, author, time) in enumerate(rows):
            if (entry := held.get(tip_id)) is None:
                key, pseudonym = tip_key(tip_id), database.pseudonym(tip_id).encode()
                shard = key_shard(key, database.shards)
                entry = held[tip_id] = Held(Case(tip_id), key, shard, pseudonym)
            calls[entry.shard] += _EVENT.pack(entry.key, entry.pseudonym, author, time)
            asked[entry.shard].append(row)

        refused = set()
        for shard, reply in zip(calls, self._run(_ADMIT, calls), strict=True):
            for index, found in zip(reply[::2], reply[1::2], strict=True):
                row = asked[shard][index]
                entry = held[rows[row][0]]
                if found == _REFUSED:
                    refused.add(row)
                elif isinstance(found, int):
                    entry.case.spent_revisions = found
                elif not entry.body:
                    entry.fill(found)
        if refused:
            admitted = (row not in refused for row in range(len(rows)))
            events = Events._make([event for event in kind if next(admitted)] for kind in events)
            held = {id_: held[id_] for row, (id_, *_) in enumerate(rows) if row not in refused}
        return Docket(events, held)

    def save(self, entries: Iterable[Held]) -> set[bytes]:
        """Write the cases that changed. Returns the keys of those that another got to first."""
        now, stamp = times.now(), os.urandom(8)
        calls: dict[int, bytearray] = defaultdict(bytearray)
        for entry in entries:
            case, post = entry.case, entry.case.post
            if (body := _encode(case)) == entry.body:
                continue
            dated = min([t.time for t in case.traces if t.time != NO_TIME] or [now])
            # An erasure finds a stored case by its author, so only a new author needs checking.
            author, time = _ABOUT, FOREVER
            if post and (post.user_id,) != entry.author:
                author, time = self._author(post.user_id), post.time
            listed, unlisted = listings.members(entry.key, case), []
            if entry.body:
                before, after = set(entry.listed()), set(listed)
                listed, unlisted = list(after - before), list(before - after)
            call = calls[entry.shard]
            call += _WRITE.pack(
                entry.key,
                entry.stamp,
                entry.pseudonym,
                author,
                time,
                len(unlisted),
                len(listed),
                _HEADER.size + len(body),
            )
            call += _HEADER.pack(stamp, dated, post is not None) + body
            for member in unlisted + listed:
                call += len(member).to_bytes(4, "little") + member
        return {key for missed in self._run(_SAVE, calls) for key in missed}

    def load(self, keys: Iterable[bytes]) -> list[Held]:
        """The cases that exist, in the order of their keys."""
        database = self._database
        entries = [Held(Case(""), key, key_shard(key, database.shards), b"") for key in keys]
        wanted: dict[int, list[Held]] = defaultdict(list)
        for entry in entries:
            wanted[entry.shard].append(entry)
        replies = database.pipeline(
            ("HMGET", database.key(shard, "cases"), *(entry.key for entry in group))
            for shard, group in wanted.items()
        )
        for group, reply in zip(wanted.values(), replies, strict=True):
            for entry, stored in zip(group, reply, strict=True):
                if stored:
                    entry.fill(stored)
                    entry.pseudonym = database.pseudonym(entry.case.tip_id).encode()
        return [entry for entry in entries if entry.body]

    def listed(self, name: bytes) -> Iterator[list[Held]]:
        """A whole listing's cases, a page at a time."""
        after = b""
        while True:
            page = listings.read(self._database, [name], _PAGE, after)
            yield self.load(dict.fromkeys(page.keys))
            if not (after := page.after):
                return

    def remove(self, entries: Iterable[Held], until: int, erased: bool) -> set[bytes]:
        """Drop cases, leaving their closing records in the shard's set `closing`.

        An expired tip gets a tombstone only if it got past revision 1, which an edit must beat.
        Returns the keys of those that stay, because they have changed since they were read.
        """
        calls: dict[int, list[Argument]] = defaultdict(list)
        for entry in entries:
            closing, post = entry.case.remove(), entry.case.post
            spent = post.revision + bool(closing) if post else 0
            tombstone = f"{until} {spent}" if post and (erased or spent > 1) else ""
            call, listed = calls[entry.shard], entry.listed()
            call += [entry.key, entry.stamp, entry.pseudonym, tombstone]
            call += [json.encode(closing) if closing else "", len(listed), *listed]
        return {key for missed in self._database.run(_REMOVE, calls.items()) for key in missed}

    def _author(self, user_id: str | None) -> bytes:
        return self._database.pseudonym(user_id).encode() if user_id else b""

    def _run(self, script: Script, calls: Mapping[int, bytearray]) -> list[Any]:
        """One argument for a shard, since redis-py spends a microsecond on each."""
        return self._database.run(script, [(n, [bytes(data)]) for n, data in calls.items()])
