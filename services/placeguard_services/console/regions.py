"""Each region's risk, as a sentence and as charts."""

import math
from datetime import UTC, datetime

from fastapi import HTTPException
from markupsafe import Markup
from msgspec import Struct

from placeguard import times
from placeguard.privacy.holdout import HELD_OUT
from placeguard.privacy.report import SPLITS, Estimate, RegionReport, RiskReport, Split
from placeguard.regions import EVERYWHERE
from placeguard.reports.charts import Axis, Series, line_chart
from placeguard.reports.page import percent
from placeguard.store.database import Database
from placeguard.store.profiles import stored_regions
from placeguard.store.risk import RiskStore, TrendPoint

SIMULATED = "This is simulated data."
LEAKS: dict[Split, str] = {
    "random": "Leak overlaps the public history",
    "later": "Leak follows the public history",
}

_DRAWN_POINTS = 200
_TICK_MINUTES = (5, 15, 30, 60, 180, 360, 720, 1440, 2880, 10_080)
_ACCURACY = Axis("Users identified", "{:.0%}".format)


class RegionDetail(Struct):
    """A region's latest report, and its trend for the last week, oldest first."""

    name: str
    headline: str
    warnings: list[str]
    report: RegionReport | None
    trend: list[TrendPoint]


def region_names(database: Database) -> list[str]:
    return [region.name for region in stored_regions(database)]


def all_regions(database: Database, simulated: bool) -> RiskReport:
    merged = RiskReport(warnings=[SIMULATED] if simulated else [])
    for report in filter(None, map(RiskStore(database).latest, region_names(database))):
        merged.warnings += report.warnings
        merged.regions |= report.regions
    return merged


def one_region(database: Database, name: str) -> RegionDetail:
    if name not in region_names(database):
        raise HTTPException(404, "There is no such region.")
    store = RiskStore(database)
    latest = store.latest(name) or RiskReport()
    report = latest.regions.get(name)
    return RegionDetail(name, _headline(name, report), latest.warnings, report, store.trend(name))


def worst(report: RegionReport) -> Estimate | None:
    """The most accurate attack on the longest leak, under either threat model."""
    found = [pair[1] for split in SPLITS if (pair := report.strongest(split, HELD_OUT))]
    return max(found, key=lambda estimate: estimate.accuracy or 0, default=None)


def _headline(name: str, report: RegionReport | None) -> str:
    where = "" if name == EVERYWHERE.name else f" in {name}"
    if not report:
        return f"No risk has been measured{where} yet."
    if not report.users:
        return f"Nobody{where} has enough check-ins to be measured yet."
    users = f"{report.users:,} user{'' if report.users == 1 else 's'}"
    if not (estimate := worst(report)):
        return f"The first attacks on the {users}{where} have not finished yet."
    return (
        f"With {HELD_OUT} leaked check-ins, an attacker identifies "
        f"{percent(estimate.accuracy)} of the {users}{where}."
    )


def attack_charts(report: RegionReport) -> list[Markup]:
    """Accuracy against leaked check-ins, for each threat model, on one scale."""
    drawn: dict[Split, list[Series]] = {}
    for split, attacks in report.identifiability.items():
        drawn[split] = []
        for attack, by_size in attacks.items():
            sizes = sorted(map(int, by_size))
            found = [by_size[str(size)] for size in sizes]
            low, high = [e.low or 0 for e in found], [e.high or 0 for e in found]
            drawn[split].append(Series(attack, sizes, [e.accuracy for e in found], low, high))
    every = [one for series in drawn.values() for one in series]
    leaked = sorted({size for one in every for size in one.x if size})
    top = max((bound for one in every for bound in one.high or ()), default=0)
    step = next(step for step in (0.01, 0.02, 0.05, 0.1, 0.2) if top <= 5 * step or step == 0.2)
    ticks = [step * count for count in range(max(1, math.ceil(round(top / step, 6))) + 1)]
    guess = Series("random guess", leaked, [report.baseline] * len(leaked), reference=True)
    x = Axis("Leaked check-ins", ticks=leaked)
    y = Axis(_ACCURACY.label, _ACCURACY.format, ticks)
    return [line_chart(LEAKS[split], [*series, guess], x, y) for split, series in drawn.items()]


def trend_charts(trend: list[TrendPoint]) -> list[Markup]:
    if len(trend) < 2:
        return []
    points = trend[:: -math.ceil(len(trend) / _DRAWN_POINTS)][::-1]
    moments = [point.time for point in points]
    x = _time_axis(moments[0], moments[-1])
    accuracy = [Series(LEAKS[s], moments, [p.accuracy.get(s) for p in points]) for s in SPLITS]
    complexity = [
        Series("By place", moments, [p.complexity.multinomial for p in points]),
        Series("By place and time of day", moments, [p.complexity.temporal for p in points]),
    ]
    y = Axis(_ACCURACY.label, lambda share: f"{100 * share:.3g}%")
    return [
        line_chart(f"Strongest attack, {HELD_OUT} leaked check-ins", accuracy, x, y),
        line_chart(
            "Complexity (higher is safer)", complexity, x, Axis("Complexity", "{:.3g}".format)
        ),
    ]


def _time_axis(first: int, last: int) -> Axis:
    minutes = (last - first) / 60_000
    step = 60_000 * next((m for m in _TICK_MINUTES if minutes <= 5 * m), math.ceil(minutes / 5))
    pattern = "%d %b" if step >= times.DAY else "%a %H:%M" if minutes > 1440 else "%H:%M"
    return Axis(
        "Time (UTC)",
        lambda time: datetime.fromtimestamp(time / 1000, UTC).strftime(pattern),
        ticks=range(-(-first // step) * step, last + 1, step) or [first, last],
    )
