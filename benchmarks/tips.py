"""The tip classifier, features and Redis included, beside Quix Streams and a bare client."""

import pickle
import sys
import threading
from collections.abc import Callable
from contextlib import closing
from functools import partial
from itertools import pairwise
from unittest.mock import patch

from msgspec import json
from prometheus_client import CollectorRegistry

from benchmarks.measure import Comparison, Cost, Figure
from benchmarks.stage import WARM_UP_EVENTS, Stage, in_turns, local_kafka, quix_python
from placeguard.events import Tip
from placeguard.local.processes import Child
from placeguard.simulation import simulate_city
from placeguard.store import listings
from placeguard.store.context import ContextStore
from placeguard.stream.handler import Resources
from placeguard.stream.reader import Reader
from placeguard.topics import Topic
from placeguard_services.pipeline.inputs import Inputs
from placeguard_services.tip_classifier.handler import TipClassifier

WORKER = "tip-classifier"


def run(scale: float = 1.0) -> list[Comparison | Figure]:
    city = simulate_city(5000, 0, tips=WARM_UP_EVENTS + round(40_000 * scale), seed=7)
    records = list(Inputs(tips=city.tips).tip_records())
    truth = {tip.tip_id: label for tip, label in zip(city.tips, city.labels, strict=True)}
    lessons, quix = simulate_city(checkins=0, tips=3000, seed=8), quix_python()
    details: dict[str, object] = {"events": len(records) - WARM_UP_EVENTS}

    def prepared() -> Stage:
        stage = Stage(kafka, redis_prefix="placeguard")
        ContextStore(stage.database()).apply(city.context)
        return stage

    def cost(start: Callable[[Stage], Child], side: str | None) -> Cost:
        with prepared() as stage:
            spent = stage.backlog_cost(start(stage), WORKER, records)
            if side:
                labels = _labels(stage)
                assert labels.keys() == truth.keys(), "a tip has no label"
                assert any(listings.state(stage.database()).waiting.values()), "nothing is queued"
                details[f"{side}_accuracy"] = len(labels.items() & truth.items()) / len(truth)
            return spent

    def bare(stage: Stage) -> Child:
        return stage.start_peer(sys.executable, "bare", WORKER, "tips", "tip-labels")

    with local_kafka() as kafka:
        with prepared() as stage:
            briefing = [t.text for t in lessons.tips], lessons.labels, _traffic(stage, city.tips)
        (file := kafka.folder / "briefing").write_bytes(pickle.dumps(briefing))
        ours, theirs, limit = in_turns(
            [
                partial(cost, lambda stage: stage.start(WORKER), "our"),
                partial(cost, lambda stage: stage.start_peer(quix, "quix_tips", file), "their"),
                partial(cost, bare, None),
            ]
        )
    events, rate = len(records) - WARM_UP_EVENTS, "tips a CPU-second"
    return [
        Comparison("tip_classifier_quix", "Quix Streams", 2, ours, theirs, details),
        Figure("tip_classifier", events / ours.cpu_seconds, rate),
        Figure("tip_classifier_redis", events / ours.redis_cpu_seconds, rate),
        Figure("tip_classifier_bare_limit", events / limit.cpu_seconds, rate),
    ]


def _traffic(stage: Stage, tips: list[Tip]) -> list[tuple[int, list[tuple]]]:
    """Each round trip that our handler makes, with the number of tips that it then has seen."""
    settings, database, traffic = stage.settings(), stage.database(), []
    send = database._pipeline

    def note(commands):
        commands = list(commands)
        if threading.current_thread() is threading.main_thread():
            traffic.append((end, commands))
        return send(commands)

    cuts = [0, *range(WARM_UP_EVENTS, len(tips), settings.worker.batch_size), len(tips)]
    handler = TipClassifier(Resources(settings, database, CollectorRegistry(), {}))
    with closing(handler), patch.object(database, "_pipeline", note):
        for start, end in pairwise(cuts):
            handler.handle({topic: [] for topic in handler.reads} | {Topic.TIPS: tips[start:end]})
    return traffic


def _labels(stage: Stage) -> dict[str, str]:
    with closing(Reader(stage.settings(), stage.broker, [Topic.TIP_LABELS])) as reader:
        labels = [json.decode(message.value()) for _, message in reader.read_to_end()]
    return {label["tip_id"]: label["label"] for label in labels}
