import json
import random

from placeguard.events import Erasure, Follow, Reaction, Tip, Unfollow, User
from placeguard.moderation.behaviour.keys import id_key, tip_key
from placeguard.times import HOUR, to_rfc3339
from tests.redis_cluster import redis_cluster
from tests.tip_classifier.samples import ABUSE, ADVERT, NOON, brief, deletion, tip, verdict

LATER = NOON + 100 * HOUR
CONTEXT = [
    User("ursula", NOON, 1, 2, 3),
    Follow("ursula", "bo", NOON),
    Follow("bo", "ursula", NOON),
    Unfollow("cy", "ursula", NOON),
    Follow("bo", "cy", NOON),
]
HERS = [
    tip("hers-1", ADVERT + " zebra", "ursula"),
    tip("hers-2", "A zebra of a place, and the soup is good", "ursula", 1),
    tip("hers-2", ABUSE + " zebra", "ursula", 2),
    tip("hers-3", "zebra", "ursula", 3),
    deletion("hers-3", 3),
    Tip("hers-4", "ursula", text="zebra with no time"),
    Reaction("hers-1", NOON + HOUR, 1, 5),
    verdict("hers-2", "bad_mouthing", 3),
    verdict("hers-1", None, 200),
]
OTHERS = [tip("theirs-1", ADVERT, "bo"), tip("theirs-2", ABUSE, "cy")]


def traces_of_her(rig):
    held = b" ".join(
        b"%b %b %b" % (name.encode(), field, value if isinstance(value, bytes) else b"")
        for name, values in rig.stored().items()
        for field, value in values.items()
    )
    keys = [id_key("ursula"), *(tip_key(f"hers-{n}") for n in range(1, 5))]
    return [mark for mark in (b"ursula", b"zebra", b"hers-", *keys) if mark in held]


def erase(rig, user="ursula", time=LATER):
    rig.collect(rig.data.erase(Erasure(user, time)))
    rig.data.tips.delivered()


def expire(rig, cutoff):
    for records in rig.data.expire(rig.data.refuse_until(cutoff)):
        rig.collect(records)
    rig.data.tips.delivered()


def check_erasure(rig):
    rig.send(*HERS, *OTHERS)
    rig.review.lease("hers-1", "mo")
    assert len(traces_of_her(rig)) == 8
    erase(rig)
    assert traces_of_her(rig) == []
    rig.data.context.apply(CONTEXT)
    assert {label["user_id"] for label in rig.send(*HERS, *OTHERS)} == {"bo", "cy"}
    assert traces_of_her(rig) == []
    assert list(rig.data.context.friendships()) == [("bo", "cy")]


def test_an_erased_user_stays_gone_after_a_replay(start):
    rig, without = start(CONTEXT), start(CONTEXT[-1:], store="without")
    check_erasure(rig)
    without.send(*OTHERS)
    assert rig.stored()["windows"] == without.stored()["windows"]
    assert sorted(rig.queued()) == ["theirs-1", "theirs-2"]
    closing = [record for record in rig.queue if record["tip_id"] == "hers-1"][-1]
    assert (closing["status"], closing["text"], closing["user_id"]) == ("closed", None, None)


def test_all_of_it_works_on_a_cluster(start, tmp_path):
    with redis_cluster(tmp_path) as nodes:
        rig = start(CONTEXT, redis=nodes[0].url, hide=True, hides_per_hour=1)
        check_erasure(rig)
        entry = rig.review.next_for("mo")
        rig.review.record([entry.verdict("pollution", None, "mo")])
        assert [logged.entry.text for logged in rig.review.log().items] == [entry.text]
        expire(rig, LATER)
        assert "cases" not in rig.stored()


def test_events_that_come_after_the_erasure_in_any_order_leave_nothing(rig):
    for seed in range(12):
        rig.wipe()
        events = random.Random(seed).sample(HERS, len(HERS))
        for event in events[: seed % 4]:
            rig.send(event)
        erase(rig)
        rig.data.context.apply(CONTEXT)
        for event in events[seed % 4 :]:
            rig.send(event)
        assert traces_of_her(rig) == [], seed


def test_what_a_user_does_after_the_erasure_is_handled_as_usual(rig):
    rig.send(tip("old", ADVERT), tip("edited"))
    rig.send(tip("edited", "Closed now", hour=5, place="bar"))
    erase(rig, "ana", NOON + HOUR)
    [kept] = rig.data.tips.export("ana")
    assert (kept["tip_id"], kept["earlier_versions"]) == ("edited", [])
    # Revision 2 closed the erased tip in the queue.
    assert brief(rig.send(tip("old", ADVERT, hour=2))) == [(3, "model", "review")]


def test_retention_removes_old_tips_and_a_replay_does_not_bring_them_back(start):
    rig, fresh = start(), start(store="fresh")
    old, new = [tip("a", ADVERT), tip("b"), tip("c", place="zoo")], tip("c", ABUSE, hour=5)
    rig.send(*old)
    rig.send(new)
    expire(rig, NOON + HOUR)
    assert (rig.queue[-1]["tip_id"], rig.queue[-1]["status"]) == ("a", "closed")
    assert rig.send(*old, Reaction("a", NOON, 1), verdict("a", "pollution", 9)) == []
    assert rig.metric("tips_refused_total") == 3
    fresh.send(new)
    assert rig.stored()["windows"] == fresh.stored()["windows"]
    assert list(rig.stored()["cases"]) == [tip_key("c")]
    assert b"zoo" not in rig.stored()["cases"][tip_key("c")]


def test_an_edit_of_an_expired_tip_outranks_its_old_labels(rig):
    rig.send(tip("t"), verdict("t", "non_spam"))
    expire(rig, NOON + HOUR)
    assert brief(rig.send(tip("t", ADVERT, hour=2))) == [(3, "model", "review")]


def test_export_has_the_users_tips_totals_and_ties_with_their_times(start):
    rig = start(CONTEXT)
    rig.send(*HERS, *OTHERS)
    exported = json.loads(json.dumps(rig.data.export("ursula"), allow_nan=False))
    tips = {each["tip_id"]: each for each in exported["moderation"]}
    assert list(tips) == ["hers-3", "hers-2", "hers-1", "hers-4"]
    assert tips["hers-1"]["reactions"]["abuse"] == {"value": 5, "time": to_rfc3339(NOON + HOUR)}
    assert tips["hers-1"]["features"]["user_photos"] == 3
    assert tips["hers-2"]["verdicts"][0]["time"] == to_rfc3339(NOON + 3 * HOUR)
    assert (tips["hers-3"]["deleted"], tips["hers-3"]["text"]) == (True, None)
    assert exported["context"]["totals"]["tips"] == {"value": 2, "time": to_rfc3339(NOON)}
    assert sorted(tie["type"] for tie in exported["context"]["follows"]) == [
        "follow",
        "follow",
        "unfollow",
    ]
    assert (rig.data.tips.latest("ursula"), rig.data.context.latest("ursula")) == (
        NOON + 3 * HOUR,
        NOON,
    )
