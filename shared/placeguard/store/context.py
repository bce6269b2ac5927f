"""What the platform says of its users and places, and who follows whom.

A tie lives in its follower's shard, twice: with its time in the hash `follows:<follower>`, and in
the sorted set `ties`. There it is the followee and the follower, each ended by a byte that UTF-8
never uses, then the follower's and the followee's keys, then 0 (follows) or 1 (no longer does).
One script writes both, so either end finds it.
"""

import math
import struct
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from placeguard.events import Context, Erasure, Follow, Place, Reaction, User
from placeguard.moderation.behaviour import totals
from placeguard.moderation.behaviour.keys import Keys, id_key, key_shard
from placeguard.moderation.behaviour.totals import PLACE_TOTALS, USER_TOTALS, unknown
from placeguard.store.database import Argument, Database, Script
from placeguard.times import to_rfc3339

_APPLY = Script("horizon", "dated", "apply_context")
_ERASE_TOTALS, _ERASE_TIES = Script("erase_totals"), Script("erase_ties")
_READ_GRAPH = Script("read_graph")
_PAGE = 2000

UNKNOWN_USER = np.array(unknown(USER_TOTALS), "<f8").tobytes()
UNKNOWN_PLACE = np.array(unknown(PLACE_TOTALS), "<f8").tobytes()


class ContextStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def apply(self, events: Iterable[Context]) -> None:
        """Per total and per tie the latest time wins. Reactions are the tip classifier's."""
        database = self._database
        calls: dict[int, list[Argument]] = defaultdict(list)
        for event in events:
            if isinstance(event, User):
                key, values = id_key(event.user_id), _pack(event, USER_TOTALS)
                row = (key, values, UNKNOWN_USER, database.pseudonym(event.user_id))
                calls[key_shard(key, database.shards)] += ("user", event.time, *row, "")
            elif isinstance(event, Place):
                key, values = id_key(event.place_id), _pack(event, PLACE_TOTALS)
                row = (key, values, UNKNOWN_PLACE, event.name or "")
                calls[key_shard(key, database.shards)] += ("place", event.time, *row, "")
            elif not isinstance(event, Reaction) and event.user_id != event.followee_id:
                kind = "follow" if isinstance(event, Follow) else "unfollow"
                ends = (event.user_id, event.followee_id)
                call = calls[database.shard(event.user_id)]
                call += [kind, event.time, *ends, *map(database.pseudonym, ends), _keys(*ends)]
        database.run(_APPLY, calls.items())

    def friendships(self) -> Iterator[tuple[str, str]]:
        """Each (follower, followee) that stands, whether or not it is returned. Not atomic."""
        for shard in range(self._database.shards):
            key, low = self._database.key(shard, "ties"), b"-"
            while low:
                [page] = self._database.pipeline(
                    [("ZRANGEBYLEX", key, low, "+", "LIMIT", 0, _PAGE)]
                )
                for tie in page:
                    if tie.endswith(b"0"):
                        followee, follower, _ = tie.split(b"\xff", 2)
                        yield follower.decode(), followee.decode()
                low = b"(" + page[-1] if len(page) == _PAGE else b""

    def graph(self) -> Keys:
        """The same as rows of keys. Redis packs them, so a thread seldom needs the GIL."""
        pages = []
        for shard in range(self._database.shards):
            low = b"-"
            while low:
                [(low, keys)] = self._database.run(_READ_GRAPH, [(shard, (low, _PAGE))])
                pages.append(keys)
        return np.frombuffer(b"".join(pages), "<u8").reshape(-1, 2)

    def tie_count(self) -> int:
        """Ended ties count too."""
        keys = (self._database.key(shard, "ties") for shard in range(self._database.shards))
        return int(sum(self._database.pipeline(("ZCARD", key) for key in keys)))

    def graph_version(self) -> list[bytes | None]:
        """Differs from what it was if a tie has been made, ended or erased since."""
        return self._database.pipeline(
            ("GET", self._database.key(shard, "tie-changes"))
            for shard in range(self._database.shards)
        )

    def place(self, place_id: str) -> Place | None:
        """The latest of each of a place's fields, dated by the latest of them."""
        stored, named = self._read([place_id], "places", "place-names")
        if not stored:
            return None
        known = totals.known(_unpack(stored), PLACE_TOTALS)
        values: dict[str, Any] = {field: value for field, (value, _) in known.items()}
        time = max((time for _, time in known.values()), default=0)
        return Place(place_id, time, _name(named) if named else None, **values)

    def place_names(self, place_ids: Collection[str]) -> dict[str, str]:
        """Of those that have one."""
        replies = self._read(place_ids, "place-names")
        return {id_: _name(named) for id_, named in zip(place_ids, replies, strict=True) if named}

    def erase(self, erasure: Erasure) -> None:
        """Call it once every shard has the tombstone, which keeps the erased from coming back."""
        database, key = self._database, id_key(erasure.user_id)
        database.run(_ERASE_TOTALS, [(key_shard(key, database.shards), (key, erasure.time))])
        ties = self._ties_of(erasure.user_id)
        for start in range(0, len(ties), _PAGE):
            calls: dict[int, list[Argument]] = defaultdict(lambda: [erasure.time])
            for tie in ties[start : start + _PAGE]:
                calls[database.shard(tie[0])] += (*tie, _keys(*tie))
            database.run(_ERASE_TIES, calls.items())

    def export(self, user_id: str) -> dict[str, Any]:
        """The user's totals, and their ties in both directions, as JSON values."""
        return {
            "totals": totals.describe(self._totals(user_id), USER_TOTALS),
            "follows": [
                {
                    "type": "unfollow" if state % 2 else "follow",
                    "user_id": follower,
                    "followee_id": followee,
                    "time": to_rfc3339(state // 2),
                }
                for (follower, followee), state in self._tie_states(user_id).items()
            ],
        }

    def latest(self, user_id: str) -> int:
        """The time of the user's latest total or tie, or 0."""
        times = [time for _, time in totals.known(self._totals(user_id), USER_TOTALS).values()]
        return max(
            [*times, *(state // 2 for state in self._tie_states(user_id).values())], default=0
        )

    def _totals(self, user_id: str) -> Sequence[float]:
        [stored] = self._read([user_id], "users")
        return _unpack(stored or UNKNOWN_USER)

    def _tie_states(self, user_id: str) -> dict[tuple[str, str], int]:
        database, ties = self._database, self._ties_of(user_id)
        states = database.pipeline(
            ("HGET", database.key(database.shard(follower), f"follows:{follower}"), followee)
            for follower, followee in ties
        )
        return {tie: int(state) for tie, state in zip(ties, states, strict=True) if state}

    def _read(self, ids: Iterable[str], *hashes: str) -> list[bytes | None]:
        """What each hash holds for the first id, then for the next."""
        database = self._database
        return database.pipeline(
            ("HGET", database.key(key_shard(key, database.shards), name), key)
            for key in map(id_key, ids)
            for name in hashes
        )

    def _ties_of(self, user_id: str) -> list[tuple[str, str]]:
        """Each (follower, followee) with the user at one end, ended ones too."""
        database, shards = self._database, range(self._database.shards)
        low, high = (b"[" + user_id.encode() + end for end in (b"\xff", b"\xff\xff"))
        followees, *followers = database.pipeline(
            [
                ("HKEYS", database.key(database.shard(user_id), f"follows:{user_id}")),
                *(("ZRANGEBYLEX", database.key(shard, "ties"), low, high) for shard in shards),
            ]
        )
        return [(user_id, followee.decode()) for followee in followees] + [
            (tie.split(b"\xff")[1].decode(), user_id) for ties in followers for tie in ties
        ]


def _keys(follower: str, followee: str) -> bytes:
    return id_key(follower) + id_key(followee)


def _pack(event: User | Place, fields: Sequence[str]) -> bytes:
    values = [math.nan if (value := getattr(event, field)) is None else value for field in fields]
    return struct.pack(f"<{len(fields)}d", *values)


def _unpack(stored: bytes) -> Sequence[float]:
    return struct.unpack(f"<{len(stored) // 8}d", stored)


def _name(stored: bytes) -> str:
    """It follows its time."""
    return stored[8:].decode()
