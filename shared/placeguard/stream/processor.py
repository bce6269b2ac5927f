"""The poll loop of every worker, on either engine.

A batch takes five steps, and a crash between any two only causes a replay:

1. decode, setting bad events aside;
2. the handler writes to Redis;
3. produce its records and the dead letters, and wait for Kafka to confirm them;
4. record the offsets in Redis;
5. commit the offsets to Kafka.

Steps 4 and 5 cover all batches since the last commit. An outage makes a step wait and repeat.
"""

import logging
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from threading import Event
from typing import Any, TypeVar

from redis.exceptions import RedisClusterException, RedisError

from placeguard.store.ledger import Ledger
from placeguard.stream.broker import Broker
from placeguard.stream.codec import Codec, Rejection, decode_updates
from placeguard.stream.dead_letters import dead_letter
from placeguard.stream.engine import (
    Engine,
    EngineFailedError,
    KafkaOutageError,
    Messages,
    Partition,
    open_engine,
)
from placeguard.stream.flood import FloodGuard
from placeguard.stream.handler import Handler
from placeguard.stream.metrics import StreamMetrics
from placeguard.stream.positions import Positions
from placeguard.stream.watcher import Watcher
from placeguard.topics import INCOMING, Record, Topic

log = logging.getLogger(__name__)

T = TypeVar("T")

_POLL_SECONDS = 0.02
_LONGEST_BACKOFF_SECONDS = 2


class _AbandonedError(Exception):
    """The worker was told to stop during an outage. What it had not committed is read again."""


