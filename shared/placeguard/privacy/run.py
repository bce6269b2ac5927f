"""One run of the experiment: split the history, fit inside the training part, attack the leaks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from placeguard.privacy.attacks.fused.attack import Fused, Weights, fit
from placeguard.privacy.attacks.paper import PaperAttacks, Parameters, search
from placeguard.privacy.attacks.ranking import blocks, standing
from placeguard.privacy.history import History
from placeguard.privacy.holdout import Profiles, Trial, hold_out, validation
from placeguard.privacy.report import SPLITS, AttackName, Split
from placeguard.privacy.traces import Floats, Integers

_STAGES = ("holding out", "validating", "searching", "fitting fused")


@dataclass(frozen=True)
class Run:
    split: Split
    attacks: Sequence[AttackName]
    sizes: Sequence[int]
    time_constant_hours: float
    seed: int
    number: int

    def perform(
        self, history: History, targets: Integers, advance: Callable[[int, int], None]
    ) -> tuple[Floats, dict[AttackName, dict[str, float]]]:
        """The targets' `standing`, of shape (2, attacks, sizes, targets), and the parameters."""
        paper = [attack for attack in self.attacks if attack != "fused"]
        total = len(targets) * (bool(paper) + ("fused" in self.attacks))
        pause = partial(advance, 0, total)
        pause()
        everything = Profiles(history, history.friends)
        trial = hold_out(everything, self.split, targets, self._rng("holding out"))
        parameters, weights = self.fit(trial.profiles, pause)

        standings, done = np.zeros((2, len(self.attacks), len(self.sizes), len(targets))), 0
        # One family after the other, so that their indexes are never in memory together.
        families = [self._paper(trial, parameters)] if paper else []
        families += [self._fused(trial, weights)] if weights else []
        for family in families:
            for at, results in family:
                for attack, size, scores in results:
                    advance(done, total)
                    cell = self.attacks.index(attack), self.sizes.index(size)
                    standings[:, *cell, at] = standing(scores, trial.owners[at])
                done += at.stop - at.start
        advance(total, total)
        fitted = {attack: parameters.of(attack) for attack in paper}
        return standings, fitted | ({"fused": weights.summary()} if weights else {})

    def fit(
        self, training: Profiles, pause: Callable[[], None]
    ) -> tuple[Parameters, Weights | None]:
        """Every parameter of every attack. The leaks are out of its reach."""
        inner = validation(training, self.split, self._rng("validating"))
        parameters = search(
            inner, self.attacks, self.sizes, self.time_constant_hours, self._rng("searching"), pause
        )
        if "fused" not in self.attacks:
            return parameters, None
        return parameters, fit(inner, self._rng("fitting fused"), pause)

    def _paper(self, trial: Trial, parameters: Parameters) -> Iterator:
        models = PaperAttacks(trial.profiles, self.time_constant_hours)
        for at, leaks in blocks(trial.leaks, len(trial.profiles.traces)):
            yield at, models.scores(leaks, self.attacks, self.sizes, parameters)

    def _fused(self, trial: Trial, weights: Weights) -> Iterator:
        fused = Fused(trial.profiles)
        for at, leaks in blocks(trial.leaks, fused.users):
            yield (
                at,
                (("fused", size, fused.scores(leaks.first(size), weights)) for size in self.sizes),
            )

    def _rng(self, stage: str) -> np.random.Generator:
        """A stream for each stage, so that leaving an attack out changes no other's draws."""
        key = [self.seed, SPLITS.index(self.split), self.number, _STAGES.index(stage)]
        return np.random.default_rng(key)
