"""Each region's latest risk report and its trend, kept for the console."""

from typing import cast

import msgspec

from placeguard.privacy.holdout import HELD_OUT
from placeguard.privacy.report import SPLITS, Complexity, RiskReport, Split
from placeguard.store.database import Database, Script

TREND_STEP = 5 * 60 * 1000
TREND_POINTS = 7 * 24 * 12
"""A week."""

_SAVE = Script("save_risk")


class TrendPoint(msgspec.Struct):
    time: int
    users: int
    checkins: int
    complexity: Complexity
    accuracy: dict[Split, float]
    """The strongest attack's accuracy from ten check-ins, for the splits that were attacked."""


class RiskStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def save(self, region: str, report: RiskReport, time: int) -> None:
        """Of the reports within one step of the trend, the last stands."""
        figures = report.regions[region]
        best = {split: figures.strongest(split, HELD_OUT) for split in SPLITS}
        accuracy = {split: found[1].accuracy or 0.0 for split, found in best.items() if found}
        point = TrendPoint(time, figures.users, figures.checkins, figures.complexity, accuracy)
        encoded = msgspec.json.encode(report), msgspec.json.encode(point)
        self._database.run(_SAVE, [("risk", [region, *encoded, time // TREND_STEP, TREND_POINTS])])

    def latest(self, region: str) -> RiskReport | None:
        key = self._database.key("risk", f"report:{region}")
        stored = cast("bytes | None", self._database.client.get(key))
        return msgspec.json.decode(stored, type=RiskReport) if stored else None

    def trend(self, region: str) -> list[TrendPoint]:
        """Oldest first."""
        key = self._database.key("risk", f"trend:{region}")
        stored = cast("list[bytes]", self._database.client.zrange(key, 0, -1))
        return [msgspec.json.decode(point, type=TrendPoint) for point in stored]
