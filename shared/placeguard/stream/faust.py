"""The Faust engine: a Faust app on its own thread, whose agent hands raw events to the processor.

Faust acknowledges an event even when its agent raises, so acknowledgements are off and offsets
are committed only when the processor says so.
"""

import asyncio
import logging
import ssl
import time
from collections import defaultdict
from collections.abc import Coroutine, Iterable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import suppress
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any, TypeVar

import faust
from aiokafka.errors import KafkaError
from faust.exceptions import ProducerSendError
from faust.types import TP

from placeguard.errors import PlaceguardError
from placeguard.settings import Settings
from placeguard.stream.clients import DELIVERY_SECONDS, GROUP_DEFAULTS
from placeguard.stream.engine import EngineFailedError, KafkaOutageError, Messages, Partition, Poll
from placeguard.topics import Record, Topic

T = TypeVar("T")

_GATHER_SECONDS, _LULL_SECONDS = 0.2, 0.002
"""Faust hands over one event at a time. A batch ends at the first lull, or after this long."""

# Their messages can quote an event, and the processor reports every failure that matters.
for _name in ("faust", "mode", "aiokafka", "asyncio"):
    logging.getLogger(_name).setLevel(logging.CRITICAL + 1)


class FaustEngine:
    def __init__(self, settings: Settings, group: str, topics: Sequence[Topic]) -> None:
        self._settings = settings
        self._roles = {settings.topic_name(topic): topic for topic in topics}
        self._inbox: list[Any] = []
        self._assigned: tuple[int, frozenset[Partition]] | None = None
        self._generation: int | None = None
        self._rebalancing_since: float | None = None
        self._arrived, self._taken = asyncio.Event(), asyncio.Event()
        # Faust makes folders for its tables even when it has none.
        self._folder = TemporaryDirectory(prefix="placeguard-faust-")
        options = _faust_settings(settings) | {"datadir": self._folder.name}
        self._loop = asyncio.new_event_loop()
        self._thread = Thread(target=self._loop.run_forever, name="faust", daemon=True)
        self._thread.start()
        self._app: Any = self._submit(self._build(group, options)).result()
        self._starting = self._submit(self._app.start())

    async def _build(self, group: str, options: dict[str, Any]) -> Any:
        app: Any = faust.App(group, loop=self._loop, **options)
        topic = app.topic(*self._roles, acks=False, key_type=bytes, value_type=bytes)
        app.agent(topic, name="placeguard")(self._receive)
        app.on_partitions_assigned.connect(self._note_assignment)
        app.finalize()
        return app

    async def _receive(self, stream: Any) -> None:
        async for event in stream.noack().events():
            self._inbox.append(event.message)
            self._arrived.set()
            if len(self._inbox) >= self._settings.worker.batch_size:
                self._taken.clear()
                await self._taken.wait()

    async def _note_assignment(self, app: Any, assigned: set[TP], **_: object) -> None:
        self._assigned = app.consumer_generation_id, frozenset(map(self._partition, assigned))
        self._arrived.set()

    def poll(self, seconds: float) -> Poll:
        self._check_rebalance()
        return self._call(self._take(seconds))

    def _check_rebalance(self) -> None:
        """After a pause past the poll interval, aiokafka rejoins its group only on a fetch, and
        Faust fetches only once it has rejoined.
        """
        now, conf = time.monotonic(), self._app.conf
        if not self._app.rebalancing:
            self._rebalancing_since = None
            return
        self._rebalancing_since = self._rebalancing_since or now
        longest = min(conf.broker_max_poll_interval, 2 * conf.broker_rebalance_timeout)
        if now - self._rebalancing_since > longest:
            raise EngineFailedError("Faust does not rejoin its group")

    async def _take(self, seconds: float) -> Poll:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._arrived.wait(), seconds)
        deadline = time.monotonic() + _GATHER_SECONDS
        while self._arrived.is_set() and time.monotonic() < deadline:
            self._arrived.clear()
            await asyncio.sleep(_LULL_SECONDS)
        assignment = None
        if self._assigned:
            (self._generation, assignment), self._assigned = self._assigned, None
        # A rebalance empties Faust's queues but can let a later message through behind the hole.
        by_partition = defaultdict(list)
        for message in self._inbox:
            if message.generation_id == self._generation:
                by_partition[message.tp].append(message)
        self._inbox = [m for m in self._inbox if m.generation_id > (self._generation or -1)]
        self._taken.set()
        runs = [
            Messages(
                self._partition(tp),
                [m.offset for m in run],
                [m.value for m in run],
                run[0].timestamp,
            )
            for tp, run in by_partition.items()
        ]
        return Poll(assignment, runs)

    def send(self, records: Sequence[Record]) -> None:
        try:
            self._call(self._send(records))
        except (KafkaError, ProducerSendError, AssertionError) as error:
            raise KafkaOutageError(f"cannot deliver to Kafka: {error!r}") from None

    async def _send(self, records: Sequence[Record]) -> None:
        await asyncio.wrap_future(self._starting)
        producer = await self._app.maybe_start_producer()
        name = self._settings.topic_name
        confirmations = [
            await producer.send(name(r.topic), r.key, r.value, r.partition, None, r.headers)
            for r in records
        ]
        await asyncio.gather(*confirmations)

    def commit(self, offsets: Mapping[Partition, int]) -> bool:
        if self._app.rebalancing:
            return False
        wanted = {self._tp(partition): offset for partition, offset in offsets.items()}
        # Faust's public `commit` takes no offsets: it commits what has been acknowledged.
        return bool(self._call(self._app.consumer._commit_offsets(wanted)))

    def pause(self, partitions: Iterable[Partition]) -> None:
        tps = [self._tp(partition) for partition in partitions]
        self._loop.call_soon_threadsafe(self._app.consumer.pause_partitions, tps)

    def close(self) -> None:
        with suppress(Exception):
            self._submit(self._stop()).result(DELIVERY_SECONDS)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._folder.cleanup()

    async def _stop(self) -> None:
        self._taken.set()
        await self._app.stop()

    def _submit(self, job: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(job, self._loop)

    def _call(self, job: Coroutine[Any, Any, T]) -> T:
        future = self._submit(job)
        try:
            result = future.result(2 * DELIVERY_SECONDS)
        except TimeoutError:
            future.cancel()
            raise EngineFailedError("Faust has stopped answering") from None
        failure = self._starting.exception() if self._starting.done() else None
        if failure or self._app.should_stop:
            cause = type(failure or self._app.crash_reason).__name__
            raise EngineFailedError(f"Faust has stopped with {cause}")
        return result

    def _partition(self, tp: TP) -> Partition:
        return Partition(self._roles[tp.topic], tp.partition)

    def _tp(self, partition: Partition) -> TP:
        return TP(self._settings.topic_name(partition.topic), partition.number)


def _faust_settings(settings: Settings) -> dict[str, Any]:
    """Translate `kafka_options`, which have librdkafka's names. One that Faust lacks is refused."""
    given = {"client.id": "placeguard"} | GROUP_DEFAULTS | settings.kafka_options
    options = {name: str(value) for name, value in given.items()}
    session_seconds = int(options.pop("session.timeout.ms")) / 1000
    compression = options.pop("compression.type", "none")
    translated = {
        "broker": [f"kafka://{server.strip()}" for server in settings.kafka.split(",")],
        "broker_client_id": options.pop("client.id"),
        "broker_credentials": _credentials(options),
        "broker_session_timeout": session_seconds,
        "broker_heartbeat_interval": int(options.pop("heartbeat.interval.ms")) / 1000,
        "broker_max_poll_interval": int(options.pop("max.poll.interval.ms")) / 1000,
        "broker_max_poll_records": 2000,  # Faust polls again only once it has handed them all over.
        "broker_request_timeout": max(session_seconds, DELIVERY_SECONDS),
        "broker_rebalance_timeout": max(session_seconds, DELIVERY_SECONDS),
        "consumer_group_instance_id": options.pop("group.instance.id", None),
        "consumer_auto_offset_reset": "earliest",
        "producer_acks": -1,
        "producer_compression_type": None if compression == "none" else compression,
        "producer_max_batch_size": 256 * 1024,
        "producer_request_timeout": DELIVERY_SECONDS,
        "key_serializer": "raw",
        "value_serializer": "raw",
        "stream_wait_empty": False,
        "stream_recovery_delay": 0,
        "table_standby_replicas": 0,
        "topic_allow_declare": False,
        "topic_disable_leader": True,
        "web_enabled": False,
    }
    if options:
        raise PlaceguardError(f"the Faust engine has no Kafka option {', '.join(options)}")
    return translated


def _credentials(options: dict[str, str]) -> Any:
    """Takes the options that it uses out of `options`."""
    protocol = options.pop("security.protocol", "plaintext").upper()
    context = None
    if protocol.endswith("SSL"):
        context = ssl.create_default_context(
            cafile=options.pop("ssl.ca.location", None), cadata=options.pop("ssl.ca.pem", None)
        )
        identification = options.pop("ssl.endpoint.identification.algorithm", "https")
        context.check_hostname = identification != "none"
        if certificate := options.pop("ssl.certificate.location", None):
            key, password = (options.pop(f"ssl.key.{n}", None) for n in ("location", "password"))
            context.load_cert_chain(certificate, key, password)
    if not protocol.startswith("SASL"):
        return context and faust.SSLCredentials(context)
    mechanism = options.pop("sasl.mechanisms", None) or options.pop("sasl.mechanism", "GSSAPI")
    if mechanism not in ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"):
        raise PlaceguardError(f"the Faust engine has no SASL mechanism {mechanism}")
    return faust.SASLCredentials(
        username=options.pop("sasl.username", None),
        password=options.pop("sasl.password", None),
        mechanism=mechanism,
        ssl_context=context,
    )
