"""One suite for both engines, on real Kafka and Redis, with a handler that is easy to follow."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from confluent_kafka import TopicPartition
from confluent_kafka.admin import AdminClient
from prometheus_client import CollectorRegistry
from redis import ConnectionError as RedisConnectionError

from placeguard.local.redis import LocalRedis
from placeguard.store.database import Database
from placeguard.stream.handler import Handler, Resources
from placeguard.stream.processor import Processor
from placeguard.topics import Record, Topic
from tests.deployment import eventually

WORKER = "tip-classifier"


class Echo(Handler):
    """Adds each tip's id to a set in Redis, and sends it on."""

    name, port, reads, writes = WORKER, 0, (Topic.TIPS,), (Topic.TIP_LABELS,)

    def __init__(self, resources):
        super().__init__(resources)
        self.key = resources.database.key(0, "seen")
        self.before_write = lambda: None

    def handle(self, batch):
        self.before_write()
        ids = [tip.tip_id for tip in batch[Topic.TIPS]]
        self.resources.database.pipeline(("SADD", self.key, id_) for id_ in ids)
        return [Record(Topic.TIP_LABELS, id_.encode(), id_.encode()) for id_ in ids]


class Running:
    def __init__(self, deployment, pool, settings):
        self.registry = CollectorRegistry()
        self.handler = Echo(Resources(settings, Database.open(settings), self.registry, {}))
        self.processor = Processor(self.handler, deployment.broker)
        self.done = pool.submit(self.processor.run)

    def wait_until(self, condition):
        eventually(lambda: (self.done.done() and self.done.result()) or condition())
        return self

    def ready(self):
        return self.wait_until(lambda: self.processor.unready() is None)

    def stop(self):
        self.processor.stop()
        self.done.result(60)

    def seen(self):
        return {
            id_.decode()
            for id_ in self.handler.resources.database.client.smembers(self.handler.key)
        }

    def metric(self, name, **labels):
        return self.registry.get_sample_value(f"placeguard_{name}", {"worker": WORKER, **labels})


@pytest.fixture(params=["native", "faust"])
def start(request, deployment):
    with ThreadPoolExecutor() as pool, ExitStack() as stops:

        def start(worker=(), **options):
            worker = {"engine": request.param, "commit_seconds": 0.05, **dict(worker)}
            running = Running(deployment, pool, deployment.settings(worker=worker, **options))
            stops.callback(running.processor.stop)
            return running

        yield start


def tips(*numbers):
    return [{"tip_id": f"t{n}", "text": "fine"} for n in range(*numbers)]


def ids(*numbers):
    return {f"t{n}" for n in range(*numbers)}


def labelled(deployment):
    return sorted(record.value.decode() for record in deployment.consume(Topic.TIP_LABELS))


def caught_up(deployment):
    return lambda: deployment.caught_up(WORKER, Topic.TIPS)


def admin(deployment):
    return AdminClient({"bootstrap.servers": deployment.options["kafka"]})


def test_new_group_starts_at_the_earliest_event_and_resumes_after_a_stop(deployment, start):
    deployment.produce(Topic.TIPS, tips(500))
    start().wait_until(caught_up(deployment)).stop()
    deployment.produce(Topic.TIPS, tips(500, 600))
    start().wait_until(caught_up(deployment))
    assert labelled(deployment) == sorted(ids(600))


def test_start_latest_skips_what_came_before(deployment, start):
    deployment.produce(Topic.TIPS, tips(10))
    worker = start({"start": "latest"}).ready()
    deployment.produce(Topic.TIPS, tips(10, 20))
    assert worker.wait_until(caught_up(deployment)).seen() == ids(10, 20)


def test_bad_event_goes_to_dead_letters_and_its_neighbours_carry_on(deployment, start):
    huge = b'{"text": "%s"}' % (b"x" * 300_000)
    deployment.produce(Topic.TIPS, [*tips(2), b"{oops", None, huge, *tips(2, 4)], partition=1)
    worker = start().wait_until(caught_up(deployment))
    letters = {dict(r.headers)["offset"]: r for r in deployment.consume(Topic.DEAD_LETTERS)}
    headers = dict(letters[b"2"].headers)
    assert labelled(deployment) == sorted(ids(4))
    assert (letters[b"2"].value, headers["reason"], headers["partition"]) == (
        b"{oops",
        b"invalid_json",
        b"1",
    )
    assert dict(letters[b"3"].headers)["reason"] == b"null_value"
    assert dict(letters[b"4"].headers)["truncated"] == b"true"
    assert worker.metric("dead_letters_total", reason="too_large") == 1


def test_redis_failure_commits_nothing_until_it_is_over(deployment, start):
    def fail():
        raise RedisConnectionError("down")

    worker = start().ready()
    worker.handler.before_write = fail
    deployment.produce(Topic.TIPS, tips(20))
    name = deployment.options["topics"]["tips"]
    worker.wait_until(lambda: worker.metric("consumer_lag_events", topic=name) == 20)
    worker.wait_until(lambda: worker.metric("retries_total", dependency="redis") >= 3)
    assert deployment.committed(WORKER, Topic.TIPS) == 0
    assert worker.processor.unready() == "cannot use Redis: down"
    assert worker.processor.unhealthy() is None

    worker.handler.before_write = lambda: None
    worker.wait_until(caught_up(deployment))
    assert labelled(deployment) == sorted(ids(20))
    assert deployment.consume(Topic.DEAD_LETTERS) == []


