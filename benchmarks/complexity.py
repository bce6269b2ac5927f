"""Both complexities after each batch of 1,000 check-ins, beside recomputing with SciPy sparse.

Both sides are handed the same numbered users, places and slots, and keep their counts between
batches. The details also give our cost from raw events, which adds numbering the ids, finding
local times and looking for repeats; the peer is not charged for those.
"""

import math
from collections.abc import Callable, Iterable
from itertools import islice

import numpy as np
import polars as pl
from scipy import sparse
from scipy.special import entr

from benchmarks.measure import REPEATS, Comparison, Cost, Figure, measure
from placeguard.privacy.complexity import Census, Histograms
from placeguard.privacy.population import Population
from placeguard.regions import SLOTS
from placeguard.simulation import simulate_city

USERS, CHECKINS_A_USER = 100_000, 30
BATCH, BATCHES = 1000, 10
MIN_CHECKINS = 11


class Recomputed:
    def __init__(self, users: int, places: int) -> None:
        self.counts = [sparse.csr_array((users, width)) for width in (places, places * SLOTS)]

    def add(self, user: np.ndarray, place: np.ndarray, slot: np.ndarray) -> list[float]:
        for model, outcome in enumerate((place, place * SLOTS + slot)):
            shape = self.counts[model].shape
            self.counts[model] += sparse.csr_array((np.ones(len(user)), (user, outcome)), shape)
        return [self.complexity(counts) for counts in self.counts]

    @staticmethod
    def complexity(counts: sparse.csr_array) -> float:
        totals = counts.sum(axis=1)
        members = totals >= MIN_CHECKINS
        users, weights = members.sum(), members / np.maximum(totals, 1)
        mixture = weights @ counts / users
        shares = counts.data * np.repeat(weights, np.diff(counts.indptr))
        divergence = entr(mixture).sum() - entr(shares).sum() / users
        return 1 - divergence / math.log(min(users, np.count_nonzero(mixture)))


def complexities(census: Census) -> list[float | None]:
    return [divergence.complexity() for divergence in census.divergence.values()]


def stream(add: Callable[..., list], parts: Iterable[list]) -> tuple[Cost, list]:
    """Load the history, warm up on one batch, then time the rest. Returns every answer too."""
    parts = iter(parts)
    answers = [add(*part) for part in islice(parts, 2)]
    batches = iter(list(parts))
    cost = measure(lambda: answers.extend(add(*batch) for batch in islice(batches, BATCHES)))
    return cost, answers


def run(scale: float = 1.0) -> list[Comparison | Figure]:
    users = max(int(USERS * scale), 2000)
    city = simulate_city(users=users, checkins=users * CHECKINS_A_USER, tips=0)
    rows = city.checkins.with_columns(
        user=pl.col("user_id").rank("dense").cast(pl.Int32) - 1,
        place=pl.col("place_id").rank("dense").cast(pl.Int32) - 1,
        slot=city.region.slots(city.checkins["time"].to_numpy()),
    )
    streamed = BATCH * (BATCHES * REPEATS + 1)
    parts = [rows.head(-streamed), *rows.tail(streamed).iter_slices(BATCH)]
    fields = "user_id", "place_id", "time", "lat", "lon"
    events = ([part[field].to_list() for field in fields] for part in parts)
    codes = [[part[c].to_numpy(writable=True) for c in ("user", "place", "slot")] for part in parts]

    histograms, population = Histograms(MIN_CHECKINS), Population(city.region, MIN_CHECKINS)
    peer = Recomputed(rows["user"].n_unique(), rows["place"].n_unique())

    def from_numbers(*batch: np.ndarray) -> list[float | None]:
        histograms.count(*batch, 1)
        return complexities(histograms.census())

    def from_events(*batch: list) -> list[float | None]:
        population.add(*batch)
        return complexities(population.census())

    ours, our_answers = stream(from_numbers, codes)
    whole, whole_answers = stream(from_events, events)
    theirs, their_answers = stream(peer.add, codes)
    np.testing.assert_allclose([our_answers, whole_answers], [their_answers] * 2, rtol=0, atol=1e-9)
    activity = rows["user"].value_counts()["count"]
    details = {
        "data": "simulated",
        "users": len(activity),
        "checkins": len(rows),
        "median_checkins_a_user": activity.median(),
        "most_checkins_of_a_user": activity.max(),
        "batches_timed": BATCHES,
        "cpu_seconds_from_raw_events": whole.cpu_seconds,
        "ratio_from_raw_events": theirs.cpu_seconds / whole.cpu_seconds,
    }
    return [Comparison("complexity", "recomputing with SciPy sparse", 20, ours, theirs, details)]
