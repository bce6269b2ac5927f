"""Teaches a learner that missing context is no sign of spam.

Labelled tips tend to come with full context, or to lack it only for spammers. A learner would then
do anything at all with a newcomer's tip, or flag it. So it also gets copies of tips of every label
with some of their context withheld.
"""

from collections.abc import Sequence

import numpy as np

from placeguard.moderation.behaviour.columns import BEHAVIOUR_COLUMNS, span
from placeguard.moderation.learning.arrays import Indices, Table

_COPIED_SHARE = 0.5
_EVERYTHING = [feature.name for feature in BEHAVIOUR_COLUMNS]
_TOTALS = _EVERYTHING[span("user_places", "user_photos")]
_SOCIAL = [feature.name for feature in BEHAVIOUR_COLUMNS if feature.group == "social"]
_PLACE = [feature.name for feature in BEHAVIOUR_COLUMNS if feature.group == "place"]
_CONTEXT = _TOTALS + _SOCIAL + _PLACE + _EVERYTHING[span("distance_mean", "tip_entropy")]
_WITHHELD = (_TOTALS, _SOCIAL, _PLACE, _TOTALS + _SOCIAL, *[_CONTEXT] * 3, _EVERYTHING)


def add_strangers(names: Sequence[str], table: Table, seed: int) -> tuple[Indices, Table]:
    """The table with copies appended, and the original of each row. `names` are its first columns.

    A copy from which there was nothing to withhold is left out.
    """
    rows = np.random.default_rng(seed).permutation(len(table))[: int(_COPIED_SHARE * len(table))]
    patterns = np.array([np.isin(names, withheld) for withheld in _WITHHELD])
    blank = np.zeros((len(rows), table.shape[1]), bool)
    blank[:, : len(names)] = patterns[np.arange(len(rows)) % len(patterns)]
    changed = (blank & ~np.isnan(table[rows])).any(axis=1)
    copies = np.where(blank, np.float32(np.nan), table[rows])[changed]
    return np.concatenate([np.arange(len(table)), rows[changed]]), np.vstack([table, copies])
