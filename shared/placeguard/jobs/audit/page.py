"""The HTML report and its charts."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

from markupsafe import Markup

from placeguard.jobs.audit import wording
from placeguard.jobs.audit.findings import AuditReport, RegionAudit
from placeguard.privacy.defences import HALF_WORTH_HOURS, HALF_WORTH_KM
from placeguard.privacy.report import THREAT_MODELS, AttackName, Estimate, Split
from placeguard.privacy.what_if import WhatIf, risks
from placeguard.reports.charts import Axis, Series, line_chart, scatter_chart
from placeguard.reports.page import percent, render_page

_FIFTHS = [fifths / 5 for fifths in range(6)]
_share = partial(Axis, format=partial(percent, digits=0), ticks=_FIFTHS)
_IDENTIFIED = _share("Users identified")


def render(report: AuditReport) -> str:
    return render_page(
        Path(__file__).with_name("templates") / "audit.html",
        "Privacy audit",
        report=report,
        leaked=report.method.leaked[-1],
        threats=THREAT_MODELS,
        say=wording,
        risks=risks,
        half_worth=(HALF_WORTH_KM, HALF_WORTH_HOURS),
        accuracy_chart=_accuracy,
        score_chart=_score,
        activity_chart=_activity,
        distribution_chart=_distribution,
        what_if_chart=_what_if,
    )


def _title(split: Split) -> str:
    return f"If {THREAT_MODELS[split]}"


def _banded(name: str, x: list[float], estimates: list[Estimate]) -> Series:
    low, high = [e.low or 0 for e in estimates], [e.high or 0 for e in estimates]
    return Series(name, x, [e.accuracy for e in estimates], low, high)


def _sizes(by_attack: Mapping[AttackName, Mapping[str, Estimate]]) -> list[float]:
    return [int(size) for size in next(iter(by_attack.values()))]


def _accuracy(region: RegionAudit, split: Split) -> Markup:
    """The paper's Figure 4."""
    by_attack = region.identifiability[split]
    sizes = _sizes(by_attack)
    series = [_banded(attack, sizes, list(found.values())) for attack, found in by_attack.items()]
    guess = Series("random guess", sizes, [region.baseline] * len(sizes), reference=True)
    leaked = Axis("Leaked check-ins", ticks=sizes)
    return line_chart(_title(split), [*series, guess], leaked, _IDENTIFIED)


def _score(region: RegionAudit, split: Split) -> Markup:
    """The paper's Figure 5."""
    by_attack = region.identifiability[split]
    sizes = _sizes(by_attack)
    series = [
        Series(attack, sizes, [estimate.score for estimate in found.values()])
        for attack, found in by_attack.items()
    ]
    guess = Series("random guess", sizes, [1.0] * len(sizes), reference=True)
    leaked, score = Axis("Leaked check-ins", ticks=sizes), Axis("Score (lower is riskier)")
    return line_chart(_title(split), [*series, guess], leaked, score)


def _activity(region: RegionAudit, leaked: int) -> Markup:
    """The paper's Figure 6, in bands so that no mark stands for one named user."""
    series, floors = [], list[float]()
    for split, risk in risks(region.identifiability, leaked).items():
        bands = region.spread[split][risk.attack].by_activity
        floors = list(bands)
        series.append(_banded(THREAT_MODELS[split], floors, list(bands.values())))
    activity = Axis("A user's check-ins, at least", "{:,.0f}".format, floors, log=True)
    return line_chart("Accuracy against activity", series, activity, _IDENTIFIED)


def _distribution(region: RegionAudit, leaked: int) -> Markup:
    """The paper's Figure 7."""
    series = []
    for split, risk in risks(region.identifiability, leaked).items():
        shares = region.spread[split][risk.attack].distribution
        series.append(Series(THREAT_MODELS[split], list(shares), list(shares.values())))
    x, y = _share("Share of runs in which a user was identified"), _share("Users at or below")
    return line_chart("Distribution of accuracy over users", series, x, y)


def _what_if(tried: list[WhatIf], split: Split, target: float | None) -> Markup:
    series = []
    for kind in dict.fromkeys(each.kind for each in tried):
        alike = [each for each in tried if each.kind == kind and split in each.risk]
        kept, found = [each.utility.kept for each in alike], [each.risk[split] for each in alike]
        series.append(_banded("no change" if kind == "none" else kind, kept, [*found]))
    if target:
        series.append(Series("target", [0, 1], [target, target], reference=True))
    return scatter_chart(_title(split), series, _share("Utility kept"), _IDENTIFIED)
