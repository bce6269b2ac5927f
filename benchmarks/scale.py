"""Cost, memory and restart time from 10,000 users to a million, at ten check-ins a user."""

import time
import uuid

import polars as pl
import psutil

from benchmarks.measure import Comparison, Figure, peak_mib
from benchmarks.stage import WARM_UP_EVENTS, Stage, cpu_seconds, local_kafka
from placeguard.local.kafka import LocalKafka
from placeguard.regions import Region
from placeguard.simulation import simulate_city
from placeguard.topics import Topic
from placeguard_services.pipeline.inputs import Inputs
from tests.deployment import eventually

UPDATER, RISK = "profile-updater", "risk-worker"


def run(scale: float = 1.0) -> list[Comparison | Figure]:
    small, large = (simulate_city(n, 10 * n, 0, seed=7) for n in (10_000, round(1e6 * scale)))
    with local_kafka() as kafka:
        few = _stream(kafka, small.checkins, small.region)
        many = _stream(kafka, large.checkins, large.region, restart=True)
        long_ids = _stream(kafka, _with_uuids(small.checkins), small.region)
    return [
        Figure("cpu_per_checkin_10k_users", few["cpu"], "µs"),
        Figure("cpu_per_checkin_1m_users", many["cpu"], "µs"),
        Figure("cpu_per_checkin_growth", many["cpu"] / few["cpu"], "times", 2),
        Figure("redis_per_checkin_10k_users", few["bytes"], "bytes", 150),
        Figure("redis_per_checkin_1m_users", many["bytes"], "bytes", 150),
        Figure("redis_per_checkin_uuids", long_ids["bytes"], "bytes"),
        Figure("risk_worker_per_checkin_1m_users", many["risk cpu"], "µs"),
        Figure("risk_worker_memory_1m_users", many["peak"], "MiB", 2048),
        Figure("risk_worker_restart_1m_users", many["restart"], "s", 60),
        Figure("risk_worker_attacks_1m_users", many["attacks"], "s"),
    ]


def _stream(
    kafka: LocalKafka, checkins: pl.DataFrame, region: Region, restart: bool = False
) -> dict[str, float]:
    """CPU is that of both workers and Redis. The attacks have a budget instead, and run last."""
    with Stage(kafka, regions=[str(region)]) as stage:
        redis = stage.database().client
        updater = stage.start(UPDATER).wait_until_ready()
        risk = stage.start(RISK, risk={"attack_on_request": True}).wait_until_ready()
        processes = [psutil.Process(c.process.pid) for c in (risk, updater, stage.redis.child)]

        def send(rows: pl.DataFrame) -> list[float]:
            stage.publisher.send(Inputs(rows).checkin_records())
            stage.drain(updater, UPDATER, Topic.CHECKINS)
            stage.drain(risk, RISK, Topic.PROFILE_UPDATES)
            return [*map(cpu_seconds, processes), redis.info("memory")["used_memory"]]

        before, after = send(checkins[:WARM_UP_EVENTS]), send(checkins[WARM_UP_EVENTS:])
        *cpu, memory = (
            (b - a) / (len(checkins) - WARM_UP_EVENTS) for a, b in zip(before, after, strict=True)
        )
        found = {"cpu": 1e6 * sum(cpu), "risk cpu": 1e6 * cpu[0], "bytes": memory}
        if restart:
            counted, peak = (
                risk.metric("placeguard_population_checkins"),
                peak_mib(risk.process.pid),
            )
            risk.stop()
            started = time.perf_counter()
            risk = stage.start(RISK, risk={"attack_cpu": 1})
            eventually(lambda: risk.metric("placeguard_population_checkins") == counted, 600)
            found["restart"] = time.perf_counter() - started
            risk.wait_until(
                lambda: time.sleep(1) or risk.metric("placeguard_strongest_attack_ratio"), 1800
            )
            found["attacks"] = time.perf_counter() - started - found["restart"]
            found["peak"] = max(peak, peak_mib(risk.process.pid))
        return found


def _with_uuids(checkins: pl.DataFrame) -> pl.DataFrame:
    def spell(id_: str) -> str:
        return str(uuid.uuid5(uuid.NAMESPACE_OID, id_))

    return checkins.with_columns(pl.col("user_id", "place_id").map_elements(spell, pl.String))
