"""The records of `tip-labels` and `moderation-queue`."""

from typing import Literal

from msgspec import Struct

from placeguard.events import Action, LabelName

Source = Literal["model", "moderator"]
Status = Literal["open", "closed"]


class Label(Struct, gc=False, omit_defaults=True):
    """What a tip is and what to do with it. Records may repeat; the highest revision wins."""

    tip_id: str
    user_id: str | None
    place_id: str | None
    time: str | None
    revision: int
    source: Source
    label: LabelName
    action: Action
    reasons: list[str]
    model: str
    scores: dict[LabelName, float]
    route: Literal["sales"] | None = None
    """Present on local marketing, whose author may rather be offered a sponsored tip."""


class QueueRecord(Label, kw_only=True, omit_defaults=True):
    """A tip that waits for a moderator, or no longer does. A removed tip has no text."""

    text: str | None
    status: Status
    priority: float
    sampled: bool = False
    """Present on a tip that the model allowed, and that was queued at random to measure misses."""
