"""The metrics that every worker has."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram

from placeguard.events import Reason

_SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60, 600)


class StreamMetrics:
    """Each metric's first label is `worker`."""

    def __init__(self, registry: CollectorRegistry, worker: str, topics: list[str]) -> None:
        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(name, meaning, ["worker", *labels], "placeguard", registry=registry)

        def gauge(name: str, meaning: str, *labels: str) -> Gauge:
            return Gauge(name, meaning, ["worker", *labels], "placeguard", registry=registry)

        def histogram(name: str, meaning: str) -> Histogram:
            return Histogram(
                name, meaning, ["worker"], "placeguard", registry=registry, buckets=_SECONDS
            ).labels(worker)

        self.worker = worker
        self.events = counter("events", "Events handled, repeats included.", "topic")
        self.dead_letters = counter("dead_letters", "Events sent to dead letters.", "reason")
        self.lost_events = counter(
            "lost_events", "Events that Kafka dropped before their effects were safe.", "topic"
        )
        self.retries = counter("retries", "Steps repeated because of an outage.", "dependency")
        self.rewinds = counter("rewinds", "Replays after Redis lost writes.").labels(worker)
        self.lag = gauge(
            "consumer_lag_events", "Events waiting in this copy's partitions.", "topic"
        )
        self.paused = gauge("paused_partitions", "Partitions paused by bad events.", "topic")
        self.polled_at = gauge(
            "last_poll_timestamp_seconds", "When the poll loop last asked Kafka for events."
        ).labels(worker)
        self.batch_seconds = histogram("batch_seconds", "Time from poll to delivery, per batch.")
        self.latency = histogram(
            "latency_seconds", "Time from produce to delivery of the oldest event, per batch."
        )

        # A counter that first appears at 1 shows no increase, and so would raise no alert.
        for topic in topics:
            for metric in (self.events, self.lost_events, self.lag, self.paused):
                metric.labels(worker, topic)
        for reason in Reason:
            self.dead_letters.labels(worker, reason)
        for dependency in ("kafka", "redis"):
            self.retries.labels(worker, dependency)
