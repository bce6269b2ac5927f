"""`make bench`: run the benchmarks, each in a process of its own, and write build/bench.json."""

import json
import os
import platform
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict
from importlib import import_module
from multiprocessing import get_context
from typing import Annotated

import psutil
import typer

from benchmarks.measure import BUILD, Comparison, Cost, Figure

JOBS = (
    *("profiles", "tips", "classify", "complexity", "attacks", "exposure"),
    *("latency", "scale", "console", "commands"),
)


def main(
    jobs: Annotated[list[str] | None, typer.Argument(help=f"Some of {', '.join(JOBS)}.")] = None,
    scale: Annotated[float, typer.Option(help="Below 1, inputs shrink for a quick look.")] = 1.0,
) -> None:
    machine = {
        "cores": os.cpu_count(),
        "memory_gib": round(psutil.virtual_memory().total / 2**30),
        "platform": platform.platform(),
        "python": platform.python_version(),
    }
    report = {"machine": machine, "scale": scale, "ratios": {}, "figures": {}}
    BUILD.mkdir(exist_ok=True)
    missed = []
    for job in jobs or JOBS:
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            results = pool.submit(import_module(f"benchmarks.{job}").run, scale).result()
        for result in results:
            if isinstance(result, Comparison):
                report["ratios"][result.name] = {"ratio": result.ratio} | asdict(result)
                met, text = result.ratio >= result.target, describe_comparison(result)
            else:
                report["figures"][result.name] = asdict(result)
                met, text = result.value <= (result.limit or result.value), describe_figure(result)
            print(f"{'' if met else 'MISSED':7}{result.name:44} {text}", flush=True)
            missed += [] if met else [result.name]
        (BUILD / "bench.json").write_text(json.dumps(report, indent=2) + "\n")
    print(f"Missed: {', '.join(missed)}" if missed else "Every target is met")


def describe_comparison(result: Comparison) -> str:
    def spent(cost: Cost) -> str:
        redis = f", Redis CPU {cost.redis_cpu_seconds:.3g} s" if cost.redis_cpu_seconds else ""
        times = f"wall {cost.wall_seconds:.3g} s, CPU {cost.cpu_seconds:.3g} s{redis}"
        return f"{times}, {cost.peak_mib:,.0f} MiB"

    return (
        f"{result.ratio:,.1f} times {result.peer} (target {result.target:,g})\n"
        f"{'':11}ours:   {spent(result.ours)}\n{'':11}theirs: {spent(result.theirs)}"
    )


def describe_figure(result: Figure) -> str:
    limit = f" (at most {result.limit:,g})" if result.limit else ""
    return f"{result.value:,.{0 if result.value >= 100 else 2}f} {result.unit}{limit}"


if __name__ == "__main__":
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.command()(main)
    app()
