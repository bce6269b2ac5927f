"""Runs folds side by side."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from joblib import Parallel, cpu_count, delayed

from placeguard.progress import Progress

T = TypeVar("T")
_TIPS_WORTH_PROCESSES = 1500
"""A process takes seconds to start. Threads will not do: boosting spends much time in Python."""


def run_all(
    job: Callable[..., T],
    calls: Sequence[tuple[object, ...]],
    tips: int,
    stage: str,
    progress: Progress,
) -> list[T]:
    """The results, in the order of the calls."""
    workers = min(cpu_count(), len(calls)) if tips >= _TIPS_WORTH_PROCESSES else 1
    parallel = Parallel(workers, return_as="generator", max_nbytes=None)
    results: list[T] = []
    progress(stage, 0, len(calls))
    for result in parallel(delayed(job)(*arguments) for arguments in calls):
        results.append(result)
        progress(stage, len(results), len(calls))
    return results
