"""What moderators work from: the queue, hidden tips and the decision log."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from placeguard import times
from placeguard.errors import PlaceguardError
from placeguard.events import LabelName, Tip, Verdict
from placeguard.moderation.behaviour.keys import tip_key
from placeguard.moderation.behaviour.windows import NO_TIME
from placeguard.moderation.classifier import Events
from placeguard.moderation.entries import Entry
from placeguard.moderation.features import Features, recorded_behaviour
from placeguard.moderation.text import Lexicons, read_texts
from placeguard.store import listings
from placeguard.store.cases import CaseStore, Held
from placeguard.store.database import Database, Script

T = TypeVar("T")

LEASE_SECONDS = 300
_LEASE, _LEASES = Script("lease"), "leases"
_CANDIDATES = 32


@dataclass(frozen=True)
class Page(Generic[T]):
    items: list[T]
    after: str
    """Where the next page starts; empty at the end. A search may fill a page only in part."""


class Logged(NamedTuple):
    verdict: Verdict
    entry: Entry
    """The tip as it is now."""


class Examples(NamedTuple):
    tips: list[Tip]
    labels: list[LabelName]
    features: Features


class ReviewStore:
    """Each call reads about a page from each shard, however long the queue is."""

    def __init__(self, database: Database) -> None:
        self._database, self._cases = database, CaseStore(database)

    def state(self) -> listings.QueueState:
        return listings.state(self._database)

    def tip(self, tip_id: str) -> Entry | None:
        return next(iter(self.tips([tip_id])), None)

    def tips(self, tip_ids: Iterable[str]) -> list[Entry]:
        """Unknown and deleted tips are left out."""
        return _entries(self._cases.load(map(tip_key, tip_ids)))

    def queue(
        self, label: LabelName | None = None, limit: int = 50, after: str = ""
    ) -> Page[Entry]:
        """Highest priority first, then oldest first."""
        return self._page([listings.queue(label)], limit, after)

    def campaign(self, tip_id: str, limit: int = 50, after: str = "") -> Page[Entry]:
        """The queued tips that are near-duplicates of this one, oldest first."""
        for held in self._cases.load([tip_key(tip_id)]):
            if post := held.case.live:
                return self._page(listings.campaigns(post), limit, after)
        return Page([], "")

    def by_author(self, user_id: str, limit: int = 10) -> list[Entry]:
        """Newest first."""
        entries: dict[str, Entry] = {}
        after = ""
        while len(entries) < limit:
            page = self._page([listings.authored(user_id)], limit, after)
            entries |= {e.label.tip_id: e for e in page.items if e.label.user_id == user_id}
            if not (after := page.after):
                break
        return list(entries.values())[:limit]

    def hidden(
        self, search: str = "", label: LabelName | None = None, limit: int = 50, after: str = ""
    ) -> Page[Entry]:
        """Newest first. Each word of `search` must be in the tip's text or ids."""
        return self._page([listings.HIDDEN], limit, after, _words(search, label=label))

    def log(
        self,
        search: str = "",
        moderator: str | None = None,
        label: LabelName | None = None,
        limit: int = 50,
        after: str = "",
    ) -> Page[Logged]:
        """Every verdict and withdrawal, newest first."""
        words = _words(search, moderator=moderator, label=label)
        page = listings.read(self._database, [listings.LOG], limit, _position(after), words)
        cases = {held.key: held.case for held in self._cases.load(set(page.keys))}
        logged = [
            Logged(case.decisions[index].verdict, Entry.of(case, case.post))
            for key, index in zip(page.keys, map(listings.decision_index, page.found), strict=True)
            if (case := cases.get(key)) and case.post and index < len(case.decisions)
        ]
        return Page(logged, page.after.hex())

    def next_for(
        self, moderator: str, label: LabelName | None = None, skip: Container[str] = ()
    ) -> Entry | None:
        """Lease the most urgent tip that nobody else holds, or renew the moderator's own."""
        after = ""
        while True:
            page = self.queue(label, _CANDIDATES, after)
            entries = [e for e in page.items if e.queued_at and e.label.tip_id not in skip]
            chosen = self._lease(moderator, [entry.label.tip_id for entry in entries])
            if chosen is not None:
                # Its last holder may have decided it and moved on since the page was read.
                if (entry := self.tip(entries[chosen].label.tip_id)) and entry.queued_at:
                    return entry
            elif not (after := page.after):
                return None

    def lease(self, tip_id: str, moderator: str) -> str:
        """Take the tip unless somebody else has it. Returns who holds it."""
        while self._lease(moderator, [tip_id]) is None:
            if holder := self.holders([tip_id])[0]:
                return holder
        return moderator

    def release(self, moderator: str) -> None:
        self._lease(moderator, [])

    def holders(self, tip_ids: Sequence[str]) -> list[str | None]:
        database = self._database
        keys = [database.key(_LEASES, f"tip:{name}") for name in database.pseudonyms(tip_ids)]
        holders = database.pipeline(("GET", key) for key in keys)
        return [holder and holder.decode() for holder in holders]

    def record(self, verdicts: Sequence[Verdict]) -> None:
        """Apply verdicts that Kafka has confirmed, without waiting for the tip classifier.

        It still reads them, and sends the new labels.
        """
        while verdicts:
            (_, _, verdicts), held = self._cases.admit(Events(verdicts=verdicts))
            for verdict in verdicts:
                case = held[verdict.tip_id].case
                case.decide(verdict)
                if post := case.live:
                    case.enqueue(post, case.label(post), times.now())
            missed = self._cases.save(held.values())
            verdicts = [verdict for verdict in verdicts if held[verdict.tip_id].key in missed]

    def examples(self, lexicons: Lexicons | None = None) -> Examples:
        """Each tip with a standing verdict, oldest first, and the features that it arrived with."""
        cases = [held.case for page in self._cases.listed(listings.DECIDED) for held in page]
        tips, labels, behaviour = [], [], []
        for case in reversed(cases):
            if (post := case.live) and (verdict := case.verdict_on(post)) and verdict.label:
                time = None if post.time == NO_TIME else post.time
                tips.append(Tip(case.tip_id, post.user_id, post.place_id, time, post.text))
                labels.append(verdict.label)
                behaviour.append(post.behaviour)
        text = read_texts([tip.text or "" for tip in tips], lexicons)
        return Examples(tips, labels, Features.join(text, recorded_behaviour(behaviour)))

    def _page(
        self, names: Sequence[bytes], limit: int, after: str, words: Sequence[str] = ()
    ) -> Page[Entry]:
        page = listings.read(self._database, names, limit, _position(after), words)
        return Page(_entries(self._cases.load(page.keys)), page.after.hex())

    def _lease(self, moderator: str, tip_ids: Sequence[str]) -> int | None:
        tips = self._database.pseudonyms(tip_ids)
        call = (_LEASES, (moderator, str(1000 * LEASE_SECONDS), *tips))
        chosen: int | None = self._database.run(_LEASE, [call])[0]
        return chosen


def _entries(cases: Iterable[Held]) -> list[Entry]:
    return [Entry.of(held.case, post) for held in cases if (post := held.case.live)]


def _words(search: str, **fields: str | None) -> list[str]:
    return [*search.split(), *(f"\n{name}={value}\n" for name, value in fields.items() if value)]


def _position(after: str) -> bytes:
    try:
        return bytes.fromhex(after)
    except ValueError:
        raise PlaceguardError("`after` is not one that an earlier page gave") from None
