import sys
from collections.abc import Iterator
from contextlib import closing
from typing import TYPE_CHECKING, Annotated

from typer import Option, Typer

from placeguard_services.cli import options

if TYPE_CHECKING:
    from placeguard.settings import Settings
    from placeguard.stream.dead_letters import DeadLetter

group = Typer(help="List or replay rejected events.", no_args_is_help=True)

Source = Annotated[str | None, Option("--topic", help="Only those from this topic.")]
Cause = Annotated[str | None, Option("--reason", help="Only those with this reason.")]


def _letters(
    settings: "Settings", topic: str | None, reason: str | None
) -> Iterator[tuple["DeadLetter", bytes | None]]:
    """Each dead letter once, though a crash may have written it twice, with the event's bytes."""
    from placeguard.stream.broker import Broker
    from placeguard.stream.dead_letters import DeadLetter
    from placeguard.stream.reader import Reader
    from placeguard.topics import Topic

    seen = set()
    with closing(Reader(settings, Broker(settings), [Topic.DEAD_LETTERS])) as reader:
        for _, message in reader.read_to_end():
            letter = DeadLetter.from_message(message)
            identity = message.key(), hash(message.value())
            wanted = letter and topic in (None, letter.topic) and reason in (None, letter.reason)
            if letter and wanted and identity not in seen:
                seen.add(identity)
                yield letter, message.value()


@group.command("list")
def list_(
    topic: Source = None,
    reason: Cause = None,
    kafka: options.Kafka = None,
    config: options.Config = None,
) -> None:
    """Print dead letters as JSON Lines."""
    from msgspec import json

    from placeguard.settings import load_settings

    for letter, _ in _letters(load_settings(config, kafka=kafka), topic, reason):
        sys.stdout.buffer.write(json.encode(letter) + b"\n")


@group.command()
def replay(
    topic: Source = None,
    reason: Cause = None,
    kafka: options.Kafka = None,
    config: options.Config = None,
) -> None:
    """Send back the dead letters that these settings now accept, as after mapping a field."""
    from placeguard.settings import load_settings
    from placeguard.stream.codec import Codec
    from placeguard.stream.publisher import Publisher
    from placeguard.topics import INCOMING, Record

    settings = load_settings(config, kafka=kafka)
    roles = {settings.topic_name(role): role for role in INCOMING}
    codecs = {role: Codec(role, settings.fields.get(role, {})) for role in INCOMING}
    records, still_bad = [], 0
    for letter, value in _letters(settings, topic, reason):
        role = roles.get(letter.topic)
        if role and not letter.truncated and codecs[role].decode([value])[0]:
            records.append(Record(role, None, value, letter.partition))
        else:
            still_bad += 1
    Publisher(settings).send(records)
    print(f"Replayed {len(records):,} events; {still_bad:,} would be rejected again and were left")
