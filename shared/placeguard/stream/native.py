"""The default engine, on confluent-kafka."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any

from confluent_kafka import Consumer, KafkaException, Message, TopicPartition

from placeguard.settings import Settings
from placeguard.stream.clients import address, make_consumer
from placeguard.stream.engine import EngineFailedError, Messages, Partition, Poll
from placeguard.stream.publisher import Publisher
from placeguard.topics import Record, Topic

log = logging.getLogger(__name__)


class NativeEngine:
    def __init__(self, settings: Settings, group: str, topics: Sequence[Topic]) -> None:
        self._settings = settings
        self._roles = {settings.topic_name(topic): topic for topic in topics}
        self._publisher = Publisher(settings)
        self._rebalanced = False
        self._consumer = make_consumer(settings, group)
        self._consumer.subscribe(
            list(self._roles), on_assign=self._note_rebalance, on_lost=self._note_rebalance
        )

    def _note_rebalance(self, consumer: Consumer, partitions: list[TopicPartition]) -> None:
        self._rebalanced = True

    def poll(self, seconds: float) -> Poll:
        # `consume` waits for a full batch, so only the first message is waited for.
        messages = self._consumer.consume(1, seconds)
        if messages and self._settings.worker.batch_size > 1:
            messages += self._consumer.consume(self._settings.worker.batch_size - 1, 0)
        if any(map(Message.error, messages)):
            messages = [message for message in messages if not _is_error(message)]

        assignment = None
        if self._rebalanced:
            self._rebalanced = False
            assigned = self._consumer.assignment()
            assignment = frozenset(Partition(self._roles[p.topic], p.partition) for p in assigned)
        runs = []
        for name, of_topic in groupby(messages, Message.topic):
            for number, group in groupby(of_topic, Message.partition):
                run: list[Any] = list(group)
                offsets: list[Any] = list(map(Message.offset, run))
                partition = Partition(self._roles[str(name)], number or 0)
                values = list(map(Message.value, run))
                runs.append(Messages(partition, offsets, values, run[0].timestamp()[1] / 1000))
        return Poll(assignment, runs)

    def send(self, records: Sequence[Record]) -> None:
        self._publisher.send(records)

    def commit(self, offsets: Mapping[Partition, int]) -> bool:
        wanted = [
            address(self._settings, partition, offset) for partition, offset in offsets.items()
        ]
        try:
            return not any(
                p.error for p in self._consumer.commit(offsets=wanted, asynchronous=False)
            )
        except KafkaException:
            return False

    def pause(self, partitions: Iterable[Partition]) -> None:
        self._consumer.pause([address(self._settings, partition) for partition in partitions])

    def close(self) -> None:
        self._consumer.close()


def _is_error(message: Message) -> bool:
    error = message.error()
    if error and error.fatal():
        raise EngineFailedError(f"the Kafka consumer failed: {error.str()}")
    if error:
        log.warning("Kafka: %s", error.str())
    return error is not None
