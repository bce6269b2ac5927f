"""The paper's five attacks on one set of profiles, and the search for their parameters."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from placeguard.privacy.attacks.frequency import Multinomial, Social, Temporal
from placeguard.privacy.attacks.hybrid import hybrid
from placeguard.privacy.attacks.ranking import blocks, standing
from placeguard.privacy.attacks.trajectory import Trajectory
from placeguard.privacy.holdout import Profiles, Trial, sample
from placeguard.privacy.report import AttackName
from placeguard.privacy.traces import Floats, Traces

# The first value of each grid stands unless another does better.
ALPHAS = (0.001, 0.0001, 0.01, 0.1, 1.0)
MUS = (0.0, 0.01, 0.1, 1.0)
LOG10_ODDS_PER_CHECKIN = (5.0, 7.0, 4.0, 3.0, 2.0, 1.0, 0.0, -2.0)

_SEARCH_SIZES = (1, 10)
_SEARCH_LEAKS = 600


@dataclass
class Parameters:
    alpha: float = ALPHAS[0]
    temporal_alpha: float = ALPHAS[0]
    mu: float = MUS[0]
    log10_odds: dict[int, float] = field(default_factory=dict)
    """The hybrid's log10(w_prob / w_dist) for each size of leak."""

    def of(self, attack: AttackName) -> dict[str, float]:
        odds = {f"log10_odds_{size}": value for size, value in self.log10_odds.items()}
        return {
            "multinomial": {"alpha": self.alpha},
            "temporal": {"alpha": self.temporal_alpha},
            "social": {"alpha": self.alpha, "mu": self.mu},
            "hybrid": {"alpha": self.temporal_alpha, **odds},
        }.get(attack, {})


class PaperAttacks:
    """Each model is built when an attack first needs it, and shared with those that follow."""

    def __init__(self, profiles: Profiles, time_constant_hours: float = math.inf) -> None:
        self.profiles = profiles
        self.time_constant_hours = time_constant_hours

    @cached_property
    def trajectory(self) -> Trajectory:
        return Trajectory(self.profiles.traces, self.time_constant_hours)

    @cached_property
    def multinomial(self) -> Multinomial:
        return Multinomial(self.profiles.traces)

    @cached_property
    def temporal(self) -> Temporal:
        return Temporal(self.profiles.traces)

    @cached_property
    def social(self) -> Social:
        return Social(self.multinomial, self.profiles.friends)

    def scores(
        self, leaks: Traces, attacks: Sequence[AttackName], sizes: Sequence[int], fitted: Parameters
    ) -> Iterator[tuple[AttackName, int, Floats]]:
        """Every user's score for each leak, for each attack and each of the rising sizes."""
        if "trajectory" in attacks or "hybrid" in attacks:
            distances = dict(zip(sizes, self.trajectory.distances(leaks, sizes), strict=True))
        for size in sizes:
            leaked = leaks.first(size)
            if "trajectory" in attacks:
                yield "trajectory", size, -distances[size]
            if "multinomial" in attacks:
                yield "multinomial", size, self.multinomial.scores(leaked, fitted.alpha)
            if "social" in attacks:
                yield "social", size, self.social.scores(leaked, fitted.alpha, fitted.mu)
            if "temporal" in attacks or "hybrid" in attacks:
                likelihood = self.temporal.scores(leaked, fitted.temporal_alpha)
            if "temporal" in attacks:
                yield "temporal", size, likelihood
            if "hybrid" in attacks:
                yield "hybrid", size, hybrid(likelihood, distances[size], fitted.log10_odds[size])


def search(
    trial: Trial,
    attacks: Sequence[AttackName],
    sizes: Sequence[int],
    time_constant_hours: float,
    rng: np.random.Generator,
    pause: Callable[[], None],
) -> Parameters:
    """Section 5.1: the values in each grid that identify most users in a validation trial."""
    models, fitted = PaperAttacks(trial.profiles, time_constant_hours), Parameters()
    chosen = sample(np.arange(len(trial.leaks)), _SEARCH_LEAKS, rng)
    owners = trial.owners[chosen]
    parts = list(blocks(trial.leaks.select(chosen), len(trial.profiles.traces)))

    def best(grid: Sequence[float], scores: Callable[[Traces, float], Floats]) -> float:
        hits = np.zeros(len(grid))
        for at, leaks in parts:
            pause()
            for leaked in map(leaks.first, _SEARCH_SIZES):
                hits += [standing(scores(leaked, value), owners[at])[0].sum() for value in grid]
        return grid[hits.round(6).argmax()]

    if "multinomial" in attacks or "social" in attacks:
        fitted.alpha = best(ALPHAS, lambda leaks, alpha: models.multinomial.scores(leaks, alpha))
    if "social" in attacks and len(trial.profiles.friends):
        fitted.mu = best(MUS, lambda leaks, mu: models.social.scores(leaks, fitted.alpha, mu))
    if "temporal" in attacks or "hybrid" in attacks:
        fitted.temporal_alpha = best(
            ALPHAS, lambda leaks, alpha: models.temporal.scores(leaks, alpha)
        )
    if "hybrid" in attacks:
        grid = np.array(LOG10_ODDS_PER_CHECKIN)
        hits = np.zeros((len(sizes), len(grid)))
        for at, leaks in parts:
            pause()
            distances = models.trajectory.distances(leaks, sizes)
            for size, distance, tally in zip(sizes, distances, hits, strict=True):
                leaked = leaks.first(size)
                likelihood = models.temporal.scores(leaked, fitted.temporal_alpha)
                blends = (hybrid(likelihood, distance, odds) for odds in grid * leaked.lengths[0])
                tally += [standing(blend, owners[at])[0].sum() for blend in blends]
        odds = grid[hits.round(6).argmax(axis=1)] * sizes
        fitted.log10_odds = dict(zip(sizes, odds.tolist(), strict=True))
    return fitted
