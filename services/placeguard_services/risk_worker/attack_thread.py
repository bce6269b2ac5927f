"""The attacks, run beside the stream on snapshots and under a CPU budget."""

import ctypes
import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain, islice
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl
from redis.exceptions import RedisClusterException, RedisError

from placeguard.privacy.history import History, codes_of
from placeguard.privacy.numbering import Numbering
from placeguard.privacy.protocol import identifiability
from placeguard.privacy.report import Estimates
from placeguard.privacy.traces import Codes
from placeguard.settings.risk import RiskSettings
from placeguard.store.context import ContextStore
from placeguard_services.risk_worker.follower import Follower

_GLANCE_SECONDS = 0.05
_LONGEST_STEP_SECONDS = 5
"""Only the first run after an install takes longer, to compile, and that need not be slept off."""
_IDS_A_STEP = 100_000

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Attacked:
    state: str
    graph_version: object
    estimates: Estimates


@dataclass(frozen=True)
class _Friends:
    """Every region's friendships, as pairs of indexes into `ids`: a quarter of the memory."""

    ids: pl.Series
    pairs: Codes

    def among(self, user_ids: pl.Series) -> Codes:
        code = codes_of(self.ids, user_ids)
        pairs: Codes = code[self.pairs[(code >= 0)[self.pairs].all(axis=1)]]
        return pairs


class _AbandonedError(Exception):
    """The worker is stopping, or no longer owns the region, or is reading it again."""


class AttackThread(threading.Thread):
    def __init__(
        self, settings: RiskSettings, owned: Callable[[], list[Follower]], context: ContextStore
    ) -> None:
        super().__init__(name="attacks", daemon=True)
        self.results: WeakKeyDictionary[Follower, Attacked] = WeakKeyDictionary()
        self.failure: Exception | None = None
        self._settings, self._owned, self._context = settings, owned, context
        self._requests = self._answered = 0
        self._stopping = threading.Event()
        self._rested = self._next_round = 0.0

    def request(self) -> None:
        """Ask for a round. Takes no lock, so a signal handler may call it."""
        self._requests += 1

    def stop(self) -> None:
        self._stopping.set()
        self.join(timeout=5)

    def run(self) -> None:
        while not self._stopping.wait(_GLANCE_SECONDS):
            try:
                if self._due():
                    self._round()
            except _AbandonedError:
                continue
            except (RedisError, RedisClusterException) as error:
                log.warning("Attacks wait for Redis: %s", type(error).__name__)
                self._stopping.wait(1)
            except Exception as error:
                self.failure = error
                return

    def _due(self) -> bool:
        owned = self._owned()
        loaded = [follower for follower in owned if follower.state]
        if self._settings.attack_on_request:
            return self._requests > self._answered and 0 < len(loaded) == len(owned)
        is_new = any(follower not in self.results for follower in loaded)
        return is_new or (bool(loaded) and time.monotonic() >= self._next_round)

    def _round(self) -> None:
        requests, self._rested = self._requests, time.monotonic()
        graph, finished = self._context.graph_version(), True
        if due := [follower for follower in self._owned() if self._outdated(follower, graph)]:
            friends = self._read_friends()
            for follower in due:
                try:
                    self._attack(follower, friends, graph)
                except _AbandonedError:
                    finished = False
            del friends
            _return_freed_memory()
        if finished and all(follower.state for follower in self._owned()):
            self._answered = requests
        self._next_round = time.monotonic() + self._settings.attack_seconds

    def _outdated(self, follower: Follower, graph: object) -> bool:
        last, state = self.results.get(follower), follower.state
        return bool(state) and (not last or (last.state, last.graph_version) != (state, graph))

    def _read_friends(self) -> _Friends:
        numbering, parts = Numbering(), [np.zeros(0, np.int32)]
        ends = chain.from_iterable(self._context.friendships())
        while step := list(islice(ends, _IDS_A_STEP)):
            parts.append(numbering.assign(step))
            self._rest()
        ids = pl.Series(numbering.ids, dtype=pl.String)
        return _Friends(ids, np.concatenate(parts).reshape(-1, 2))

    def _attack(self, follower: Follower, friends: _Friends, graph: object) -> None:
        def pace(stage: str, done: int, total: int) -> None:
            if follower not in self._owned():
                raise _AbandonedError
            self._rest()

        pace("", 0, 1)
        state, history = self._history(follower, friends)
        _return_freed_memory()
        settings = self._settings
        found = identifiability(
            history,
            runs=settings.runs,
            max_targets=settings.targets,
            seed=settings.seed,
            threads=None if settings.attack_on_request else 1,
            progress=pace,
        )
        self.results[follower] = Attacked(state, graph, found.estimates)
        self._rest()

    def _history(self, follower: Follower, friends: _Friends) -> tuple[str, History]:
        if not (taken := follower.snapshot()):
            raise _AbandonedError
        state, (user_ids, place_ids, rows) = taken
        users = pl.Series(user_ids, dtype=pl.String)
        return state, History.from_codes(
            follower.region,
            users,
            place_ids,
            **rows._asdict(),
            friends=friends.among(users),
            more_than=self._settings.min_checkins - 1,
        )

    def _rest(self) -> None:
        """Sleep so long that the work since the last rest was within the budget."""
        share = 1 if self._settings.attack_on_request else self._settings.attack_cpu
        worked = min(time.monotonic() - self._rested, _LONGEST_STEP_SECONDS)
        if self._stopping.wait(worked * (1 / share - 1)):
            raise _AbandonedError
        self._rested = time.monotonic()


def _return_freed_memory() -> None:
    """glibc would keep a quarter of a GiB that a round frees at a million users."""
    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)
