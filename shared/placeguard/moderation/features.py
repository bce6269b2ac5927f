"""The one extractor, which the stream, `classify` and `train` share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from placeguard.events import Context, Tip
from placeguard.moderation.behaviour import totals
from placeguard.moderation.behaviour.background import Background, MemoryBackground
from placeguard.moderation.behaviour.columns import BEHAVIOUR_COLUMNS, Feature, span
from placeguard.moderation.behaviour.history import Step, Trace, Walk, band_keys
from placeguard.moderation.behaviour.keys import id_keys, tip_key
from placeguard.moderation.behaviour.totals import REACTION_TOTALS
from placeguard.moderation.behaviour.windows import NO_TIME
from placeguard.moderation.text import TEXT_COLUMNS, Lexicons, TextFeatures, read_texts

FEATURES = (
    *(Feature(column.name, "content", column.in_paper, column.phrase) for column in TEXT_COLUMNS),
    *BEHAVIOUR_COLUMNS,
)
REACTIONS = span("helpful_clicks", "abuse_reports")
_USER, _PLACE = span("user_places", "user_photos"), span("place_rating", "place_thumbs_down")


@dataclass(frozen=True, slots=True)
class Features:
    """A row for each tip."""

    text: TextFeatures
    table: NDArray[np.float32]
    """The columns of `FEATURES`. NaN is missing."""

    @classmethod
    def join(cls, text: TextFeatures, behaviour: NDArray[np.float32] | None = None) -> Self:
        """Without `behaviour`, nothing is known but the texts."""
        behaviour = unknown_behaviour(len(text)) if behaviour is None else behaviour
        return cls(text, np.hstack((text.columns, behaviour)))

    def __len__(self) -> int:
        return len(self.table)

    def take(self, rows: ArrayLike) -> Self:
        """The rows picked by indices or by a mask."""
        picked = np.asarray(rows) if np.size(rows) else np.empty(0, np.int64)
        return type(self)(self.text.take(picked), self.table[picked])


def unknown_behaviour(count: int) -> NDArray[np.float32]:
    return np.full((count, len(BEHAVIOUR_COLUMNS)), np.nan, np.float32)


def recorded_behaviour(rows: Sequence[bytes]) -> NDArray[np.float32]:
    """Read back stored rows. Columns that are newer than a row are missing in it."""
    table = unknown_behaviour(len(rows))
    for values, row in zip(table, rows, strict=True):
        values[: len(row) // 4] = np.frombuffer(row, "<f4")
    return table


def extract(
    steps: Sequence[Step], text: TextFeatures, background: Background
) -> tuple[NDArray[np.float32], Walk | None]:
    """Measure behaviour, reactions aside, for each row of `text`; the steps enter them in order.

    Nothing is stored: the walk, if any step has a user, is for the background to remember.
    """
    table = unknown_behaviour(len(text))
    place_ids = [step.trace.place_id for step in steps if step.row >= 0]
    signed = [step for step in steps if step.trace.user_id]
    if not signed and not any(place_ids):
        return table, None

    walk, places = Walk(signed, text), id_keys(place_ids)
    users, rows = walk.users[walk.rows >= 0], walk.rows[walk.rows >= 0]
    distinct_users, user_of = np.unique(users, return_inverse=True)
    distinct_places, place_of = np.unique(places, return_inverse=True)
    known = background.recall(walk.keys, distinct_users, distinct_places)

    table[rows, _USER] = known.users[user_of]
    table[:, _PLACE] = known.places[place_of, 2:]
    known.social.fill(users, rows, table)
    walk.locate(places, known.places[place_of, :2])
    walk.measure(known.windows, table)
    return table, walk


def extract_offline(
    tips: Sequence[Tip], context: Iterable[Context] = (), lexicons: Lexicons | None = None
) -> Features:
    """The features that the stream would record if these tips came in order after the context.

    Reactions dated after their tip are left out. A model that learnt from them would count on
    reports that no new tip has.
    """
    background = MemoryBackground(context)
    text = read_texts([tip.text or "" for tip in tips], lexicons)
    steps: list[Step] = []
    latest: dict[str, Trace] = {}
    for row, (tip, bands) in enumerate(zip(tips, band_keys(text), strict=True)):
        key = tip_key(tip.tip_id)
        trace = Trace(tip.user_id, tip.place_id, NO_TIME if tip.time is None else tip.time, bands)
        if (edited := latest.get(tip.tip_id)) and edited != trace:
            steps.append(Step(key, edited))
        latest[tip.tip_id] = trace
        steps.append(Step(key, trace, row))
    table, _ = extract(steps, text, background)

    for row, tip in enumerate(tips):
        reactions = totals.unknown(REACTION_TOTALS)
        for reaction in background.reactions.get(tip.tip_id, ()):
            if tip.time is not None and reaction.time <= tip.time:
                totals.update(reactions, REACTION_TOTALS, reaction, reaction.time)
        table[row, REACTIONS] = reactions[: len(REACTION_TOTALS)]
    return Features.join(text, table)
