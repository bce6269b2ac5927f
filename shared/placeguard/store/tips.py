"""Tips as personal data: erasure, retention and export."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec import json, to_builtins

from placeguard.events import Erasure
from placeguard.moderation.behaviour import totals
from placeguard.moderation.behaviour.columns import BEHAVIOUR_COLUMNS
from placeguard.moderation.behaviour.history import Step, Trace, Walk
from placeguard.moderation.behaviour.totals import REACTION_TOTALS
from placeguard.moderation.behaviour.windows import NO_TIME
from placeguard.moderation.cases import Case
from placeguard.moderation.features import recorded_behaviour
from placeguard.moderation.labels import QueueRecord
from placeguard.store import listings
from placeguard.store.background import RedisBackground
from placeguard.store.cases import CaseStore, Held
from placeguard.store.database import Database, Script
from placeguard.times import to_rfc3339
from placeguard.topics import Record, Topic

_EXPIRED = Script("expired_cases")


class TipStore:
    """A removed tip leaves its windows first and its case last, so a crash loses no pointer."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._cases, self._background = CaseStore(database), RedisBackground(database)
        self._handed_out: set[tuple[int, bytes]] = set()

    def erase(self, erasure: Erasure) -> list[Record]:
        """Call it once every shard has the tombstone. Returns the records that close the tips."""
        for entries in self._authored(erasure.user_id):
            self._remove(entries, erasure.time, erasure.user_id)
        return self.undelivered()

    def expire(self, shard: int, cutoff: int) -> Iterator[list[Record]]:
        """Remove the shard's tips dated at or before the cutoff, a short step for each yield."""
        cursor = b"0"
        while True:
            [(cursor, keys)] = self._database.run(_EXPIRED, [(shard, (cursor, cutoff))])
            self._remove(self._cases.load(keys), cutoff)
            yield self._closing([shard])
            if cursor == b"0":
                return

    def undelivered(self) -> list[Record]:
        """The records that close removed tips, and that Kafka is not yet known to have."""
        return self._closing(range(self._database.shards))

    def delivered(self) -> None:
        """Kafka has the records returned so far. Until then, every call returns them again."""
        self._database.pipeline(
            ("SREM", self._database.key(shard, "closing"), value)
            for shard, value in self._handed_out
        )
        self._handed_out.clear()

    def export(self, user_id: str) -> list[dict[str, Any]]:
        """The user's tips, newest first, as JSON values."""
        cases = {entry.key: entry.case for page in self._authored(user_id) for entry in page}
        return [
            _describe(case) for case in cases.values() if case.post and case.post.user_id == user_id
        ]

    def latest(self, user_id: str) -> int:
        """The time of the user's latest tip, or 0."""
        page = listings.read(self._database, [listings.authored(user_id)], 1)
        traces = [trace for entry in self._cases.load(page.keys) for trace in entry.case.traces]
        return max([0, *(trace.time for trace in traces if trace.user_id == user_id)])

    def _authored(self, user_id: str) -> Iterator[list[Held]]:
        return self._cases.listed(listings.authored(user_id))

    def _remove(self, entries: Sequence[Held], until: int, author: str | None = None) -> None:
        """A tip whose latest version is not covered only loses the earlier ones that are."""

        def covered(trace: Trace) -> bool:
            return trace.time <= until and author in (None, trace.user_id)

        while entries:
            whole = {e.key: e for e in entries if not e.case.post or covered(e.case.post)}
            steps = [
                Step(entry.key, trace)
                for entry in entries
                for trace in entry.case.traces
                if trace.user_id and (entry.key in whole or covered(trace))
            ]
            if steps:
                self._background.remember(Walk(steps))
            edited = [entry for entry in entries if entry.key not in whole]
            for entry in edited:
                entry.case.former = tuple(t for t in entry.case.former if not covered(t))
            missed = self._cases.save(edited)
            missed |= self._cases.remove(whole.values(), until, erased=author is not None)
            entries = self._cases.load(missed)

    def _closing(self, shards: Sequence[int]) -> list[Record]:
        keys = [self._database.key(shard, "closing") for shard in shards]
        replies = self._database.pipeline(("SMEMBERS", key) for key in keys)
        found = {(n, value) for n, values in zip(shards, replies, strict=True) for value in values}
        self._handed_out |= found
        return [
            Record(
                Topic.MODERATION_QUEUE, json.decode(value, type=QueueRecord).tip_id.encode(), value
            )
            for _, value in sorted(found)
        ]


def _describe(case: Case) -> dict[str, Any]:
    post = case.post
    assert post
    [behaviour] = recorded_behaviour([post.behaviour]).tolist()
    return {
        "tip_id": case.tip_id,
        "place_id": post.place_id,
        "time": _time(post.time),
        "text": post.text if case.live else None,
        "deleted": not case.live,
        "earlier_versions": [
            {"place_id": trace.place_id, "time": _time(trace.time)} for trace in case.former
        ],
        "label": post.judgement and to_builtins(case.label(post)),
        "model_judgement": to_builtins(post.judgement),
        "queued": case.queued_at and {"time": _time(case.queued_at)},
        "reactions": totals.describe(case.reactions or (), REACTION_TOTALS),
        "verdicts": [
            to_builtins(decision.verdict) | {"time": _time(decision.verdict.time)}
            for decision in case.decisions
        ],
        "features": {
            feature.name: value
            for feature, value in zip(BEHAVIOUR_COLUMNS, behaviour, strict=True)
            if not math.isnan(value)
        },
    }


def _time(time: int) -> str | None:
    return None if time == NO_TIME else to_rfc3339(time)
