"""The risk report: what `audit --json` prints and the risk worker publishes."""

from typing import Literal, get_args

import msgspec

Split = Literal["random", "later"]
AttackName = Literal["trajectory", "multinomial", "temporal", "social", "hybrid", "fused"]

SPLITS: tuple[Split, ...] = get_args(Split)
ATTACKS: tuple[AttackName, ...] = get_args(AttackName)

THREAT_MODELS: dict[Split, str] = {
    "random": "the leak overlaps the public history",
    "later": "the leak comes after the public history",
}


class Estimate(msgspec.Struct, frozen=True):
    """How well one attack did with one number of leaked check-ins. Null with no trials."""

    accuracy: float | None
    """The share of users who were the attacker's first guess. Higher is riskier."""
    low: float | None
    high: float | None
    """With `low`, bounds the accuracy at 95%."""
    score: float | None
    """The true user's mean rank over half the population. A random guess scores about 1."""
    trials: int
    """The users attacked. More runs on the same users do not add trials."""
    computed_at: str


Estimates = dict[Split, dict[AttackName, dict[str, Estimate]]]
"""Keyed by split, attack and number of leaked check-ins."""


class Complexity(msgspec.Struct, frozen=True):
    """Eq. 16 over places, and over (place, six-hour slot) pairs. Higher is safer."""

    multinomial: float | None
    temporal: float | None


class Bounds(msgspec.Struct, frozen=True):
    low: float
    high: float


class RegionReport(msgspec.Struct, kw_only=True):
    users: int
    excluded_users: int
    places: int
    checkins: int
    complexity: Complexity
    baseline: float | None
    """The accuracy of a random guess."""
    identifiability: Estimates
    bayes_error: dict[str, Bounds | None] = {}
    """Eq. 15 for each model of `complexity`."""
    state: str | msgspec.UnsetType = msgspec.UNSET
    """From a risk worker: the digest of the stored check-ins that were counted."""
    attacked_state: str | msgspec.UnsetType | None = msgspec.UNSET
    """From a risk worker: the digest of those that were attacked, or null until any were."""

    def strongest(self, split: Split, leaked: int) -> tuple[AttackName, Estimate] | None:
        return strongest(self.identifiability, split, leaked)


class RiskReport(msgspec.Struct, kw_only=True):
    version: int = 1
    warnings: list[str] = []
    threat_models: dict[Split, str] = msgspec.field(default_factory=THREAT_MODELS.copy)
    regions: dict[str, RegionReport] = {}


def strongest(
    estimates: Estimates, split: Split, leaked: int
) -> tuple[AttackName, Estimate] | None:
    """The most accurate attack, if any had a user to attack."""
    tried = [
        (attack, found)
        for attack, by_size in estimates.get(split, {}).items()
        if (found := by_size.get(str(leaked))) and found.trials
    ]
    return max(tried, key=lambda pair: pair[1].accuracy or 0, default=None)
