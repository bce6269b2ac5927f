"""A deployment under load, and the comparison of what it holds with a recomputation."""

import random
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from datetime import datetime
from zoneinfo import ZoneInfo

from msgspec import json
from redis.exceptions import RedisClusterException, RedisError

from placeguard.moderation.behaviour.keys import tip_key
from placeguard.store import listings
from placeguard.store.profiles import ProfileStore
from placeguard.stream.engine import KafkaOutageError
from placeguard.stream.publisher import Publisher
from placeguard.stream.reader import Reader
from placeguard.topics import Topic
from placeguard_services.workers import Worker
from tests.deployment import Deployment, eventually
from tests.privacy.census_oracle import expected_figures

POLL_INTERVAL_SECONDS = 6
_SABOTEUR = [sys.executable, "-m", "tests.faults.saboteur"]
_CHUNKS = 20


class Rig(Deployment):
    def __init__(self, kafka, redis_nodes, folder, workload, engine, seed=0):
        quick = {
            "session.timeout.ms": 3000,
            "heartbeat.interval.ms": 300,
            "max.poll.interval.ms": POLL_INTERVAL_SECONDS * 1000,
        }
        super().__init__(
            kafka.address,
            redis_nodes[0].url,
            folder,
            regions=[str(workload.region)],
            kafka_options=quick,
            redis_timeout_seconds=POLL_INTERVAL_SECONDS + 1,
            worker={"engine": engine, "commit_seconds": 0.1},
            risk={"attack_on_request": True},
        )
        self.kafka, self.redis_nodes, self.workload = kafka, redis_nodes, workload
        self.rng = random.Random(seed)
        self._database = self.database()
        self._publisher = Publisher(self.settings())
        outputs = [Topic.TIP_LABELS, Topic.MODERATION_QUEUE, Topic.DEAD_LETTERS]
        self._reader = self.enter_context(closing(Reader(self.settings(), self.broker, outputs)))
        self._latest = {Topic.TIP_LABELS: {}, Topic.MODERATION_QUEUE: {}}
        self._dead = set()
        self.redis_lost_writes = False
        self.workers = {worker: self.start(worker, program=_SABOTEUR) for worker in Worker}
        for process in self.workers.values():
            process.wait_until_ready()

    def environment(self, **options):
        return super().environment(**options) | {"ORDERS": str(self.folder)}

    def add_copy(self, worker):
        """Start another copy of a worker, and return the one that it takes over from."""
        old, self.workers[worker] = self.workers[worker], self.start(worker, program=_SABOTEUR)
        return old

    @contextmanager
    def load(self):
        """Send a portion over a second or two, and enter the block some way into it."""
        records = self.workload.next_portion()
        with ThreadPoolExecutor(1) as pool:
            sending = pool.submit(self._send, records)
            time.sleep(self.rng.uniform(0.05, 0.4))
            yield
            sending.result()

    def _send(self, records):
        for first in range(_CHUNKS):
            eventually(lambda chunk=records[first::_CHUNKS]: self._publisher.send(chunk) or True)
            time.sleep(0.05)

    def order(self, worker, mishap):
        """Send a portion, during which the worker meets the mishap."""
        order = self.folder / f"{worker}.{mishap}"
        order.touch()
        with self.load():
            eventually(lambda: not order.exists())

    def wait_until_idle(self):
        for worker in Worker:
            eventually(lambda w=worker: self._alive() and self.caught_up(w, *w.handler().reads))

    def _alive(self):
        for process in self.workers.values():
            process.check()
        return True

    def verify(self, patience=60):
        """Raise unless everything equals a recomputation. A repair may take a moment to start."""
        deadline = time.monotonic() + patience
        while True:
            self.wait_until_idle()
            try:
                checkins = self.workload.checkins()
                self._verify_profiles(checkins)
                self._verify_tips()
                self._verify_risk(checkins)
                self.redis_lost_writes = False
                return
            except (AssertionError, KafkaOutageError, RedisError, RedisClusterException):
                if time.monotonic() >= deadline:
                    raise
                time.sleep(0.5)

    def _verify_profiles(self, checkins):
        region = self.workload.region
        store, zone = ProfileStore(self._database, [region]), ZoneInfo(region.timezone)
        stored = {
            row
            for shard in range(self._database.shards)
            for page in store.read(region.name, shard)
            for row in zip(page.user_id, page.place_id, page.time, strict=True)
        }
        _same("check-ins", stored, checkins)
        counted = {
            (user, place, slot): count
            for users in store.users()
            for user in users
            for histograms in store.profile(user).values()
            for slot, places in histograms.slots.items()
            for place, count in places.items()
        }
        recounted = Counter(
            (user, place, datetime.fromtimestamp(time // 1000, zone).hour // 6)
            for user, place, time in checkins
        )
        _same("histogram bins", counted.items(), recounted.items())

    def _verify_tips(self):
        for topic, message in self._reader.read_to_end():
            if topic is Topic.DEAD_LETTERS:
                self._dead.add(message.value())
                continue
            record, latest = json.decode(message.value()), self._latest[topic]
            if record["revision"] >= latest.get(record["tip_id"], record)["revision"]:
                latest[record["tip_id"]] = record
        _same("dead letters", self._dead, self.workload.bad)
        tips, labels = self.workload.tip_ids(), self._latest[Topic.TIP_LABELS]
        _same("labels", labels.keys() & tips, tips)
        decided = {tip for tip in tips if labels[tip]["source"] == "moderator"}
        _same("verdicts", decided, self.workload.decided & tips)
        waiting = {tip for tip in tips if labels[tip]["action"] == "review"}
        if self.redis_lost_writes:
            # An erasure cannot close a tip that Redis has lost, as the operations page says.
            for erased in self._latest[Topic.MODERATION_QUEUE].keys() - tips:
                del self._latest[Topic.MODERATION_QUEUE][erased]
        announced = self._latest[Topic.MODERATION_QUEUE].values()
        _same("open records", {r["tip_id"] for r in announced if r["status"] == "open"}, waiting)
        queued = listings.read(self._database, [listings.queue(None)], len(tips)).keys
        _same("queued tips", Counter(queued).items(), Counter(map(tip_key, waiting)).items())

    def _verify_risk(self, checkins):
        """The gauges of all running copies are summed, so a doubled one is wrong."""

        def gauge(name, **labels):
            values = [process.metric(f"placeguard_{name}", **labels) for process in self.processes]
            return sum(filter(None, values))

        counts = ("users", "excluded_users", "places", "checkins")
        shown = {name: gauge(f"population_{name}") for name in counts}
        shown |= {m: gauge("complexity_ratio", model=m) for m in ("multinomial", "temporal")}
        expected = expected_figures(checkins, self.workload.region, 11)
        assert shown == expected, f"the risk gauges show {shown}, not {expected}"


def _same(what, found, expected):
    missing, extra = len(expected - found), len(found - expected)
    assert not missing + extra, f"of {len(expected)} {what}, {missing} are lost, {extra} are extra"
