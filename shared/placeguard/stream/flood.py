"""Telling a flood of bad events, such as a changed schema causes, from the odd bad one."""

import time
from collections import Counter
from collections.abc import Sequence

from placeguard.settings.stream import WorkerSettings
from placeguard.stream.engine import Partition


class FloodGuard:
    """A partition's level rises with each bad event and falls, down to 0, with each good one."""

    def __init__(self, settings: WorkerSettings) -> None:
        self._settings = settings
        self._levels: Counter[Partition] = Counter()
        self.paused: dict[Partition, float] = {}
        """When each flooded partition was paused."""

    def admit(self, partition: Partition, events: int, bad: Sequence[int]) -> int:
        """How many of the events, of which those at `bad` are bad, come before a pause."""
        level, seen = self._levels[partition], 0
        for position in bad:
            level = max(0, level - (position - seen)) + 1
            seen = position + 1
            if level >= self._settings.flood_events:
                self.paused[partition] = time.monotonic()
                return seen
        self._levels[partition] = max(0, level - (events - seen))
        return events

    def rested(self) -> bool:
        """Whether a paused partition is due to be tried again."""
        waited = time.monotonic() - min(self.paused.values(), default=float("inf"))
        return waited > self._settings.flood_pause_seconds
