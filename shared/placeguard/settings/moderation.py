"""Settings of the tip classifier."""

from pathlib import Path

from pydantic import Field

from placeguard.settings.section import Section


class ModerationSettings(Section):
    """The `[moderation]` table."""

    model: Path | None = None
    """A model's folder, which a worker reloads when it changes. Unset: the starter model."""
    shadow_model: Path | None = None
    """A candidate that scores every tip beside the model and only counts where they differ."""
    lexicons: Path | None = None
    """A folder of word lists that extend the built-in ones."""
    spam_rate: float = Field(default=0.05, gt=0, lt=1)
    """The share of your tips that you expect to be spam."""
    review_precision: float = Field(default=0.7, gt=0, lt=1)
    """The share of tips sent to review that should be spam."""
    hide: bool = False
    """Whether the model may hide a tip without a moderator."""
    hide_precision: float = Field(default=0.95, gt=0, lt=1)
    """The share of hidden tips that should be spam."""
    hides_per_hour: int = Field(default=1000, ge=0)
    """The most tips that all workers together hide in any hour. The rest go to review."""
    review_at_reports: int = Field(default=3, ge=1)
    """A tip with this many abuse reports goes to review whatever its scores."""
    review_at_copies: int | None = Field(default=None, ge=1, le=20)
    """So does a text that this many other accounts posted within a day. Unset: never."""
    sample_share: float = Field(default=0, ge=0, le=1)
    """The share of allowed tips that is queued at random, to measure what the model misses."""
    graph_cpu_share: float = Field(default=0.05, gt=0, le=1)
    """The share of a core spent on keeping the social features up to date with the graph."""
    graph_max_ties: int = Field(default=10_000_000, ge=0)
    """A larger graph is not loaded, and tips go without social features. A million take 200 MB."""
