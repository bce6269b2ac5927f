"""An evaluation, for the terminal."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table

from placeguard.jobs.evaluate import Evaluation

_FEATURES_SHOWN = 10


def print_summary(result: Evaluation) -> None:
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    low, high = result.macro_f1_interval
    grouping = "grouped" if result.grouped_by_user else "not grouped"
    console.print(
        f"{result.learner}, {result.strategy}: {result.tips:,} tips, {len(result.features)}"
        f" features, {result.repeats} x {result.folds} folds, {grouping} by user\n\n"
        f"macro-F1             {result.macro_f1:.3f}  (95% interval: {low:.3f} to {high:.3f})\n"
        f"accuracy (micro-F1)  {result.accuracy:.3f}  (commonest label: {result.baseline:.3f})"
    )
    if (flags := result.flags) and flags.precision is not None:
        console.print(
            f"\nFlags {flags.recall:.1%} of spam and {flags.false_alarms:.1%} of genuine tips: at"
            f" {100 * flags.spam_rate:g}% spam, {flags.precision:.0%} of flags would be right."
        )
    tables = [
        _table(
            ("label", "tips", "precision", "recall", "F1"),
            ((label, c.tips, c.precision, c.recall, c.f1) for label, c in result.classes.items()),
        ),
        _table(
            ("true \\ given", *result.confusion),
            ((label, *row.values()) for label, row in result.confusion.items()),
        ),
    ]
    if study := result.study:
        subsets = (study.everything, *study.by_rank, *study.by_group)
        tables += [
            _table(
                ("feature", "group", "macro-F1 lost when shuffled"),
                ((i.feature, i.group, i.loss) for i in study.importance[:_FEATURES_SHOWN]),
            ),
            _table(
                ("a plain forest on", "features", "accuracy", "macro-F1"),
                ((s.name, len(s.features), s.accuracy, s.macro_f1) for s in subsets),
            ),
        ]
    for table in tables:
        console.print()
        console.print(table)


def _table(headings: Sequence[str], rows: Iterable[Sequence[str | float]]) -> Table:
    columns = [Column(headings[0]), *(Column(name, justify="right") for name in headings[1:])]
    table = Table(
        *columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0)
    )
    for row in rows:
        table.add_row(*(format(cell, {int: ",", float: ".3f"}.get(type(cell), "")) for cell in row))
    return table
