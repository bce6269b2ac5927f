"""Producing records and waiting until Kafka has them."""

from collections.abc import Iterable

from confluent_kafka import KafkaError, KafkaException, Message, Producer

from placeguard.settings import Settings
from placeguard.stream.clients import DELIVERY_SECONDS, make_client
from placeguard.stream.engine import KafkaOutageError
from placeguard.topics import Record, Topic


class Publisher:
    """Use it from one thread at a time."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._names = {topic: settings.topic_name(topic) for topic in Topic}
        self._failure: str | None = None
        self._producer = self._connect()

    def _connect(self) -> Producer:
        defaults = {
            "partitioner": "murmur2_random",  # As Java's client and Faust do.
            "message.timeout.ms": DELIVERY_SECONDS * 1000,
        }
        required = {
            "enable.idempotence": True,
            "delivery.report.only.error": True,
            "on_delivery": self._note_failure,
        }
        return make_client(Producer, self._settings, defaults, required)

    def _note_failure(self, error: KafkaError, message: Message) -> None:
        self._failure = f"{message.topic()}: {error.str()}"

    def send(self, records: Iterable[Record]) -> None:
        """Block until every record is acknowledged by all replicas, or raise `KafkaOutageError`."""
        produce, names = self._producer.produce, self._names
        try:
            for record in records:
                partition = -1 if record.partition is None else record.partition
                while not self._failure:
                    try:
                        topic, headers = names[record.topic], record.headers
                        if headers:
                            produce(topic, record.value, record.key, partition, headers=[*headers])
                        else:
                            produce(topic, record.value, record.key, partition)
                        break
                    except BufferError:
                        self._producer.poll(0.01)
        except KafkaException as error:
            self._failure = f"{topic}: {error.args[0].str()}"
        self._producer.flush()
        if failure := self._failure:
            # An idempotent producer can be left unusable, as when its topic was made again.
            self._failure, self._producer = None, self._connect()
            raise KafkaOutageError(f"cannot deliver to Kafka topic {failure}")
