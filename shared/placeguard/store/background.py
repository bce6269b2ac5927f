"""The extractor's background in Redis: windows of recent tips, and users' and places' totals."""

from collections.abc import Collection
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from placeguard.moderation.behaviour import windows
from placeguard.moderation.behaviour.background import Recalled
from placeguard.moderation.behaviour.history import Walk
from placeguard.moderation.behaviour.keys import KEY_BYTES, Keys, key_shards
from placeguard.moderation.behaviour.social import NO_GRAPH
from placeguard.moderation.behaviour.totals import PLACE_TOTALS, USER_TOTALS
from placeguard.store.context import UNKNOWN_PLACE, UNKNOWN_USER
from placeguard.store.database import Database, Script

_RECALL = Script("bulk", "recall")
_REMEMBER = Script("horizon", "dated", "bulk", "remember")


class RedisBackground:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.social = NO_GRAPH
        """Kept in memory, and replaced whole by whoever refreshes it."""

    def recall(self, windows: Keys, users: Keys, places: Keys) -> Recalled:
        parts = zip(*map(self._split, (windows, users, places)), strict=True)
        replies = self._database.run(
            _RECALL,
            [
                (n, (*keys, UNKNOWN_USER, UNKNOWN_PLACE))
                for n, keys in enumerate(parts)
                if any(keys)
            ],
        )
        held, user_rows, place_rows = (b"".join([reply[i] for reply in replies]) for i in range(3))
        return Recalled(
            held,
            np.frombuffer(user_rows, "<f8").reshape(-1, 2, len(USER_TOTALS))[:, 0],
            np.frombuffer(place_rows, "<f8").reshape(-1, 2, len(PLACE_TOTALS))[:, 0],
            self.social,
        )

    def remember(self, walk: Walk, but: Collection[bytes] = ()) -> None:
        """Make the walk's changes, but for those of some tips. Erased entries are not added."""
        if not walk.steps:
            return
        wanted = walk.windows >= 0
        if but:
            wanted[[step.tip in but for step in walk.steps]] = False
        step, slot = np.nonzero(wanted)
        # Each window's changes stay in the order of their steps.
        order = np.argsort(walk.windows[step, slot], kind="stable")
        step, slot = step[order], slot[order]
        keys = walk.keys[walk.windows[step, slot]]

        authors = self._database.pseudonyms([step.trace.user_id or "" for step in walk.steps])
        pseudonyms = np.frombuffer("".join(authors).encode(), "<i8").reshape(len(authors), -1)
        prefixes = np.column_stack((walk.rows[step] < 0, pseudonyms[step]))
        laid, bounds = windows.gather(walk.pool, walk.entries[step, np.sign(slot)], prefixes)
        data, cuts = laid.tobytes(), (8 * bounds[self._cuts(keys)]).tolist()
        self._database.run(
            _REMEMBER,
            [
                (shard, (windows.CAPACITY, changed, data[cuts[shard] : cuts[shard + 1]]))
                for shard, changed in enumerate(self._split(keys))
                if changed
            ],
        )

    def _cuts(self, keys: Keys) -> NDArray[np.int64]:
        shards = self._database.shards
        return key_shards(keys, shards).searchsorted(np.arange(shards + 1))

    def _split(self, keys: Keys) -> list[bytes]:
        data, cuts = keys.tobytes(), (KEY_BYTES * self._cuts(keys)).tolist()
        return [data[start:end] for start, end in pairwise(cuts)]
