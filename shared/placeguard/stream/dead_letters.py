"""Dead letters: rejected events, with where they came from and why they were rejected."""

from typing import Any, Self

from confluent_kafka import Message
from msgspec import Struct

from placeguard.events import MAX_EVENT_BYTES
from placeguard.settings import Settings
from placeguard.stream.codec import Rejection
from placeguard.stream.engine import Messages
from placeguard.topics import Record, Topic


def dead_letter(settings: Settings, messages: Messages, rejection: Rejection) -> Record:
    value = messages.values[rejection.position]
    source = {
        "topic": settings.topic_name(messages.partition.topic),
        "partition": str(messages.partition.number),
        "offset": str(messages.offsets[rejection.position]),
    }
    headers = source | {
        "reason": rejection.reason,
        "detail": rejection.detail,
        "truncated": "true" if value and len(value) > MAX_EVENT_BYTES else "false",
    }
    return Record(
        Topic.DEAD_LETTERS,
        key="/".join(source.values()).encode(),
        value=value and value[:MAX_EVENT_BYTES],
        headers=[(name, text.encode()) for name, text in headers.items()],
    )


class DeadLetter(Struct):
    """A dead letter as it is listed. Bytes that are not UTF-8 are shown escaped."""

    topic: str
    partition: int
    offset: int
    reason: str
    detail: str
    truncated: bool
    value: str | None

    @classmethod
    def from_message(cls, message: Message) -> Self | None:
        """None for a record that another program wrote to the topic."""
        pairs: Any = message.headers() or []
        headers = {name: (text or b"").decode(errors="replace") for name, text in pairs}
        value = message.value()
        try:
            return cls(
                headers["topic"],
                int(headers["partition"]),
                int(headers["offset"]),
                headers["reason"],
                headers["detail"],
                headers["truncated"] == "true",
                None if value is None else value.decode(errors="backslashreplace"),
            )
        except (KeyError, ValueError):
            return None
