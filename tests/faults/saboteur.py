"""The `placeguard` command with a way to go wrong at a chosen step of a batch.

A worker obeys an order once, on its next batch: the order is a file in the folder `ORDERS`, named
`<worker>.<mishap>`, and taking it removes it.
"""

import os
import signal
import sys
from pathlib import Path

from redis import ConnectionError as RedisConnectionError

from placeguard.store.database import Database
from placeguard.store.ledger import Ledger
from placeguard.stream import processor
from placeguard_services.cli import main
from placeguard_services.workers import Worker

STEPS = ("decoding", "writing", "delivering", "recording", "committing")
"""A worker can be killed after each of these."""


def ordered(mishap):
    try:
        Path(os.environ["ORDERS"], f"{sys.argv[2]}.{mishap}").unlink()
    except FileNotFoundError:
        return False
    return True


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def die_after(step):
    if ordered(step):
        die()


def around(owner, name):
    """Replace a method with a function that is given the original as its first argument."""
    original = getattr(owner, name)
    return lambda wrapper: setattr(owner, name, lambda *a, **k: wrapper(original, *a, **k))


def sabotage(handler):
    handling = uncommitted = False

    @around(handler, "handle")
    def handle(original, *arguments):
        nonlocal handling, uncommitted
        die_after("decoding")
        handling = True
        try:
            records = original(*arguments)
        finally:
            handling = False
        die_after("writing")
        uncommitted = True
        return records

    @around(Database, "run")
    def run(original, database, script, calls):
        calls = list(calls)
        writes = handling and len(calls) > 1 and b"'HSET" in script.source
        if writes and ordered("half-writing"):
            original(database, script, calls[::2])
            die()
        replies = original(database, script, calls)
        if writes and ordered("losing-a-reply"):
            raise RedisConnectionError("the reply was lost")
        return replies

    @around(processor.Processor, "_process")
    def process(original, self, engine, polled):
        if ordered("committing-early"):
            self._positions.handled |= {m.partition: m.offsets[-1] + 1 for m in polled}
            self._positions.commit(engine)
            die()
        original(self, engine, polled)
        die_after("delivering")

    @around(Ledger, "advance")
    def advance(original, *arguments):
        result = original(*arguments)
        if uncommitted:
            die_after("recording")
        return result

    @around(processor.Positions, "commit")
    def commit(original, *arguments):
        nonlocal uncommitted
        result = original(*arguments)
        if uncommitted:
            die_after("committing")
        uncommitted = False
        return result


if __name__ == "__main__":
    sabotage(Worker(sys.argv[2]).handler())
    main()