def test_outage_longer_than_the_poll_interval_ends_with_the_backlog_read(deployment, start):
    """The backlog is more than an engine buffers, so it stops fetching and loses its group."""
    options = {"session.timeout.ms": 2000, "heartbeat.interval.ms": 200}
    worker = start({"batch_size": 500}, kafka_options=options | {"max.poll.interval.ms": 2000})
    release, client = threading.Event(), admin(deployment)
    worker.ready().handler.before_write = lambda: release.wait(60)
    deployment.produce(Topic.TIPS, tips(12_000))
    group = deployment.settings().group_id(WORKER)
    eventually(lambda: not client.describe_consumer_groups([group])[group].result().members)
    release.set()
    assert worker.wait_until(caught_up(deployment)).seen() == ids(12_000)


def test_failed_delivery_commits_nothing(deployment, start):
    worker = start().ready()
    worker.handler.handle = lambda batch: [Record(Topic.TIP_LABELS, None, b"x" * 2_000_000)]
    deployment.produce(Topic.TIPS, tips(5))
    worker.wait_until(lambda: worker.metric("retries_total", dependency="kafka") >= 2).stop()
    assert deployment.committed(WORKER, Topic.TIPS) == 0


def test_handler_fault_ends_the_worker_and_commits_nothing(deployment, start):
    worker = start().ready()
    worker.handler.before_write = lambda: 1 / 0
    deployment.produce(Topic.TIPS, tips(5))
    assert isinstance(worker.done.exception(60), ZeroDivisionError)
    assert deployment.committed(WORKER, Topic.TIPS) == 0


def test_stop_drains_the_batch_in_hand_and_a_stuck_loop_is_unhealthy(deployment, start):
    worker = start({"commit_seconds": 1000, "stuck_seconds": 1}).ready()
    entered, release = threading.Event(), threading.Event()
    worker.handler.before_write = lambda: (entered.set(), release.wait(60))
    deployment.produce(Topic.TIPS, tips(5), partition=0)
    worker.wait_until(lambda: entered.is_set() and worker.processor.unhealthy())
    worker.processor.stop()
    release.set()
    worker.stop()
    assert deployment.committed(WORKER, Topic.TIPS) == len(labelled(deployment)) > 0


def test_flood_pauses_its_partition_alone_until_it_has_rested(deployment, start):
    deployment.produce(Topic.TIPS, [b"bad"] * 30 + tips(5), partition=0)
    worker, name = start({"flood_events": 20}), deployment.options["topics"]["tips"]
    worker.wait_until(lambda: worker.metric("paused_partitions", topic=name) == 1)
    deployment.produce(Topic.TIPS, tips(5, 10), partition=1)
    worker.wait_until(lambda: deployment.committed(WORKER, Topic.TIPS) == 25).stop()
    assert (worker.seen(), len(deployment.consume(Topic.DEAD_LETTERS))) == (ids(5, 10), 20)

    worker = start({"flood_events": 6, "flood_pause_seconds": 0.5})
    assert worker.wait_until(caught_up(deployment)).seen() == ids(10)
    assert len(deployment.consume(Topic.DEAD_LETTERS)) == 30


def test_redis_that_comes_back_older_is_repaired_from_kafka(deployment, start, tmp_path):
    with LocalRedis(tmp_path / "redis") as redis:
        deployment.produce(Topic.TIPS, tips(10))
        worker = start(redis=redis.url).wait_until(caught_up(deployment))
        worker.handler.resources.database.client.save()
        deployment.produce(Topic.TIPS, tips(10, 20))
        worker.wait_until(caught_up(deployment))
        redis.child.kill()
        redis.start()
        worker.wait_until(lambda: worker.seen() == ids(20))
        assert worker.metric("rewinds_total") == 1
        worker.stop()


def test_events_that_expired_unread_are_counted_as_lost(deployment, start):
    name = deployment.options["topics"]["tips"]
    deployment.produce(Topic.TIPS, tips(5), partition=0)
    start().wait_until(caught_up(deployment)).stop()
    deployment.produce(Topic.TIPS, tips(5, 20), partition=0)
    client = admin(deployment)
    [deletion] = client.delete_records([TopicPartition(name, 0, 12)]).values()
    deletion.result()
    worker = start().wait_until(caught_up(deployment))
    assert worker.metric("lost_events_total", topic=name) == 7
    assert worker.seen() == ids(5) | ids(12, 20)


def test_topic_made_again_is_read_from_its_start(deployment, start):
    name, client = deployment.options["topics"]["tips"], admin(deployment)
    deployment.produce(Topic.TIPS, tips(10), partition=0)
    worker = start().wait_until(caught_up(deployment))
    client.delete_topics([name])[name].result()
    worker.wait_until(lambda: name in (worker.processor.unready() or ""))
    deployment.broker.create_topics(2)
    deployment.produce(Topic.TIPS, tips(10, 40), partition=0)
    worker.wait_until(lambda: worker.seen() == ids(40))
    assert worker.metric("lost_events_total", topic=name) == 0


def test_two_copies_share_the_partitions(deployment, start):
    name = deployment.options["topics"]["tips"]
    first, second = start().ready(), start().ready()
    for partition in (0, 1):
        deployment.produce(Topic.TIPS, tips(partition * 50, partition * 50 + 50), partition)
    first.wait_until(caught_up(deployment))
    assert [w.metric("events_total", topic=name) for w in (first, second)] == [50, 50]
