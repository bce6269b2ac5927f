"""Ordered lists of cases: the queue, hidden tips, the decision log, and a few indexes.

All are ranges of one sorted set in each shard, written atomically with the case. A member is a
listing's name, a *position* (8 bytes of order, then the tip's key), and words to search for.
"""

from collections.abc import Sequence
from typing import NamedTuple

from placeguard.events import LABELS, LabelName
from placeguard.moderation.behaviour.history import NO_BANDS
from placeguard.moderation.behaviour.keys import KEY_BYTES, TIP_KEY_BYTES, id_key
from placeguard.moderation.cases import Case, Post, action_of
from placeguard.store.database import Argument, Database, Script

WAITING, HIDDEN, LOG, DECIDED = b"waiting/", b"hidden/", b"log/", b"decided/"
ORDER_BYTES = 8
POSITION_BYTES = ORDER_BYTES + TIP_KEY_BYTES
SEARCHED_LENGTH = 500
"""How much of a tip's text a search looks at."""

_READ, _COUNT = Script("read_listing"), Script("count_listings")
_LAST_TIME = 2**47
_SEARCHED_MEMBERS, _LONGEST_SCAN = 30_000, 500
"""A search looks at about this many members for one page, and at most so many in one script."""


def queue(label: LabelName | None) -> bytes:
    return f"queue:{label or ''}/".encode()


def authored(user_id: str) -> bytes:
    return b"by:" + id_key(user_id)


def campaigns(post: Post) -> list[bytes]:
    """The listings of queued tips like this one. A very short text only matches its equals."""
    bands = id_key(post.text.casefold().strip()) if post.bands == NO_BANDS else post.bands
    return [b"like:" + bands[at : at + KEY_BYTES] for at in range(0, len(bands), KEY_BYTES)]


def members(key: bytes, case: Case) -> list[bytes]:
    """Everywhere that the case is listed."""
    post = case.post
    if not post:
        return []
    found = [authored(t.user_id) + _newest_first(t.time) + key for t in case.traces if t.user_id]
    judgement = post.judgement
    if not (judgement and (case.queued_at or case.decisions or judgement.action == "hide")):
        return found

    if case.live:
        label = case.label(post)
        if case.queued_at:
            since = case.queued_at.to_bytes(6)
            urgency = round((1 - judgement.priority) * 10_000).to_bytes(2) + since + key
            found += [queue(None) + urgency, queue(label.label) + urgency]
            found += [name + bytes(2) + since + key for name in (WAITING, *campaigns(post))]
        if label.action == "hide":
            words = _words(case, post, f"label={label.label}")
            found.append(HIDDEN + _newest_first(post.time) + key + words)
        if label.source == "moderator":
            found.append(DECIDED + _newest_first(post.time) + key)
    for index, decision in enumerate(case.decisions):
        verdict = decision.verdict
        outcome = f"label={verdict.label}\n{action_of(verdict)}" if verdict.label else "withdrawn"
        words = _words(case, post, f"moderator={verdict.moderator}\n{outcome}")
        found.append(LOG + _newest_first(verdict.time, index) + key + words)
    return found


def decision_index(position: bytes) -> int:
    """Which of its case's decisions a position in the log stands for."""
    return int.from_bytes(position[ORDER_BYTES - 2 : ORDER_BYTES])


def _newest_first(time: int, index: int = 0) -> bytes:
    return ((_LAST_TIME - time) << 16 | index & 0xFFFF).to_bytes(ORDER_BYTES)


def _words(case: Case, post: Post, own: str) -> bytes:
    """Each field is between line breaks, so that a search can ask for a whole one."""
    fields = (own, case.tip_id, post.user_id, post.place_id, post.text[:SEARCHED_LENGTH])
    return "".join(f"\n{field}" for field in fields if field).casefold().encode() + b"\n"


class Positions(NamedTuple):
    found: list[bytes]
    after: bytes
    """Where the next page starts; empty at the end. A search may fill a page only in part."""

    @property
    def keys(self) -> list[bytes]:
        return [position[ORDER_BYTES:] for position in self.found]


def read(
    database: Database,
    names: Sequence[bytes],
    limit: int,
    after: bytes = b"",
    words: Sequence[str] = (),
) -> Positions:
    """A page of the members that have all the words, merged from listings and from all shards."""
    needles = [word.casefold() for word in words]
    # Tips are spread evenly, so a shard seldom has more than this of one page.
    share = min(limit, 2 * limit // database.shards + 4)
    found: list[bytes] = []
    budget, spent = share, 0
    while len(found) < limit and spent < _SEARCHED_MEMBERS:
        arguments: list[Argument] = [b"".join(names), len(names[0]), after, POSITION_BYTES]
        arguments += [share, budget, *needles]
        replies = database.run(_READ, [(shard, arguments) for shard in range(database.shards)])
        after = min((stop for reply in replies for stop in reply[:-1] if stop), default=b"")
        joined = b"".join(reply[-1] for reply in replies)
        positions = {joined[i : i + POSITION_BYTES] for i in range(0, len(joined), POSITION_BYTES)}
        found += sorted(position for position in positions if not after or position <= after)
        if not after:
            break
        if words:
            spent += budget * database.shards
            budget = min(8 * budget, _LONGEST_SCAN)
    return Positions(found[:limit], found[limit - 1] if len(found) > limit else after)


class QueueState(NamedTuple):
    waiting: dict[LabelName, int]
    hidden: int
    oldest: int | None
    """Since when the tip that has waited longest has waited."""


def state(database: Database) -> QueueState:
    names = (*map(queue, LABELS), HIDDEN, WAITING)
    replies = database.run(_COUNT, [(shard, names) for shard in range(database.shards)])
    *waiting, hidden, _, firsts = zip(*replies, strict=True)
    first = min(filter(None, firsts), default=b"").removeprefix(WAITING)
    return QueueState(
        dict(zip(LABELS, map(sum, waiting), strict=True)),
        sum(hidden),
        int.from_bytes(first[:ORDER_BYTES]) or None,
    )
