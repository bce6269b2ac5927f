"""What an audit returns."""

from dataclasses import dataclass, field

import msgspec
import polars as pl

from placeguard.files import BadRow
from placeguard.jobs.audit.findings import AuditReport, RegionAudit
from placeguard.jobs.audit.page import render


@dataclass(frozen=True)
class Audit:
    """Only `report` is fit to pass on: the other fields are about single users."""

    report: AuditReport
    rejected: dict[str, list[BadRow]] = field(repr=False)
    """The rows that were left out of each input."""
    per_user: pl.DataFrame | None = field(repr=False)
    """If asked for: a row for each user of each region, the most exposed first."""
    links: pl.DataFrame | None = field(repr=False)
    """With a release: the attacker's guess for each pseudonym that was attacked."""

    @property
    def regions(self) -> dict[str, RegionAudit]:
        return self.report.regions

    @property
    def warnings(self) -> list[str]:
        return self.report.warnings

    def to_json(self) -> str:
        return msgspec.json.format(msgspec.json.encode(self.report).decode())

    def to_html(self) -> str:
        """One page that loads nothing."""
        return render(self.report)
