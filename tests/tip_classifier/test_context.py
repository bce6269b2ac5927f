import random

import numpy as np

from placeguard.events import Erasure, Follow, Place, Unfollow, User
from placeguard.moderation.features import extract_offline
from placeguard.store import context as context_module
from placeguard.store.context import ContextStore
from tests.deployment import eventually
from tests.moderation.behaviour.worlds import random_world
from tests.tip_classifier.samples import tip, verdict


def test_the_stream_records_the_features_that_training_extracts(start, monkeypatch):
    monkeypatch.setattr(context_module, "_PAGE", 3)
    tips, context = random_world(7, 300)
    rig = start(random.Random(0).sample(context * 2, 2 * len(context)))
    for at in range(0, len(tips), 7):
        rig.send(*tips[at : at + 7])
    rig.send(*(verdict(each.tip_id, "non_spam") for each in tips))
    examples = rig.review.examples()
    rows = [tips.index(each) for each in examples.tips]
    assert sorted(rows) == list(range(len(tips)))
    np.testing.assert_array_equal(
        examples.features.table, extract_offline(tips, context).table[rows]
    )


def test_windows_do_not_depend_on_the_order_of_tips(start):
    tips, _ = random_world(8)
    for each in tips:
        each.time -= each.time % 10**7
    one, other = start(), start(store="other")
    one.send(*tips)
    other.send(*random.Random(0).sample(tips * 2, 2 * len(tips)))
    assert one.stored()["windows"] == other.stored()["windows"]


def test_a_long_history_is_not_kept_in_the_window(rig):
    rig.send(*(tip(f"a{n}", "Good", hour=n) for n in range(30)))
    [before] = rig.stored()["windows"].values()
    rig.send(*(tip(f"b{n}", "Good", hour=30 + n) for n in range(500)))
    [after] = rig.stored()["windows"].values()
    assert len(after) == len(before)


def test_a_batch_too_wide_for_one_redis_command_is_stored_whole(start):
    rng = random.Random(0)
    words = [f"{a}{b}{c}o" for a in "bcdfg" for b in "aeiu" for c in "lmnrst"]
    tips = [tip(str(n), " ".join(rng.sample(words, 8)), f"user{n}") for n in range(3000)]
    whole, parts = start(), start(store="parts")
    whole.send(*tips)
    parts.send(*tips[:1000]) and parts.send(*tips[1000:2000]) and parts.send(*tips[2000:])
    assert len(whole.stored()["windows"]) > 4 * 4000
    whole.send(*tips)
    assert whole.stored()["windows"] == parts.stored()["windows"]


def test_the_social_features_follow_the_graph(rig):
    rig.data.context.apply([Follow("bo", "ana", 1), Follow("cy", "ana", 1)])
    eventually(lambda: rig.metric("graph_users") == 3)
    rig.send(tip("t"))
    assert rig.data.tips.export("ana")[0]["features"]["followers"] == 2
    rig.data.erase(Erasure("bo", 5))
    eventually(lambda: rig.metric("graph_users") == 2)


def test_each_field_of_a_place_has_its_latest_value(database):
    store = ContextStore(database)
    store.apply([Place("p", 9, "New name", clicks=5), Place("p", 1, "Old", 1.5, 2.5, clicks=8)])
    assert store.place("p") == Place("p", 9, "New name", 1.5, 2.5, clicks=5)
    assert store.place("q") is None
    assert store.place_names(["q", "p"]) == {"p": "New name"}


def test_an_erasure_spares_later_totals_and_ties(database):
    store = ContextStore(database)
    store.apply([User("ana", 1, tips=4), User("ana", 9, photos=2)])
    store.apply([Follow("ana", "bo", 1), Follow("cy", "ana", 9), Unfollow("cy", "ana", 8)])
    store.erase(Erasure("ana", 5))
    assert list(store.export("ana")["totals"]) == ["photos"]
    assert list(store.friendships()) == [("cy", "ana")]


def test_a_graph_past_the_limit_is_refused_aloud_and_tips_go_on(start, caplog):
    rig = start([Follow("bo", "ana", 1), Follow("cy", "ana", 1)], graph_max_ties=1)
    assert len(rig.send(tip("t"))) == 1
    assert "followers" not in rig.data.tips.export("ana")[0]["features"]
    assert "graph_max_ties" in caplog.text
