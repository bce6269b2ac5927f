import random
import time

import msgspec
import pytest
from prometheus_client import CollectorRegistry

from placeguard.events import CheckIn
from placeguard.privacy.report import RiskReport
from placeguard.store.database import Database
from placeguard.store.profiles import ProfileStore
from placeguard.store.updates import state_digest
from placeguard.stream.handler import Resources
from placeguard.times import HOUR
from placeguard.topics import Topic
from placeguard_services.risk_worker.handler import RiskWorker

PARTITIONS = 4


class Rig:
    """A risk worker on a real Redis, with a clock that the test moves."""

    def __init__(self, settings):
        self.settings, self.database = settings, Database.open(settings)
        self.region = settings.parsed_regions[0]
        self.profiles = ProfileStore(self.database, settings.parsed_regions)
        self.now, self.reports, self.worker = 0.0, [], None

    def build(self):
        self.profiles.begin_rebuild()
        list(self.profiles.rebuild())

    def start(self, clock=None):
        self.registry = CollectorRegistry()
        partitions = {Topic.PROFILE_UPDATES: PARTITIONS}
        resources = Resources(self.settings, self.database, self.registry, partitions)
        self.worker = RiskWorker(resources, clock or (lambda: self.now))
        self.worker.assign({Topic.PROFILE_UPDATES: set(range(PARTITIONS))})
        self.tick()

    def deliver(self, updates):
        assert self.worker.handle({Topic.PROFILE_UPDATES: updates}) == []
        self.tick()

    def tick(self, seconds=1):
        for _ in range(seconds):
            self.now += 1
            for record in self.worker.tick():
                report = msgspec.json.decode(record.value, type=RiskReport)
                assert [record.key.decode()] == list(report.regions)
                self.reports.append(report)

    def tick_until(self, condition):
        """The attacks have a thread of their own, so only they need waiting for."""
        while not condition():
            time.sleep(0.01)
            self.tick()

    @property
    def latest(self):
        name = self.region.name
        return next(r.regions[name] for r in reversed(self.reports) if name in r.regions)

    @property
    def stored_state(self):
        return state_digest(self.profiles.heads(self.region.name))

    def metric(self, name, **labels):
        return self.registry.get_sample_value(f"placeguard_{name}", labels)


@pytest.fixture
def make_rig(make_settings):
    rigs = []

    def make(regions=("city=40.7,-74,20,America/New_York",), **risk):
        risk = {"attack_on_request": True} | risk
        rigs.append(Rig(make_settings(regions=list(regions), redis_shards=4, risk=risk)))
        return rigs[-1]

    yield make
    for rig in rigs:
        if rig.worker:
            rig.worker.close()


@pytest.fixture
def rig(make_rig):
    rig = make_rig()
    rig.build()
    return rig


@pytest.fixture
def checkins():
    rng = random.Random(0)
    rows = []
    for hour in range(600):
        user = rng.randrange(36)
        place = (user + rng.randrange(6)) % 30
        time = 1_700_000_000_000 + hour * HOUR
        rows.append(CheckIn(f"u{user}", f"p{place}", time, 40.7 + place / 500, -74.0))
    return rows
