from typing import Annotated

from typer import Option

from placeguard_services.cli import options


def command(
    kafka: options.Kafka = None,
    redis: options.UnusedRedis = None,
    partitions: Annotated[int, Option(min=1, help="Partitions of each new topic.")] = 4,
    replicas: Annotated[int | None, Option(min=1, help="Unset: the broker's default.")] = None,
    config: options.Config = None,
) -> None:
    """Create the topics that are missing."""
    from placeguard.settings import load_settings
    from placeguard.stream.broker import RETENTION, Broker
    from placeguard.times import DAY, HOUR
    from placeguard.topics import Topic

    settings = load_settings(config, kafka=kafka)
    created = Broker(settings).create_topics(partitions, replicas)
    for topic in Topic:
        days = RETENTION[topic] // DAY
        kept = f"{days} days" if days else f"{RETENTION[topic] // HOUR} hour"
        outcome = f"created, keeps {kept}" if topic in created else "exists, left as it is"
        print(f"{settings.topic_name(topic):20} {outcome}")
