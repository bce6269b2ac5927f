"""An operator's Placeguard on real servers, seen from outside through kafka-python and HTTP."""

import json
import os
import secrets
import subprocess
import sys
import time
from contextlib import ExitStack, closing
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

from kafka import KafkaConsumer, KafkaProducer, TopicPartition
from prometheus_client.parser import text_string_to_metric_families

from placeguard.local.processes import Child, free_port
from placeguard.settings import load_settings
from placeguard.store.database import Database
from placeguard.stream.broker import Broker
from placeguard.stream.engine import KafkaOutageError
from placeguard.topics import Topic

PLACEGUARD = [sys.executable, "-m", "placeguard_services"]
PARTITIONS = 2
QUICK_GROUPS = {"group.min.session.timeout.ms": 1000}
"""Lets a broker notice a dead group member within seconds."""


def eventually(condition, seconds=90):
    """Wait until `condition()` is truthy, and return it. A broker may be busy meanwhile."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            if result := condition():
                return result
        except KafkaOutageError as error:
            result = error
        assert time.monotonic() < deadline, f"still {result!r} after {seconds} s"
        time.sleep(0.05)


def get(port, path):
    """The status and text of a page on loopback; status 0 if nothing listens."""
    try:
        with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}{path}") as response:
            return response.status, response.read().decode()
    except HTTPError as error:
        return error.code, error.read().decode()
    except OSError:
        return 0, ""


class WorkerProcess(Child):
    def __init__(self, name, command, log, env):
        self.port = free_port()
        super().__init__(name, [*command, "--port", str(self.port)], log, env)

    def wait_until_ready(self):
        self.wait_until(lambda: get(self.port, "/readyz")[0] == 200)
        return self

    def metric(self, name, **labels):
        """The sum of the matching samples, or None if there is none."""
        families = text_string_to_metric_families(get(self.port, "/metrics")[1])
        values = [
            sample.value
            for family in families
            for sample in family.samples
            if sample.name == name and labels.items() <= sample.labels.items()
        ]
        return sum(values) if values else None


class Deployment(ExitStack):
    """Topics, groups and Redis keys under a name of their own. `options` are further settings."""

    def __init__(self, kafka, redis, folder, **options):
        super().__init__()
        self.folder, name = folder, secrets.token_hex(4)
        workers = ("tip_classifier", "profile_updater", "risk_worker")
        self.options = {
            "kafka": kafka,
            "redis": redis,
            "redis_prefix": name,
            "redis_shards": 8,
            "erasure_key": "a key that only tests use",
            "topics": {topic.value: f"{name}.{topic}" for topic in Topic},
            "groups": {worker: f"{name}.{worker}" for worker in workers},
            "kafka_options": {"session.timeout.ms": 6000, "heartbeat.interval.ms": 300},
        } | options
        self.broker = Broker(self.settings())
        self.broker.create_topics(PARTITIONS)
        self._producer = None
        self.processes = []

    def settings(self, **options):
        return load_settings(**self.options | options)

    def database(self):
        return Database.open(self.settings())

    def environment(self, **options):
        def spell(value):
            if isinstance(value, list):
                return ";".join(value)
            return json.dumps(value) if isinstance(value, dict) else str(value)

        values = self.options | options
        return os.environ | {f"PLACEGUARD_{k.upper()}": spell(v) for k, v in values.items()}

    def command(self, *arguments, check=True, **options):
        result = subprocess.run(
            [*PLACEGUARD, *map(str, arguments)],
            env=self.environment(**options),
            capture_output=True,
            text=True,
        )
        assert not check or result.returncode == 0, result.stderr
        return result

    def start(self, worker, *arguments, program=PLACEGUARD, **options):
        command = [*program, "worker", worker, *arguments]
        log = self.folder / f"{worker}-{secrets.token_hex(2)}.log"
        process = WorkerProcess(worker, command, log, self.environment(**options))
        self.callback(process.kill)
        self.processes = [p for p in self.processes if p.process.poll() is None] + [process]
        return process

    def produce(self, topic, values, partition=None):
        """Send events, each a dict or ready bytes."""
        if not self._producer:
            producer = KafkaProducer(bootstrap_servers=self.options["kafka"], linger_ms=5)
            self._producer = self.enter_context(closing(producer))
        name = self.options["topics"][topic]
        sent = [
            self._producer.send(
                name,
                json.dumps(v).encode() if isinstance(v, dict) else v,
                b"k" if v is None else None,
                partition=partition,
            )
            for v in values
        ]
        self._producer.flush()
        assert all(future.succeeded() for future in sent)

    def consume(self, topic):
        """Every record that the topic holds now."""
        name = self.options["topics"][topic]
        partitions = [TopicPartition(name, number) for number in range(PARTITIONS)]
        servers = self.options["kafka"]
        with closing(KafkaConsumer(bootstrap_servers=servers, fetch_max_wait_ms=20)) as consumer:
            consumer.assign(partitions)
            consumer.seek_to_beginning()
            ends, records = consumer.end_offsets(partitions), []
            while any(consumer.position(p) < ends[p] for p in partitions):
                records += [r for batch in consumer.poll(200).values() for r in batch]
        return records

    def committed(self, worker, topic):
        group = self.settings().group_id(worker)
        return sum(self.broker.committed(group, self.broker.partitions([topic])).values())

    def caught_up(self, worker, *topics):
        ends = self.broker.end_offsets(self.broker.partitions(topics))
        committed = self.broker.committed(self.settings().group_id(worker), ends)
        return all(committed.get(partition, 0) >= end for partition, end in ends.items())
