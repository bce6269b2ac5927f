"""What a run prints when it is done."""

from collections import Counter
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table

from placeguard.events import ACTIONS, LABELS
from placeguard.privacy.report import THREAT_MODELS
from placeguard_services.pipeline.inputs import Inputs
from placeguard_services.pipeline.results import Document, Results

_LEAKED = ("1", "5", "10")


def print_summary(
    inputs: Inputs, results: Results, risk: Document, folder: Path, seconds: float, simulated: bool
) -> None:
    out = Console(markup=False, highlight=False, emoji=False)
    source = "the simulated city" if simulated else "your files"
    out.print(
        f"\nStreamed {source} in {seconds:.1f} s: {len(inputs.checkins):,} check-ins, "
        f"{len(inputs.tips):,} tips and {len(inputs.context):,} context events; "
        f"{len(inputs.rejected) + len(results.dead_letters):,} rejected.",
        soft_wrap=True,
    )
    if results.labels:
        out.print(_moderation(results))
    if len(inputs.checkins):
        for name, region in risk["regions"].items():
            _print_risk(out, name, region)
        for warning in risk["warnings"]:
            out.print(f"Note: {warning}", soft_wrap=True)
    out.print(f"\nLabels, queue, risk report and metrics are in {folder}", soft_wrap=True)


def _table(left: list[str], right: tuple[str, ...]) -> Table:
    table = Table(*left, box=box.SIMPLE_HEAD)
    for heading in right:
        table.add_column(heading, justify="right")
    return table


def _moderation(results: Results) -> Table:
    counts = Counter((label["label"], label["action"]) for label in results.labels.values())
    table = _table(["Tips"], ACTIONS)
    for label in LABELS:
        table.add_row(label, *(f"{counts[label, action]:,}" for action in ACTIONS))
    return table


def _print_risk(out: Console, name: str, region: Document) -> None:
    out.print(
        f"Region {name}: {region['users']:,} users with enough check-ins "
        f"({region['excluded_users']:,} without), {region['places']:,} places.",
        style="bold",
    )
    complexity = region["complexity"]
    if complexity["multinomial"] is not None and complexity["temporal"] is not None:
        out.print(
            f"Complexity (higher is safer): {complexity['multinomial']:.3f} by place, "
            f"{complexity['temporal']:.3f} by place and time of day."
        )
    if not region["users"]:
        return
    table = _table(["Users found by the best attack when"], tuple(f"{n} leaked" for n in _LEAKED))
    for split, words in THREAT_MODELS.items():
        attacks = region["identifiability"].get(split, {}).values()
        best = [max((a[n]["accuracy"] or 0 for a in attacks), default=0) for n in _LEAKED]
        if attacks:
            table.add_row(f"{words} ({split})", *(f"{accuracy:.1%}" for accuracy in best))
    table.add_row("guessing at random", *[f"{region['baseline']:.2%}"] * len(_LEAKED))
    out.print(table)
