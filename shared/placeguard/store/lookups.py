"""The record of who looked up which user's risk, and why.

Who looked and when is in one sorted set. The user's id and the reason are in a hash under the
user's pseudonym, so that an erasure removes them and leaves the look-up on record.
"""

import secrets
from typing import Any

from msgspec import Struct, msgpack, to_builtins

from placeguard import times
from placeguard.events import Erasure
from placeguard.store.database import Argument, Database

KEPT_MILLIS = 366 * times.DAY

_SLOT = "lookups"


class Lookup(Struct):
    """A look-up of one user's risk."""

    time: str
    by: str
    user_id: str | None
    """Null, as is the reason, if the user had no check-ins or has been erased since."""
    reason: str | None


class LookupLog:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._log = database.key(_SLOT, "log")

    def record(self, by: str, user_id: str, reason: str, *, known: bool) -> None:
        """The id of a user who is not `known` is left out, since they may have been erased."""
        now, pseudonym = times.now(), self._database.pseudonym(user_id)
        entry = f"{now:015} {secrets.token_hex(4)} {pseudonym} {by}"
        commands: list[tuple[Argument, ...]] = [
            ("ZADD", self._log, 0, entry),
            ("ZREMRANGEBYLEX", self._log, "-", f"({now - KEPT_MILLIS:015}"),
        ]
        if known:
            details = self._details(pseudonym)
            commands += [
                ("HSET", details, entry, msgpack.encode([user_id, reason])),
                ("PEXPIRE", details, KEPT_MILLIS),
            ]
        self._database.pipeline(commands)

    def read(self, limit: int, after: str = "") -> tuple[list[Lookup], str | None]:
        """A page, newest first, and where the next one starts."""
        database, newest = self._database, f"({after}" if after else "+"
        [found] = database.pipeline(
            [("ZREVRANGEBYLEX", self._log, newest, "-", "LIMIT", 0, limit + 1)]
        )
        entries = [entry.decode() for entry in found[:limit]]
        details = database.pipeline(
            ("HGET", self._details(entry.split()[2]), entry) for entry in entries
        )
        last = " ".join(entries[-1].split()[:2]) if len(found) > limit else None
        return list(map(_lookup, entries, details)), last

    def erase(self, erasure: Erasure) -> None:
        details = self._details(self._database.pseudonym(erasure.user_id))
        [entries] = self._database.pipeline([("HKEYS", details)])
        self._database.pipeline(
            ("HDEL", details, entry) for entry in entries if int(entry.split()[0]) <= erasure.time
        )

    def export(self, user_id: str) -> list[dict[str, Any]]:
        """The look-ups of one user, oldest first, as JSON values."""
        details = self._details(self._database.pseudonym(user_id))
        [stored] = self._database.pipeline([("HGETALL", details)])
        return [to_builtins(_lookup(entry.decode(), stored[entry])) for entry in sorted(stored)]

    def _details(self, pseudonym: str) -> str:
        return self._database.key(_SLOT, f"of:{pseudonym}")


def _lookup(entry: str, details: bytes | None) -> Lookup:
    time, _, _, by = entry.split(" ", 3)
    user_id, reason = msgpack.decode(details) if details else (None, None)
    return Lookup(times.to_rfc3339(int(time)), by, user_id, reason)
