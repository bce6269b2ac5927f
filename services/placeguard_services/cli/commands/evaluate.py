"""`placeguard evaluate`."""

import sys
from typing import TYPE_CHECKING, Annotated

from typer import Option

from placeguard_services.cli import learning_options as learning
from placeguard_services.cli import options
from placeguard_services.cli.file_options import with_layout
from placeguard_services.cli.outputs import check_outputs

if TYPE_CHECKING:
    from placeguard.files import Layout


@with_layout
def command(
    labelled: learning.Labelled = None,
    *,
    context: options.Context = None,
    verdicts: learning.Verdicts = False,
    learner: learning.Learner = "best",
    strategy: learning.Strategy = "flat",
    without: learning.Without = None,
    repeats: Annotated[int, Option(metavar="N", help="How often to deal the five folds.")] = 1,
    study: Annotated[
        bool, Option("--study", help="Rank the features and try subsets, as --report does.")
    ] = False,
    seed: learning.Seed = 0,
    json: options.Json = False,
    report: options.Report = None,
    redis: options.Redis = None,
    config: options.Config = None,
    layout: "Layout",
) -> None:
    """Cross-validate a learner on labelled tips or a feature table."""
    from placeguard.jobs.evaluate import evaluate
    from placeguard.settings import load_settings
    from placeguard_services.cli.evaluation_summary import print_summary
    from placeguard_services.cli.progress import progress_bars

    check_outputs([report], [labelled, context, config])
    settings = load_settings(config, redis=redis)
    with progress_bars() as progress:
        result = evaluate(
            labelled,
            context=context,
            verdicts=learning.database(verdicts, settings),
            learner=learner,
            strategy=strategy,
            without=learning.columns(without),
            repeats=repeats,
            study=study or report is not None,
            seed=seed,
            settings=settings.moderation,
            layout=layout,
            progress=progress,
        )
    if report:
        report.write_text(result.to_html(), encoding="utf-8")
    if json:
        print(result.to_json())
    else:
        print_summary(result)
    for warning in result.warnings:
        print(f"warning: {warning}", file=sys.stderr)
