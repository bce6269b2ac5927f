"""`placeguard train`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from placeguard_services.cli import learning_options as learning
from placeguard_services.cli import options
from placeguard_services.cli.file_options import with_layout

if TYPE_CHECKING:
    from placeguard.files import Layout


@with_layout
def command(
    labelled: learning.Labelled = None,
    *,
    model: Annotated[Path, Option(metavar="DIR", help="The folder to write the model to.")],
    context: options.Context = None,
    verdicts: learning.Verdicts = False,
    learner: learning.Learner = "best",
    strategy: learning.Strategy = "flat",
    without: learning.Without = None,
    seed: learning.Seed = 0,
    redis: options.Redis = None,
    config: options.Config = None,
    layout: "Layout",
) -> None:
    """Train a model on labelled tips, moderators' verdicts or both."""
    from placeguard.jobs.train import train
    from placeguard.settings import load_settings
    from placeguard_services.cli.progress import progress_bars

    settings = load_settings(config, redis=redis)
    with progress_bars() as progress:
        trained = train(
            labelled,
            model=model,
            context=context,
            verdicts=learning.database(verdicts, settings),
            learner=learner,
            strategy=strategy,
            without=learning.columns(without),
            seed=seed,
            settings=settings.moderation,
            layout=layout,
            progress=progress,
        )
    tips = trained.model.card.tips
    counts = ", ".join(f"{count:,} {label}" for label, count in tips.items() if count)
    print(f"Wrote {trained.model.name} to {model}, from {counts}.")
    withheld = f", {trained.withheld:.0%} with context withheld," if trained.withheld else ""
    print(
        f"On held-out tips{withheld} it flags {trained.recall:.1%} of spam and about"
        f" {trained.false_alarms:.1%} of genuine tips."
    )
    for warning in trained.warnings:
        print(f"warning: {warning}", file=sys.stderr)
