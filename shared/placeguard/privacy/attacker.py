"""An attacker who knows the public profiles, fits every attack on them, and then meets leaks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np

from placeguard.privacy.attacks import paper
from placeguard.privacy.attacks.fused import attack as fused
from placeguard.privacy.attacks.fused.fitting import fit_weights
from placeguard.privacy.attacks.ranking import Scored
from placeguard.privacy.holdout import Profiles, Trial
from placeguard.privacy.report import AttackName
from placeguard.privacy.traces import Traces


@dataclass(frozen=True)
class Attacker:
    attacks: Sequence[AttackName]
    sizes: Sequence[int]
    time_constant_hours: float
    parameters: paper.Parameters
    weights: fused.Weights | None

    @classmethod
    def fit(
        cls,
        validation: Trial,
        attacks: Sequence[AttackName],
        sizes: Sequence[int],
        time_constant_hours: float,
        rng: np.random.Generator,
        pause: Callable[[], None],
    ) -> Self:
        # A stream for each family, so that leaving an attack out changes no other's draws.
        for_paper, for_fused = rng.spawn(2)
        parameters = paper.search(validation, attacks, sizes, time_constant_hours, for_paper, pause)
        weights = fit_weights(validation, for_fused, pause) if "fused" in attacks else None
        return cls(attacks, sizes, time_constant_hours, parameters, weights)

    def summary(self) -> dict[AttackName, dict[str, float]]:
        fitted = {attack: self.parameters.of(attack) for attack in self.attacks}
        return fitted | ({"fused": self.weights.summary()} if self.weights else {})

    def scores(
        self, profiles: Profiles, leaks: Traces, advance: Callable[[int, int], None]
    ) -> Iterator[Scored]:
        """Each attack's scores for each size of each leak, a block of leaks at a time."""
        # One family after the other, so that their indexes are never in memory together.
        parts = chain(
            paper.scores(
                profiles, leaks, self.attacks, self.sizes, self.time_constant_hours, self.parameters
            ),
            fused.scores(profiles, leaks, self.sizes, self.weights) if self.weights else (),
        )
        done, total = 0, len(leaks) * len(self.attacks) * len(self.sizes)
        for part in parts:
            yield part
            done += len(part.scores)
            advance(done, total)
