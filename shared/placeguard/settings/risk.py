"""Settings of the risk worker and the audit."""

from pydantic import Field

from placeguard.settings.section import Section


class RiskSettings(Section):
    """The `[risk]` table. `audit` uses the first four too, and so gets the worker's figures."""

    min_checkins: int = Field(default=11, ge=1)
    """A user joins a region's population with this many check-ins there."""
    targets: int = Field(default=2500, ge=1)
    """The most users attacked in a region. Each is attacked against the whole population."""
    runs: int = Field(default=1, ge=1)
    """How often the held-out check-ins are drawn and the attacks fitted."""
    seed: int = Field(default=0, ge=0)
    """Chooses the targets and the held-out check-ins."""
    attack_cpu: float = Field(default=0.25, gt=0, le=1)
    """The share of one core that the worker's attacks may use."""
    attack_seconds: float = Field(default=10, gt=0)
    """The least time between rounds of attacks. A region that has not changed is skipped."""
    attack_on_request: bool = False
    """Attack only when the worker gets SIGUSR1, and then at full speed."""
    report_seconds: float = Field(default=60, gt=0)
    """The time between reports of a region that does not change."""