class Processor:
    def __init__(self, handler: Handler, broker: Broker) -> None:
        self._handler = handler
        self._settings = settings = handler.resources.settings
        self._group = settings.group_id(handler.name)
        self._codecs = {
            topic: Codec(topic, settings.fields.get(topic, {}))
            for topic in handler.reads
            if topic in INCOMING
        }
        names = [settings.topic_name(topic) for topic in handler.reads]
        self._metrics = StreamMetrics(handler.resources.registry, handler.name, names)
        ledger = Ledger(handler.resources.database, self._group)
        self._positions = Positions(settings, broker, ledger, self._metrics)
        self._watcher = Watcher(settings, self._positions, self._metrics)
        self._flood = FloodGuard(settings.worker)
        self._stopping = Event()
        self._turned_at = time.monotonic()
        self._joined = False
        self._outage: str | None = None

    def stop(self) -> None:
        """Have `run` finish its batch, commit and return. Safe in a signal handler."""
        self._stopping.set()

    def unhealthy(self) -> str | None:
        """Why a restart might help, if it might. Waiting out an outage is healthy."""
        stuck = time.monotonic() - self._turned_at > self._settings.worker.stuck_seconds
        return "the poll loop is stuck" if stuck else None

    def unready(self) -> str | None:
        if problem := self.unhealthy() or self._outage or self._watcher.problem:
            return problem
        if not self._joined:
            return "joining the consumer group"
        return None if self._handler.ready() else "loading"

    def run(self) -> None:
        self._watcher.start()
        with closing(self._watcher), closing(self._handler):
            try:
                while not self._stopping.is_set():
                    self._run_engine()
            except _AbandonedError:
                log.warning("Stopped during an outage; uncommitted events will be read again")

    def _run_engine(self) -> None:
        """Consume until told to stop, or until reading must resume from the committed offsets."""
        self._persist(self._positions.open, self._handler.reads)
        if self._settings.worker.start == "latest":
            self._persist(self._positions.skip_to_end_if_new)
        self._flood = FloodGuard(self._settings.worker)
        self._show_paused()
        with closing(open_engine(self._settings, self._group, self._handler.reads)) as engine:
            try:
                self._consume(engine)
            except EngineFailedError as error:
                log.warning("%s; starting it again", error)
                self._stopping.wait(1)
            finally:
                self._joined = False

    def _consume(self, engine: Engine) -> None:
        commit_at = 0.0
        while not (self._stopping.is_set() or self._flood.rested()):
            if self._notice_remade_topics():
                return
            self._turned_at = time.monotonic()
            self._metrics.polled_at.set_to_current_time()
            assignment, messages = engine.poll(_POLL_SECONDS)
            if assignment is not None:
                self._assign(engine, assignment)
            if messages:
                self._process(engine, messages)
            self._deliver(engine, self._persist(self._handler.tick))
            if time.monotonic() >= commit_at:
                if not self._persist(self._positions.commit, engine):
                    return
                commit_at = time.monotonic() + self._settings.worker.commit_seconds
        self._persist(self._positions.commit, engine)

    def _assign(self, engine: Engine, partitions: frozenset[Partition]) -> None:
        numbers = {t: {p.number for p in partitions if p.topic == t} for t in self._handler.reads}
        self._persist(self._handler.assign, numbers)
        self._persist(self._positions.assign, partitions)
        self._flood.paused = {p: at for p, at in self._flood.paused.items() if p in partitions}
        engine.pause(self._flood.paused)
        self._show_paused()
        self._joined = True
        log.info("Reading %d partitions", len(partitions))

    def _process(self, engine: Engine, polled: list[Messages]) -> None:
        started = time.monotonic()
        batch: dict[Topic, list[Any]] = {topic: [] for topic in self._handler.reads}
        letters: list[Record] = []
        reasons: Counter[str] = Counter()
        reached: dict[Partition, int] = {}
        for messages in polled:
            partition = messages.partition
            if partition in self._positions.handled and partition not in self._flood.paused:
                if partition not in reached:
                    self._persist(self._positions.check_for_gap, messages)
                events, rejections = self._decode(engine, messages)
                batch[partition.topic] += events
                reached[partition] = messages.offsets[len(events) + len(rejections) - 1] + 1
                if partition.topic not in self._handler.overhears:
                    letters += [dead_letter(self._settings, messages, r) for r in rejections]
                    reasons.update(rejection.reason for rejection in rejections)

        self._deliver(engine, self._persist(self._handler.handle, batch) + letters)
        self._positions.handled |= reached

        metrics = self._metrics
        for topic, events in batch.items():
            metrics.events.labels(metrics.worker, self._settings.topic_name(topic)).inc(len(events))
        for reason, count in reasons.items():
            metrics.dead_letters.labels(metrics.worker, reason).inc(count)
        metrics.batch_seconds.observe(time.monotonic() - started)
        metrics.latency.observe(max(0, time.time() - min(m.produced_at for m in polled)))

    def _decode(self, engine: Engine, messages: Messages) -> tuple[list[Any], list[Rejection]]:
        """Decode the messages or, if they flood their partition, those up to its pause."""
        partition, values = messages.partition, messages.values
        if partition.topic is Topic.PROFILE_UPDATES:
            return decode_updates(values)
        events, rejections = self._codecs[partition.topic].decode(values)
        admitted = self._flood.admit(partition, len(values), [r.position for r in rejections])
        if partition in self._flood.paused:
            rejections = [r for r in rejections if r.position < admitted]
            events = events[: admitted - len(rejections)]
            engine.pause([partition])
            self._show_paused()
            log.error(
                "Paused partition %d of %s: most of its events are bad (%s). "
                "See `placeguard dead-letters list`.",
                *(partition.number, self._settings.topic_name(partition.topic)),
                rejections[-1].reason,
            )
        return events, rejections

    def _deliver(self, engine: Engine, records: list[Record]) -> None:
        if records:
            self._persist(engine.send, records)
            self._persist(self._handler.delivered)

    def _persist(self, step: Callable[..., T], *arguments: object) -> T:
        """Repeat a step until no outage interrupts it."""
        backoff = 0.05
        while True:
            try:
                result = step(*arguments)
            except EngineFailedError:
                raise
            except KafkaOutageError as error:
                self._note_outage("kafka", str(error))
            except (RedisError, RedisClusterException) as error:
                self._note_outage("redis", f"cannot use Redis: {error}")
            else:
                if self._outage:
                    log.info("The outage is over")
                self._outage = None
                return result
            if self._stopping.wait(backoff):
                raise _AbandonedError
            backoff = min(2 * backoff, _LONGEST_BACKOFF_SECONDS)

    def _note_outage(self, dependency: str, message: str) -> None:
        if message != self._outage:
            log.error("%s; waiting and trying again", message)
        self._outage, self._turned_at = message, time.monotonic()
        self._metrics.retries.labels(self._metrics.worker, dependency).inc()

    def _notice_remade_topics(self) -> bool:
        remade = [t for t, old in self._watcher.remade if self._positions.topics[t].id == old]
        for topic in remade:
            self._positions.topic_remade(topic, self._watcher.lag[topic])
        return bool(remade)

    def _show_paused(self) -> None:
        paused = Counter(partition.topic for partition in self._flood.paused)
        for topic in self._handler.reads:
            name = self._settings.topic_name(topic)
            self._metrics.paused.labels(self._metrics.worker, name).set(paused[topic])
