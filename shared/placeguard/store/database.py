"""The connection to Redis or Redis Cluster, and the key layout that every store shares."""

import hashlib
import logging
import os
import secrets
import tempfile
import zlib
from collections.abc import Iterable, Sequence
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Any, Self, cast
from urllib.parse import urlsplit

import numpy as np
from hiredis import pack_command
from numpy.typing import NDArray
from redis import Redis, RedisCluster, exceptions
from redis.backoff import NoBackoff
from redis.retry import Retry

from placeguard.errors import PlaceguardError
from placeguard.settings import Settings

FORMAT_VERSION = 1

log = logging.getLogger(__name__)

Argument = bytes | str | int | float


class Script:
    """A Lua script made of files in `store/lua`, the first ones being what the last one calls."""

    def __init__(self, *names: str) -> None:
        folder = files(__package__) / "lua"
        self.source = b"\n".join((folder / f"{name}.lua").read_bytes() for name in names)
        self.sha = hashlib.sha1(self.source, usedforsecurity=False).hexdigest()


class Database:
    """Keys are `<prefix>:v1:{<shard>}:<name>`, so all keys of a shard share a cluster slot."""

    def __init__(self, client: Redis, prefix: str, shards: int, erasure_key: bytes) -> None:
        self.client = client
        self.prefix = prefix
        self.shards = shards
        self._keyed_hash = hashlib.blake2s(key=hashlib.sha256(erasure_key).digest(), digest_size=16)

    @classmethod
    def open(cls, settings: Settings, *, create: bool = True) -> Self:
        """Connect, and check that the store was made with our format and our erasure key."""
        address = describe_address(settings)
        try:
            client = _connect(settings)
            meta = f"{settings.redis_prefix}:meta"
            stored = cast("bytes | None", client.get(meta))
            if not stored and not create:
                raise PlaceguardError(
                    f"Redis at {address} holds no Placeguard data under {settings.redis_prefix!r}; "
                    "check --redis, or start a worker first"
                )
            key = _erasure_key(settings, create=not stored)
            database = cls(client, settings.redis_prefix, settings.redis_shards, key)
            if not stored:
                database.claim()
            version, shards, fingerprint = cast("bytes", client.get(meta)).decode().split()
        except (exceptions.RedisError, exceptions.RedisClusterException, ValueError) as error:
            raise PlaceguardError(f"cannot use Redis at {address}: {error}") from error
        if int(version) != FORMAT_VERSION:
            raise PlaceguardError(
                f"Redis at {address} holds format {version}, and this Placeguard reads format "
                f"{FORMAT_VERSION}; upgrade Placeguard"
            )
        if fingerprint != database.pseudonym(""):
            raise PlaceguardError(
                f"the erasure key is not the one that Redis at {address} was set up with, so "
                "erased users could return; restore erasure_key or erasure_key_file"
            )
        database.shards = int(shards)
        return database

    def claim(self) -> None:
        """Record the format, the number of shards and the key's fingerprint, unless recorded."""
        description = f"{FORMAT_VERSION} {self.shards} {self.pseudonym('')}"
        self.client.set(f"{self.prefix}:meta", description, nx=True)

    def shard(self, id_: str) -> int:
        return zlib.crc32(id_.encode()) % self.shards

    def shards_of(self, ids: Sequence[str]) -> NDArray[np.int64]:
        """`shard` of each, without a Python call for each."""
        return np.fromiter(map(zlib.crc32, map(str.encode, ids)), np.int64, len(ids)) % self.shards

    def key(self, shard: int | str, name: str = "") -> str:
        """A key in a numbered shard, or in a named slot of its own."""
        return f"{self.prefix}:v{FORMAT_VERSION}:{{{shard}}}:{name}"

    def pseudonym(self, id_: str) -> str:
        """The keyed hash that stands for an id in a tombstone."""
        keyed = self._keyed_hash.copy()
        keyed.update(id_.encode())
        return keyed.hexdigest()

    def pseudonyms(self, ids: Sequence[str]) -> list[str]:
        distinct = {id_: self.pseudonym(id_) for id_ in set(ids)}
        return list(map(distinct.__getitem__, ids))

    def run(
        self, script: Script, calls: Iterable[tuple[int | str, Sequence[Argument]]]
    ) -> list[Any]:
        """Run a script once per (shard, arguments), in one round trip, and return the replies.

        `KEYS[1]` is the shard's key prefix. Each call is atomic, and the whole is not.
        """
        commands = [(script.sha, 1, self.key(shard), *arguments) for shard, arguments in calls]
        replies = self._pipeline(("EVALSHA", *command) for command in commands)
        # Only the calls that did not run are sent again: a cluster may lack a script on one node.
        unknown = [i for i, r in enumerate(replies) if isinstance(r, exceptions.NoScriptError)]
        again = self._pipeline(("EVAL", script.source, *commands[i][1:]) for i in unknown)
        for index, reply in zip(unknown, again, strict=True):
            replies[index] = reply
        return _checked(replies)

    def pipeline(self, commands: Iterable[Sequence[Argument]]) -> list[Any]:
        """Send single-key commands in one round trip, and return the replies."""
        return _checked(self._pipeline(commands))

    def _pipeline(self, commands: Iterable[Sequence[Argument]]) -> list[Any]:
        """Errors are returned, since redis-py would quote a failed command, ids and all."""
        if not isinstance(self.client, RedisCluster):
            return _exchange(self.client, list(map(tuple, commands)))
        pipeline: Any = self.client.pipeline(transaction=False)
        for command in commands:
            pipeline.execute_command(*command)
        return list(pipeline.execute(raise_on_error=False))


