import itertools
import random

import msgspec
import pytest
from msgspec.structs import replace
from redis.exceptions import ConnectionError as RedisConnectionError

from placeguard.events import CheckIn, Erasure
from placeguard.regions import EVERYWHERE
from placeguard.store.personal_data import PersonalData
from placeguard.store.profiles import ProfileStore
from placeguard.store.risk import RiskStore
from placeguard.store.updates import ProfileUpdate, region_partition
from placeguard.topics import Topic
from placeguard_services.risk_worker import follower
from tests.privacy.census_oracle import expected_figures, figures_of


def assert_counts(rig, checkins, rereads=0):
    identities = {(c.user_id, c.place_id, c.time) for c in checkins}
    assert figures_of(rig.latest) == expected_figures(identities, rig.region, 11)
    assert rig.latest.state == rig.stored_state
    gauge = rig.metric("complexity_ratio", region="city", model="temporal")
    assert gauge == rig.latest.complexity.temporal
    assert rig.metric("shard_rereads_total") == rereads


def deletions(checkins):
    return [replace(checkin, deleted=True) for checkin in checkins]


def test_start_loads_what_redis_holds_and_ignores_old_updates(rig, checkins):
    old = rig.profiles.apply(checkins) + rig.profiles.apply(deletions(checkins[:50]))
    rig.start()
    assert rig.worker.ready()
    rig.deliver(old)
    rig.tick(10)
    assert_counts(rig, checkins[50:])


def test_shuffled_and_repeated_updates_count_once(rig, checkins):
    rig.start()
    updates = []
    for start in range(0, 600, 100):
        updates += rig.profiles.apply(checkins[start : start + 100])
        updates += rig.profiles.apply(deletions(checkins[start : start + 10]))
    updates *= 2
    random.Random(0).shuffle(updates)
    for update in updates:
        rig.worker.handle({Topic.PROFILE_UPDATES: [update]})
    rig.tick(10)
    assert_counts(rig, [c for i, c in enumerate(checkins) if i % 100 >= 10])


def test_batch_too_large_for_one_update_is_followed_whole(rig, checkins):
    rig.start()
    heavy = [CheckIn("heavy", f"p{i % 50}", 10**12 + i * 10**6, 40.7, -74) for i in range(2500)]
    rig.deliver(rig.profiles.apply(checkins + heavy))
    assert_counts(rig, checkins + heavy)


def test_lost_update_is_mended_by_reading_only_its_shard(rig, checkins):
    rig.profiles.apply(checkins[:400])
    rig.start()
    _lost, *others = rig.profiles.apply(deletions(checkins[:100]))
    rig.deliver(others + rig.profiles.apply(checkins[400:]))
    assert rig.latest.state != rig.stored_state
    rig.tick(5)
    assert_counts(rig, checkins[100:], rereads=1)


def test_slow_update_causes_no_reading(rig, checkins):
    rig.start()
    rig.tick(60)
    late = rig.profiles.apply(checkins)
    rig.tick(2)
    rig.deliver(late)
    rig.tick(10)
    assert_counts(rig, checkins)


def test_redis_that_came_back_older_replaces_what_was_followed(rig, checkins):
    client, pattern = rig.database.client, f"{rig.database.prefix}:*"
    rig.profiles.apply(checkins[:400])
    backup = {key: client.dump(key) for key in client.scan_iter(pattern)}
    rig.start()
    rig.deliver(rig.profiles.apply(checkins[400:]))
    client.delete(*client.scan_iter(pattern))
    for key, value in backup.items():
        client.restore(key, 0, value)
    rig.tick(6)
    assert_counts(rig, checkins[:400], rereads=4)


def test_half_loaded_region_shows_nothing_and_keeps_the_updates_meanwhile(rig, checkins):
    rig.profiles.apply(checkins[:300])
    rig.start(clock=itertools.count(0, 0.26).__next__)
    batches = [checkins[start : start + 100] for start in (300, 400, 500)]
    for batch in batches:
        rig.deliver(rig.profiles.apply(batch))
        assert (rig.reports, rig.worker.ready()) == ([], False)
        assert rig.metric("population_users", region="city") is None
    rig.tick(20)
    assert_counts(rig, checkins)


