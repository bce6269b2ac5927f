"""What `audit` prints for people to read."""

import logging
from collections.abc import Iterable
from textwrap import fill

from rich import box
from rich.console import Console
from rich.table import Table

from placeguard.jobs.audit import AuditReport, RegionAudit, wording
from placeguard.jobs.audit.findings import Method
from placeguard.privacy.release import ReleaseReport
from placeguard.privacy.report import THREAT_MODELS, Estimate, Split
from placeguard.privacy.what_if import WhatIf, risks
from placeguard.reports.page import number, percent

log = logging.getLogger(__name__)


def print_summary(report: AuditReport, *, notes_only: bool) -> None:
    for note in wording.notes(report):
        log.warning("warning: %s", note)
    if notes_only:
        return
    out = Console(markup=False, highlight=False, emoji=False)
    for source in report.inputs.values():
        read = f"{source.name}: {wording.count(source.rows, 'row')}, {source.rejected:,} rejected."
        out.print(read, soft_wrap=True)
    for name, region in report.regions.items():
        out.print()
        out.print(wording.headline(name, region, report.method.leaked[-1]), style="bold")
        if region.users:
            _print_region(out, region, report.method)
        if region.release:
            _print_release(out, region.release)
    out.print(wording.CAVEAT)


def _print_region(out: Console, region: RegionAudit, method: Method) -> None:
    leaked = method.leaked
    out.print(
        f"\nPopulation: {wording.count(region.users, 'user')} with "
        f"{wording.count(region.checkins, 'check-in')} at {wording.count(region.places, 'place')}; "
        f"{region.excluded_users:,} more have too few.\n"
    )
    strongest = risks(region.identifiability, leaked[-1])
    for split, risk in strongest.items():
        out.print(f"Identified if {_threat(split)}, of {risk.trials:,}:")
        table = _table("attack", *(f"{size} leaked" for size in leaked), "95% interval", "score")
        for attack, by_size in region.identifiability[split].items():
            *_, largest = found = by_size.values()
            shares = (percent(estimate.accuracy) for estimate in found)
            table.add_row(attack, *shares, wording.interval(largest), number(largest.score, 3))
        out.print(table, "")
        if split == "later":
            out.print(wording.LATER, end="\n\n")

    if strongest:
        bands = {s: region.spread[s][risk.attack].by_activity for s, risk in strongest.items()}
        table = _table("by a user's check-ins", "users", *_headings(bands))
        for least, band in next(iter(bands.values())).items():
            shares = (_with_interval(each[least]) for each in bands.values())
            table.add_row(
                f"{max(least, method.min_checkins):,} to {2 * least - 1:,}",
                f"{band.trials:,}",
                *shares,
            )
        out.print(table, "")

    if region.unicity:
        points = region.unicity[0].singled_out
        table = _table("singled out by known points", *points)
        for row in region.unicity:
            table.add_row(row.resolution, *(percent(s.share) for s in row.singled_out.values()))
        out.print(table, "")

    table = _table("users compared by", "complexity\n(higher is safer)", "Bayes error")
    for model, words in wording.MODELS.items():
        complexity = number(getattr(region.complexity, model), 3)
        table.add_row(words, complexity, wording.bounds(region.bayes_error[model]))
    out.print(table, "")

    if region.exposure:
        out.print(wording.exposure(region.exposure), end="\n\n")
    if region.what_if and strongest:
        out.print(_what_ifs(region.what_if, list(strongest)), "")
    if region.target:
        out.print(wording.target(region.target), style="bold", end="\n\n")


def _what_ifs(tried: list[WhatIf], splits: list[Split]) -> Table:
    table = _table("what if", "utility\nkept", "users\nleft", *_headings(splits))
    for each in tried:
        found = (_with_interval(each.risk[s]) if s in each.risk else "not measured" for s in splits)
        table.add_row(each.defence, percent(each.utility.kept), f"{each.users:,}", *found)
    return table


def _print_release(out: Console, release: ReleaseReport) -> None:
    out.print(wording.release(release), style="bold")
    for split, found in release.confident.items():
        out.print(
            f"An attacker who assumes that {_threat(split)} thinks the guess more likely right "
            f"than wrong for {percent(found.accuracy)} of the pseudonyms."
        )
    out.print()


def _threat(split: Split) -> str:
    return f"{THREAT_MODELS[split]} ({split})"


def _headings(splits: Iterable[Split]) -> list[str]:
    return [fill(f"identified if {THREAT_MODELS[split]}", 13) for split in splits]


def _with_interval(found: Estimate) -> str:
    return f"{percent(found.accuracy)} ({100 * (found.low or 0):.0f}-{100 * (found.high or 0):.0f})"


def _table(first: str, *numeric: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 0, 0, 1))
    table.add_column(first, no_wrap=True)
    for heading in numeric:
        table.add_column(heading, justify="right")
    return table
