"""Progress bars on standard error."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console

from placeguard.progress import Progress


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Show a bar for each stage. Where standard error is no terminal, they are printed once."""
    display = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeElapsedColumn(),
        console=Console(stderr=True),
        redirect_stdout=False,
        refresh_per_second=4,
    )
    tasks: dict[str, bars.TaskID] = {}

    def advance(stage: str, done: int, total: int) -> None:
        if stage not in tasks:
            display.start()
            tasks[stage] = display.add_task(stage)
        display.update(tasks[stage], completed=done, total=total)

    try:
        yield advance
    finally:
        if tasks:
            display.stop()
