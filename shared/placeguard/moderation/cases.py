"""A case: all that is held about one tip id, and how events change it.

Every change is a no-op when it is made again, which is what makes a replay harmless.
"""

import zlib

from msgspec import Struct, structs

from placeguard.events import Action, LabelName, Reaction, Tip, Verdict
from placeguard.moderation.behaviour import totals
from placeguard.moderation.behaviour.history import NO_BANDS, Trace
from placeguard.moderation.behaviour.totals import REACTION_TOTALS
from placeguard.moderation.behaviour.windows import NO_TIME
from placeguard.moderation.labels import Label, QueueRecord
from placeguard.moderation.policy import Judgement
from placeguard.times import to_rfc3339

FOREVER = 2**52
"""The time of a deletion that names none."""
_REMEMBERED = 16
"""How many earlier versions of a tip a case keeps track of."""
MOST_DECISIONS = 100
"""Per tip, so that a program that decides in a loop cannot stall the worker."""


class Post(Trace, gc=False):
    """One version of a tip, and what the model made of it."""

    text: str
    revision: int
    wording: int = 1
    """Counts the texts that the tip has had."""
    reworded_at: int = NO_TIME
    rivals: tuple[int, ...] = ()
    """Checksums of earlier texts with the same time, which tell their replays from edits."""
    behaviour: bytes = b""
    """The `BEHAVIOUR_COLUMNS` on arrival, as float32."""
    judgement: Judgement | None = None
    model: str = ""
    sampled: bool = False


class Decision(Struct, array_like=True, gc=False):
    verdict: Verdict
    wording: int
    """The wording that the tip had when the verdict came, or 0 if it came before the tip."""
    streamed: bool = False
    """Whether a worker has read it. The console writes its own verdicts ahead of the stream."""


