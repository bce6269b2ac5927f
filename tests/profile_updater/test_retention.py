import logging

import pytest
from prometheus_client import CollectorRegistry

from placeguard import times
from placeguard.events import CheckIn
from placeguard.store.database import Database
from placeguard.store.profiles import ProfileStore
from placeguard.stream.handler import Resources
from placeguard.topics import Topic
from placeguard_services.profile_updater.handler import ProfileUpdater
from tests.deployment import eventually

NOW = times.now()


def visit(user, days_ago):
    return CheckIn(user, f"place-{days_ago}", NOW - days_ago * times.DAY, 1.0, 2.0)


class Updater:
    def __init__(self, settings):
        self.registry, database = CollectorRegistry(), Database.open(settings)
        partitions = dict.fromkeys(Topic, 1)
        self.handler = ProfileUpdater(Resources(settings, database, self.registry, partitions))
        self.handler.assign({topic: {0} for topic in self.handler.reads})
        self.profiles = ProfileStore(database, settings.parsed_regions)

    def send(self, *checkins):
        self.handler.handle({topic: [] for topic in Topic} | {Topic.CHECKINS: checkins})
        return self

    def sweep(self):
        def swept():
            self.handler.tick()
            return self.registry.get_sample_value("placeguard_retention_swept_timestamp_seconds")

        eventually(swept)
        return self

    def places(self, user):
        return {place for h in self.profiles.profile(user).values() for place in h.places}


@pytest.fixture
def start(make_settings):
    return lambda **options: Updater(make_settings(**options))


def test_retention_is_off_by_default_and_says_so(start, caplog):
    with caplog.at_level(logging.INFO):
        assert start().send(visit("u", 5000)).places("u") == {"place-5000"}
    assert "Retention is off" in caplog.text


def test_sweep_subtracts_old_checkins_of_quiet_users_and_a_replay_leaves_them_out(start):
    history = visit("active", 40), visit("active", 1), visit("quiet", 40)
    start().send(*history)
    updater = start(retention_days=30).sweep()
    for _ in range(2):
        assert updater.places("active") == {"place-1"}
        assert [user for chunk in updater.profiles.users() for user in chunk] == ["active"]
        updater.send(*history)


@pytest.mark.parametrize("later", [{"retention_days": 90}, {}])
def test_cutoff_never_moves_back(start, later):
    start(retention_days=30)
    assert start(**later).send(visit("u", 40), visit("u", 20)).places("u") == {"place-20"}


def test_event_from_the_future_expires_nothing(start):
    updater = start(retention_days=30).send(visit("u", 1), visit("u", -300)).sweep()
    assert updater.places("u") == {"place-1", "place--300"}
