"""Wall time of each command, at its usual size and at ten times that."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.measure import REPEATS, Comparison, Figure
from placeguard.simulation import simulate_city, write_city


def run(scale: float = 1.0) -> list[Comparison | Figure]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def seconds(*arguments: object, repeats: int = REPEATS) -> float:
            times = []
            for _ in range(repeats):
                command = [Path(sys.executable).with_name("placeguard"), *map(str, arguments)]
                work, started = tempfile.mkdtemp(dir=folder), time.perf_counter()
                subprocess.run(command, cwd=work, check=True, capture_output=True)
                times.append(time.perf_counter() - started)
            return statistics.median(times)

        (tip := folder / "tip.csv").write_text("user_id,place_id,text\nu1,p1,Good coffee\n")
        seconds("run", repeats=1)  # Compiles whatever is not yet cached.
        figures = [
            Figure("help", seconds("--help"), "s", 0.3),
            Figure("classify_one_tip", seconds("classify", tip), "s", 1.5),
            Figure("run_simulated_city", seconds("run"), "s", 15),
        ]
        for size in (1, 10):
            city = simulate_city(*(round(n * size * scale) for n in (5000, 200_000, 5000)), seed=11)
            files = {path.stem: path for path in write_city(city, folder / f"city-{size}")}
            region, context = ("--region", city.region), ("--context", files["context"])
            for job, arguments in {
                "run_checkins": ("run", "--checkins", files["checkins"], *region),
                "audit": ("audit", files["checkins"], "--friends", files["friends"], *region),
                "classify": ("classify", files["tips"], *context),
                "train": ("train", files["tips"], *context, "--model", "model"),
            }.items():
                figures.append(Figure(f"{job}_x{size}", seconds(*arguments, repeats=1), "s"))
        return figures
