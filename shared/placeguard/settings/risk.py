"""Settings of the risk worker."""

from placeguard.settings.section import Section


class RiskSettings(Section):
    """The `[risk]` table."""
