"""A tip as a moderator sees it."""

from dataclasses import dataclass
from typing import Self

from placeguard import times
from placeguard.events import Action, LabelName, Verdict
from placeguard.moderation.behaviour import totals
from placeguard.moderation.cases import Case, Post
from placeguard.moderation.labels import Label
from placeguard.moderation.policy import Judgement


@dataclass(frozen=True, slots=True)
class Entry:
    label: Label
    """What stands: a moderator's verdict, or else the model's judgement."""
    text: str
    judgement: Judgement
    queued_at: int | None
    sampled: bool
    helpful: int | None
    abuse: int | None
    verdicts: list[Verdict]
    """Those on the present text, withdrawals too, oldest first."""
    reworded_at: int

    @classmethod
    def of(cls, case: Case, post: Post) -> Self:
        assert post.judgement
        known = totals.known(case.reactions or (), totals.REACTION_TOTALS)
        counts = {field: int(value) for field, (value, _) in known.items()}
        return cls(
            case.label(post),
            post.text,
            post.judgement,
            case.queued_at,
            post.sampled,
            counts.get("helpful"),
            counts.get("abuse"),
            case.verdicts_on(post),
            post.reworded_at,
        )

    def verdict(self, label: LabelName | None, action: Action | None, moderator: str) -> Verdict:
        """A verdict made now. It is dated so that it wins even if another clock ran ahead."""
        time = max(times.now(), self.reworded_at, *(other.time + 1 for other in self.verdicts))
        return Verdict(self.label.tip_id, label, moderator, time, action)
