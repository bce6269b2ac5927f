"""The records of `profile-updates`, by which a risk worker follows what Redis holds.

Each shard has, for each region, a random *head* that is replaced by every write that changes the
region's check-ins. An update names the head before and after, so updates chain in the order in
which Redis applied them, whichever worker sent them and however Kafka ordered or repeated them.
A follower that cannot reach the head that Redis holds has missed one, and reads that shard again.
"""

import hashlib
import zlib
from collections.abc import Sequence

from msgspec import Struct


class CheckInColumns(Struct):
    user_id: list[str]
    place_id: list[str]
    time: list[int]
    lat: list[float]
    lon: list[float]


class ProfileUpdate(Struct):
    """The check-ins that one write added to, or removed from, one shard of a region."""

    region: str
    shard: int
    previous: str
    head: str
    removed: bool
    checkins: CheckInColumns


def region_partition(region: str, partitions: int) -> int:
    """The partition of `profile-updates` whose reader owns the region."""
    return zlib.crc32(region.encode()) % partitions


def state_digest(heads: Sequence[str]) -> str:
    """A short name for a region's contents, from the head of each of its shards."""
    return hashlib.blake2s(" ".join(heads).encode(), digest_size=8).hexdigest()
