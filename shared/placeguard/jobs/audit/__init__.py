"""The privacy audit of a file or a table of check-ins."""

from placeguard.jobs.audit.findings import AuditReport, RegionAudit
from placeguard.jobs.audit.job import audit
from placeguard.jobs.audit.result import Audit

__all__ = ["Audit", "AuditReport", "RegionAudit", "audit"]
