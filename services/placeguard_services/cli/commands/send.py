import time
from itertools import islice
from typing import TYPE_CHECKING, Annotated

from typer import Option

from placeguard.errors import PlaceguardError
from placeguard_services.cli import options
from placeguard_services.cli.file_options import with_layout

if TYPE_CHECKING:
    from placeguard.files import Layout

_CHUNK_EVENTS = 20_000
_CHUNKS_A_SECOND = 20


@with_layout
def command(
    checkins: options.CheckIns = None,
    tips: options.Tips = None,
    context: options.Context = None,
    friends: options.Friends = None,
    places: options.Places = None,
    rate: Annotated[float | None, Option(metavar="N", min=0.01, help="Events a second.")] = None,
    kafka: options.Kafka = None,
    redis: options.UnusedRedis = None,
    config: options.Config = None,
    *,
    layout: "Layout",
) -> None:
    """Send files to your Kafka: context first, then check-ins, then tips."""
    from placeguard.settings import load_settings
    from placeguard.stream.broker import Broker
    from placeguard.stream.publisher import Publisher
    from placeguard.topics import Topic
    from placeguard_services.cli.progress import progress_bars
    from placeguard_services.pipeline.inputs import Inputs, context_records

    if not (checkins or tips or context or friends or places):
        raise PlaceguardError(
            "name a file with --checkins, --tips, --context, --friends or --places; "
            "`placeguard simulate` writes simulated ones"
        )
    settings = load_settings(config, kafka=kafka)
    inputs = Inputs.read(
        layout, checkins=checkins, tips=tips, context=context, friends=friends, places=places
    )
    feeds = {
        Topic.CONTEXT: (len(inputs.context), context_records(inputs.context)),
        Topic.CHECKINS: (len(inputs.checkins), inputs.checkin_records()),
        Topic.TIPS: (len(inputs.tips), inputs.tip_records()),
    }
    feeds = {topic: feed for topic, feed in feeds.items() if feed[0]}
    Broker(settings).require(feeds)
    publisher = Publisher(settings)
    size = min(_CHUNK_EVENTS, int(rate / _CHUNKS_A_SECOND) + 1) if rate else _CHUNK_EVENTS
    due = time.monotonic()
    with progress_bars() as progress:
        for topic, (total, records) in feeds.items():
            for sent in range(0, total, size):
                time.sleep(max(0, due - time.monotonic()))
                chunk = list(islice(records, size))
                publisher.send(chunk)
                due += len(chunk) / rate if rate else 0
                progress(topic, sent + len(chunk), total)
    for topic, (total, _) in feeds.items():
        print(f"Sent {total:,} events to {settings.topic_name(topic)}")
    if inputs.rejected:
        print(f"Left out {len(inputs.rejected):,} bad rows")
