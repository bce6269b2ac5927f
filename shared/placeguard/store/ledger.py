"""How far into each partition Redis has been written, kept to notice a Redis that lost writes.

Every shard has its own copy, because one node of a cluster can fail alone. Redis loses writes
only from the end, and only by restarting or failing over, which changes its run id. So a shard
that still runs on the same server, and holds the last offset given to it, holds all since.
"""

from collections.abc import Mapping

from msgspec import msgpack

from placeguard.store.database import Database, Script

_ADVANCE = Script("ledger")


class Ledger:
    """Partitions are named by strings that differ for a topic that was made again."""

    def __init__(self, database: Database, group: str) -> None:
        self._database, self._group = database, group
        self._servers = [b""] * database.shards

    def watch(self) -> None:
        """Note which servers hold the shards. Call it before the first write."""
        self._database.claim()
        self._servers = self._run({})[0]

    def advance(self, moves: Mapping[str, tuple[int, int]]) -> tuple[bool, dict[str, int]]:
        """Record that each partition has been written from one offset up to another.

        Returns whether the servers are those of `watch`, and the offset up to which every shard
        is now known to be written (-1 if one knows nothing of the partition).
        """
        servers, held = self._run(moves)
        least = map(min, zip(*held, strict=True))
        return servers == self._servers, dict(zip(moves, least, strict=True))

    def start(self, offsets: Mapping[str, int], *, overwrite: bool) -> None:
        database, command = self._database, "HSET" if overwrite else "HSETNX"
        database.pipeline(
            (command, database.key(shard, f"offsets:{self._group}"), partition, offset)
            for shard in range(database.shards)
            for partition, offset in offsets.items()
        )

    def _run(self, moves: Mapping[str, tuple[int, int]]) -> tuple[list[bytes], list[list[int]]]:
        rows = msgpack.encode([(partition, *move) for partition, move in moves.items()])
        calls = [(shard, (self._group, server, rows)) for shard, server in enumerate(self._servers)]
        replies = self._database.run(_ADVANCE, calls)
        return [server for server, _ in replies], [held for _, held in replies]
