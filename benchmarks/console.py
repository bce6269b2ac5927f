"""How long the console's pages and decisions take with 100,000 simulated tips in the queue.

The console runs as an operator would run it, beside a tip classifier, on real Kafka and Redis.
A decision is timed as a moderator feels it: from the key press to the next tip's page.
"""

import html
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

import httpx
import numpy as np

from benchmarks.measure import Comparison, Figure
from benchmarks.stage import Stage, local_kafka
from placeguard import times
from placeguard.events import LABELS
from placeguard.simulation import simulate_city
from placeguard.store.context import ContextStore
from placeguard.store.review import ReviewStore
from placeguard.store.risk import TREND_POINTS, TREND_STEP, RiskStore
from placeguard.stream.codec import encode
from placeguard.topics import Record, Topic
from tests.deployment import PLACEGUARD, WorkerProcess

QUEUED = 100_000
DECIDED = 20_000
"""Tips that are hidden and in the log, beside the queued ones."""
ROUNDS = 100
LIMIT_MS = 100
SECRET = "a secret that only this benchmark uses"


def fill(stage: Stage, queued: int, decided: int) -> None:
    city = simulate_city(20_000, 200_000, round(1.15 * (queued + decided)) + 5000, spam_share=1)
    database = stage.database()
    ContextStore(database).apply(city.places)
    worker = stage.start("tip-classifier")
    stage.publisher.send(Record(Topic.TIPS, tip.tip_id.encode(), encode(tip)) for tip in city.tips)
    stage.drain(worker, "tip-classifier", Topic.TIPS)
    store = ReviewStore(database)
    entries = store.tips(tip.tip_id for tip in city.tips[:decided])
    store.record([entry.verdict(entry.judgement.label, "hide", "earlier") for entry in entries])

    checkins = simulate_city().checkins.drop("deleted").write_ndjson().encode().splitlines()
    stage.publisher.send(Record(Topic.CHECKINS, None, checkin) for checkin in checkins)
    updater = stage.start("profile-updater")
    stage.drain(updater, "profile-updater", Topic.CHECKINS)
    attacker = stage.start("risk-worker", risk={"attack_cpu": 1, "targets": 100})
    risk = RiskStore(database)
    attacker.wait_until(
        lambda: (report := risk.latest("all")) and report.regions["all"].identifiability, 600
    )
    updater.stop()
    attacker.stop()
    # A week of trend, which is the most that the page ever reads.
    report, now = risk.latest("all"), times.now()
    for step in range(TREND_POINTS):
        risk.save("all", report, now - step * TREND_STEP)


class Moderator:
    """Does what a browser does, and times it."""

    def __init__(self, port: int) -> None:
        self.client = httpx.Client(
            base_url=f"http://127.0.0.1:{port}", follow_redirects=True, trust_env=False, timeout=60
        )
        self.page = self.client.post("/sign-in", data={"token": SECRET}).text
        self.millis: dict[str, list[float]] = defaultdict(list)
        self.campaigns: list[int] = []

    @contextmanager
    def timing(self, name: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.millis[name].append(1000 * (time.perf_counter() - started))

    def open(self, name: str, address: str) -> None:
        with self.timing(name):
            self.page = self.client.get(address).raise_for_status().text

    def submit(self, name: str, action: str, *fields: str, **values: str) -> None:
        for field in ("csrf", "back", *fields):
            if found := re.search(f'name="{field}" value="([^"]*)"', self.page):
                values[field] = html.unescape(found[1])
        address = html.unescape(re.findall(f'action="({action}[^"]*)"', self.page)[0])
        with self.timing(name):
            response = self.client.post(address, data=values).raise_for_status()
        self.page = response.text
        assert 'class="notice done"' in self.page
        if "copies_as_of" in fields:
            decided = re.findall(r"Hid ([\d,]+) tip", self.page)[0]
            self.campaigns.append(int(decided.replace(",", "")))
            alone = response.history[0].elapsed.total_seconds()
            self.millis["campaign decision alone"].append(1000 * alone)

    def work(self, turn: int) -> None:
        label = LABELS[1 + turn % 3]
        self.open("queue page", f"/queue?label={label}" if turn % 4 else "/queue")
        self.submit("decision and next tip", "/decide", "version", label=label)
        self.submit("undo and its tip", "/undo")
        self.submit(
            "campaign decision and next tip", "/decide", "version", "copies_as_of", label=label
        )
        self.open("tip page", f"/tip?id=t{turn}")
        self.open("hidden tips", "/hidden")
        self.open("decision log", "/log")
        self.open("search that finds nothing", f"/log?q=absent{turn}")
        self.open("risk page", "/risk")


def run(scale: float = 1.0) -> list[Comparison | Figure]:
    queued, rounds = round(QUEUED * scale), max(5, round(ROUNDS * scale))
    with local_kafka() as kafka, Stage(kafka) as stage:
        fill(stage, queued, round(DECIDED * scale))
        variables = stage.environment(console={"tokens": [f"benchmark:moderate,risk:{SECRET}"]})
        log = stage.folder / "console.log"
        console = WorkerProcess("console", [*PLACEGUARD, "console"], log, variables)
        stage.callback(console.kill)
        moderator = Moderator(console.wait_until_ready().port)
        waiting = sum(ReviewStore(stage.database()).state().waiting.values())
        assert waiting >= queued, f"only {waiting} tips are queued"
        for turn in range(rounds):
            moderator.work(turn)
    return [
        Figure("console: simulated tips in the queue", waiting, "tips"),
        Figure(
            "console: campaign, 95th percentile",
            float(np.percentile(moderator.campaigns, 95)),
            "tips",
        ),
        *(
            Figure(
                f"console: {name}, 95th percentile", float(np.percentile(ms, 95)), "ms", LIMIT_MS
            )
            for name, ms in moderator.millis.items()
        ),
    ]
