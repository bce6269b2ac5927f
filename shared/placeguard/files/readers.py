"""One reader for each kind of file."""

import gzip
import hashlib
import lzma
import sys
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import polars as pl

from placeguard.events import Context, LabelName, Place, Tip
from placeguard.files.layout import DEFAULT_LAYOUT, Layout
from placeguard.files.loaded import FeatureTable, LabelledTips, Loaded
from placeguard.times import to_millis


def _read(source: Path | str) -> tuple[bytes, str]:
    data = sys.stdin.buffer.read() if str(source) == "-" else Path(source).read_bytes()
    digest = hashlib.sha256(data).hexdigest()
    if data.startswith(b"\x1f\x8b"):
        return gzip.decompress(data), digest
    return (lzma.decompress(data) if data.startswith(b"\xfd7zXZ") else data), digest


def _records(data: bytes) -> list[dict[str, Any]]:
    records: list[dict[str, Any]] = msgspec.json.Decoder().decode_lines(data)
    for record in records:
        if (time := record.get("time")) is not None:
            record["time"] = to_millis(
                datetime.fromisoformat(time) if isinstance(time, str) else time
            )
    return records


def _tips(records: list[dict[str, Any]], digest: str) -> list[Tip]:
    named = [{"tip_id": f"{digest[:12]}-{row}"} | tip for row, tip in enumerate(records, 1)]
    return msgspec.convert(named, list[Tip])


def _tabs(data: bytes, *names: str) -> pl.DataFrame:
    return pl.read_csv(
        data,
        separator="\t",
        has_header=False,
        new_columns=names,
        infer_schema=False,
        quote_char=None,
    )


def read_checkins(source: Path | str, layout: Layout = DEFAULT_LAYOUT) -> Loaded[pl.DataFrame]:
    data, digest = _read(source)
    if b"\t" in data[:200]:
        frame = _tabs(data, "user_id", "time", "lat", "lon", "place_id")
    else:
        names = {"user": "user_id", "venue_id": "place_id", "utc_date_time": "time"}
        frame = pl.read_csv(data, infer_schema=False).rename(names, strict=False)
    rows = frame.select(
        "user_id",
        "place_id",
        pl.col("time").str.to_datetime(time_zone="UTC").dt.epoch("ms"),
        pl.col("lat", "lon").cast(pl.Float64),
        deleted=False,
    )
    return Loaded(rows, sha256=digest)


def read_tips(source: Path | str, layout: Layout = DEFAULT_LAYOUT) -> Loaded[list[Tip]]:
    data, digest = _read(source)
    return Loaded(_tips(_records(data), digest), sha256=digest)


def read_labelled(
    source: Path | str, layout: Layout = DEFAULT_LAYOUT
) -> Loaded[LabelledTips | FeatureTable]:
    data, digest = _read(source)
    if data.startswith(b"{"):
        records = _records(data)
        labels = [record["label"] for record in records]
        return Loaded(LabelledTips(_tips(records, digest), labels), sha256=digest)
    head, body = data.decode().split("@data")
    names = [line.split()[1] for line in head.splitlines() if line.startswith("@attribute")][:-2]
    rows = [line.split(",") for line in body.split()]
    classes: dict[str, LabelName] = {
        "notspam": "non_spam",
        "marketer": "local_marketing",
        "pollution": "pollution",
        "badmouthing": "bad_mouthing",
    }
    values = np.array([row[:-2] for row in rows], dtype=np.float64)
    return Loaded(FeatureTable(names, values, [classes[row[-1]] for row in rows]), sha256=digest)


def read_context(source: Path | str, layout: Layout = DEFAULT_LAYOUT) -> Loaded[list[Context]]:
    data, digest = _read(source)
    return Loaded(msgspec.convert(_records(data), list[Context]), sha256=digest)


def read_places(source: Path | str, layout: Layout = DEFAULT_LAYOUT) -> Loaded[list[Place]]:
    data, digest = _read(source)
    rows = _tabs(data, "place_id", "name", "lat", "lon").iter_rows()
    places = [Place(place, 0, name, float(lat), float(lon)) for place, name, lat, lon in rows]
    return Loaded(places, sha256=digest)


def read_friends(source: Path | str, layout: Layout = DEFAULT_LAYOUT) -> Loaded[pl.DataFrame]:
    data, digest = _read(source)
    pairs = _tabs(data, "a", "b").select(
        user_id=pl.min_horizontal("a", "b"), friend_id=pl.max_horizontal("a", "b")
    )
    return Loaded(pairs.unique(maintain_order=True), sha256=digest)


def read_mapping(source: Path | str, layout: Layout = DEFAULT_LAYOUT) -> Loaded[pl.DataFrame]:
    data, digest = _read(source)
    return Loaded(
        pl.read_csv(data, infer_schema=False).select("pseudonym", "user_id"), sha256=digest
    )
