"""Timing two implementations of one job side by side."""

import re
import resource
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

REPEATS = 3
ROOT = Path(__file__).parents[1]
BUILD = ROOT / "build"


@dataclass(frozen=True)
class Cost:
    wall_seconds: float
    cpu_seconds: float
    peak_mib: float
    redis_cpu_seconds: float = 0.0

    @classmethod
    def median(cls, costs: list["Cost"]) -> "Cost":
        return cls(*map(statistics.median, zip(*(vars(c).values() for c in costs), strict=True)))


@dataclass(frozen=True)
class Comparison:
    """How many times less CPU time we need than a peer, for the same job and the same answers."""

    name: str
    peer: str
    target: float
    ours: Cost
    theirs: Cost
    details: dict[str, object] = field(default_factory=dict)

    @property
    def ratio(self) -> float:
        return self.theirs.cpu_seconds / self.ours.cpu_seconds


@dataclass(frozen=True)
class Figure:
    """A measurement with no peer, and the most that it may be, if there is a limit."""

    name: str
    value: float
    unit: str
    limit: float | None = None


def peak_mib(pid: int | str = "self") -> float:
    status = Path(f"/proc/{pid}/status")
    if not status.exists():
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    return int(re.findall(r"VmHWM:\s*(\d+)", status.read_text())[0]) / 1024


def measure(job: Callable[[], object], repeats: int = REPEATS) -> Cost:
    """The median cost of calling `job` in this process. Warm it up first."""
    costs = []
    for _ in range(repeats):
        if sys.platform == "linux":
            Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
        wall, cpu = time.perf_counter(), time.process_time()
        job()
        costs.append(Cost(time.perf_counter() - wall, time.process_time() - cpu, peak_mib()))
    return Cost.median(costs)


def peer_python(name: str, *requirements: str) -> Path:
    """The interpreter of a peer's own environment, which is made on first use."""
    folder = BUILD / "peers" / name
    python, installed = folder / "bin" / "python", folder / "installed"
    if not installed.exists() or installed.read_text() != repr(requirements):
        uv = [sys.executable, "-m", "uv", "--quiet"]
        subprocess.run([*uv, "venv", "--clear", "--python", sys.executable, folder], check=True)
        subprocess.run([*uv, "pip", "install", "--python", python, *requirements], check=True)
        installed.write_text(repr(requirements))
    return python
