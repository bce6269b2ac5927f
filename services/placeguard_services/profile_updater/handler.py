"""Check-ins, context and erasures into Redis; the changes out to the risk worker."""

import logging
import time
from collections.abc import Iterator, Mapping

from placeguard import times
from placeguard.store.personal_data import PersonalData, update_records
from placeguard.stream.handler import Batch, Handler, Resources
from placeguard.topics import Record, Topic
from placeguard_services.profile_updater.metrics import ProfileMetrics

log = logging.getLogger(__name__)

_UPKEEP_SECONDS = 5
_SLICE_SECONDS = 0.05
"""How long a rebuild or a sweep may run between two polls."""


class ProfileUpdater(Handler):
    name = "profile-updater"
    port = 9402
    reads = (Topic.CHECKINS, Topic.CONTEXT, Topic.ERASURES)
    writes = (Topic.PROFILE_UPDATES, Topic.MODERATION_QUEUE)

    def __init__(self, resources: Resources) -> None:
        super().__init__(resources)
        self._settings = settings = resources.settings
        self._partitions = resources.partitions[Topic.PROFILE_UPDATES]
        self._data = PersonalData(resources.database, settings.parsed_regions, self._partitions)
        self._metrics = ProfileMetrics(resources.registry)
        self._job: Iterator[list[Record]] | None = None
        self._leads = self._began = False
        self._upkeep_at = self._sweep_at = 0.0
        if settings.retention_days is None:
            log.info("Retention is off: check-ins and tips are kept until they are erased")
        else:
            log.info("Check-ins and tips are kept for %g days", settings.retention_days)

    def assign(self, partitions: Mapping[Topic, set[int]]) -> None:
        """The copy that reads the first partition of erasures does the work on the whole store."""
        if not self._began:
            self._data.profiles.begin_rebuild()
            self._began = True
        self._leads = 0 in partitions[Topic.ERASURES]
        if not self._leads:
            self._job = None
        self._keep_up()

    def handle(self, batch: Batch) -> list[Record]:
        records = [record for e in batch[Topic.ERASURES] for record in self._data.erase(e)]
        self._data.context.apply(batch[Topic.CONTEXT])
        updates = self._data.profiles.apply(batch[Topic.CHECKINS])

        self._metrics.erasures.inc(len(batch[Topic.ERASURES]))
        self._metrics.added.inc(sum(len(u.checkins.time) for u in updates if not u.removed))
        self._metrics.deleted.inc(sum(len(u.checkins.time) for u in updates if u.removed))
        return records + update_records(updates, self._partitions)

    def delivered(self) -> None:
        self._data.delivered()

    def tick(self) -> list[Record]:
        if self._began and time.monotonic() >= self._upkeep_at:
            self._keep_up()
        # An outage ends a generator, so the job is put back only after a good step. Upkeep then
        # starts it again.
        job, self._job = self._job, None
        pause_at = time.monotonic() + _SLICE_SECONDS
        for records in job or ():
            if records or time.monotonic() >= pause_at:
                self._job = job
                return records
        return []

    def _keep_up(self) -> None:
        """Move the retention cutoff, and start a rebuild or a sweep if one is due."""
        cutoff = None
        if days := self._settings.retention_days:
            cutoff = self._data.refuse_until(times.now() - round(days * times.DAY))
        built = self._data.profiles.built()
        self._metrics.rebuilding.set(not built)
        if self._leads and not self._job:
            if not built:
                self._job = self._rebuild()
            elif cutoff and time.monotonic() >= self._sweep_at:
                self._job = self._sweep(cutoff)
        seconds = min(_UPKEEP_SECONDS, self._settings.retention_sweep_seconds)
        self._upkeep_at = time.monotonic() + seconds

    def _rebuild(self) -> Iterator[list[Record]]:
        log.info("Counting the stored check-ins for the regions in use")
        for _ in self._data.profiles.rebuild():
            yield []
        self._metrics.rebuilding.set(0)
        self._upkeep_at = 0

    def _sweep(self, cutoff: int) -> Iterator[list[Record]]:
        yield from self._data.expire(cutoff)
        self._metrics.swept_until.set(cutoff / 1000)
        self._sweep_at = time.monotonic() + self._settings.retention_sweep_seconds