def test_redis_failure_while_loading_loses_nothing(rig, checkins, monkeypatch):
    rig.profiles.apply(checkins)
    read = ProfileStore.read

    def failing(self, region, shard):
        yield from read(self, region, shard)
        if shard == 2:
            raise RedisConnectionError

    with monkeypatch.context() as patch, pytest.raises(RedisConnectionError):  # noqa: PT012
        patch.setattr(ProfileStore, "read", failing)
        rig.start()
    assert rig.reports == []
    rig.deliver(rig.profiles.apply(deletions(checkins[:100])))
    assert_counts(rig, checkins[100:])


def test_worker_waits_until_the_histograms_are_built(make_rig):
    rig = make_rig()
    rig.start()
    assert (rig.reports, rig.worker.ready()) == ([], False)
    rig.build()
    rig.tick()
    assert_counts(rig, [])
    assert rig.metric("population_users", region="city") == 0
    assert "No check-in lies in region city" in rig.reports[-1].warnings[0]


def test_regions_that_differ_from_the_updaters_are_named_as_the_cause_once(make_rig, caplog):
    rig = make_rig()
    rig.profiles.begin_rebuild()
    rig.start()
    rig.tick(30)
    assert not caplog.records

    ProfileStore(rig.database, [EVERYWHERE]).begin_rebuild()
    rig.tick(60)
    assert ["the same --region" in message for message in caplog.messages] == [True]


def test_region_that_moves_away_leaves_no_gauge(make_rig, checkins):
    rig = make_rig(regions=["city=40.7,-74,20,UTC", "state=40.7,-74,200,UTC"])
    rig.build()
    rig.profiles.apply(checkins)
    rig.start()
    assert rig.metric("population_checkins", region="state")
    assert region_partition("city", 4) != region_partition("state", 4)

    rig.worker.assign({Topic.PROFILE_UPDATES: {region_partition("city", 4)}})
    samples = [sample for family in rig.registry.collect() for sample in family.samples]
    assert {sample.labels.get("region") for sample in samples} == {"city", None}
    rig.reports.clear()
    rig.tick(100)
    assert {name for report in rig.reports for name in report.regions} == {"city"}


def test_region_that_comes_back_shows_what_happened_meanwhile(rig, checkins):
    rig.profiles.apply(checkins[:400])
    rig.start()
    rig.worker.assign({Topic.PROFILE_UPDATES: set()})
    rig.profiles.apply(checkins[400:])
    rig.worker.assign({Topic.PROFILE_UPDATES: {region_partition("city", 4)}})
    assert rig.metric("population_checkins", region="city") is None
    rig.tick()
    assert_counts(rig, checkins)


def test_erased_user_leaves_the_figures_and_memory_and_a_replay_changes_nothing(rig, checkins):
    rig.start()
    old = rig.profiles.apply(checkins)
    rig.deliver(old)
    [owned] = rig.worker._followers()
    assert "u2" in owned.population.snapshot().user_ids

    records = PersonalData(rig.database, [rig.region]).erase(Erasure("u2", checkins[-1].time))
    rig.deliver([msgspec.json.decode(record.value, type=ProfileUpdate) for record in records])
    rig.deliver(old + rig.profiles.apply(checkins))
    rig.tick(40)
    assert_counts(rig, [checkin for checkin in checkins if checkin.user_id != "u2"])
    assert "u2" not in owned.population.snapshot().user_ids
    assert not owned._waiting


def test_unchanged_region_is_reported_periodically_and_kept_for_the_console(rig, checkins):
    rig.profiles.apply(checkins)
    rig.start()
    rig.tick(125)
    assert len(rig.reports) == 3
    assert RiskStore(rig.database).latest("city") == rig.reports[-1]


@pytest.mark.parametrize(("limit", "value"), [("WAIT_SECONDS", 1), ("MAX_WAITING_CHECKINS", 10)])
def test_updates_that_do_not_chain_are_not_kept_for_ever(rig, checkins, monkeypatch, limit, value):
    monkeypatch.setattr(follower, limit, value)
    rig.start()
    first, second = rig.profiles.apply(checkins[:300]), rig.profiles.apply(checkins[300:])
    rig.deliver(second)
    rig.deliver(first)
    rig.tick(5)
    assert_counts(rig, checkins, rereads=4)
