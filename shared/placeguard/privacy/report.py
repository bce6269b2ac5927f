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


class RegionReport(msgspec.Struct, kw_only=True):
    users: int
    excluded_users: int
    places: int
    checkins: int
    complexity: Complexity
    baseline: float | None
    """The accuracy of a random guess."""
    identifiability: Estimates


class RiskReport(msgspec.Struct, kw_only=True):
    version: int = 1
    warnings: list[str] = []
    regions: dict[str, RegionReport] = {}
