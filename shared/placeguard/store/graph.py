"""Keeps the social features up to date, beside the stream."""

import logging
import time
from threading import Event, Thread

from redis.exceptions import RedisClusterException, RedisError

from placeguard.moderation.behaviour.social import NO_GRAPH, SocialSnapshot
from placeguard.store.background import RedisBackground
from placeguard.store.context import ContextStore
from placeguard.store.database import Database

log = logging.getLogger(__name__)

_SHORTEST_REST_SECONDS = 1
_FIRST_LOAD_SECONDS = 60.0
"""How long tips wait for the first snapshot, after which they go without social features."""


class GraphThread(Thread):
    """Gives the background a new snapshot when the graph has changed, as often as it can afford."""

    def __init__(
        self,
        database: Database,
        background: RedisBackground,
        cpu_share: float,
        max_ties: int,
    ) -> None:
        super().__init__(name="graph", daemon=True)
        self.loaded = Event()
        self.checked_at = 0.0
        """The snapshot has every tie that was stored before this time, in seconds."""
        self._context, self._background = ContextStore(database), background
        self._cpu_share, self._max_ties, self._closing = cpu_share, max_ties, Event()
        self._version: object = None
        self._too_large = False
        self._patience = _FIRST_LOAD_SECONDS

    def wait_for_first_load(self) -> None:
        if not self.loaded.wait(self._patience) and self._patience:
            log.warning("The social graph is still loading; tips go on without its features")
        self._patience = 0

    def close(self) -> None:
        self._closing.set()
        self.join(_SHORTEST_REST_SECONDS)

    def run(self) -> None:
        rest = 0.0
        while not self._closing.wait(rest):
            try:
                seconds = self._refresh()
            except (RedisError, RedisClusterException) as error:
                log.debug("The social graph was not read: %s", error)
                seconds = 0
            rest = max(_SHORTEST_REST_SECONDS, seconds * (1 / self._cpu_share - 1))

    def _refresh(self) -> float:
        """Returns the CPU time that it took."""
        started, checked_at = time.thread_time(), time.time()
        if (version := self._context.graph_version()) != self._version:
            self._background.social = self._snapshot()
            self._version = version
        self.checked_at = checked_at
        self.loaded.set()
        return time.thread_time() - started

    def _snapshot(self) -> SocialSnapshot:
        was_too_large, self._too_large = self._too_large, self._context.tie_count() > self._max_ties
        if not self._too_large:
            return SocialSnapshot.of(self._context.graph())
        if not was_too_large:
            log.error(
                "The social graph has over %d ties, so tips go without its features; "
                "raise moderation.graph_max_ties if there is the memory",
                self._max_ties,
            )
        return NO_GRAPH
