"""What the workers of a run have said."""

import signal
from collections.abc import Iterable
from typing import Any

import msgspec
from prometheus_client import Metric, generate_latest
from prometheus_client.parser import text_string_to_metric_families

from placeguard.errors import PlaceguardError
from placeguard.store.profiles import ProfileStore
from placeguard.store.updates import state_digest
from placeguard.stream.dead_letters import DeadLetter
from placeguard.stream.reader import Reader
from placeguard.topics import Topic
from placeguard_services.pipeline.stack import Stack
from placeguard_services.workers import Worker

Document = dict[str, Any]


class Scrape:
    """The metrics of all workers as one exposition."""

    def __init__(self, stack: Stack) -> None:
        self._families: dict[str, Metric] = {}
        for worker in Worker:
            page = stack.get(worker, "/metrics")
            if page is None:
                raise PlaceguardError(f"the {worker} does not answer; see its log")
            for family in text_string_to_metric_families(page):
                if family.name.startswith("process_"):
                    for sample in family.samples:
                        sample.labels["worker"] = worker
                if self._families.setdefault(family.name, family) is not family:
                    self._families[family.name].samples += family.samples

    def collect(self) -> Iterable[Metric]:
        return self._families.values()

    def total(self, name: str) -> float:
        return sum(sample.value for sample in self._families[name].samples)

    def __bytes__(self) -> bytes:
        return generate_latest(self)


class Results:
    def __init__(self, stack: Stack) -> None:
        self._stack = stack
        outputs = [Topic.TIP_LABELS, Topic.MODERATION_QUEUE, Topic.RISK_REPORTS, Topic.DEAD_LETTERS]
        self._reader = Reader(stack.settings, stack.broker, outputs)
        stack.callback(self._reader.close)
        self.labels: dict[str, Document] = {}
        self.queue: dict[str, Document] = {}
        self.dead_letters: list[DeadLetter | None] = []
        self.reports: dict[str, Document] = {}
        """Each region's latest report."""

    def collect(self) -> None:
        for topic, message in self._reader.read_to_end():
            if topic is Topic.DEAD_LETTERS:
                self.dead_letters.append(DeadLetter.from_message(message))
                continue
            document = msgspec.json.decode(message.value() or b"")
            if topic is Topic.RISK_REPORTS:
                self.reports |= dict.fromkeys(document["regions"], document)
                continue
            latest = self.labels if topic is Topic.TIP_LABELS else self.queue
            if document["revision"] >= latest.get(document["tip_id"], document)["revision"]:
                latest[document["tip_id"]] = document

    def finish(self) -> Scrape:
        """Have the risk worker attack the final state, and make sure that nothing was dropped."""
        stack = self._stack
        regions = stack.settings.parsed_regions
        profiles = ProfileStore(stack.database, regions)
        stack.wait_until(profiles.built)
        final = {region.name: state_digest(profiles.heads(region.name)) for region in regions}

        def reported(field: str) -> bool:
            self.collect()
            return final == {n: r["regions"][n][field] for n, r in self.reports.items()}

        stack.wait_until(lambda: reported("state"))
        stack.workers[Worker.RISK_WORKER].process.send_signal(signal.SIGUSR1)
        stack.wait_until(lambda: reported("attacked_state"))
        stack.wait_until(lambda: not Scrape(stack).total("placeguard_consumer_lag_events"))
        scrape = Scrape(stack)
        if dropped := self._reader.skipped + scrape.total("placeguard_lost_events"):
            raise PlaceguardError(f"the embedded broker dropped {dropped:,.0f} unread records")
        return scrape

    def risk(self, warnings: list[str]) -> Document:
        """The regions' reports as one."""
        reports = [self.reports[name] for name in sorted(self.reports)]
        said = [*warnings, *(warning for report in reports for warning in report["warnings"])]
        regions = {name: region for r in reports for name, region in r["regions"].items()}
        return reports[0] | {"warnings": list(dict.fromkeys(said)), "regions": regions}
