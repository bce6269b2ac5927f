import msgspec
import pytest
from prometheus_client import CollectorRegistry

from placeguard.events import Reaction, Tip, Verdict
from placeguard.store.database import Database
from placeguard.store.personal_data import PersonalData
from placeguard.store.review import ReviewStore
from placeguard.stream.handler import Resources
from placeguard.topics import Topic
from placeguard_services.tip_classifier.handler import TipClassifier


class Rig:
    """A tip classifier on a real Redis, and all that it has produced."""

    def __init__(self, settings, context=()):
        self.database, self.registry = Database.open(settings), CollectorRegistry()
        self.review, self.data = ReviewStore(self.database), PersonalData(self.database, [])
        self.data.context.apply(context)
        self.worker = TipClassifier(Resources(settings, self.database, self.registry, {}))
        self.labels, self.queue = [], []

    def send(self, *events):
        """Handle the events as one batch, and return its labels."""
        kinds = {Topic.TIPS: Tip, Topic.VERDICTS: Verdict, Topic.CONTEXT: Reaction}
        batch = {topic: [e for e in events if isinstance(e, kind)] for topic, kind in kinds.items()}
        before = len(self.labels)
        self.collect(self.worker.handle(batch))
        return self.labels[before:]

    def collect(self, records):
        for record in records:
            value = msgspec.json.decode(record.value)
            assert record.key == value["tip_id"].encode()
            (self.labels if record.topic is Topic.TIP_LABELS else self.queue).append(value)

    def queued(self):
        return [entry.label.tip_id for entry in self.review.queue(limit=10_000).items]

    def metric(self, name, **labels):
        return self.registry.get_sample_value(f"placeguard_{name}", labels)

    def keys(self):
        return list(self.database.client.scan_iter(f"{self.database.prefix}:v*", count=10_000))

    def wipe(self):
        self.database.pipeline(("DEL", key) for key in self.keys())
        self.labels, self.queue = [], []

    def stored(self):
        """Every key by its name within its shard, with all that the shards hold under it."""
        client, found = self.database.client, {}
        for key in self.keys():
            match client.type(key):
                case b"hash":
                    values = client.hgetall(key)
                case b"zset":
                    values = dict(client.zrange(key, 0, -1, withscores=True))
                case b"set":
                    values = dict.fromkeys(client.smembers(key))
                case _:
                    values = {key: client.get(key)}
            found.setdefault(key.decode().partition("}:")[2], {}).update(values)
        return found


@pytest.fixture
def start(make_settings):
    """Starts workers. Those with the same `store` share their data."""
    rigs = []

    def start(context=(), store="", redis=None, **moderation):
        prefix = make_settings().redis_prefix + store
        own = {"redis_prefix": prefix, "redis_shards": 4} | ({"redis": redis} if redis else {})
        settings = make_settings(**own, moderation=moderation)
        rigs.append(Rig(settings, context))
        return rigs[-1]

    yield start
    for rig in rigs:
        rig.worker.close()


@pytest.fixture
def rig(start):
    return start()
