"""The embedded broker, a private Redis and the three workers."""

import json
import os
import secrets
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any, Self

from confluent_kafka import Producer

from placeguard.errors import PlaceguardError
from placeguard.local.processes import Child, free_port
from placeguard.local.redis import LocalRedis
from placeguard.settings import Settings
from placeguard.store.database import Database
from placeguard.stream.broker import Broker
from placeguard.topics import Topic
from placeguard_services.workers import Worker


class Stack(ExitStack):
    """Of the operator's settings it keeps those about results, and none about their servers."""

    def __init__(self, folder: Path, settings: Settings) -> None:
        super().__init__()
        self._folder, self._wanted = folder, settings
        self.workers: dict[Worker, Child] = {}
        self.ports: dict[Worker, int] = {}

    def __enter__(self) -> Self:
        self._redis = self.enter_context(LocalRedis(self._folder, "save 60 1"))
        self.callback(self._stop_workers)
        # librdkafka's test cluster lives as long as the client that made it.
        self._cluster = Producer({"test.mock.num.brokers": 1, "log_level": 2})
        for topic in Topic:
            [server] = self._cluster.list_topics(topic, timeout=10).brokers.values()

        if not (key := self._folder / "erasure.key").exists():
            key.write_text(secrets.token_hex(32))
        wanted = self._wanted.model_dump(mode="json")
        engine = self._wanted.worker.engine
        # The embedded broker answers a fetch only when its wait is over, and admits a member of a
        # classic group only after three seconds.
        quick = {"fetch.wait.max.ms": 10, "group.protocol": "consumer"}
        self._values: dict[str, Any] = {
            "kafka": f"{server.host}:{server.port}",
            "kafka_options": quick if engine == "native" else {},
            "redis": self._redis.url,
            "redis_shards": 16,
            "erasure_key_file": str(key),
            "regions": wanted["regions"],
            "worker": {"engine": engine, "commit_seconds": 0.03},
            "moderation": wanted["moderation"],
            "risk": wanted["risk"] | {"attack_on_request": True},
        }
        self.settings = Settings(**self._values, console=self._wanted.console)
        self.database = Database.open(self.settings)
        self.broker = Broker(self.settings)
        return self

    def start(self, *workers: Worker, at: str = "earliest") -> None:
        for worker in workers:
            self.ports[worker] = port = free_port()
            values = self._values | {"worker": self._values["worker"] | {"port": port, "start": at}}
            self.workers[worker] = Child(
                f"the {worker}",
                [sys.executable, "-P", "-m", __package__, worker],
                self._folder / f"{worker}.log",
                os.environ | {"RUN_SETTINGS": json.dumps(values)},
            )

    def get(self, worker: Worker, path: str) -> str | None:
        """A worker's page, or None if it does not answer with one."""
        connection = HTTPConnection("127.0.0.1", self.ports[worker], timeout=30)
        try:
            connection.request("GET", path)
            response = connection.getresponse()
            return response.read().decode() if response.status == 200 else None
        except (OSError, HTTPException):
            return None
        finally:
            connection.close()

    def wait_until(self, done: Callable[[], object]) -> None:
        """There is no deadline, as a large input may take long; a stuck worker ends the wait."""
        probe_at = time.monotonic() + self.settings.worker.stuck_seconds
        while not done():
            for child in (self._redis.child, *self.workers.values()):
                child.check()
            if time.monotonic() > probe_at:
                for worker, child in self.workers.items():
                    if not self.get(worker, "/readyz"):
                        raise PlaceguardError(f"the {worker} is stuck; see {child.log}")
                probe_at = time.monotonic() + self.settings.worker.stuck_seconds
            time.sleep(0.01)

    def _stop_workers(self) -> None:
        for child in self.workers.values():
            child.process.terminate()
        for child in self.workers.values():
            child.stop(seconds=3)
