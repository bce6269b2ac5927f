"""How often a model flags and hides each set's rows, under the default policy."""

from collections import defaultdict
from typing import NamedTuple

from placeguard.events import LabelName
from placeguard.moderation.features import Features
from placeguard.moderation.model import Model
from placeguard.moderation.policy import Policy, judge
from placeguard.moderation.text import read_texts
from starter.data import Row


class Rate(NamedTuple):
    rows: int
    flagged: float
    hidden: float
    """With hiding turned on."""


def rates(model: Model, rows: list[Row]) -> dict[tuple[str, LabelName], Rate]:
    features = Features.join(read_texts([row.text for row in rows]))
    actions = defaultdict(list)
    for row, judgement in zip(rows, judge(model, features, Policy(hide=True)), strict=True):
        actions[row.source, row.label].append(judgement.action)
    return {
        key: Rate(len(own), 1 - own.count("allow") / len(own), own.count("hide") / len(own))
        for key, own in sorted(actions.items(), key=lambda item: item[0][::-1])
    }


def table(measured: dict[tuple[str, LabelName], Rate]) -> str:
    lines = [
        f"| {source} | {label} | {rate.rows:,} | {rate.flagged:.1%} | {rate.hidden:.1%} |"
        for (source, label), rate in measured.items()
    ]
    return "\n".join(["| set | label | rows | flagged | hidden |", "|---|---|--:|--:|--:|", *lines])
