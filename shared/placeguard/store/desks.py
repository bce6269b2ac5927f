"""What each moderator has skipped, is looking at and can undo. A tip appears only as its key."""

from collections.abc import Iterable
from dataclasses import dataclass

from msgspec import Struct, msgpack

from placeguard import times
from placeguard.events import Action, LabelName
from placeguard.moderation.behaviour.keys import tip_key
from placeguard.store.database import Database
from placeguard.store.review import LEASE_SECONDS

SKIP_MILLIS = times.HOUR
UNDO_MILLIS = 12 * times.HOUR
UNDO_STEPS = 50

_SLOT = "console"


@dataclass(frozen=True)
class TipSet:
    keys: frozenset[bytes]

    def __contains__(self, tip_id: object) -> bool:
        return isinstance(tip_id, str) and tip_key(tip_id) in self.keys


class Replaced(Struct, array_like=True):
    """The verdict that stood on a tip before a decision, if one did."""

    key: bytes
    label: LabelName | None
    action: Action | None


class Step(Struct, array_like=True):
    """One decision, on a tip or on a campaign."""

    label: LabelName
    tips: list[Replaced]


class Desk:
    """One sign-in's place at the queue. Two people who share a token have a desk each."""

    def __init__(self, database: Database, name: str) -> None:
        self._database, self._name = database, name
        self._reserved = database.key(_SLOT, "reserved")
        self._skipped = database.key(_SLOT, f"skipped:{name}")
        self._steps = database.key(_SLOT, f"steps:{name}")

    def reserve(self, tip_ids: Iterable[str]) -> None:
        """Note the copies of the tip in hand, for as long as its lease runs."""
        until = times.now() + 1000 * LEASE_SECONDS
        reservation = msgpack.encode((until, list(map(tip_key, tip_ids))))
        self._database.pipeline([("HSET", self._reserved, self._name, reservation)])

    def reserved_by_others(self) -> TipSet:
        [stored], now = self._database.pipeline([("HGETALL", self._reserved)]), times.now()
        keys: set[bytes] = set()
        for desk, reservation in stored.items():
            until, copies = msgpack.decode(reservation)
            if until <= now:
                self._database.pipeline([("HDEL", self._reserved, desk)])
            elif desk.decode() != self._name:
                keys.update(copies)
        return TipSet(frozenset(keys))

    def skip(self, tip_ids: Iterable[str]) -> None:
        now = times.now()
        self._database.pipeline(
            [
                *(("ZADD", self._skipped, now, tip_key(tip_id)) for tip_id in tip_ids),
                ("ZREMRANGEBYSCORE", self._skipped, 0, now - SKIP_MILLIS),
                ("PEXPIRE", self._skipped, SKIP_MILLIS),
            ]
        )

    def skipped(self) -> TipSet:
        since = times.now() - SKIP_MILLIS
        [keys] = self._database.pipeline([("ZRANGEBYSCORE", self._skipped, since, "inf")])
        return TipSet(frozenset(keys))

    def unskip(self) -> None:
        self._database.pipeline([("DEL", self._skipped)])

    def push(self, step: Step) -> None:
        self._database.pipeline(
            [
                ("LPUSH", self._steps, msgpack.encode(step)),
                ("LTRIM", self._steps, 0, UNDO_STEPS - 1),
                ("PEXPIRE", self._steps, UNDO_MILLIS),
            ]
        )

    def pop(self) -> Step | None:
        [stored] = self._database.pipeline([("LPOP", self._steps)])
        return msgpack.decode(stored, type=Step) if stored else None

    def can_undo(self) -> bool:
        return bool(self._database.pipeline([("EXISTS", self._steps)])[0])
