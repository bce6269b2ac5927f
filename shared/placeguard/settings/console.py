"""Settings of the console."""

from placeguard.settings.section import Section


class ConsoleSettings(Section):
    """The `[console]` table."""
