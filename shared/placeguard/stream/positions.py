"""Where a worker is in each partition, and whether Redis and Kafka still agree with that."""

import logging
from collections.abc import Collection

from placeguard.settings import Settings
from placeguard.store.ledger import Ledger
from placeguard.stream.broker import Broker, TopicInfo
from placeguard.stream.engine import Engine, Messages, Partition
from placeguard.stream.metrics import StreamMetrics
from placeguard.topics import INCOMING, Topic

log = logging.getLogger(__name__)


class Positions:
    """Every method may be called again after an outage has interrupted it."""

    def __init__(
        self, settings: Settings, broker: Broker, ledger: Ledger, metrics: StreamMetrics
    ) -> None:
        self._settings, self._broker = settings, broker
        self._ledger, self._metrics = ledger, metrics
        self._group = settings.group_id(metrics.worker)
        self.topics: dict[Topic, TopicInfo] = {}
        self.handled: dict[Partition, int] = {}
        """For each assigned partition, the offset after the last event handled and delivered."""
        self._recorded: dict[Partition, int] = {}
        self._committed: dict[Partition, int] = {}

    def open(self, topics: Collection[Topic]) -> None:
        """Prepare for a new engine."""
        self.handled = {}
        self.topics = self._broker.require(topics)
        self._ledger.watch()

    def skip_to_end_if_new(self) -> None:
        partitions = self._broker.partitions(self.topics)
        if not self._broker.committed(self._group, partitions):
            ends = self._broker.end_offsets(partitions)
            self._ledger.start(self._in_ledger(ends), overwrite=False)
            self._broker.set_offsets(self._group, ends)

    def assign(self, partitions: Collection[Partition]) -> None:
        committed = self._broker.committed(self._group, partitions)
        new = self._broker.first_offsets([p for p in partitions if p not in committed])
        self._ledger.start(self._in_ledger(new), overwrite=False)
        self._committed, self._recorded, self.handled = committed, committed | new, committed | new

    def check_for_gap(self, messages: Messages) -> None:
        """Offsets are also skipped by transactions and compaction, which lose nothing."""
        partition, expected = messages.partition, self.handled[messages.partition]
        if messages.offsets[0] > expected and partition.topic in INCOMING:
            first = self._broker.first_offsets([partition])[partition]
            self._report_loss(
                partition, min(first, messages.offsets[0]) - expected, "expired unread"
            )
            self.handled[partition] = messages.offsets[0]

    def commit(self, engine: Engine) -> bool:
        """Record the handled offsets in Redis, then in Kafka.

        Returns False if Redis may have lost writes. The offsets committed are then those from
        which to read again, which takes a new engine.
        """
        handled = dict(self.handled)
        before = self._in_ledger(self._recorded)
        moves = {name: (min(before[name], to), to) for name, to in self._in_ledger(handled).items()}
        same_servers, held = self._ledger.advance(moves)
        behind = {p: held[n] for p in handled if held.get(n := self._name(p), 1e99) < handled[p]}
        if behind:
            self._rewind(behind)
        offsets = handled | behind
        changed = {p: offset for p, offset in offsets.items() if self._committed.get(p) != offset}
        if changed and engine.commit(changed):
            self._committed |= changed
        self._recorded = offsets
        return same_servers and not behind

    def _rewind(self, offsets: dict[Partition, int]) -> None:
        """Move the offsets up to what Kafka still has, and restart the ledger from there."""
        first = self._broker.first_offsets(offsets)
        self._ledger.start(
            self._in_ledger({p: max(offset, first[p]) for p, offset in offsets.items()}),
            overwrite=True,
        )
        for partition, offset in offsets.items():
            self._report_loss(partition, first[partition] - max(offset, 0), "are not in Redis")
            offsets[partition] = max(offset, first[partition])
        self._metrics.rewinds.inc()
        log.warning("Redis may have lost writes; reading %d partitions again", len(offsets))

    def topic_remade(self, topic: Topic, unread: int) -> None:
        log.warning("Topic %s was made again; reading it anew", self._settings.topic_name(topic))
        if topic in INCOMING:
            self._report_loss(Partition(topic, 0), unread, "were unread when it was deleted")

    def _report_loss(self, partition: Partition, events: int, cause: str) -> None:
        if events > 0:
            name = self._settings.topic_name(partition.topic)
            self._metrics.lost_events.labels(self._metrics.worker, name).inc(events)
            log.error(
                "Lost: %d events of topic %s %s, and Kafka no longer has them. "
                "Send that period again from its source; repeats are harmless.",
                *(events, name, cause),
            )

    def _name(self, partition: Partition) -> str:
        return f"{partition.topic}:{self.topics[partition.topic].id}:{partition.number}"

    def _in_ledger(self, offsets: dict[Partition, int]) -> dict[str, int]:
        """Profile updates only refresh a cache, which mends itself, so they need no ledger."""
        return {self._name(p): offset for p, offset in offsets.items() if p.topic in INCOMING}
