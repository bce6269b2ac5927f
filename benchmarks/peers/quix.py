"""A Quix Streams application with a batching sink, which commits after the sink has written."""

from quixstreams import Application

from placeguard.settings import Settings
from placeguard.topics import Topic


def application(settings: Settings, worker: str) -> Application:
    """It commits as often as our workers do, and its batches are as large."""
    return Application(
        settings.kafka,
        consumer_group=settings.group_id(worker),
        auto_offset_reset="earliest",
        commit_interval=settings.worker.commit_seconds,
        commit_every=settings.worker.batch_size,
        consumer_poll_timeout=0.05,
        auto_create_topics=False,
        loglevel="WARNING",
    )


def run_into(sink, app: Application, settings: Settings, topic: Topic) -> None:
    app.dataframe(app.topic(settings.topic_name(topic), value_deserializer="json")).sink(sink)
    app.run()
