"""Reading a topic from its start, outside any consumer group."""

from collections.abc import Collection, Iterator

from confluent_kafka import OFFSET_BEGINNING, Message

from placeguard.settings import Settings
from placeguard.stream.broker import Broker
from placeguard.stream.clients import address, make_consumer
from placeguard.stream.engine import KafkaOutageError, Partition
from placeguard.topics import Topic

_PATIENCE_POLLS = 600


class Reader:
    def __init__(self, settings: Settings, broker: Broker, topics: Collection[Topic]) -> None:
        self._broker = broker
        self._roles = {settings.topic_name(topic): topic for topic in topics}
        self.offsets = broker.first_offsets(broker.partitions(topics))
        """For each partition, the offset after the last message returned."""
        self.skipped = 0
        """How many offsets were passed over because Kafka had dropped them."""
        self._consumer = make_consumer(settings, "placeguard-reader")
        self._consumer.assign([address(settings, p, OFFSET_BEGINNING) for p in self.offsets])

    def read_to_end(self) -> Iterator[tuple[Topic, Message]]:
        """The unread messages that the topics hold now, and maybe a few later ones."""
        ends, idle = self._broker.end_offsets(self.offsets), 0
        while waiting := sum(max(0, end - self.offsets[p]) for p, end in ends.items()):
            messages = self._consumer.consume(min(waiting, 10_000), 0.05)
            idle = 0 if messages else idle + 1
            if idle > _PATIENCE_POLLS:
                raise KafkaOutageError("Kafka has stopped answering")
            for message in messages:
                if error := message.error():
                    raise KafkaOutageError(f"cannot read from Kafka: {error.str()}")
                partition = Partition(self._roles[str(message.topic())], message.partition() or 0)
                offset = message.offset() or 0
                self.skipped += offset - self.offsets[partition]
                self.offsets[partition] = offset + 1
                yield partition.topic, message

    def close(self) -> None:
        self._consumer.close()
