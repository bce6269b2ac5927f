"""The faults. Each takes a rig, sends it at least one portion, and leaves it able to recover."""

import signal
import time
from contextlib import contextmanager
from functools import partial

from confluent_kafka.admin import AdminClient, AlterConfigOpType, ConfigEntry, ConfigResource
from redis import Redis

from placeguard.topics import Topic
from placeguard_services.workers import Worker
from tests.deployment import PARTITIONS, eventually
from tests.faults.rig import POLL_INTERVAL_SECONDS
from tests.faults.saboteur import STEPS

WRITERS = Worker.TIP_CLASSIFIER, Worker.PROFILE_UPDATER
IDLE_CONNECTION_SECONDS = 10
"""Kafka and Redis hang up on a client that is quiet for this long."""


def killed_after(worker, step, rig):
    rig.order(worker, step)
    assert rig.add_copy(worker).process.wait(30) == -signal.SIGKILL


def killed_at_random(worker, rig):
    with rig.load():
        rig.workers[worker].kill()
        rig.add_copy(worker)


def copy_joins_and_another_leaves(worker, rig):
    old = rig.add_copy(worker)
    with rig.load():
        rig.workers[worker].wait_until_ready()
    rig.verify()
    with rig.load():
        assert old.stop() == 0


def reply_lost(worker, rig):
    with _noticed(rig, worker, "redis"):
        rig.order(worker, "losing-a-reply")


def broker_killed(rig):
    with rig.load():
        rig.kafka.child.kill()
        rig.kafka.start()


def redis_back_older(rig):
    """It is saved, then takes a portion whose offsets are committed, and then is killed."""
    node = rig.rng.choice(rig.redis_nodes)
    _command(node, "SAVE")
    rig.redis_lost_writes = True
    with rig.load():
        pass
    rig.wait_until_idle()
    with rig.load():
        node.child.kill()
        node.start()


def redis_back_empty(rig):
    node = rig.rng.choice(rig.redis_nodes)
    rig.redis_lost_writes = True
    with rig.load():
        node.child.kill()
        (node.folder / "dump.rdb").unlink(missing_ok=True)
        node.start()


def redis_full(rig):
    node = rig.rng.choice(rig.redis_nodes)
    with _noticed(rig, Worker.PROFILE_UPDATER, "redis"), rig.load():
        _command(node, "CONFIG", "SET", "maxmemory", 1)
    _command(node, "CONFIG", "SET", "maxmemory", 0)


def redis_stalled(rig):
    process = rig.rng.choice(rig.redis_nodes).child.process
    with rig.load():
        process.send_signal(signal.SIGSTOP)
        time.sleep(POLL_INTERVAL_SECONDS + 3)
        process.send_signal(signal.SIGCONT)


def delivery_refused(worker, topic, rig):
    _limit_batches(rig, topic, 10)
    with _noticed(rig, worker, "kafka"), rig.load():
        pass
    _limit_batches(rig, topic, 1_048_588)


def topic_made_again(topic, rig):
    """What an incoming topic holds unread is gone for good, so that one is read to its end."""
    if topic is Topic.PROFILE_UPDATES:
        with rig.load():
            _make_again(rig, topic)
    else:
        _make_again(rig, topic)
        with rig.load():
            pass


def idle_spell(rig):
    time.sleep(1.5 * IDLE_CONNECTION_SECONDS)
    with rig.load():
        pass


@contextmanager
def _noticed(rig, worker, dependency):
    """Wait, after the block, for proof that the fault has struck."""
    retries = partial(rig.workers[worker].metric, "placeguard_retries_total", dependency=dependency)
    before = retries()
    yield
    eventually(lambda: retries() > before)


def _command(node, *words):
    with Redis.from_url(node.url) as client:
        client.execute_command(*words)


def _limit_batches(rig, topic, size):
    admin = AdminClient({"bootstrap.servers": rig.kafka.address})
    entry = ConfigEntry("max.message.bytes", str(size), incremental_operation=AlterConfigOpType.SET)
    resource = ConfigResource("topic", rig.options["topics"][topic], incremental_configs=[entry])
    admin.incremental_alter_configs([resource])[resource].result()


def _make_again(rig, topic):
    admin, name = (
        AdminClient({"bootstrap.servers": rig.kafka.address}),
        rig.options["topics"][topic],
    )
    admin.delete_topics([name])[name].result()
    eventually(lambda: rig.broker.create_topics(PARTITIONS))


FAULTS = {
    # First, while Kafka still has every event.
    "Redis back empty": redis_back_empty,
    **{f"{w} killed after {s}": partial(killed_after, w, s) for w in Worker for s in STEPS},
    **{f"{w} killed half-writing": partial(killed_after, w, "half-writing") for w in WRITERS},
    **{f"{w} killed at random": partial(killed_at_random, w) for w in Worker},
    **{f"{w} joins and leaves": partial(copy_joins_and_another_leaves, w) for w in Worker},
    **{f"{w} loses a reply": partial(reply_lost, w) for w in WRITERS},
    "labels refused": partial(delivery_refused, Worker.TIP_CLASSIFIER, Topic.TIP_LABELS),
    "updates refused": partial(delivery_refused, Worker.PROFILE_UPDATER, Topic.PROFILE_UPDATES),
    "broker killed": broker_killed,
    "Redis back older": redis_back_older,
    "Redis full": redis_full,
    "Redis stalled": redis_stalled,
    "idle spell": idle_spell,
    "checkins made again": partial(topic_made_again, Topic.CHECKINS),
    "profile-updates made again": partial(topic_made_again, Topic.PROFILE_UPDATES),
}
