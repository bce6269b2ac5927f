import signal
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from placeguard_services.cli import options
from placeguard_services.cli.file_options import with_layout

if TYPE_CHECKING:
    from placeguard.files import Layout
    from placeguard_services.pipeline.stack import Stack


@with_layout
def command(
    checkins: options.CheckIns = None,
    tips: options.Tips = None,
    context: options.Context = None,
    friends: options.Friends = None,
    places: options.Places = None,
    region: options.Regions = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="A new folder for the results.")] = None,
    serve: Annotated[bool, Option("--serve", help="Then keep the console and metrics up.")] = False,
    port: Annotated[int | None, Option(help="The console's port.")] = None,
    engine: options.Engine = None,
    model: options.Model = None,
    hide: options.Hide = False,
    config: options.Config = None,
    *,
    layout: "Layout",
) -> None:
    """Stream files, or a simulated city, through all three workers on this machine."""
    from placeguard.settings import load_settings
    from placeguard_services.cli.progress import progress_bars
    from placeguard_services.pipeline.feed import Feed
    from placeguard_services.pipeline.folder import Manifest, RunFolder
    from placeguard_services.pipeline.inputs import Inputs
    from placeguard_services.pipeline.results import Results
    from placeguard_services.pipeline.stack import Stack
    from placeguard_services.pipeline.summary import print_summary
    from placeguard_services.workers import Worker

    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    simulated = not (checkins or tips or context or friends or places)
    folder = RunFolder(out)
    earlier = folder.manifest() if serve and simulated else None
    settings = load_settings(
        config,
        regions=earlier.regions if earlier else region,
        worker={"engine": engine},
        moderation={"model": model, "hide": hide or None},
        console={"port": port},
    )
    if earlier:
        with Stack(folder.state, settings) as stack:
            stack.start(*Worker)
            _serve(stack, earlier.simulated)
        return

    folder.check_unused()
    if simulated:
        inputs, city = Inputs.simulate()
        settings = settings.model_copy(update={"regions": settings.regions or [str(city)]})
    else:
        inputs = Inputs.read(
            layout, checkins=checkins, tips=tips, context=context, friends=friends, places=places
        )
    started = time.monotonic()
    with Stack(folder.state, settings) as stack:
        results = Results(stack)
        with progress_bars() as progress:
            Feed(stack, results, progress).run(inputs)
            seconds = time.monotonic() - started
            progress("Attacks", 0, 1)
            scrape = results.finish()
            progress("Attacks", 1, 1)
        risk = results.risk(["This is simulated data."] if simulated else inputs.warnings)
        folder.write(Manifest(settings.regions, simulated), inputs, results, risk, scrape)
        print_summary(inputs, results, risk, folder.path, seconds, simulated)
        if serve:
            _serve(stack, simulated)


def _serve(stack: "Stack", simulated: bool) -> None:
    from placeguard_services.console.server import serve

    for worker, port in stack.ports.items():
        print(f"Metrics of the {worker}: http://127.0.0.1:{port}/metrics", flush=True)
    serve(stack.settings, sign_in_link=True, simulated=simulated)
