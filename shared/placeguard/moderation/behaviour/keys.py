"""Fixed-width hashes of ids, which arrays and Lua can carry."""

from collections.abc import Iterable
from hashlib import blake2s

import numpy as np
from numpy.typing import NDArray

Keys = NDArray[np.uint64]

KEY_BYTES = 8
TIP_KEY_BYTES = 16
"""Wider, since two tips with one key would be one tip, where two users would only share counts."""

_NONE = bytes(KEY_BYTES)


def id_key(id_: str) -> bytes:
    return blake2s(id_.encode()).digest()[:KEY_BYTES]


def id_keys(ids: Iterable[str | None]) -> Keys:
    """The keys of users or places as numbers, 0 standing for no id."""
    return np.frombuffer(b"".join([id_key(id_) if id_ else _NONE for id_ in ids]), "<u8")


def tip_key(tip_id: str) -> bytes:
    return blake2s(tip_id.encode()).digest()[:TIP_KEY_BYTES]


def key_shard(key: bytes, shards: int) -> int:
    """Shards go by a key's high bits, so that sorted keys are grouped by shard."""
    return int.from_bytes(key[4:8], "little") * shards >> 32


def key_shards(keys: Keys, shards: int) -> NDArray[np.int64]:
    """`key_shard` of each."""
    return (keys >> 32).astype(np.int64) * shards >> 32
