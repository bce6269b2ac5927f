"""The topics by role, and the records that workers write to them."""

from enum import StrEnum
from typing import get_args

from msgspec import Struct

from placeguard.events import CheckIn, Context, Erasure, Tip, Verdict


class Topic(StrEnum):
    """A topic's role. The value is its name unless the `topics` settings give another."""

    CHECKINS = "checkins"
    TIPS = "tips"
    CONTEXT = "context"
    VERDICTS = "verdicts"
    ERASURES = "erasures"
    TIP_LABELS = "tip-labels"
    MODERATION_QUEUE = "moderation-queue"
    RISK_REPORTS = "risk-reports"
    DEAD_LETTERS = "dead-letters"
    PROFILE_UPDATES = "profile-updates"


INCOMING: dict[Topic, tuple[type[Struct], ...]] = {
    Topic.CHECKINS: (CheckIn,),
    Topic.TIPS: (Tip,),
    Topic.CONTEXT: get_args(Context),
    Topic.VERDICTS: (Verdict,),
    Topic.ERASURES: (Erasure,),
}
"""The event types of each topic that the platform writes."""


class Record(Struct, gc=False):
    """A record to produce. Without a partition, the key's hash chooses one."""

    topic: Topic
    key: bytes | None
    value: bytes | None
    partition: int | None = None
    headers: list[tuple[str, bytes]] | None = None
