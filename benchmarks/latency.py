"""How long a tip waits for its label, and a check-in for the gauges, at a steady rate."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
from confluent_kafka import OFFSET_BEGINNING, Producer

from benchmarks.measure import Comparison, Figure
from benchmarks.stage import Stage, local_kafka
from placeguard.events import CheckIn
from placeguard.simulation import City, simulate_city
from placeguard.store.context import ContextStore
from placeguard.stream.clients import address, make_consumer
from placeguard.stream.codec import encode
from placeguard.topics import Record, Topic
from placeguard_services.pipeline.inputs import Inputs
from tests.deployment import eventually

RATE, WARM_UP_SECONDS = 1000, 5


def run(scale: float = 1.0) -> list[Comparison | Figure]:
    city = simulate_city(5000, 200_000, RATE * (WARM_UP_SECONDS + round(30 * scale)), seed=9)
    with local_kafka() as kafka:
        with Stage(kafka) as stage:
            waits = _label_waits(stage, city)[RATE * WARM_UP_SECONDS :]
        with Stage(kafka, regions=[str(city.region)]) as stage:
            delays = _gauge_delays(stage, city, trials=round(50 * scale))
    return [
        Figure("tip_to_label_median", 1000 * np.median(waits), "ms"),
        Figure("tip_to_label_p99", 1000 * np.quantile(waits, 0.99), "ms", 50),
        Figure("checkin_to_gauge_worst", max(delays), "s", 2),
    ]


def _label_waits(stage: Stage, city: City) -> list[float]:
    """Counted from when each tip was due, so a producer that falls behind hides nothing."""
    settings = stage.settings()
    ContextStore(stage.database()).apply(city.context)
    stage.start("tip-classifier").wait_until_ready()
    producer, topic = (
        Producer({"bootstrap.servers": settings.kafka, "log_level": 2}),
        settings.topic_name(Topic.TIPS),
    )
    values, labelled = list(map(encode, city.tips)), {}
    started = time.perf_counter() + 1

    def produce() -> None:
        for number, (tip, value) in enumerate(zip(city.tips, values, strict=True)):
            time.sleep(max(0, started + number / RATE - time.perf_counter()))
            producer.produce(topic, value, tip.user_id)
        producer.flush()

    with closing(make_consumer(settings, "latency")) as consumer, ThreadPoolExecutor() as pool:
        partitions = stage.broker.partitions([Topic.TIP_LABELS])
        consumer.assign([address(settings, p, OFFSET_BEGINNING) for p in partitions])
        pool.submit(produce)
        while len(labelled) < len(values):
            message = consumer.poll(30)
            assert message, "labels have stopped coming"
            labelled.setdefault(message.key().decode(), time.perf_counter())
    return [labelled[tip.tip_id] - started - n / RATE for n, tip in enumerate(city.tips)]


def _gauge_delays(stage: Stage, city: City, trials: int) -> list[float]:
    """The attacks run meanwhile, as they do by default."""
    stage.start("profile-updater")
    risk = stage.start("risk-worker")
    stage.publisher.send(Inputs(city.checkins).checkin_records())
    visits = city.checkins["user_id"].value_counts(sort=True)
    counted = visits.filter(visits["count"] > 10)["count"].sum()
    eventually(lambda: risk.metric("placeguard_population_checkins") == counted)

    def complexity() -> float | None:
        return risk.metric("placeguard_complexity_ratio", model="multinomial")

    delays = []
    for trial in range(trials):
        visit = CheckIn(
            visits[0, 0], city.checkins[0, "place_id"], trial, city.region.lat, city.region.lon
        )
        time.sleep(0.3)
        before, sent = complexity(), time.perf_counter()
        stage.publisher.send([Record(Topic.CHECKINS, None, encode(visit))])
        eventually(lambda before=before: complexity() != before)
        delays.append(time.perf_counter() - sent)
    return delays
