"""Questions to the Kafka cluster itself: topics, their ends and a group's offsets."""

import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from typing import NamedTuple

from confluent_kafka import (
    Consumer,
    KafkaError,
    KafkaException,
    TopicCollection,
)
from confluent_kafka.admin import AdminClient, OffsetSpec
from confluent_kafka.cimpl import NewTopic

from placeguard.errors import PlaceguardError
from placeguard.settings import Settings
from placeguard.stream.clients import address, make_client, make_consumer
from placeguard.stream.engine import KafkaOutageError, Partition
from placeguard.times import DAY, HOUR
from placeguard.topics import Topic

RETENTION = dict.fromkeys(Topic, 7 * DAY) | {
    Topic.VERDICTS: 30 * DAY,
    # Longer than any event that it erases, so that a rebuild from Kafka erases them again.
    Topic.ERASURES: 30 * DAY,
    Topic.RISK_REPORTS: 30 * DAY,
    Topic.PROFILE_UPDATES: HOUR,
}
"""How long each topic that `create_topics` makes keeps a record, in milliseconds."""

_TIMEOUT_SECONDS = 6


class TopicInfo(NamedTuple):
    id: str
    """Differs once the topic has been deleted and made again."""
    partitions: int


class Broker:
    """Every method blocks for a few seconds at most, and may raise `KafkaOutageError`."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._cause = ""
        self._outsiders: dict[str, Consumer] = {}
        """For each group, a consumer that asks about it and never joins it."""
        self._admin = self._connect()

    def _connect(self) -> AdminClient:
        return make_client(AdminClient, self._settings, {}, {"error_cb": self._note_error})

    def _note_error(self, error: KafkaError) -> None:
        if error.code() != KafkaError._ALL_BROKERS_DOWN:
            self._cause = error.str()

    @contextmanager
    def _asking(self) -> Iterator[None]:
        self._admin.poll(0)
        self._cause = ""
        try:
            yield
        except KafkaException as error:
            self._admin.poll(0)
            cause = self._cause or error.args[0].str()
            # It would go on asking for offsets with a leader epoch from before a restart.
            self._admin = self._connect()
            raise KafkaOutageError(f"cannot use Kafka at {self._settings.kafka}: {cause}") from None

    @cached_property
    def _embedded(self) -> bool:
        """The broker of `run` has no controller, which alone tells a topic's id."""
        return str(self._admin.cluster_id(_TIMEOUT_SECONDS)).startswith("mockCluster")

    def describe(self, topics: Collection[Topic]) -> dict[Topic, TopicInfo]:
        """Those of the topics that exist."""
        names = {self._settings.topic_name(topic): topic for topic in topics}
        found = {}
        with self._asking():
            if self._embedded:
                listed = self._admin.list_topics(timeout=_TIMEOUT_SECONDS).topics
                return {t: TopicInfo("", len(listed[name].partitions)) for name, t in names.items()}
            answers = self._admin.describe_topics(
                TopicCollection(list(names)), request_timeout=_TIMEOUT_SECONDS
            )
            for name, answer in answers.items():
                if not _failed_with(answer.exception(), KafkaError.UNKNOWN_TOPIC_OR_PART):
                    topic = answer.result()
                    found[names[name]] = TopicInfo(str(topic.topic_id), len(topic.partitions))
        return found

    def require(self, topics: Collection[Topic]) -> dict[Topic, TopicInfo]:
        found = self.describe(topics)
        if missing := [self._settings.topic_name(t) for t in topics if t not in found]:
            raise KafkaOutageError(
                f"Kafka at {self._settings.kafka} has no topic {', '.join(missing)}; "
                "check the name, or create it with `placeguard topics`"
            )
        return found

    def partitions(self, topics: Collection[Topic]) -> list[Partition]:
        found = self.require(topics)
        return [Partition(t, n) for t, info in found.items() for n in range(info.partitions)]

    def create_topics(self, partitions: int, replicas: int | None = None) -> list[Topic]:
        """Create the topics that are missing and return them. Existing ones are left alone."""
        existing = self.describe(list(Topic))
        missing = {self._settings.topic_name(t): t for t in Topic if t not in existing}
        wanted = []
        for name, topic in missing.items():
            # Kafka deletes whole segments, so a quiet topic must start new ones to forget in time.
            config = {"retention.ms": RETENTION[topic], "segment.ms": min(RETENTION[topic], DAY)}
            text = {key: str(value) for key, value in config.items()}
            wanted.append(NewTopic(name, partitions, replicas or -1, config=text))
        for name, answer in (self._admin.create_topics(wanted) if wanted else {}).items():
            error = answer.exception()
            if error and not _failed_with(error, KafkaError.TOPIC_ALREADY_EXISTS):
                raise PlaceguardError(f"cannot create topic {name}: {error.args[0].str()}")
        # Kafka answers before the new partitions have leaders, and the next command would fail.
        deadline = time.monotonic() + _TIMEOUT_SECONDS
        while time.monotonic() < deadline:
            with suppress(KafkaOutageError):
                self.end_offsets(self.partitions(missing.values()) if missing else [])
                break
            time.sleep(0.05)
        return list(missing.values())

    def first_offsets(self, partitions: Collection[Partition]) -> dict[Partition, int]:
        return self._offsets(partitions, OffsetSpec.earliest())

    def end_offsets(self, partitions: Collection[Partition]) -> dict[Partition, int]:
        return self._offsets(partitions, OffsetSpec.latest())

    def _offsets(self, partitions: Collection[Partition], end: OffsetSpec) -> dict[Partition, int]:
        if not partitions:
            return {}
        with self._asking():
            answers = self._admin.list_offsets(
                {address(self._settings, p): end for p in partitions},
                request_timeout=_TIMEOUT_SECONDS,
            )
            return {p: answers[address(self._settings, p)].result().offset for p in partitions}

    def committed(self, group: str, partitions: Collection[Partition]) -> dict[Partition, int]:
        """The group's offsets in those partitions in which it has one."""
        if not partitions:
            return {}
        # An admin client never reconnects to a group's coordinator. A consumer does.
        if group not in self._outsiders:
            self._outsiders[group] = make_consumer(self._settings, group)
        with self._asking():
            question = [address(self._settings, p) for p in partitions]
            answer = self._outsiders[group].committed(question, _TIMEOUT_SECONDS)
            for error in filter(None, (p.error for p in answer)):
                raise KafkaException(error)
        offsets = {(p.topic, p.partition): p.offset for p in answer}
        found = {p: offsets[self._settings.topic_name(p.topic), p.number] for p in partitions}
        return {partition: offset for partition, offset in found.items() if offset >= 0}

    def set_offsets(self, group: str, offsets: Mapping[Partition, int]) -> None:
        """Kafka allows this only while the group has no member."""
        with self._asking(), closing(make_consumer(self._settings, group)) as consumer:
            wanted = [
                address(self._settings, partition, offset) for partition, offset in offsets.items()
            ]
            consumer.commit(offsets=wanted, asynchronous=False)


def _failed_with(error: BaseException | None, code: int) -> bool:
    return isinstance(error, KafkaException) and bool(error.args[0].code() == code)
