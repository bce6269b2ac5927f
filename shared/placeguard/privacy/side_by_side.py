"""Independent trials on several threads, reported as one piece of work."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, wait
from functools import partial
from typing import TypeVar

from threadpoolctl import threadpool_limits

Advance = Callable[[int, int], None]
"""Takes the steps done and the steps in all. It may block to slow the work, or raise to end it."""

_MAX_THREADS = 4
_CHECKINS_AT_ONCE = 20_000_000
"""Each trial has its own copy of the check-ins and its own indexes."""

_Result = TypeVar("_Result")


def threads_for(checkins: int) -> int:
    return max(1, min(os.cpu_count() or 1, _MAX_THREADS, _CHECKINS_AT_ONCE // max(checkins, 1)))


def side_by_side(
    trials: Sequence[Callable[[Advance], _Result]], threads: int, advance: Advance
) -> Iterator[_Result]:
    """The results, in order, of trials that have equal numbers of steps.

    `advance` is called by one thread at a time. Once the results are no longer wanted, as after
    an error or an interrupt, the trials under way end at their next step.
    """
    done, lock, ended = [0] * len(trials), threading.Lock(), threading.Event()

    def step(number: int, steps: int, total: int) -> None:
        with lock:
            if ended.is_set():
                raise CancelledError
            done[number] = steps
            advance(sum(done), total * len(trials))

    def run(number: int) -> _Result:
        return trials[number](partial(step, number))

    # Threads inside a matrix product would make its sums depend on the machine.
    with threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
        try:
            if threads == 1:
                yield from map(run, range(len(trials)))
                return
            pending = deque(pool.submit(run, number) for number in range(len(trials)))
            while pending:
                # Under Polars' signal handler, Ctrl-C does not end a wait that has no limit.
                if wait([pending[0]], timeout=0.1).done:
                    yield pending.popleft().result()
        finally:
            ended.set()
            pool.shutdown(cancel_futures=True)
