"""JSON Lines, JSON documents, and rows given as Python objects."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import repeat, zip_longest
from types import NoneType
from typing import Any

import msgspec
import polars as pl

from placeguard.errors import PlaceguardError
from placeguard.events import Reason
from placeguard.files.columns import MAX_COLUMNS, ColumnFinder
from placeguard.files.kinds import LABELLED
from placeguard.files.table import Fault, Table
from placeguard.times import to_rfc3339

LISTED_ITEMS = 2
"""How many items of a list become columns: enough for a position."""

_MAX_DEPTH = 6
_MAX_MEMBERS = 200
"""An inner object with more keys than this is keyed by data, and holds no fields."""
_CHUNK_ROWS = 10_000
_UNREADABLE = msgspec.DecodeError, RecursionError
_NESTED = {dict, list}

_decode = msgspec.json.Decoder(dict).decode

Record = dict[str, Any]


def is_json(data: bytes) -> bool:
    lines = [line for line in map(bytes.strip, data[:100_000].split(b"\n", 20)[:20]) if line]
    objects = sum(line.startswith(b'{"') for line in lines)
    opens = re.match(rb'\s*(\{\s*["}]|\[\s*([{}\[\]"]|\d+,))', data)
    return opens is not None or 3 * objects >= len(lines) > 0


def from_json(data: bytes, finder: ColumnFinder) -> Table | None:
    texts, lines = _split(data, finder)

    def parse(start: int, stop: int) -> list[Record | None]:
        try:
            return list(map(_decode, texts[start:stop]))
        except _UNREADABLE:
            return list(map(_parse_doubtful, texts[start:stop]))

    return _to_table(parse, lines, lambda rows: [texts[row].decode() for row in rows], finder)


def from_objects(objects: Iterable[Any], finder: ColumnFinder) -> Table | None:
    """A mapping of lists holds columns. A tuple or a lone string holds the required fields."""
    if isinstance(objects, Mapping):
        columns = objects
        objects = [columns]
        if all(isinstance(column, list | tuple) for column in columns.values()):
            objects = [
                dict(zip(columns, row, strict=True)) for row in zip_longest(*columns.values())
            ]
    elif hasattr(objects, "tolist"):
        objects = objects.tolist()

    def to_record(row: Any) -> Record | None:
        if isinstance(row, msgspec.Struct):
            record: Record = msgspec.to_builtins(row)
            time = record.get("time")
            return record | {"time": to_rfc3339(time)} if isinstance(time, int) else record
        if isinstance(row, Mapping):
            return {str(key): value for key, value in row.items()}
        if hasattr(row, "_asdict"):
            return dict(row._asdict())
        cells = row if isinstance(row, list | tuple) else [row]
        fields = finder.kind.required
        return dict(zip(fields, cells, strict=True)) if len(cells) == len(fields) else None

    given = list(objects)
    return _to_table(
        lambda start, stop: list(map(to_record, given[start:stop])),
        pl.int_range(1, len(given) + 1, eager=True),
        lambda rows: [ascii(given[row]) for row in rows],
        finder,
    )


def to_series(values: list[Any], types: set[type] | None = None) -> pl.Series:
    """Floats stay floats, and all else becomes text, which keeps every digit of an id."""
    types = (types or set(map(type, values))) - {NoneType}
    if types == {float}:
        return pl.Series(values, dtype=pl.Float64)
    if not types <= {str}:
        values = [None if v is None or type(v) in _NESTED else str(v) for v in values]
    try:
        return pl.Series(values, dtype=pl.String)
    except UnicodeError:
        raise PlaceguardError("a string holds half of a UTF-16 surrogate pair") from None


def _split(data: bytes, finder: ColumnFinder) -> tuple[list[bytes], pl.Series]:
    """The text of each record, and the line on which it starts."""
    start = data.lstrip()[:200]
    try:
        texts = _items(data, finder)
    except _UNREADABLE as error:
        if re.match(rb"\{\s*\n", start) and re.search(rb"\n\}\s*\{", data):
            texts = [text.strip() + b"\n}" for text in data.split(b"\n}") if text.strip()]
        elif re.match(rb"\[|\{\s*\n", start):
            byte = re.search(r"byte (\d+)", str(error))
            line = data.count(b"\n", 0, int(byte[1]) if byte else None) + 1
            raise PlaceguardError(f"line {line}: {error}") from None
        else:
            texts = data.removesuffix(b"\n").split(b"\n")
            lines = pl.int_range(1, len(texts) + 1, eager=True)
            if all(texts) and not any(map(bytes.isspace, texts)):
                return texts, lines
            filled = [bool(text.strip()) for text in texts]
            return [text for text in texts if text.strip()], lines.filter(filled)
    numbers, line, position, after = [], 1, 0, 0
    for text in texts:
        found = data.find(text[:64], after)
        line += data.count(b"\n", position, found)
        position, after = found, found + len(text)
        numbers.append(line)
    return texts, pl.Series(numbers, dtype=pl.Int64)


def _items(data: bytes, finder: ColumnFinder) -> list[bytes]:
    """The records of one document: an array, a single record, or an object around an array."""
    document = msgspec.json.decode(data, type=list[msgspec.Raw] | dict[str, msgspec.Raw])
    if isinstance(document, list):
        return list(map(bytes, document))
    values = {key: bytes(value) for key, value in document.items()}
    arrays = [value for value in values.values() if re.match(rb"\[\s*\{", value)]
    plain = [key for key, value in values.items() if value not in arrays]
    if arrays and not finder.fits(plain):
        return _items(max(arrays, key=len), finder)
    return [data.strip()]


def _parse_doubtful(text: bytes) -> Record | None:
    try:
        return _decode(text.rstrip(b", \r"))
    except _UNREADABLE:
        return None


def _to_table(
    parse: Callable[[int, int], list[Record | None]],
    lines: pl.Series,
    quote: Callable[[list[int]], list[str]],
    finder: ColumnFinder,
) -> Table | None:
    """Records are parsed a chunk at a time, as they take many times the memory of columns."""
    if not len(lines):
        return None
    chunks, kinds, unreadable = [], [], []
    seen: dict[str, None] = {}
    for start in range(0, len(lines), _CHUNK_ROWS):
        parsed = parse(start, start + _CHUNK_ROWS)
        unreadable += [record is None for record in parsed]
        cells, types = {"": pl.repeat(None, len(parsed), eager=True)}, {}
        for name, values, found in _columns([record or {} for record in parsed], finder, seen):
            cells[name] = to_series(values, found)
            if not found <= {str, NoneType}:
                types[name] = _type_names(values, found)
        chunks.append(pl.DataFrame(cells))
        kinds.append(pl.DataFrame({"": cells[""], **types}))
    if all(unreadable):
        raise PlaceguardError(f"line {lines[0]} is not a JSON object, and nor is any other")

    frame, typed = (pl.concat(each, how="diagonal_relaxed") for each in (chunks, kinds))
    names = [
        name
        for name in seen
        if name not in typed
        or frame[name].count()
        or typed[name].is_in(["dict", "list"]).sum() == 0
    ]
    blank = pl.repeat(None, len(lines), dtype=pl.String, eager=True)
    return Table(
        names,
        [frame.get_column(name, default=blank) for name in names],
        finder.match(names),
        lines,
        quote,
        [Fault(pl.Series(unreadable), Reason.INVALID_JSON, "the row is not a valid JSON object")],
        json_types={index: typed[name] for index, name in enumerate(names) if name in typed},
    )


def _columns(
    records: Sequence[Record], finder: ColumnFinder, seen: dict[str, None], path: str = ""
) -> Iterator[tuple[str, list[Any], set[type]]]:
    """Each dotted path that could be a field, with its values and their types."""
    keys = [*records[0], *sorted(set[str]().union(*records) - records[0].keys())]
    if path and len(keys) > _MAX_MEMBERS:
        return
    if len(keys) > MAX_COLUMNS:
        raise PlaceguardError(f"it has over {MAX_COLUMNS:,} keys, the most that are read")
    features = not path and finder.kind is LABELLED
    known = {key for key in keys if features or finder.knows(f"{path}{key}")}
    nested = set()
    if len(known) < len(keys):
        nested = {k for each in records for k, value in each.items() if type(value) in _NESTED}
    for key in filter(None, keys):
        name = f"{path}{key}"
        if key in known or not path:
            seen[name] = None
        if key not in known and key not in nested:
            continue
        values = list(map(dict.get, records, repeat(key)))
        types = set(map(type, values))
        if key in known:
            yield name, values, types
        if types & _NESTED and name.count(".") < _MAX_DEPTH:
            yield from _columns(list(map(_members, values)), finder, seen, f"{name}.")


def _members(value: Any) -> Record:
    if isinstance(value, list):
        return {str(index): item for index, item in enumerate(value[:LISTED_ITEMS])}
    return value if isinstance(value, dict) else {}


def _type_names(values: list[Any], types: set[type]) -> pl.Series:
    if len(types) == 1:
        return pl.repeat(type(values[0]).__name__, len(values), eager=True)
    return pl.Series([type(value).__name__ for value in values])
