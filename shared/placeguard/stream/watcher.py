"""A thread that keeps asking Kafka for the ends of a worker's partitions.

It is apart from the poll loop so that lag keeps growing on the dashboard while the loop waits.
"""

from collections import Counter
from threading import Event, Thread

from placeguard.settings import Settings
from placeguard.stream.broker import Broker
from placeguard.stream.engine import KafkaOutageError
from placeguard.stream.metrics import StreamMetrics
from placeguard.stream.positions import Positions
from placeguard.topics import Topic

_INTERVAL_SECONDS = 1


class Watcher(Thread):
    def __init__(self, settings: Settings, positions: Positions, metrics: StreamMetrics) -> None:
        super().__init__(name="watcher", daemon=True)
        self._settings, self._positions, self._metrics = settings, positions, metrics
        self._broker = Broker(settings)
        self._closed = Event()
        self.lag: Counter[Topic] = Counter()
        self.remade: set[tuple[Topic, str]] = set()
        """Topics that have been deleted and made again, each with the id that it had."""
        self.problem: str | None = None

    def run(self) -> None:
        while not self._closed.wait(_INTERVAL_SECONDS):
            try:
                self._look()
                self.problem = None
            except KafkaOutageError as error:
                self.problem = str(error)

    def _look(self) -> None:
        known = self._positions.topics
        current = self._broker.require(known)
        if remade := {(t, info.id) for t, info in known.items() if current[t].id != info.id}:
            self.remade = remade
            return
        ends = self._broker.end_offsets(list(self._positions.handled))
        handled, lag = self._positions.handled, Counter[Topic]()
        for partition, end in ends.items():
            lag[partition.topic] += max(0, end - handled.get(partition, end))
        self.lag = lag
        for topic in known:
            name = self._settings.topic_name(topic)
            self._metrics.lag.labels(self._metrics.worker, name).set(lag[topic])

    def close(self) -> None:
        self._closed.set()
        self.join()
