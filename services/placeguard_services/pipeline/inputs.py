"""The files that `run` and `send` take, as records for the incoming topics."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Self, TypeVar

import polars as pl

from placeguard import files, times
from placeguard.events import Context, Follow, Place, Reaction, Tip
from placeguard.regions import Region
from placeguard.simulation import simulate_city
from placeguard.stream.codec import encode
from placeguard.topics import Record, Topic

log = logging.getLogger(__name__)

T = TypeVar("T")

_CHUNK_ROWS = 50_000


@dataclass
class Inputs:
    checkins: pl.DataFrame = field(default_factory=pl.DataFrame)
    tips: list[Tip] = field(default_factory=list)
    context: list[Context] = field(default_factory=list)
    rejected: list[tuple[Path, files.BadRow]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def simulate(cls) -> tuple[Self, Region]:
        city = simulate_city()
        return cls(city.checkins, city.tips, city.context), city.region

    @classmethod
    def read(cls, layout: files.Layout, **paths: Path | None) -> Self:
        inputs = cls()

        def load(kind: str, read: Callable[[Path, files.Layout], files.Loaded[T]], empty: T) -> T:
            if (path := paths[kind]) is None:
                return empty
            loaded = read(path, layout)
            inputs.rejected += [(path, row) for row in loaded.rejected]
            inputs.warnings += loaded.warnings
            return loaded.rows

        inputs.checkins = load(
            "checkins", partial(files.read_checkins, need_places=True), inputs.checkins
        )
        inputs.tips = load("tips", files.read_tips, [])
        inputs.context = load("context", files.read_context, [])
        places: list[Place] = load("places", files.read_places, [])
        inputs.context += places
        for a, b in load("friends", files.read_friends, pl.DataFrame()).iter_rows():
            inputs.context += [Follow(a, b, 0), Follow(b, a, 0)]
        for warning in inputs.warnings:
            log.warning("warning: %s", warning)
        return inputs

    def checkin_records(self) -> Iterator[Record]:
        # An epoch number as small as those of the early 1970s would be read as seconds.
        small = len(self.checkins) and (self.checkins["time"] < times.EPOCH_SECONDS_BELOW).any()
        for chunk in self.checkins.iter_slices(_CHUNK_ROWS):
            rows = chunk.with_columns(pl.col("time") / 1000) if small else chunk
            values = rows.select(pl.struct(pl.all()).struct.json_encode()).to_series()
            keys = chunk["user_id"].cast(pl.Binary).to_list()
            for key, value in zip(keys, values.cast(pl.Binary).to_list(), strict=True):
                yield Record(Topic.CHECKINS, key, value)

    def tip_records(self) -> Iterator[Record]:
        """Keyed by author, so that each tip is judged after their earlier ones."""
        for tip in self.tips:
            yield Record(Topic.TIPS, (tip.user_id or tip.tip_id).encode(), encode(tip))


def context_records(context: Iterable[Context]) -> Iterator[Record]:
    for event in context:
        if isinstance(event, Place):
            key = event.place_id
        else:
            key = event.tip_id if isinstance(event, Reaction) else event.user_id
        yield Record(Topic.CONTEXT, key.encode(), encode(event))
