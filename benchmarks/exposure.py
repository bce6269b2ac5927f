"""Per-user risk from two known visits for 100 users, beside scikit-mobility's LocationAttack."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import polars as pl

from benchmarks.measure import REPEATS, Comparison, Cost, Figure, measure, peer_python
from placeguard.files import read_checkins
from placeguard.privacy.exposure import exposure
from placeguard.privacy.history import History, distinct_checkins
from placeguard.simulation import simulate_city

USERS, KNOWN_VISITS = 100, 2

_PEER = Path(__file__).with_name("peers") / "location_attack.py"
_REQUIREMENTS = (
    *("scikit-mobility", "shapely<2", "numpy<2", "setuptools<81"),
    f"--override={_PEER.with_suffix('.overrides')}",
)


def ours(checkins: pl.DataFrame) -> dict[str, float]:
    table = exposure(History.from_distinct(checkins, more_than=0), KNOWN_VISITS)
    return dict(table.select("user_id", "risk").iter_rows())


def theirs(checkins: pl.DataFrame) -> Cost:
    """The peer's cost, once it is known to give our answers."""
    python = peer_python("scikit-mobility", *_REQUIREMENTS)
    with tempfile.NamedTemporaryFile(suffix=".csv") as file:
        checkins.select("user_id", "time", "lat", "lon").write_csv(file.name)
        command = [python, "-W", "ignore", _PEER, file.name, str(KNOWN_VISITS)]
        reply = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    if reply["risks"] != ours(checkins):
        raise AssertionError("scikit-mobility gives other risks")
    return Cost(*reply["cost"])


def first_users(checkins: pl.DataFrame, users: int) -> pl.DataFrame:
    members = checkins.filter(pl.len().over("user_id") > 10)
    return by_position(members.filter(pl.col("user_id").rank("dense") <= users))


def by_position(checkins: pl.DataFrame) -> pl.DataFrame:
    """The peer knows a place by its position, so that is made its id."""
    return checkins.with_columns(place_id=pl.format("{},{}", "lat", "lon"))


def real_or_simulated() -> tuple[str, pl.DataFrame]:
    folder = Path(os.environ.get("REAL_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if (gowalla := folder / "checkins" / "gowalla-nyc.tsv.gz").exists():
        return "Gowalla, New York", read_checkins(gowalla).rows
    return "simulated", simulate_city().checkins


def run(scale: float = 1.0) -> list[Comparison | Figure]:
    source, everything = real_or_simulated()
    checkins = first_users(distinct_checkins(everything), max(int(USERS * scale), 5))

    # Nearly everyone is singled out by exact places, so the answers are also compared in a crowd.
    few = first_users(checkins, 10).group_by("user_id", maintain_order=True).head(4)
    crowd = by_position(few.with_columns(lat=pl.col("lat").round(1), lon=pl.col("lon").round(1)))
    theirs(crowd)

    risks = ours(checkins)
    peer_cost = Cost.median([theirs(checkins) for _ in range(REPEATS)])
    details = {
        "data": source,
        "users": len(risks),
        "checkins": len(checkins),
        "users_singled_out": sum(risk == 1 for risk in risks.values()),
        "distinct_risks_in_the_crowd": len(set(ours(crowd).values())),
    }
    cost = measure(lambda: ours(checkins))
    return [Comparison("per-user risk", "scikit-mobility", 1000, cost, peer_cost, details)]
