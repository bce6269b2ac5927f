"""The paper's experiment (section 5.1): hold check-ins out, attack them, count the successes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from placeguard.errors import PlaceguardError
from placeguard.privacy.attacks.ranking import standing
from placeguard.privacy.history import History
from placeguard.privacy.holdout import HELD_OUT, Profiles, hold_out, sample, validation
from placeguard.privacy.report import ATTACKS, SPLITS, AttackName, Estimate, Estimates, Split
from placeguard.privacy.side_by_side import Advance, side_by_side, threads_for
from placeguard.privacy.traces import Floats, Integers
from placeguard.progress import Progress, silent
from placeguard.times import now, to_rfc3339

LEAK_SIZES = (1, 5, 10)
MAX_TARGETS = 2500
"""Enough users for an interval of ±0.02 at its widest."""

_Z95 = 1.959964


@dataclass(frozen=True)
class Identifiability:
    estimates: Estimates
    parameters: dict[Split, dict[AttackName, dict[str, float]]]
    """What the first run fitted. Each run fits its own, inside its own training part."""
    targets: Integers
    """The users attacked, as indexes into `History.user_ids`."""
    activity: Integers
    """Each target's number of check-ins."""
    user_accuracy: dict[tuple[Split, AttackName, int], Floats]
    """For a split, attack and leak size: the share of runs that identified each target."""

    def by_activity(self, split: Split, attack: AttackName, size: int) -> dict[int, Estimate]:
        """Figure 6: accuracy in bands of activity that double, keyed by their least activity."""
        accuracy = self.user_accuracy[split, attack, size]
        floors = 2 ** np.log2(self.activity).astype(np.int64)
        return {int(floor): estimate(accuracy[floors == floor]) for floor in np.unique(floors)}

    def distribution(self, split: Split, attack: AttackName, size: int) -> dict[float, float]:
        """Figure 7: the share of targets whose accuracy is at most 0, 0.1 and so on up to 1."""
        accuracy = self.user_accuracy[split, attack, size].round(9)
        levels = [tenths / 10 for tenths in range(11)] if len(accuracy) else []
        return {level: float(np.mean(accuracy <= level)) for level in levels}


def estimate(accuracy: Floats, score: Floats | None = None) -> Estimate:
    """The means over users, with Wilson's interval.

    A user's mean over runs varies no more than one run does, so the interval stays valid.

    >>> found = estimate(np.array([1.0] * 8 + [0.0] * 2))
    >>> found.accuracy, round(found.low, 3), round(found.high, 3), found.trials
    (0.8, 0.49, 0.943, 10)
    """
    users, computed_at = len(accuracy), to_rfc3339(now() // 1000 * 1000)
    if not users:
        return Estimate(None, None, None, None, 0, computed_at)
    mean, pull = float(accuracy.mean()), _Z95**2 / users
    centre = (mean + pull / 2) / (1 + pull)
    margin = math.sqrt(pull * mean * (1 - mean) + pull**2 / 4) / (1 + pull)
    low, high = max(0.0, min(mean, centre - margin)), min(1.0, max(mean, centre + margin))
    mean_score = None if score is None else float(score.mean())
    return Estimate(mean, low, high, mean_score, users, computed_at)


def identifiability(
    history: History,
    *,
    attacks: Sequence[AttackName] = ATTACKS,
    splits: Sequence[Split] = SPLITS,
    sizes: Sequence[int] = LEAK_SIZES,
    runs: int = 1,
    max_targets: int = MAX_TARGETS,
    seed: int = 0,
    time_constant_hours: float = math.inf,
    threads: int | None = None,
    progress: Progress = silent,
) -> Identifiability:
    """Attack up to `max_targets` users, each against the whole population.

    The figure for a split, attack and size depends on the history, `runs`, `max_targets` and
    `seed`, and not on which others are asked for, nor on `threads`, which by default suits the
    machine and the history's size. `time_constant_hours` is τ in Eq. 4.
    `progress` is called between short steps, and may block to slow the work or raise to end it.
    """
    from placeguard.privacy.attacker import Attacker  # Numba is slow to import.

    check_options(attacks, splits, sizes, runs, max_targets, seed, time_constant_hours)
    attacks, sizes = [name for name in ATTACKS if name in attacks], sorted(set(sizes))
    targets = sample(np.flatnonzero(history.lengths > 1), max_targets, np.random.default_rng(seed))
    found = Identifiability({}, {}, targets, history.lengths[targets], {})
    shape = (2, len(attacks), len(sizes), len(targets))

    def run(split: Split, number: int, advance: Advance) -> tuple[Split, Attacker, Floats]:
        pause = partial(advance, 0, math.prod(shape[1:]))
        pause()
        rng = np.random.default_rng([seed, SPLITS.index(split), number])
        trial = hold_out(Profiles(history, history.friends), split, targets, rng)
        inner = validation(trial.profiles, split, rng)
        attacker = Attacker.fit(inner, attacks, sizes, time_constant_hours, rng, pause)
        standings = np.zeros(shape)
        for part in attacker.scores(trial.profiles, trial.leaks, advance):
            cell = attacks.index(part.attack), sizes.index(part.size), part.at
            standings[:, *cell] = standing(part.scores, targets[part.at])
        return split, attacker, standings

    sums = {split: np.zeros(shape) for split in SPLITS if split in splits}
    trials = [partial(run, split, n) for split in sums for n in range(runs) if len(targets)]
    threads = threads or threads_for(len(history.time))
    for split, attacker, standings in side_by_side(trials, threads, partial(progress, "Attacks")):
        sums[split] += standings
        found.parameters.setdefault(split, attacker.summary())
    for split, (hits, ranks) in sums.items():
        for a, attack in enumerate(attacks):
            by_size = found.estimates.setdefault(split, {}).setdefault(attack, {})
            for s, size in enumerate(sizes):
                accuracy = found.user_accuracy[split, attack, size] = hits[a, s] / runs
                score = ranks[a, s] / runs / (len(history) / 2)
                by_size[str(size)] = estimate(accuracy, score)
    return found


def check_options(
    attacks: Sequence[str],
    splits: Sequence[str],
    sizes: Sequence[int],
    runs: int,
    max_targets: int,
    seed: int,
    time_constant_hours: float,
) -> None:
    for kind, asked, known in (("attack", attacks, ATTACKS), ("split", splits, SPLITS)):
        if not asked or not set(asked) <= set(known):
            unknown = next((f"unknown {kind} {x!r}" for x in asked if x not in known), f"no {kind}")
            raise PlaceguardError(f"{unknown}; choose from {', '.join(known)}")
    if not sizes or not all(1 <= size <= HELD_OUT for size in sizes):
        raise PlaceguardError(f"a leak holds from 1 to {HELD_OUT} check-ins")
    if runs < 1 or max_targets < 1:
        raise PlaceguardError("the numbers of runs and of targets must be at least 1")
    if seed < 0:
        raise PlaceguardError("the seed must be 0 or more")
    if not time_constant_hours > 0:
        raise PlaceguardError("the time constant must be above 0")
