"""The paper's five attacks on one set of profiles, and the search for their parameters."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from placeguard.privacy.attacks.frequency import Multinomial, Social, Temporal
from placeguard.privacy.attacks.hybrid import hybrid
from placeguard.privacy.attacks.ranking import Scored, blocks, standing
from placeguard.privacy.attacks.trajectory import Trajectory
from placeguard.privacy.holdout import Profiles, Trial, sample
from placeguard.privacy.report import AttackName
from placeguard.privacy.traces import Floats, Traces

# The first value of each grid stands unless another does clearly better.
ALPHAS = (0.001, 0.0001, 0.01, 0.1, 1.0)
MUS = (0.0, 0.01, 0.1, 1.0)
LOG10_ODDS_PER_CHECKIN = (5.0, 7.0, 4.0, 3.0, 2.0, 1.0, 0.0, -2.0)

_SEARCH_SIZES = (1, 10)
_SEARCH_LEAKS = 600

_Model = Multinomial | Temporal | Social


@dataclass
class Parameters:
    alpha: float = ALPHAS[0]
    temporal_alpha: float = ALPHAS[0]
    mu: float = MUS[0]
    log10_odds: dict[int, float] = field(default_factory=dict)
    """The hybrid's log10(w_prob / w_dist) per leaked check-in, for each size of leak."""

    def of(self, attack: AttackName) -> dict[str, float]:
        odds = {f"log10_odds_{size}": value * size for size, value in self.log10_odds.items()}
        return {
            "multinomial": {"alpha": self.alpha},
            "temporal": {"alpha": self.temporal_alpha},
            "social": {"alpha": self.alpha, "mu": self.mu},
            "hybrid": {"alpha": self.temporal_alpha, **odds},
        }.get(attack, {})


def scores(
    profiles: Profiles,
    leaks: Traces,
    attacks: Sequence[AttackName],
    sizes: Sequence[int],
    time_constant_hours: float,
    fitted: Parameters,
) -> Iterator[Scored]:
    """Every user's score for each block of leaks, each attack and each of the rising sizes."""
    traces = profiles.traces
    models: dict[AttackName, _Model] = {}
    if "multinomial" in attacks:
        models["multinomial"] = Multinomial(traces, fitted.alpha)
    if "social" in attacks:
        models["social"] = _social(profiles, fitted.alpha, fitted.mu)
    if "temporal" in attacks or "hybrid" in attacks:
        models["temporal"] = Temporal(traces, fitted.temporal_alpha)
    by_distance = "trajectory" in attacks or "hybrid" in attacks
    trajectory = Trajectory(traces, time_constant_hours) if by_distance else None
    for at, block in blocks(leaks, len(traces)):
        distances = trajectory.distances(block, sizes) if trajectory else np.empty(len(sizes))
        for size, distance in zip(sizes, distances, strict=True):
            leaked = block.first(size)
            if "trajectory" in attacks:
                yield Scored(at, "trajectory", size, -distance)
            for attack, model in models.items():
                likelihood = model.scores(leaked)
                if attack in attacks:
                    yield Scored(at, attack, size, likelihood)
                if attack == "temporal" and "hybrid" in attacks:
                    blend = hybrid(likelihood, distance, leaked.lengths, fitted.log10_odds[size])
                    yield Scored(at, "hybrid", size, blend)


def search(
    trial: Trial,
    attacks: Sequence[AttackName],
    sizes: Sequence[int],
    time_constant_hours: float,
    rng: np.random.Generator,
    pause: Callable[[], None],
) -> Parameters:
    """Section 5.1: the values in each grid that identify most users in a validation trial."""
    traces, fitted = trial.profiles.traces, Parameters()
    fitted.log10_odds = dict.fromkeys(sizes, LOG10_ODDS_PER_CHECKIN[0])
    chosen = sample(np.arange(len(trial.leaks)), _SEARCH_LEAKS, rng)
    if not len(chosen):
        return fitted
    owners = trial.owners[chosen]
    parts = list(blocks(trial.leaks.select(chosen), len(traces)))
    samples = [(leaks.first(size), owners[at]) for at, leaks in parts for size in _SEARCH_SIZES]

    def best(grid: Sequence[float], model_for: Callable[[float], _Model]) -> float:
        hits = []
        for model in map(model_for, grid):
            pause()
            hits.append(
                np.hstack([standing(model.scores(leaks), own)[0] for leaks, own in samples])
            )
        return _winner(grid, np.array(hits))

    if "multinomial" in attacks or "social" in attacks:
        fitted.alpha = best(ALPHAS, partial(Multinomial, traces))
    if "social" in attacks and len(trial.profiles.friends):
        fitted.mu = best(MUS, partial(_social, trial.profiles, fitted.alpha))
    if "temporal" in attacks or "hybrid" in attacks:
        fitted.temporal_alpha = best(ALPHAS, partial(Temporal, traces))
    if "hybrid" in attacks:
        trajectory = Trajectory(traces, time_constant_hours)
        temporal = Temporal(traces, fitted.temporal_alpha)
        grid = LOG10_ODDS_PER_CHECKIN
        hits = np.zeros((len(sizes), len(grid), len(chosen)))
        for at, leaks in parts:
            pause()
            distances = trajectory.distances(leaks, sizes)
            for size, distance, tally in zip(sizes, distances, hits, strict=True):
                leaked = leaks.first(size)
                likelihood = temporal.scores(leaked)
                blends = (hybrid(likelihood, distance, leaked.lengths, odds) for odds in grid)
                tally[:, at] = [standing(blend, owners[at])[0] for blend in blends]
        fitted.log10_odds = {size: _winner(grid, x) for size, x in zip(sizes, hits, strict=True)}
    return fitted


def _winner(grid: Sequence[float], hits: Floats) -> float:
    """The value whose row of `hits` gains most on the first row, less one standard error."""
    gains = hits - hits[0]
    return grid[int((gains.sum(axis=1) - np.linalg.norm(gains, axis=1)).round(6).argmax())]


def _social(profiles: Profiles, alpha: float, mu: float) -> _Model:
    """With no weight on friends, Eq. 12 is Eq. 9, which is quicker."""
    traces = profiles.traces
    return Social(traces, profiles.friends, alpha, mu) if mu else Multinomial(traces, alpha)
