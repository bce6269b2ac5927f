"""What the processor needs of a Kafka client."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

from placeguard.errors import PlaceguardError
from placeguard.settings import Settings
from placeguard.topics import Record, Topic


class Partition(NamedTuple):
    topic: Topic
    number: int


class Messages(NamedTuple):
    """Consecutive messages of one partition."""

    partition: Partition
    offsets: Sequence[int]
    values: Sequence[bytes | None]
    produced_at: float
    """When the first was produced, in seconds since 1970."""


class Poll(NamedTuple):
    assignment: frozenset[Partition] | None
    """After a rebalance, all that this member reads, from the committed offsets. Else None."""
    messages: list[Messages]


class KafkaOutageError(PlaceguardError):
    """Kafka did not do as it was asked, and may if asked again."""


class EngineFailedError(KafkaOutageError):
    """The engine cannot go on. A new one may."""


class Engine(Protocol):
    """A member of a consumer group, with a producer. It commits nothing unless told to."""

    def poll(self, seconds: float) -> Poll:
        """Wait up to `seconds` for a message, and return it with those that are ready behind it."""

    def send(self, records: Sequence[Record]) -> None:
        """Block until every record is acknowledged by all replicas, or raise `KafkaOutageError`."""

    def commit(self, offsets: Mapping[Partition, int]) -> bool:
        """Block until Kafka answers. It refuses during a rebalance, which only means a replay."""

    def pause(self, partitions: Iterable[Partition]) -> None:
        """Stop fetching these until the next rebalance. Messages already fetched may still come."""

    def close(self) -> None:
        """Leave the group."""


def open_engine(settings: Settings, group: str, topics: Sequence[Topic]) -> Engine:
    if settings.worker.engine == "native":
        from placeguard.stream.native import NativeEngine

        return NativeEngine(settings, group, topics)
    try:
        from placeguard.stream.faust import FaustEngine
    except ModuleNotFoundError as error:
        raise PlaceguardError(
            f"the Faust engine needs {error.name}; install Placeguard with its `faust` extra"
        ) from error
    return FaustEngine(settings, group, topics)