def _exchange(client: Any, commands: list[tuple[Any, ...]]) -> list[Any]:
    """A pipeline without redis-py's work on each argument, which is a fifth of a small batch."""
    if not commands:
        return []
    replies = []
    connection = client.connection_pool.get_connection()
    try:
        connection.send_packed_command([b"".join(map(pack_command, commands))])
        for name, *_ in commands:
            try:
                replies.append(client.parse_response(connection, name))
            except exceptions.ResponseError as error:
                replies.append(error)
    except BaseException:
        connection.disconnect()  # Or the next caller would get the replies that are left.
        raise
    finally:
        client.connection_pool.release(connection)
    return replies


def _checked(replies: list[Any]) -> list[Any]:
    for reply in replies:
        if isinstance(reply, Exception):
            raise reply
    return replies


def describe_address(settings: Settings) -> str:
    """Where Redis is, without the password."""
    given = settings.redis.get_secret_value()
    url = urlsplit(given if "://" in given else f"//{given}")
    return url.netloc.rpartition("@")[2] or url.path.rpartition("@")[2]


def _connect(settings: Settings) -> Redis:
    url = settings.redis.get_secret_value()
    options: dict[str, Any] = {
        "protocol": 2,
        "socket_timeout": settings.redis_timeout_seconds,
        "socket_connect_timeout": min(5, settings.redis_timeout_seconds),
        "retry": Retry(NoBackoff(), 0),
    }
    client = Redis.from_url(url, **options)
    info = client.info()
    if info.get("maxmemory") and info.get("maxmemory_policy", "").startswith("allkeys"):
        raise PlaceguardError(
            f"Redis at {describe_address(settings)} evicts keys when full, which would lose data "
            "and tombstones; set maxmemory-policy to noeviction"
        )
    if not info.get("cluster_enabled"):
        return client
    client.close()
    # The cluster client follows a moved slot or a failover through its retries.
    return cast("Redis", RedisCluster.from_url(url, **options | {"retry": Retry(NoBackoff(), 2)}))


def _erasure_key(settings: Settings, *, create: bool) -> bytes:
    if settings.erasure_key:
        return settings.erasure_key.get_secret_value().encode()
    path = settings.erasure_key_file
    if not path.exists():
        if not create:
            raise PlaceguardError(
                f"Redis was set up with an erasure key, and there is none at {path}; "
                "set erasure_key or erasure_key_file to the one that the workers use"
            )
        _write_new_key(path)
    return path.read_bytes().strip()


def _write_new_key(path: Path) -> None:
    """Workers that start together agree on one key: a link appears whole and only once."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=path.parent) as draft, suppress(FileExistsError):
        print(secrets.token_hex(32), file=draft, flush=True)
        os.fsync(draft.fileno())
        os.link(draft.name, path)
        log.info("Made the erasure key %s. Back it up, and give it to every worker.", path)
