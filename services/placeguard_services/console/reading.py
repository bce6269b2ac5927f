"""Reading the queue, hidden tips, the decision log and one tip's surroundings."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fastapi import HTTPException

from placeguard import times
from placeguard.events import LabelName, Verdict
from placeguard.moderation.cases import action_of
from placeguard.moderation.entries import Entry
from placeguard.store.context import ContextStore
from placeguard.store.database import Database
from placeguard.store.review import ReviewStore
from placeguard_services.console import views

SHOWN_COPIES = 50

_SHOWN_BY_AUTHOR = 5
_EXPORT_PAGE = 1000
_LEAST_OVERLAP = 0.5
_WORD = re.compile(r"[^\W\d_]+")


@dataclass(frozen=True)
class Search:
    text: str = ""
    label: LabelName | None = None
    moderator: str = ""


class Reader:
    def __init__(self, database: Database) -> None:
        self._store = ReviewStore(database)
        self._context = ContextStore(database)

    def find(self, tip_id: str) -> Entry:
        if entry := self._store.tip(tip_id):
            return entry
        raise HTTPException(404, "There is no such tip. It may have been deleted or erased.")

    def backlog(self) -> views.Backlog:
        waiting, hidden, oldest = self._store.state()
        since = times.to_rfc3339(oldest) if oldest else None
        return views.Backlog(sum(waiting.values()), waiting, hidden, since)

    def queue(self, label: LabelName | None, limit: int, after: str = "") -> views.Tips:
        page = self._store.queue(label, limit, after)
        return views.Tips(self.describe(page.items), page.after or None)

    def hidden(self, search: Search, limit: int, after: str) -> views.Tips:
        page = self._store.hidden(search.text, search.label, limit, after)
        return views.Tips(self.describe(page.items), page.after or None)

    def log(self, search: Search, limit: int, after: str) -> views.Decisions:
        page = self._store.log(search.text, search.moderator.strip(), search.label, limit, after)
        tips = self.describe([item.entry for item in page.items])
        decisions = [_decision(*item, tip) for item, tip in zip(page.items, tips, strict=True)]
        return views.Decisions(decisions, page.after or None)

    def whole_log(self, search: Search) -> Iterator[list[views.Decision]]:
        after: str | None = ""
        while after is not None:
            page = self.log(search, _EXPORT_PAGE, after)
            yield page.decisions
            after = page.after

    def review(self, entry: Entry) -> views.Review:
        label, now = entry.label, times.now()
        place = self._context.place(label.place_id) if label.place_id else None
        written = (
            self._store.by_author(label.user_id, _SHOWN_BY_AUTHOR + 1) if label.user_id else []
        )
        others = [other for other in written if other.label.tip_id != label.tip_id]
        copies, more = self.copies(entry, SHOWN_COPIES)
        tip = views.describe(entry, place.name if place else None)
        return views.Review(
            tip,
            views.Place(place.name, place.rating, place.tips, place.thumbs_up, place.thumbs_down)
            if place
            else None,
            self.describe(others[:_SHOWN_BY_AUTHOR]),
            views.Copies(self.describe(copies), more, now),
            [_decision(verdict, entry, tip) for verdict in reversed(entry.verdicts)],
        )

    def copies(self, entry: Entry, limit: int) -> tuple[list[Entry], bool]:
        """The first queued near-duplicates of a tip, and whether there may be more."""
        page, words = self._store.campaign(entry.label.tip_id, limit + 1), _words(entry.text)
        copies = [
            other
            for other in page.items
            if other.queued_at
            and other.label.tip_id != entry.label.tip_id
            and _alike(words, _words(other.text))
        ]
        return copies[:limit], bool(page.after) or len(copies) > limit

    def describe(self, entries: Sequence[Entry]) -> list[views.Tip]:
        ids = {entry.label.place_id for entry in entries if entry.label.place_id}
        names = self._context.place_names(ids)
        return [views.describe(entry, names.get(entry.label.place_id or "")) for entry in entries]


def _decision(verdict: Verdict, entry: Entry, tip: views.Tip) -> views.Decision:
    return views.Decision(
        time=times.to_rfc3339(verdict.time),
        moderator=verdict.moderator,
        label=verdict.label,
        action=action_of(verdict) if verdict.label else None,
        tip=tip,
        edited_since=verdict not in entry.verdicts,
    )


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))


def _alike(ours: set[str], theirs: set[str]) -> bool:
    """Signatures now and then match by luck: good enough for a count, and not for a verdict."""
    return len(ours & theirs) >= _LEAST_OVERLAP * len(ours | theirs)
