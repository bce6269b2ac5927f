"""Where the extractor finds what is known: Redis for the stream, and memory for files."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from placeguard.events import Context, Follow, Place, Reaction, User
from placeguard.moderation.behaviour import totals
from placeguard.moderation.behaviour.history import Walk
from placeguard.moderation.behaviour.keys import Keys, id_keys
from placeguard.moderation.behaviour.social import SocialSnapshot
from placeguard.moderation.behaviour.totals import PLACE_TOTALS, USER_TOTALS


class Recalled(NamedTuple):
    windows: bytes
    """End to end, each behind its length in int64s."""
    users: NDArray[np.float64]
    """A row of `USER_TOTALS` for each user."""
    places: NDArray[np.float64]
    """A row of `PLACE_TOTALS` for each place."""
    social: SocialSnapshot


class Background(Protocol):
    def recall(self, windows: Keys, users: Keys, places: Keys) -> Recalled:
        """Look up keys, which are sorted and distinct."""


class MemoryBackground:
    """All the context at once, and the tips that it is told to remember."""

    def __init__(self, context: Iterable[Context]) -> None:
        self.reactions: defaultdict[str, list[Reaction]] = defaultdict(list)
        users: dict[str, list[float]] = defaultdict(partial(totals.unknown, USER_TOTALS))
        places: dict[str, list[float]] = defaultdict(partial(totals.unknown, PLACE_TOTALS))
        # Of a follow and an unfollow at one time, the unfollow stands.
        ties: dict[tuple[str, str], tuple[int, bool]] = {}
        for event in context:
            if isinstance(event, User):
                totals.update(users[event.user_id], USER_TOTALS, event, event.time)
            elif isinstance(event, Place):
                totals.update(places[event.place_id], PLACE_TOTALS, event, event.time)
            elif isinstance(event, Reaction):
                self.reactions[event.tip_id].append(event)
            else:
                pair, state = (event.user_id, event.followee_id), not isinstance(event, Follow)
                ties[pair] = max(ties.get(pair, (-1, False)), (event.time, state))
        ends = [end for pair, (_, ended) in ties.items() if not ended for end in pair]
        self._social = SocialSnapshot.of(id_keys(ends).reshape(-1, 2))
        self._users = dict(zip(id_keys(users).tolist(), users.values(), strict=True))
        self._places = dict(zip(id_keys(places).tolist(), places.values(), strict=True))
        self._windows: dict[int, bytes] = {}

    def recall(self, windows: Keys, users: Keys, places: Keys) -> Recalled:
        empty = bytes(8)
        return Recalled(
            b"".join([self._windows.get(key, empty) for key in windows.tolist()]),
            _rows(self._users, users, USER_TOTALS),
            _rows(self._places, places, PLACE_TOTALS),
            self._social,
        )

    def remember(self, walk: Walk) -> None:
        self._windows.update(zip(walk.keys.tolist(), walk.outcome(), strict=True))


def _rows(
    known: dict[int, list[float]], keys: Keys, fields: tuple[str, ...]
) -> NDArray[np.float64]:
    unknown = totals.unknown(fields)
    rows = np.array([known.get(key, unknown) for key in keys.tolist()], np.float64)
    return rows.reshape(len(keys), len(unknown))[:, : len(fields)]
