"""`placeguard classify`."""

import gc
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from placeguard_services.cli import options
from placeguard_services.cli.file_options import with_layout

if TYPE_CHECKING:
    from placeguard.files import Layout


@with_layout
def command(
    tips: Annotated[Path, Argument(metavar="TIPS", help="A file of tips, or - for stdin.")],
    layout: "Layout",
    context: options.Context = None,
    model: options.Model = None,
    hide: options.Hide = False,
    config: options.Config = None,
) -> None:
    """Label a file of tips, printing a line of JSON for each."""
    # Nothing here makes cycles worth collecting, and looking for them is a fifth of a short run.
    gc.disable()
    from msgspec import json

    from placeguard.jobs.classify import classify
    from placeguard.progress import Progress, silent
    from placeguard.settings import load_settings

    settings = load_settings(config, moderation={"model": model, "hide": hide or None}).moderation
    with ExitStack() as stack:
        progress: Progress = silent
        if sys.stderr.isatty():
            from placeguard_services.cli.progress import progress_bars

            progress = stack.enter_context(progress_bars())
        result = classify(
            tips, context=context, settings=settings, layout=layout, progress=progress
        )
    sys.stdout.buffer.writelines(json.encode(label) + b"\n" for label in result.labels)
    sys.stdout.buffer.flush()
    for warning in result.warnings:
        print(f"warning: {warning}", file=sys.stderr)
    gc.freeze()
    gc.enable()
