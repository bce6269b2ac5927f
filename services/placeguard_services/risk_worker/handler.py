"""The risk worker: follows each region that it owns, and reports how identifiable its users are."""

import logging
import math
import signal
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import msgspec

from placeguard import times
from placeguard.privacy.report import RegionReport, RiskReport
from placeguard.privacy.summary import region_report, region_warnings
from placeguard.regions import Region
from placeguard.store.context import ContextStore
from placeguard.store.profiles import ProfileStore, stored_regions
from placeguard.store.risk import RiskStore
from placeguard.store.updates import region_partition
from placeguard.stream.handler import Batch, Handler, Resources
from placeguard.topics import Record, Topic
from placeguard_services.risk_worker.attack_thread import Attacked, AttackThread
from placeguard_services.risk_worker.follower import Follower
from placeguard_services.risk_worker.metrics import RiskMetrics

_LOAD_SECONDS = 0.25
"""How long a tick may spend reading Redis before the stream gets its turn."""
_CHECK_SECONDS = 1.0
_CHECKS_A_SECOND = 50
"""With more regions than this, each is compared with Redis, and reported, less often."""
_PATIENCE_SECONDS = 10.0
"""How long a profile updater that starts at the same time may take to state its regions."""

log = logging.getLogger(__name__)


@dataclass
class _Owned:
    follower: Follower
    compared_at: float
    report: RegionReport | None = None
    attacked: Attacked | None = None
    published: RegionReport | None = None
    published_at: float = -math.inf


class RiskWorker(Handler):
    name = "risk-worker"
    port = 9403
    reads = (Topic.PROFILE_UPDATES,)
    writes = (Topic.RISK_REPORTS,)

    def __init__(self, resources: Resources, clock: Callable[[], float] = time.monotonic) -> None:
        super().__init__(resources)
        self._clock = clock
        self._settings = resources.settings.risk
        self._profiles = ProfileStore(resources.database, resources.settings.parsed_regions)
        self._store = RiskStore(resources.database)
        self._assigned: list[Region] = []
        self._owned: dict[str, _Owned] = {}
        self._built, self._built_asked_at = False, -math.inf
        self._complain_at: float | None = None
        self._metrics = RiskMetrics(resources.registry, self._reports)
        self._attacks = AttackThread(
            self._settings, self._followers, ContextStore(resources.database)
        )
        if self._settings.attack_on_request:
            signal.signal(signal.SIGUSR1, lambda *_: self._attacks.request())
        self._attacks.start()

    def assign(self, partitions: Mapping[Topic, set[int]]) -> None:
        count = self.resources.partitions[Topic.PROFILE_UPDATES]
        self._assigned = [
            region
            for region in self.resources.settings.parsed_regions
            if region_partition(region.name, count) in partitions[Topic.PROFILE_UPDATES]
        ]
        names = {region.name for region in self._assigned}
        self._owned = {name: owned for name, owned in self._owned.items() if name in names}

    def handle(self, batch: Batch) -> list[Record]:
        by_region = defaultdict(list)
        for update in batch[Topic.PROFILE_UPDATES]:
            by_region[update.region].append(update)
        # A region that is not followed yet will find these changes in Redis when it loads.
        for name in by_region.keys() & self._owned.keys():
            self._owned[name].follower.receive(by_region[name], self._clock())
        return []

    def tick(self) -> list[Record]:
        if self._attacks.failure:
            raise self._attacks.failure
        now = self._clock()
        if now - self._built_asked_at >= _CHECK_SECONDS or not self._built:
            self._built, self._built_asked_at = self._profiles.built(), now
        if not self._built:
            self._owned = {}
            self._explain_wait(now)
            return []
        self._complain_at = None
        self._load(now)
        pause = max(_CHECK_SECONDS, len(self._owned) / _CHECKS_A_SECOND)
        for owned in self._owned.values():
            if now - owned.compared_at >= pause and self._clock() - now < 2 * _LOAD_SECONDS:
                self._metrics.shard_rereads.inc(owned.follower.compare(now))
                owned.compared_at = now
            self._refresh(owned)
        return self._publish(now, pause)

    def ready(self) -> bool:
        return self._built and len(self._reports()) == len(self._assigned)

    def close(self) -> None:
        self._attacks.stop()

    def _followers(self) -> list[Follower]:
        return [owned.follower for owned in self._owned.copy().values()]

    def _reports(self) -> dict[str, RegionReport]:
        return {name: owned.report for name, owned in self._owned.copy().items() if owned.report}

    def _explain_wait(self, now: float) -> None:
        """Say once if the wait is not for a rebuild, and so will not end by itself."""
        if self._complain_at is None:
            self._complain_at = now + _PATIENCE_SECONDS
        if now < self._complain_at:
            return
        self._complain_at = now + _PATIENCE_SECONDS
        if stored_regions(self.resources.database) != self.resources.settings.parsed_regions:
            log.error(
                "No profile updater counts for this worker's regions, so it cannot report; "
                "run one, and give both the same --region options"
            )
            self._complain_at = math.inf

    def _load(self, now: float) -> None:
        """One region after another, so that each reports as early as it can."""
        for region in self._assigned:
            if region.name not in self._owned:
                database, least = self.resources.database, self._settings.min_checkins
                follower = Follower(region, database, self._profiles, least)
                self._owned[region.name] = _Owned(follower, compared_at=now)
            follower = self._owned[region.name].follower
            while not follower.state:
                follower.load()
                if self._clock() - now >= _LOAD_SECONDS:
                    return

    def _refresh(self, owned: _Owned) -> None:
        """While a region is half loaded, its last whole report stands."""
        state, attacked = owned.follower.state, self._attacks.results.get(owned.follower)
        if not state or (
            owned.report and owned.report.state == state and owned.attacked is attacked
        ):
            return
        census = owned.follower.population.census()
        report = region_report(census, attacked.estimates if attacked else {})
        report.state, report.attacked_state = state, attacked.state if attacked else None
        owned.report, owned.attacked = report, attacked

    def _publish(self, now: float, pause: float) -> list[Record]:
        records = {}
        for name, owned in self._owned.items():
            wait = self._settings.report_seconds
            if owned.report is not owned.published:
                wait = min(wait, pause)
            if owned.report and owned.follower.state and now - owned.published_at >= wait:
                least = self._settings.min_checkins
                warnings = region_warnings(owned.follower.region, owned.report, least)
                report = RiskReport(warnings=warnings, regions={name: owned.report})
                self._store.save(name, report, times.now())
                records[name] = Record(
                    Topic.RISK_REPORTS, name.encode(), msgspec.json.encode(report)
                )
        # Noted last: after a Redis error the records above are lost, and must be due again.
        for owned in map(self._owned.__getitem__, records):
            owned.published, owned.published_at = owned.report, now
        return list(records.values())
