"""Writing a simulated city to files that the other commands read."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

from placeguard.errors import PlaceguardError
from placeguard.simulation.city import City
from placeguard.times import to_rfc3339

_NAMES = "checkins.csv", "tips.jsonl", "context.jsonl", "friends.csv", "places.csv"


def write_city(city: City, folder: Path) -> list[Path]:
    """Write the city's files, none of which may exist yet, and return their paths."""
    checkins, tips, context, friends, places = paths = [folder / name for name in _NAMES]
    for path in paths:
        if path.exists():
            raise PlaceguardError(f"{path} already exists; choose another folder")
    folder.mkdir(parents=True, exist_ok=True)

    dated = city.checkins.drop("deleted").cast({"time": pl.Datetime("ms")})
    dated.write_csv(checkins, datetime_format="%Y-%m-%dT%H:%M:%S%.fZ")
    labelled = zip(map(msgspec.to_builtins, city.tips), city.labels, strict=True)
    _write_events(tips, (tip | {"label": label} for tip, label in labelled))
    _write_events(context, map(msgspec.to_builtins, city.context))
    city.friends.write_csv(friends)
    pl.DataFrame(msgspec.to_builtins(city.places)).drop("type", "time").write_csv(places)
    return paths


def _write_events(path: Path, events: Iterable[dict[str, Any]]) -> None:
    with path.open("wb") as file:
        for event in events:
            event.pop("deleted", None)
            file.write(msgspec.json.encode(event | {"time": to_rfc3339(event["time"])}) + b"\n")
