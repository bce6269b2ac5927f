"""Real Kafka and Redis, and the cost to a consumer process of a backlog of events."""

import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import psutil

from benchmarks.measure import REPEATS, ROOT, Cost, peak_mib, peer_python
from placeguard.local.kafka import LocalKafka
from placeguard.local.processes import Child
from placeguard.local.redis import LocalRedis
from placeguard.stream.publisher import Publisher
from placeguard.topics import Record, Topic
from tests.deployment import Deployment, eventually

WARM_UP_EVENTS = 2000


class Stage(Deployment):
    """Default settings, on topics and a Redis of its own."""

    def __init__(self, kafka: LocalKafka, **options: object) -> None:
        folder = Path(tempfile.mkdtemp(dir=kafka.folder))
        self.redis = LocalRedis(folder)
        self.redis.start()
        defaults = {"redis_shards": 64, "kafka_options": {}}
        super().__init__(kafka.address, self.redis.url, folder, **defaults | options)
        self.callback(self.redis.child.kill)
        self.publisher = Publisher(self.settings())

    def start_peer(self, python: Path | str, module: str, *arguments: object) -> Child:
        """A peer takes its addresses, topics and group from the same variables as a worker."""
        command = [str(python), "-m", f"benchmarks.peers.{module}", *map(str, arguments)]
        peer = Child(module, command, self.folder / f"{module}.log", self.environment())
        self.callback(peer.kill)
        return peer

    def drain(self, consumer: Child, worker: str, topic: Topic) -> None:
        consumer.wait_until(lambda: eventually(lambda: [self.caught_up(worker, topic)])[0], 900)

    def backlog_cost(self, consumer: Child, worker: str, records: Sequence[Record]) -> Cost:
        """What it costs from when all but the first records lie waiting until they are committed.

        The first ones warm the consumer up, and it is suspended while the others are produced.
        """
        topic = records[0].topic
        self.publisher.send(records[:WARM_UP_EVENTS])
        self.drain(consumer, worker, topic)
        process, redis = (psutil.Process(c.process.pid) for c in (consumer, self.redis.child))
        process.suspend()
        self.publisher.send(islice(records, WARM_UP_EVENTS, None))
        wall, cpu, redis_cpu = time.perf_counter(), cpu_seconds(process), cpu_seconds(redis)
        process.resume()
        self.drain(consumer, worker, topic)
        return Cost(
            time.perf_counter() - wall,
            cpu_seconds(process) - cpu,
            peak_mib(process.pid),
            cpu_seconds(redis) - redis_cpu,
        )


def quix_python() -> Path:
    overrides = Path(__file__).with_name("peers") / "quix.overrides"
    return peer_python(
        "quix", "quixstreams==3.28.*", f"--override={overrides}", f"--editable={ROOT}"
    )


def cpu_seconds(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


@contextmanager
def local_kafka() -> Iterator[LocalKafka]:
    with tempfile.TemporaryDirectory() as folder, LocalKafka(Path(folder)) as kafka:
        yield kafka


def in_turns(sides: Iterable[Callable[[], Cost]]) -> list[Cost]:
    """Each side's median. They take turns, so that a slow spell of the machine hits all alike."""
    sides = list(sides)
    rounds = [[side() for side in sides] for _ in range(REPEATS)]
    return [Cost.median(list(costs)) for costs in zip(*rounds, strict=True)]
