"""What a worker is: decoded events in, records out."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from prometheus_client import CollectorRegistry

from placeguard.settings import Settings
from placeguard.store.database import Database
from placeguard.topics import Record, Topic

Batch = Mapping[Topic, Sequence[Any]]
"""For every topic that the handler reads, its events (maybe none), in order per partition."""


@dataclass(frozen=True)
class Resources:
    """All that a handler is given."""

    settings: Settings
    database: Database
    registry: CollectorRegistry
    partitions: Mapping[Topic, int]
    """The number of partitions of each topic that the handler reads or writes."""


class Handler(ABC):
    """A worker's own logic. The processor calls it from one thread.

    Any batch may come again, whole or in part, after a crash or an outage, and must then change
    nothing and return its records again. A Redis error is left to propagate: the processor waits
    and repeats the call. No call should take much longer than a second.
    """

    name: ClassVar[str]
    port: ClassVar[int]
    """The default port of the worker's metrics."""
    reads: ClassVar[tuple[Topic, ...]]
    overhears: ClassVar[tuple[Topic, ...]] = ()
    """Those of `reads` whose bad events another worker sends to dead letters."""
    writes: ClassVar[tuple[Topic, ...]]

    def __init__(self, resources: Resources) -> None:
        self.resources = resources

    @abstractmethod
    def handle(self, batch: Batch) -> list[Record]:
        """Write the batch's effects to Redis, and return the records to produce."""

    def tick(self) -> list[Record]:
        """Do work that no event asks for. Called after every poll, so be quick when none is due."""
        return []

    def delivered(self) -> None:
        """Kafka has confirmed every record returned so far."""
        return

    def assign(self, partitions: Mapping[Topic, set[int]]) -> None:
        """This copy of the worker now reads exactly these partitions, for each topic of `reads`."""
        return

    def ready(self) -> bool:
        """Whether the worker has finished loading. Called from the HTTP thread."""
        return True

    def close(self) -> None:
        """Stop background work."""
        return
