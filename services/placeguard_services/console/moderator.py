"""What a moderator does: take the next tip, decide, skip and undo."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from fastapi import HTTPException

from placeguard.events import Action, LabelName, Verdict
from placeguard.moderation.behaviour.keys import tip_key
from placeguard.moderation.entries import Entry
from placeguard.store.cases import CaseStore
from placeguard.store.database import Database
from placeguard.store.desks import Desk, Replaced, Step, TipSet
from placeguard.store.review import ReviewStore
from placeguard_services.console import views
from placeguard_services.console.access import Person
from placeguard_services.console.reading import SHOWN_COPIES, Reader

LARGEST_CAMPAIGN = 10_000
"""The most tips that one decision covers."""

_UP_NEXT = 6


class Campaign(NamedTuple):
    as_of: int
    """Copies queued after this time were not there to be seen."""
    left_out: TipSet


class Moderator:
    """Made for one request. `publish` returns once Kafka has the verdicts."""

    def __init__(
        self, person: Person, database: Database, publish: Callable[[Sequence[Verdict]], None]
    ) -> None:
        self._person, self._publish = person, publish
        self._store, self._cases = ReviewStore(database), CaseStore(database)
        self.desk, self.reader = Desk(database, person.desk), Reader(database)

    def take_next(self, label: LabelName | None) -> views.Review | None:
        """The most urgent free tip. A copy of somebody else's comes only when no other is left."""
        skipped, reserved = self.desk.skipped(), self.desk.reserved_by_others()
        entry = self._store.next_for(self._person.desk, label, TipSet(skipped.keys | reserved.keys))
        if not entry and reserved.keys:
            entry = self._store.next_for(self._person.desk, label, skipped)
        review = self.reader.review(entry) if entry else None
        self.desk.reserve(copy.tip_id for copy in (review.copies.tips if review else ()))
        return review

    def up_next(self, label: LabelName | None, review: views.Review) -> list[views.Tip]:
        """A glimpse of the queue beyond the tip in hand and its copies."""
        skipped, shown = self.desk.skipped(), {copy.tip_id for copy in review.copies.tips}
        entries = self._store.queue(label, len(shown) + 4 * _UP_NEXT).items
        ids = [entry.label.tip_id for entry in entries]
        free = [
            entry
            for entry, tip_id, holder in zip(entries, ids, self._store.holders(ids), strict=True)
            if not (holder or tip_id in shown or tip_id in skipped)
        ]
        return self.reader.describe(free[:_UP_NEXT])

    def is_with_another(self, tip_id: str) -> bool:
        return self._store.holders([tip_id])[0] not in (None, self._person.desk)

    def skip(self, tip_id: str) -> None:
        """Leave a tip and its copies to the others."""
        entry = self._store.tip(tip_id)
        copies = self.reader.copies(entry, SHOWN_COPIES)[0] if entry else []
        self.desk.skip([tip_id, *(copy.label.tip_id for copy in copies)])
        self.leave()

    def leave(self) -> None:
        self._store.release(self._person.desk)
        self.desk.reserve(())

    def decide(
        self,
        tip_id: str,
        label: LabelName,
        *,
        action: Action | None = None,
        version: str | None = None,
        campaign: Campaign | None = None,
    ) -> list[str]:
        """Returns the ids of the tips decided. `version` is that of the tip as it was seen."""
        entry = self.reader.find(tip_id)
        if version not in (None, views.version_of(entry)):
            raise HTTPException(409, _what_changed(entry))
        entries = [entry]
        if campaign:
            entries += [
                copy
                for copy in self.reader.copies(entry, LARGEST_CAMPAIGN - 1)[0]
                if (copy.queued_at or 0) <= campaign.as_of
                and copy.label.tip_id not in campaign.left_out
            ]
        action = action or ("allow" if label == "non_spam" else "hide")
        decided = self._record([e.verdict(label, action, self._person.name) for e in entries])
        self.desk.push(Step(label, list(map(_replaced, entries))))
        return decided

    def undo(self) -> list[str]:
        """Put back what stood before the last decision, on the tips on which that still stands."""
        if not (step := self.desk.pop()):
            raise HTTPException(409, "There is nothing to undo.")
        name, before = self._person.name, {tip.key: tip for tip in step.tips}
        try:
            undone = self._record(
                [
                    Entry.of(held.case, post).verdict(old.label, old.action, name)
                    for held in self._cases.load(before)
                    if (post := held.case.live)
                    and (standing := held.case.verdict_on(post))
                    and (standing.moderator, standing.label) == (name, step.label)
                    for old in [before[held.key]]
                ]
            )
        except Exception:
            self.desk.push(step)
            raise
        if not undone:
            raise HTTPException(409, "That decision no longer stands, so nothing was undone.")
        self._store.lease(undone[0], self._person.desk)
        return undone

    def _record(self, verdicts: list[Verdict]) -> list[str]:
        """Kafka comes first: Redis must never show a verdict that the platform will not get."""
        self._publish(verdicts)
        self._store.record(verdicts)
        return [verdict.tip_id for verdict in verdicts]


def _replaced(entry: Entry) -> Replaced:
    label = entry.label
    if label.source == "moderator":
        return Replaced(tip_key(label.tip_id), label.label, label.action)
    return Replaced(tip_key(label.tip_id), None, None)


def _what_changed(entry: Entry) -> str:
    if entry.label.source == "moderator":
        return f"Not recorded: {entry.verdicts[-1].moderator} has already decided on that tip."
    return "Not recorded: that tip changed while you read it."
