"""One reader for each kind of file. A file that makes no sense raises `PlaceguardError`."""

import hashlib
from collections.abc import Callable
from typing import TypeVar, get_args

import msgspec
import polars as pl

from placeguard.errors import PlaceguardError
from placeguard.events import CheckIn, Context, Id, Place, Reason, Tip
from placeguard.files import kinds
from placeguard.files.columns import ColumnFinder
from placeguard.files.formats import Source, name_of, read_table
from placeguard.files.labelled import read_features, read_labels
from placeguard.files.layout import DEFAULT_LAYOUT, Layout
from placeguard.files.loaded import FeatureTable, LabelledTips, Loaded
from placeguard.files.rows import Rows
from placeguard.files.table import Table
from placeguard.validity import REAL_POSITION

T = TypeVar("T")


class _Friendship(msgspec.Struct):
    user_id: Id
    friend_id: Id


class _Alias(msgspec.Struct):
    pseudonym: Id
    user_id: Id


def read_checkins(
    source: Source, layout: Layout = DEFAULT_LAYOUT, *, need_places: bool = False
) -> Loaded[pl.DataFrame]:
    """The fields of `CheckIn` as columns. Unless places are needed, `place_id` may be null."""
    return _load(source, layout, kinds.CHECKINS, lambda rows: _checkins(rows, need_places))


def read_release(source: Source, layout: Layout = DEFAULT_LAYOUT) -> Loaded[pl.DataFrame]:
    """Check-ins that are to be published, with each one's pseudonym as its `user_id`."""
    return _load(source, layout, kinds.RELEASE, lambda rows: _checkins(rows, need_places=False))


def read_tips(source: Source, layout: Layout = DEFAULT_LAYOUT) -> Loaded[list[Tip]]:
    return _load(source, layout, kinds.TIPS, lambda rows: rows.events(Tip, _tips(rows)))


def read_labelled(
    source: Source, layout: Layout = DEFAULT_LAYOUT
) -> Loaded[LabelledTips | FeatureTable]:
    """Tips if there is a column of text, and otherwise a table of features."""

    def build(rows: Rows) -> LabelledTips | FeatureTable:
        labels = read_labels(rows)
        if "text" in rows.table.columns:
            tips = rows.events(Tip, _tips(rows))
            return LabelledTips(tips, labels.filter(rows.good).to_list())
        table, wordy = read_features(rows, labels)
        if wordy:
            rows.warnings.append(
                f"left out the columns {', '.join(wordy)}, which are not numbers; "
                "if one holds the tips, give --column text=COLUMN"
            )
        return table

    return _load(source, layout, kinds.LABELLED, build)


def read_context(source: Source, layout: Layout = DEFAULT_LAYOUT) -> Loaded[list[Context]]:
    return _load(source, layout, kinds.CONTEXT, _context)


def read_places(source: Source, layout: Layout = DEFAULT_LAYOUT) -> Loaded[list[Place]]:
    """A place with no time is dated 1970, so that any event about it is newer."""

    def build(rows: Rows) -> list[Place]:
        places = rows.read(Place, optional=["time"]).with_columns(pl.col("time").fill_null(0))
        return rows.events(Place, _without_false_positions(places))

    return _load(source, layout, kinds.PLACES, build)


def read_friends(source: Source, layout: Layout = DEFAULT_LAYOUT) -> Loaded[pl.DataFrame]:
    """Each pair of different users once, with the lesser id as `user_id` and then `friend_id`."""

    def build(rows: Rows) -> pl.DataFrame:
        first, second = pl.col("user_id"), pl.col("friend_id")
        pairs = rows.read(_Friendship).filter(rows.good, first != second)
        return pairs.select(
            user_id=pl.min_horizontal(first, second), friend_id=pl.max_horizontal(first, second)
        ).unique(maintain_order=True)

    return _load(source, layout, kinds.FRIENDS, build)


def read_mapping(source: Source, layout: Layout = DEFAULT_LAYOUT) -> Loaded[pl.DataFrame]:
    """Whose each pseudonym of a release is: `pseudonym` and `user_id`."""
    return _load(source, layout, kinds.MAPPING, lambda rows: rows.read(_Alias).filter(rows.good))


def _load(
    source: Source, layout: Layout, kind: kinds.Kind, build: Callable[[Rows], T]
) -> Loaded[T]:
    finder, name = ColumnFinder(kind, layout), name_of(source)
    try:
        table, sha256 = read_table(source, finder, layout)
        warnings = list(finder.absent(table.names, table.columns)) if table else []
        rows = Rows(table or Table.empty(), layout, sha256)
        if sha256 and not len(rows):
            if not kind.side:
                raise PlaceguardError("it has no rows")
            warnings.append("it has no rows")
        built = build(rows)
        rejected = rows.account()
    except PlaceguardError as error:
        raise PlaceguardError(f"{name}: {error}") from None
    return Loaded(built, rejected, [f"{name}: {line}" for line in warnings + rows.warnings], sha256)


def _checkins(rows: Rows, need_places: bool) -> pl.DataFrame:
    if need_places and len(rows) and not rows.cells("place_id").count():
        raise PlaceguardError(
            "it has no place ids, which the stream needs; name their column with --column "
            "place_id=COLUMN, or use `placeguard audit`, which finds places from positions"
        )
    frame = rows.read(CheckIn, optional=[] if need_places else ["place_id"])
    live = ~frame["deleted"]
    for field in ("lat", "lon"):
        rows.require(field, frame[field].is_null() & live)
    nowhere = REAL_POSITION.broken_by(frame["lat"], frame["lon"]) & live
    rows.reject(nowhere, REAL_POSITION.reason, REAL_POSITION.detail)
    return frame.filter(rows.good)


def _tips(rows: Rows) -> pl.DataFrame:
    frame = rows.read(Tip, optional=["tip_id"])
    unnamed, deleted = frame["tip_id"].is_null(), frame["deleted"]
    rows.require("text", frame["text"].is_null() & ~deleted)
    rows.require("tip_id", unnamed & deleted)
    if not unnamed.any():
        return frame
    digest = rows.sha256 or hashlib.sha256(frame.write_csv().encode()).hexdigest()
    derived = pl.format(f"{digest[:12]}-{{}}", pl.int_range(1, pl.len() + 1))
    return frame.with_columns(pl.col("tip_id").fill_null(derived))


def _context(rows: Rows) -> list[Context]:
    events = {str(event.__struct_config__.tag): event for event in get_args(Context)}
    tags = rows.cells("type").cast(pl.String).str.strip_chars().str.to_lowercase()
    rows.require("type", tags.is_null())
    unknown = ~tags.is_in(list(events))
    rows.reject(unknown, Reason.INVALID_FIELD, f"`type` is not one of {', '.join(events)}")
    of_each = {}
    for tag, event in events.items():
        if (only := tags == tag).any():
            frame = rows.read(event, only=only)
            frame = _without_false_positions(frame) if event is Place else frame
            of_each[tag] = iter(rows.events(event, frame, only))
    return [next(of_each[tag]) for tag in tags.filter(rows.good).to_list()]


def _without_false_positions(places: pl.DataFrame) -> pl.DataFrame:
    nowhere = REAL_POSITION.broken_by(pl.col("lat"), pl.col("lon"))
    return places.with_columns(
        pl.when(nowhere).then(None).otherwise(name).alias(name) for name in ("lat", "lon")
    )
