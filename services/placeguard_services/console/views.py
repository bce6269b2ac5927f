"""Tips and decisions as the pages show them and the API returns them."""

import zlib

from msgspec import Struct

from placeguard.events import Action, LabelName
from placeguard.moderation.entries import Entry
from placeguard.moderation.labels import Source
from placeguard.moderation.policy import Judgement
from placeguard.times import to_rfc3339


class Tip(Struct):
    """A tip and how it stands. `judgement` is the model's, even after a moderator has decided."""

    tip_id: str
    version: str
    """Changes with the text and with each verdict."""
    user_id: str | None
    place_id: str | None
    place_name: str | None
    time: str | None
    text: str
    label: LabelName
    action: Action
    source: Source
    moderator: str | None
    queued_at: str | None
    sampled: bool
    helpful: int | None
    abuse: int | None
    model: str
    judgement: Judgement


class Decision(Struct):
    """An entry of the decision log. A null label withdrew a verdict."""

    time: str
    moderator: str
    label: LabelName | None
    action: Action | None
    tip: Tip
    """As it is now, with no text if its author has deleted it."""
    edited_since: bool


class Place(Struct):
    """What the platform has said of a place."""

    name: str | None
    rating: float | None
    tips: int | None
    thumbs_up: int | None
    thumbs_down: int | None


class Copies(Struct):
    """The queued near-duplicates of a tip. With `more`, these are only the first 50."""

    tips: list[Tip]
    more: bool
    as_of: int
    """A decision on the campaign covers the copies that were queued by this time."""


class Review(Struct):
    """All that a moderator sees of one tip."""

    tip: Tip
    place: Place | None
    by_author: list[Tip]
    copies: Copies
    decisions: list[Decision]
    """Those on its present text, newest first."""


class Tips(Struct):
    """A page of tips. Unless `after` is null, pass it back for more, even from an empty page."""

    tips: list[Tip]
    after: str | None


class Decisions(Struct):
    """A page of the log. Unless `after` is null, pass it back for more, even from an empty page."""

    decisions: list[Decision]
    after: str | None


class Backlog(Struct):
    """How many tips wait for a moderator, by the model's label."""

    total: int
    labels: dict[LabelName, int]
    hidden: int
    oldest: str | None
    """When the tip that has waited longest was queued."""


def version_of(entry: Entry) -> str:
    """Unlike the revision, it stays the same when readers' reactions move the scores."""
    return f"{zlib.crc32(entry.text.encode()):08x}-{len(entry.verdicts)}"


def describe(entry: Entry, place_name: str | None) -> Tip:
    label = entry.label
    return Tip(
        tip_id=label.tip_id,
        version=version_of(entry),
        user_id=label.user_id,
        place_id=label.place_id,
        place_name=place_name,
        time=label.time,
        text=entry.text,
        label=label.label,
        action=label.action,
        source=label.source,
        moderator=entry.verdicts[-1].moderator if label.source == "moderator" else None,
        queued_at=to_rfc3339(entry.queued_at) if entry.queued_at else None,
        sampled=entry.sampled,
        helpful=entry.helpful,
        abuse=entry.abuse,
        model=label.model,
        judgement=entry.judgement,
    )
