"""A crash at any call to Redis, and other workers at the same cases."""

from contextlib import suppress
from itertools import count
from threading import current_thread, main_thread

from redis.exceptions import ConnectionError as RedisConnectionError

from placeguard.events import Erasure, Reaction
from placeguard.store.database import Database
from tests.tip_classifier.samples import ABUSE, ADVERT, NOON, brief, deletion, tip, verdict

EARLIER = [tip("edited", ADVERT), tip("deleted", ABUSE, "bo"), tip("reported", user="cy")]
BATCH = [
    *(tip(f"t{n}", ADVERT if n % 2 else ABUSE, f"user{n % 3}", n / 10) for n in range(12)),
    tip("edited", hour=1),
    deletion("deleted"),
    Reaction("reported", NOON, abuse=4),
    verdict("t1", "non_spam", 2),
]


def interrupt(rig, step, action):
    """Run `action` after so many script calls. Returns a list that says whether it came to that."""
    calls, happened = count(), []

    def run(script, wanted):
        replies = []
        for call in wanted:
            replies += Database.run(rig.database, script, [call])
            if current_thread() is main_thread() and next(calls) == step:
                happened.append(True)
                action()
        return replies

    rig.database.run = run
    return happened


def crash():
    raise RedisConnectionError


def final(records):
    return {r["tip_id"]: r for r in sorted(records, key=lambda record: record["revision"])}


def state(rig):
    features = {user: rig.data.tips.export(user) for user in ("user0", "user1", "user2")}
    return (
        final(rig.labels),
        final(rig.queue),
        sorted(rig.queued()),
        rig.stored()["windows"],
        {t["tip_id"]: t["features"] for tips in features.values() for t in tips},
    )


def test_a_crash_after_any_call_then_a_replay_ends_as_no_crash_does(start):
    rig = start(hide=True)
    rig.send(*EARLIER)
    rig.send(*BATCH)
    expected = state(rig)
    for step in count():
        rig.wipe()
        rig.send(*EARLIER)
        crashed = interrupt(rig, step, crash)
        with suppress(RedisConnectionError):
            rig.send(*BATCH)
        del rig.database.run
        if not crashed:
            break
        rig.send(*BATCH)
        assert state(rig) == expected, step
    assert step > 12


def test_two_workers_at_one_tip_never_make_one_revision_twice(start):
    one, other = start(), start()
    for step in count():
        one.wipe()
        other.wipe()
        one.send(tip("t"))
        raced = interrupt(one, step, lambda: other.send(verdict("t", "pollution", 0.5)))
        one.send(tip("t", ADVERT, hour=1))
        del one.database.run
        if not raced:
            break
        labels = one.labels + other.labels
        assert all(a == b for a in labels for b in labels if a["revision"] == b["revision"])
        assert brief(final(labels).values())[0][1:] == ("model", "review")
        assert (one.queued(), len(one.review.log().items)) == (["t"], 1)
    assert step > 3


def test_two_workers_keep_each_others_entries_in_shared_windows(start):
    one, other = start(), start()
    ours, theirs = tip("a", ADVERT, hour=2), tip("b", ADVERT, hour=1)
    one.send(ours, theirs)
    expected = one.stored()["windows"]
    for step in count():
        one.wipe()
        raced = interrupt(one, step, lambda: other.send(theirs))
        one.send(ours)
        del one.database.run
        if not raced:
            break
        assert one.stored()["windows"] == expected


def test_an_erasure_at_any_moment_of_a_batch_leaves_only_tombstones(start):
    worker, eraser = start(), start()
    events = [tip("a", ADVERT), tip("b", ABUSE), verdict("b", "pollution"), Reaction("a", NOON, 1)]

    def erase():
        eraser.data.erase(Erasure("ana", NOON + 10**9))
        eraser.data.tips.delivered()

    for step in count():
        worker.wipe()
        raced = interrupt(worker, step, erase)
        worker.send(*events)
        del worker.database.run
        if not raced:
            break
        assert worker.stored().keys() == {"erased", "erased-tips"}, step
    assert step > 6


def test_an_erasure_that_crashes_at_any_call_is_finished_by_its_replay(rig):
    erasure = Erasure("ana", NOON + 10**9)
    for step in count():
        rig.wipe()
        rig.send(tip("a", ADVERT), tip("b", ABUSE))
        crashed = interrupt(rig, step, crash)
        with suppress(RedisConnectionError):
            rig.data.erase(erasure)
        del rig.database.run
        if not crashed:
            break
        rig.collect(rig.data.erase(erasure))
        rig.data.tips.delivered()
        assert {record["status"] for record in final(rig.queue).values()} == {"closed"}
        assert rig.stored().keys() == {"erased", "erased-tips"}, step
    assert step > 6