class Case(Struct, array_like=True, gc=False):
    """This is the stored format: a new field goes at the end, with a default."""

    tip_id: str
    spent_revisions: int = 0
    """Those of an erased tip with the same id."""
    post: Post | None = None
    former: tuple[Trace, ...] = ()
    """Earlier versions, which a crash or a slower worker may have left in the windows."""
    deleted_at: int | None = None
    decisions: tuple[Decision, ...] = ()
    reactions: list[float] | None = None
    rescored_at: int | None = None
    """The time of the reaction that last made a revision."""
    queued_at: int | None = None
    """Since when the tip has waited for a moderator."""
    ever_queued: bool = False

    @property
    def live(self) -> Post | None:
        """The tip as it stands, unless it is deleted or yet to come."""
        if self.post and (self.deleted_at is None or self.post.time > self.deleted_at):
            return self.post
        return None

    @property
    def traces(self) -> tuple[Trace, ...]:
        """Every version that a window may hold, oldest first."""
        return (*self.former, self.post) if self.post else ()

    def receive(self, tip: Tip) -> Post | None:
        """Take in a tip or a deletion. Returns the post if it is a new version to classify."""
        if tip.deleted:
            self.deleted_at = max(self.deleted_at or 0, FOREVER if tip.time is None else tip.time)
            return None
        time, text, old = NO_TIME if tip.time is None else tip.time, tip.text or "", self.post
        if old is None:
            # Even under a deletion, since an erasure finds the case by its author.
            revision = self.spent_revisions + 1
            self.post = Post(tip.user_id, tip.place_id, time, NO_BANDS, text, revision)
            return self.live
        if time < old.time or (self.deleted_at is not None and time <= self.deleted_at):
            return None
        rivals: tuple[int, ...] = ()
        if time == old.time:
            if text == old.text or zlib.crc32(text.encode()) in old.rivals:
                return None
            rivals = (*old.rivals, zlib.crc32(old.text.encode()))[-_REMEMBERED:]
        # A version with no judgement yet came in this batch, so no window has held it.
        if old.judgement:
            trace = Trace(old.user_id, old.place_id, old.time, old.bands)
            self.former = (*self.former, trace)[-_REMEMBERED:]
        reworded = text != old.text or not self.live
        self.post = Post(
            tip.user_id or old.user_id,
            tip.place_id or old.place_id,
            time,
            NO_BANDS,
            text,
            revision=old.revision + (1 if self.live else 2),
            wording=old.wording + reworded,
            reworded_at=time if reworded else old.reworded_at,
            rivals=rivals,
        )
        return self.post

    def react(self, reaction: Reaction) -> None:
        self.reactions = self.reactions or totals.unknown(REACTION_TOTALS)
        totals.update(self.reactions, REACTION_TOTALS, reaction, reaction.time)

    def decide(self, verdict: Verdict) -> Decision:
        """Log a verdict, unless it is a repeat. If it changes what stands, that is a revision."""
        for decision in self.decisions:
            if decision.verdict == verdict:
                return decision
        post = self.live
        before = post and self.verdict_on(post)
        decision = Decision(verdict, self.post.wording if self.post else 0)
        self.decisions += (decision,)
        if len(self.decisions) > MOST_DECISIONS:
            oldest = min(self.decisions, key=lambda each: _precedence(each.verdict))
            self.decisions = tuple(each for each in self.decisions if each is not oldest)
            # One that is too old to keep cannot be told from a repeat.
            oldest.streamed = True
        if post and self.verdict_on(post) is not before:
            post.revision += 1
        return decision

    def verdicts_on(self, post: Post) -> list[Verdict]:
        """The verdicts on this text, withdrawals too, oldest first."""
        verdicts = [
            decision.verdict
            for decision in self.decisions
            if decision.wording in (0, post.wording) and decision.verdict.time >= post.reworded_at
        ]
        return sorted(verdicts, key=_precedence)

    def verdict_on(self, post: Post) -> Verdict | None:
        """The latest verdict on this text, unless that is a withdrawal."""
        verdicts = self.decisions and self.verdicts_on(post)
        return verdicts[-1] if verdicts and verdicts[-1].label else None

    def label(self, post: Post) -> Label:
        judgement = post.judgement
        assert judgement
        name: LabelName = judgement.label
        action: Action = judgement.action
        reasons = judgement.reasons
        if (verdict := self.verdict_on(post)) and verdict.label:
            name, action, reasons = verdict.label, action_of(verdict), []
        return Label(
            self.tip_id,
            post.user_id,
            post.place_id,
            None if post.time == NO_TIME else to_rfc3339(post.time),
            post.revision,
            "moderator" if verdict else "model",
            name,
            action,
            reasons,
            post.model,
            judgement.scores,
            "sales" if name == "local_marketing" else None,
        )

    def enqueue(self, post: Post, label: Label, now: int) -> QueueRecord | None:
        """Open or close the tip's place in the queue to suit its label."""
        assert post.judgement
        # If Redis lost the tip while it was open, a replay may bring its verdict first.
        self.ever_queued |= post.judgement.action == "review"
        if label.action == "review" or (post.sampled and label.source == "model"):
            self.queued_at, self.ever_queued = self.queued_at or now, True
        elif self.ever_queued:
            self.queued_at = None
        else:
            return None
        return QueueRecord(
            *structs.astuple(label),
            text=post.text,
            status="open" if self.queued_at else "closed",
            priority=post.judgement.priority,
            sampled=post.sampled,
        )

    def remove(self) -> QueueRecord | None:
        """Drop the text. Returns the record that closes the tip, if it was ever queued."""
        post, self.queued_at = self.post, None
        if post:
            post.text, post.behaviour = "", b""
        if not (post and post.judgement and self.ever_queued):
            return None
        judgement = post.judgement
        return QueueRecord(
            tip_id=self.tip_id,
            user_id=None,
            place_id=None,
            time=None,
            revision=post.revision + 1,
            source="model",
            label=judgement.label,
            action=judgement.action,
            reasons=[],
            model=post.model,
            scores=judgement.scores,
            text=None,
            status="closed",
            priority=0,
        )


def action_of(verdict: Verdict) -> Action:
    """A verdict that names no action hides spam and allows the rest."""
    return verdict.action or ("allow" if verdict.label == "non_spam" else "hide")


def _precedence(verdict: Verdict) -> tuple[int, bool, str, str, str]:
    """Ties in time are broken by content, so that the order of arrival never matters."""
    withdrawn = verdict.label is None
    return verdict.time, withdrawn, verdict.moderator, verdict.label or "", verdict.action or ""
