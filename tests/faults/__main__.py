"""`make faults`: every fault on both engines, on one Redis and on a cluster of three."""

import re
import shutil
import tempfile
import time
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from typing import Annotated

import typer

from placeguard.local.kafka import LocalKafka
from placeguard.local.redis import LocalRedis
from tests.deployment import QUICK_GROUPS
from tests.faults.faults import FAULTS, IDLE_CONNECTION_SECONDS
from tests.faults.rig import Rig
from tests.faults.workload import Workload
from tests.redis_cluster import redis_cluster


def main(
    only: Annotated[str, typer.Option(help="Run the faults whose line matches this.")] = "",
    seed: int = 0,
    checkins: Annotated[int, typer.Option(help="Check-ins in each portion.")] = 7000,
):
    faults = events = 0
    folder = Path(tempfile.mkdtemp(prefix="placeguard-faults-"))
    print(f"Logs are in {folder}, and are kept if a fault is not survived", flush=True)
    properties = QUICK_GROUPS | {"connections.max.idle.ms": IDLE_CONNECTION_SECONDS * 1000}
    with LocalKafka(folder / "kafka", properties=properties) as kafka:
        for engine, store in product(("native", "faust"), ("redis", "cluster")):
            lines = {f"{engine}, {store}: {name}": fault for name, fault in FAULTS.items()}
            if chosen := {line: fault for line, fault in lines.items() if re.search(only, line)}:
                workload = Workload(len(chosen) + 5, checkins, seed)
                inject(chosen, kafka, store, folder / f"{engine}-{store}", workload, engine, seed)
                faults, events = faults + len(chosen), events + workload.events
    shutil.rmtree(folder)
    print(f"{faults} faults over {events:,} events: none lost, none counted twice")


def inject(faults, kafka, store, folder, workload, engine, seed):
    idle = f"timeout {IDLE_CONNECTION_SECONDS}"
    with ExitStack() as stack:
        if store == "cluster":
            nodes = stack.enter_context(redis_cluster(folder, idle))
        else:
            nodes = [stack.enter_context(LocalRedis(folder, idle))]
        rig = stack.enter_context(Rig(kafka, nodes, folder, workload, engine, seed))
        with rig.load():
            pass
        rig.verify()
        for line, fault in faults.items():
            print(f"{line:60}", end="", flush=True)
            started = time.monotonic()
            fault(rig)
            rig.verify()
            print(f"ok {time.monotonic() - started:5.1f} s")


if __name__ == "__main__":
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.command()(main)
    app()
