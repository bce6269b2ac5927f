"""Settings of the tip classifier."""

from placeguard.settings.section import Section


class ModerationSettings(Section):
    """The `[moderation]` table."""
