"""The configuration of every librdkafka client."""

from collections.abc import Callable
from typing import Any, TypeVar

from confluent_kafka import OFFSET_INVALID, Consumer, KafkaException, TopicPartition

from placeguard.errors import PlaceguardError
from placeguard.settings import Settings
from placeguard.stream.engine import Partition

Client = TypeVar("Client")

DELIVERY_SECONDS = 15
"""How long a producer tries before it reports a failure."""


GROUP_DEFAULTS: dict[str, str | int] = {
    "session.timeout.ms": 10_000,
    "heartbeat.interval.ms": 1000,
    "max.poll.interval.ms": 300_000,
}


def make_client(
    kind: Callable[[dict[str, Any]], Client],
    settings: Settings,
    defaults: dict[str, Any],
    required: dict[str, Any],
) -> Client:
    """The operator's `kafka_options` may change the defaults, but not what is required."""
    shared = {
        "client.id": "placeguard",
        "log_level": 2,  # We report failures ourselves, once each.
        "socket.nagle.disable": True,
        "reconnect.backoff.max.ms": 1000,
    }
    fixed = {"bootstrap.servers": settings.kafka, "allow.auto.create.topics": False}
    try:
        return kind(shared | defaults | settings.kafka_options | fixed | required)
    except KafkaException as error:
        raise PlaceguardError(f"setting kafka_options: {error.args[0].str()}") from None


def make_consumer(settings: Settings, group: str) -> Consumer:
    defaults: dict[str, Any] = {
        "fetch.wait.max.ms": 100,
        "fetch.queue.backoff.ms": 10,
        "topic.metadata.refresh.interval.ms": 30_000,
    }
    if settings.kafka_options.get("group.protocol") != "consumer":
        # Faust assigns by round robin, and members of one group must agree.
        defaults |= GROUP_DEFAULTS | {"partition.assignment.strategy": "roundrobin"}
    # After offsets have expired, `latest` would also skip all that is still there.
    required = {"group.id": group, "enable.auto.commit": False, "auto.offset.reset": "earliest"}
    return make_client(Consumer, settings, defaults, required)


def address(
    settings: Settings, partition: Partition, offset: int = OFFSET_INVALID
) -> TopicPartition:
    return TopicPartition(settings.topic_name(partition.topic), partition.number, offset)
