import signal
import threading
import time

import polars as pl
import pytest
from msgspec.structs import asdict

import placeguard
from placeguard.events import Follow
from placeguard.privacy.protocol import Identifiability
from placeguard.privacy.report import ATTACKS, SPLITS
from placeguard.store.context import ContextStore
from placeguard.topics import Topic
from placeguard_services.risk_worker import attack_thread

NOTHING = Identifiability({}, {}, [], [], {})


def befriend(rig, pairs):
    both_ways = [*pairs, *(pair[::-1] for pair in pairs)]
    ContextStore(rig.database).apply([Follow(user, other, 1) for user, other in both_ways])


def attack(rig):
    signal.raise_signal(signal.SIGUSR1)
    rig.tick_until(lambda: rig.latest.attacked_state == rig.stored_state)


def timeless(region):
    return {
        (split, name, size): asdict(estimate) | {"computed_at": None}
        for split, by_attack in region.identifiability.items()
        for name, by_size in by_attack.items()
        for size, estimate in by_size.items()
    }


def test_requested_attacks_equal_the_audit_and_become_gauges(make_rig, checkins):
    rig = make_rig(seed=7, targets=20)
    rig.build()
    friends = [(f"u{user}", f"u{user + 1}") for user in range(30)]
    befriend(rig, friends)
    rig.start()
    rig.deliver(rig.profiles.apply(checkins[::-1]))
    assert (rig.latest.identifiability, rig.latest.attacked_state) == ({}, None)
    attack(rig)

    frame = pl.DataFrame(map(asdict, checkins))
    audited = placeguard.audit(frame, friends=friends, regions=[rig.region], seed=7, targets=20)
    assert timeless(rig.latest) == timeless(audited.regions["city"])
    for split in SPLITS:
        labels = {"region": "city", "split": split, "leaked": "10"}
        accuracies = [rig.metric("identifiability_ratio", attack=a, **labels) for a in ATTACKS]
        assert accuracies == [rig.latest.identifiability[split][a]["10"].accuracy for a in ATTACKS]
        assert rig.metric("strongest_attack_ratio", **labels) == max(accuracies)
        assert rig.metric("identifiability_trials", attack="fused", **labels) == 20


def test_empty_region_answers_a_request_and_has_no_accuracy_gauge(rig):
    rig.start()
    attack(rig)
    assert rig.latest.identifiability["random"]["fused"]["10"].accuracy is None
    assert not [f.name for f in rig.registry.collect() if f.name.endswith("_ratio")]


def test_attacks_run_again_only_when_checkins_or_friends_change(make_rig, checkins, monkeypatch):
    rounds, seen = [], []
    version = ContextStore.graph_version

    def note_history(history, **_):
        seen.append((int(history.starts[-1]), len(history.friends)))
        return NOTHING

    monkeypatch.setattr(attack_thread, "identifiability", note_history)
    monkeypatch.setattr(ContextStore, "graph_version", lambda s: rounds.append(1) or version(s))
    rig = make_rig(attack_on_request=False, attack_seconds=0.01, min_checkins=2)
    rig.build()
    rig.profiles.apply(checkins[:500])
    rig.start()
    rig.tick_until(lambda: len(rounds) > 3)
    rig.deliver(rig.profiles.apply(checkins[500:]))
    rig.tick_until(lambda: len(seen) == 2)
    befriend(rig, [("u1", "u2")])
    rig.tick_until(lambda: len(seen) == 3)
    assert seen == [(500, 0), (600, 0), (600, 1)]


def test_stream_flows_during_an_attack_which_ends_when_the_region_moves(rig, checkins, monkeypatch):
    started, ended = threading.Event(), threading.Event()

    def endless(history, progress, **_):
        started.set()
        try:
            while True:
                progress("attack", 0, 1)
                time.sleep(0.001)
        finally:
            ended.set()

    monkeypatch.setattr(attack_thread, "identifiability", endless)
    rig.start()
    signal.raise_signal(signal.SIGUSR1)
    assert started.wait(60)
    rig.deliver(rig.profiles.apply(checkins))
    assert rig.latest.users > 0
    assert not ended.is_set()
    rig.worker.assign({Topic.PROFILE_UPDATES: set()})
    assert ended.wait(60)


def test_attacks_rest_in_proportion_to_their_work(make_rig, monkeypatch):
    rests = []

    def work(history, progress, **_):
        time.sleep(0.05)
        before = time.monotonic()
        progress("attack", 1, 1)
        rests.append(time.monotonic() - before)
        return NOTHING

    monkeypatch.setattr(attack_thread, "identifiability", work)
    rig = make_rig(attack_on_request=False, attack_cpu=0.2)
    rig.build()
    rig.start()
    rig.tick_until(lambda: rests)
    assert rests[0] >= 4 * 0.05


def test_failed_attack_stops_the_worker_rather_than_leaving_old_figures(rig, monkeypatch):
    monkeypatch.setattr(attack_thread, "identifiability", lambda *_, **__: 1 / 0)
    rig.start()
    with pytest.raises(ZeroDivisionError):
        attack(rig)
