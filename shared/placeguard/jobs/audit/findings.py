"""What `audit --json` prints: the risk worker's report, and more. It names no user or place."""

import msgspec

from placeguard.privacy.release import ReleaseReport
from placeguard.privacy.report import AttackName, Estimate, RegionReport, RiskReport, Split
from placeguard.privacy.unicity import Unicity
from placeguard.privacy.what_if import WhatIf


class Input(msgspec.Struct, frozen=True):
    name: str
    sha256: str
    rows: int
    """Those that were read, repeats included."""
    rejected: int
    reasons: dict[str, int]
    """The rejected rows, counted by reason."""


class Method(msgspec.Struct, frozen=True, kw_only=True):
    """With the inputs, all that is needed to repeat the audit."""

    regions: list[str]
    attacks: list[AttackName]
    splits: list[Split]
    leaked: list[int]
    runs: int
    targets: int
    seed: int
    min_checkins: int
    time_constant_hours: float | None


class Spread(msgspec.Struct, frozen=True):
    """How one attack's accuracy, with the largest leak, varies among users."""

    by_activity: dict[int, Estimate]
    """Keyed by the fewest check-ins of a band, which ends below twice that."""
    distribution: dict[float, float]
    """The share of users whose accuracy over the runs is at most the key."""


class Exposure(msgspec.Struct, frozen=True):
    """Per-user risk, summed over the population."""

    known_visits: int
    mean_risk: float
    matching_at_most: dict[int, float]
    """The share of users whose worst case matches at most this many users, themselves included."""


class Target(msgspec.Struct, frozen=True):
    risk: float
    mildest: WhatIf | None
    """Null if nothing that was tried meets the target."""


class RegionAudit(RegionReport, kw_only=True, omit_defaults=True):
    """The last four fields are present only on request."""

    parameters: dict[Split, dict[AttackName, dict[str, float]]]
    spread: dict[Split, dict[AttackName, Spread]]
    unicity: list[Unicity]
    exposure: Exposure | None = None
    what_if: list[WhatIf] | None = None
    target: Target | None = None
    release: ReleaseReport | None = None


class AuditReport(RiskReport, kw_only=True):
    regions: dict[str, RegionAudit]  # type: ignore[assignment]
    inputs: dict[str, Input]
    """Keyed by role: checkins, friends, places, release, mapping."""
    method: Method
