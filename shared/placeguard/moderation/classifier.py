"""Applies a batch of tips, reactions and verdicts to their cases. It stores nothing itself."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from placeguard import times
from placeguard.events import Reaction, Tip, Verdict
from placeguard.moderation.behaviour.background import Background, MemoryBackground
from placeguard.moderation.behaviour.history import Step, Walk, band_keys
from placeguard.moderation.behaviour.keys import tip_key
from placeguard.moderation.cases import Case, Post
from placeguard.moderation.features import (
    FEATURES,
    REACTIONS,
    Features,
    extract,
    recorded_behaviour,
)
from placeguard.moderation.labels import Label, QueueRecord
from placeguard.moderation.model import COLUMN_OF, Model
from placeguard.moderation.policy import Judgement, Policy, judge
from placeguard.moderation.reasons import MOST_REASONS
from placeguard.moderation.text import Lexicons, TextFeatures, read_texts
from placeguard.settings.moderation import ModerationSettings

_ABUSE, _COPIES = COLUMN_OF["abuse_reports"], COLUMN_OF["copying_accounts_in_day"]

Posts = Sequence[tuple[Case, Post]]


class Events(NamedTuple):
    tips: Sequence[Tip] = ()
    reactions: Sequence[Reaction] = ()
    verdicts: Sequence[Verdict] = ()

    def about(self, tip_ids: Collection[str]) -> Self:
        return type(self)(
            [tip for tip in self.tips if tip.tip_id in tip_ids],
            [reaction for reaction in self.reactions if reaction.tip_id in tip_ids],
            [verdict for verdict in self.verdicts if verdict.tip_id in tip_ids],
        )


@dataclass
class Outcome:
    """What a batch leads to, once its cases are stored."""

    labels: list[Label] = field(default_factory=list)
    """In the order of the tips, but for deleted ones; reactions' and verdicts' are around them."""
    queue: list[QueueRecord] = field(default_factory=list)
    walk: Walk | None = None
    classified: list[str] = field(default_factory=list)
    """The tip id of each new version of a tip. `judgements` and `features` are in that order."""
    judgements: list[Judgement] = field(default_factory=list)
    features: Features | None = None
    decided: list[tuple[Post, Verdict]] = field(default_factory=list)
    """Each verdict that a worker meets for the first time."""
    now: int = field(default_factory=times.now)

    def announce(self, case: Case, post: Post) -> None:
        self.labels.append(label := case.label(post))
        if record := case.enqueue(post, label, self.now):
            self.queue.append(record)

    def without(self, tip_ids: Collection[str]) -> Self:
        rows = [row for row, tip_id in enumerate(self.classified) if tip_id not in tip_ids]
        return replace(
            self,
            labels=[label for label in self.labels if label.tip_id not in tip_ids],
            queue=[record for record in self.queue if record.tip_id not in tip_ids],
            classified=[self.classified[row] for row in rows],
            judgements=[self.judgements[row] for row in rows],
            features=self.features and self.features.take(rows),
            decided=[pair for pair in self.decided if pair[1].tip_id not in tip_ids],
        )


class Classifier:
    def __init__(
        self,
        model: Model,
        settings: ModerationSettings,
        may_hide: Callable[[list[str]], list[bool]] | None = None,
    ) -> None:
        """`may_hide` is asked, by tip id, before the model hides a tip."""
        self.model, self._settings, self._may_hide = model, settings, may_hide
        self._lexicons = Lexicons.load(settings.lexicons)
        self._policy = Policy(
            spam_rate=settings.spam_rate,
            review_precision=settings.review_precision,
            hide_precision=settings.hide_precision,
            hide=settings.hide,
        )

    def apply(self, cases: Mapping[str, Case], events: Events, background: Background) -> Outcome:
        """Change the cases, of which there must be one for each event."""
        outcome = Outcome()
        self._react(cases, events.reactions, outcome)
        self._receive(cases, events.tips, background, outcome)
        for verdict in events.verdicts:
            case = cases[verdict.tip_id]
            decision = case.decide(verdict)
            if post := case.live:
                outcome.announce(case, post)
                if not decision.streamed:
                    outcome.decided.append((post, verdict))
            decision.streamed = True
        return outcome

    def preview(self, tip: Tip, background: Background | None = None) -> Label:
        """The label that a new tip would get."""
        cases = {tip.tip_id: Case(tip.tip_id)}
        return self.apply(cases, Events([tip]), background or MemoryBackground(())).labels[0]

    def judge(self, features: Features, model: Model | None = None) -> list[Judgement]:
        """The model's judgements, with the tips that readers or copies give away sent to review."""
        judgements = judge(model or self.model, features, self._policy)
        settings = self._settings
        limits = {_COPIES: settings.review_at_copies, _ABUSE: settings.review_at_reports}
        for column, limit in limits.items():
            excess, reason = features.table[:, column] / (limit or np.inf), FEATURES[column].phrase
            for row in np.flatnonzero(excess >= 1).tolist():
                judgements[row] = _escalate(judgements[row], reason, float(excess[row]))
        return judgements

    def _receive(
        self,
        cases: Mapping[str, Case],
        tips: Sequence[Tip],
        background: Background,
        outcome: Outcome,
    ) -> None:
        # A repeat takes its steps again, in case a crash came between its case and its windows.
        steps: list[Step] = []
        entering: list[tuple[Case, Post]] = []
        new: list[int] = []
        deleted: list[Case] = []
        hidden: set[str] = set()
        for tip in tips:
            case, key = cases[tip.tip_id], tip_key(tip.tip_id)
            old = case.post
            if case.receive(tip):
                new.append(len(entering))
            post = case.live
            if old:
                steps += [Step(key, trace) for trace in case.former]
                if old is not post:
                    steps.append(Step(key, old))
                if old.judgement and old.judgement.action == "hide":
                    hidden.add(tip.tip_id)
            if post:
                steps.append(Step(key, post, len(entering)))
                entering.append((case, post))
            else:
                deleted.append(case)

        if steps:
            text = read_texts([post.text for _, post in entering], self._lexicons)
            bands = band_keys(text)
            for row in new:
                case, post = entering[row]
                post.bands = bands[row]
            behaviour, outcome.walk = extract(steps, text, background)
        if new:
            if len(new) < len(entering):
                text, behaviour = text.take(new), behaviour[new]
            self._classify([entering[row] for row in new], text, behaviour, hidden, outcome)

        for case, post in entering:
            outcome.announce(case, post)
        for case in deleted:
            if not case.live and (record := case.remove()):
                outcome.queue.append(record)

    def _classify(
        self,
        arrivals: Posts,
        text: TextFeatures,
        behaviour: NDArray[np.float32],
        hidden: set[str],
        outcome: Outcome,
    ) -> None:
        outcome.classified = [case.tip_id for case, _ in arrivals]
        _fill_reactions(behaviour, arrivals)
        outcome.features = Features.join(text, behaviour)
        outcome.judgements = self._cap(self.judge(outcome.features), arrivals, hidden)

        # In a backlog reactions overtake their tips, and a model must not learn to expect them.
        for row, (case, post) in enumerate(arrivals):
            if case.reactions:
                behaviour[row, REACTIONS][np.array(case.reactions[2:]) > post.time] = np.nan
        recorded = behaviour.view(f"V{behaviour[0].nbytes}").ravel().tolist()
        name, share = self.model.name, self._settings.sample_share
        for (case, post), judgement, row in zip(
            arrivals, outcome.judgements, recorded, strict=True
        ):
            post.judgement, post.model, post.behaviour = judgement, name, row
            post.sampled = share > 0 and judgement.action == "allow" and _draw(case.tip_id) < share

    def _react(
        self, cases: Mapping[str, Case], reactions: Sequence[Reaction], outcome: Outcome
    ) -> None:
        """Score a tip again, on its recorded features and its new totals."""
        changed: dict[str, int] = {}
        for reaction in reactions:
            case = cases[reaction.tip_id]
            before = case.reactions and case.reactions.copy()
            case.react(reaction)
            if case.reactions != before:
                changed[case.tip_id] = reaction.time
        stale = [(cases[id_], post) for id_ in changed if (post := cases[id_].live)]
        if stale:
            behaviour = recorded_behaviour([post.behaviour for _, post in stale])
            _fill_reactions(behaviour, stale)
            text = read_texts([post.text for _, post in stale], self._lexicons)
            hidden = {c.tip_id for c, p in stale if p.judgement and p.judgement.action == "hide"}
            judgements = self._cap(self.judge(Features.join(text, behaviour)), stale, hidden)
            for (case, post), judgement in zip(stale, judgements, strict=True):
                if _matters(post.judgement, judgement):
                    post.judgement, post.model = judgement, self.model.name
                    post.sampled &= judgement.action == "allow"
                    post.revision += 1
                    case.rescored_at = changed[case.tip_id]
        for reaction in reactions:
            case = cases[reaction.tip_id]
            if case.rescored_at == reaction.time and (post := case.live):
                outcome.announce(case, post)

    def _cap(self, judgements: list[Judgement], posts: Posts, hidden: set[str]) -> list[Judgement]:
        """Send to review what the model may not hide. A tip that is `hidden` needs no leave."""
        if self._may_hide and self._policy.hide:
            rows = [
                row
                for row, judgement in enumerate(judgements)
                if judgement.action == "hide" and posts[row][0].tip_id not in hidden
            ]
            granted = self._may_hide([posts[row][0].tip_id for row in rows])
            for row, may in zip(rows, granted, strict=True):
                if not may:
                    judgements[row] = structs.replace(judgements[row], action="review")
        return judgements


def _fill_reactions(behaviour: NDArray[np.float32], posts: Posts) -> None:
    for row, (case, _) in enumerate(posts):
        if case.reactions:
            behaviour[row, REACTIONS] = case.reactions[:2]


def _draw(tip_id: str) -> float:
    """A number from 0 to 1, random across tips, on which all workers and replays agree."""
    return int.from_bytes(tip_key(tip_id)[-4:]) / 2**32


def _escalate(judgement: Judgement, reason: str, excess: float) -> Judgement:
    """At the limit a tip has a priority of a half, which nears 1 as `excess` grows."""
    return structs.replace(
        judgement,
        action="hide" if judgement.action == "hide" else "review",
        reasons=list(dict.fromkeys((reason, *judgement.reasons)))[:MOST_REASONS],
        priority=max(judgement.priority, round(excess / (excess + 1), 4)),
    )


def _matters(old: Judgement | None, new: Judgement) -> bool:
    """A click that only nudges the scores of an allowed tip is not worth a revision."""
    return old != new and not (
        old and old.action == new.action == "allow" and old.label == new.label
    )
