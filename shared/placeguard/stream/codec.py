"""Bytes to events. A batch is decoded by column; only a batch with a bad event is taken apart."""

import operator
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime
from functools import cache, reduce
from itertools import groupby
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct

from placeguard import events, times
from placeguard.errors import PlaceguardError
from placeguard.events import CheckIn, Id, Reason, Time, Tip
from placeguard.store.updates import ProfileUpdate
from placeguard.topics import INCOMING, Topic
from placeguard.validity import REAL_POSITION, TIME_RULES


class Rejection(NamedTuple):
    position: int
    """Where in the batch the event was."""
    reason: Reason
    detail: str


class _RefusedError(Exception):
    def __init__(self, reason: Reason, detail: str) -> None:
        self.reason, self.detail = reason, detail


def _ids(column: Sequence[Any]) -> Sequence[Any]:
    if int not in set(map(type, column)):
        return column
    ids = [value if value is None else str(value) for value in column]
    if max(map(len, filter(None, ids))) > events.MAX_ID_LENGTH:
        raise _RefusedError(Reason.TOO_LONG, f"an id is over {events.MAX_ID_LENGTH} digits")
    return ids


def _times(column: Sequence[Any]) -> Sequence[Any]:
    try:
        millis = times.column_to_millis(column)
    except OverflowError:
        raise _RefusedError(Reason.INVALID_TIME, "the time is out of range") from None
    extremes = [end(filter(None, millis), default=0) for end in (min, max)]
    for rule in TIME_RULES:
        if any(map(rule.broken_by, extremes)):
            raise _RefusedError(rule.reason, rule.detail)
    return millis


def _flags(column: Sequence[Any]) -> Sequence[Any]:
    return list(map(bool, column)) if None in column else column


# For each of our field types, what the wire may hold in its place and how a column is converted.
_WIDER: dict[Any, tuple[Any, Callable[[Sequence[Any]], Sequence[Any]]]] = {
    Id: (Id | int, _ids),
    Id | None: (Id | int | None, _ids),
    Time: (datetime | float, _times),
    Time | None: (datetime | float | None, _times),
    bool: (bool | None, _flags),
}


@cache
def wire_type(event: type[Struct]) -> type[Struct]:
    """The event as a platform may spell it."""
    fields = [
        (f.name, _WIDER[f.type][0] if f.type in _WIDER else f.type, f.default)
        for f in msgspec.structs.fields(event)
    ]
    return msgspec.defstruct(
        event.__name__,
        fields,
        tag=event.__struct_config__.tag,
        namespace={"__doc__": event.__doc__},
        gc=False,
    )


def wire_union(topic: Topic) -> Any:
    return reduce(operator.or_, map(wire_type, INCOMING[topic]))


def _check(kind: type[Struct], decoded: list[Any]) -> None:
    """The rules that span fields."""
    if kind is CheckIn:
        for event in decoded:
            if not (event.lat and event.lon or event.deleted):  # noqa: RUF021
                if event.lat is None or event.lon is None:
                    raise _RefusedError(Reason.MISSING_FIELD, "a check-in needs `lat` and `lon`")
                if REAL_POSITION.broken_by(event.lat, event.lon):
                    raise _RefusedError(REAL_POSITION.reason, REAL_POSITION.detail)
    elif kind is Tip:
        if any(event.text is None and not event.deleted for event in decoded):
            raise _RefusedError(Reason.MISSING_FIELD, "a tip needs `text`")
    elif kind is events.Place:
        for event in decoded:
            if REAL_POSITION.broken_by(event.lat, event.lon):
                event.lat = event.lon = None


_FAILURES = (_RefusedError, msgspec.DecodeError, UnicodeDecodeError, RecursionError)


class Codec:
    """Decodes one incoming topic. `paths` says where the platform keeps each of our fields."""

    def __init__(self, topic: Topic, paths: Mapping[str, str] = {}) -> None:
        self._union = wire_union(topic)
        self._kinds = {
            wire_type(kind): (kind, msgspec.structs.fields(kind)) for kind in INCOMING[topic]
        }
        names = {"type"}.union(*(kind.__struct_fields__ for kind in INCOMING[topic]))
        if unknown := sorted(paths.keys() - names):
            raise PlaceguardError(
                f"setting fields.{topic}: there is no field {unknown[0]}; "
                f"the fields are {', '.join(sorted(names))}"
            )
        self._paths = {name: path.split(".") for name, path in paths.items()}
        self._parse = self._parse_mapped if paths else msgspec.json.Decoder(self._union).decode

    def decode(self, values: Sequence[bytes | None]) -> tuple[list[Any], list[Rejection]]:
        """The good events in order, and a rejection for each of the others."""
        decoded: list[Any] = []
        rejections: list[Rejection] = []
        self._decode(values, 0, decoded, rejections)
        return decoded, rejections

    def _decode(
        self, values: Sequence[Any], first: int, decoded: list[Any], rejections: list[Rejection]
    ) -> None:
        try:
            _check_sizes(values)
            decoded += self._convert(map(self._parse, values))
        except _FAILURES as error:
            if len(values) == 1:
                rejections.append(Rejection(first, *_explain(values[0], error)))
                return
            step = -(-len(values) // 16)
            for start in range(0, len(values), step):
                self._decode(values[start : start + step], first + start, decoded, rejections)

    def _convert(self, parsed: Iterable[Struct]) -> list[Any]:
        decoded: list[Any] = []
        for wire, group in groupby(parsed, type):
            kind, fields = self._kinds[wire]
            columns = zip(*map(msgspec.structs.astuple, group), strict=True)
            converted = [
                _WIDER[field.type][1](column) if field.type in _WIDER else column
                for field, column in zip(fields, columns, strict=True)
            ]
            batch = list(map(kind, *converted))
            _check(kind, batch)
            decoded += batch
        return decoded

    def _parse_mapped(self, value: bytes) -> Any:
        """Where a path leads nowhere our own name holds, so `send` and the console still work."""
        document = msgspec.json.decode(value, type=dict)
        found = {}
        for name, path in self._paths.items():
            inner: Any = document
            try:
                for step in path:
                    inner = inner[int(step) if isinstance(inner, list) else step]
            except (LookupError, TypeError, ValueError):
                continue
            found[name] = inner
        return msgspec.convert(document | found, self._union)


_STRINGS = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))


def _check_sizes(values: Sequence[bytes | None]) -> None:
    if not all(values):
        raise _RefusedError(Reason.NULL_VALUE, 'no value; to remove something send "deleted": true')
    present: Any = values
    if max(map(len, present), default=0) > events.MAX_EVENT_BYTES:
        raise _RefusedError(Reason.TOO_LARGE, f"the event is over {events.MAX_EVENT_BYTES} bytes")
    # Flat events hold a bracket each, and then one count clears the whole batch.
    if _openings(b"".join(present)) - len(values) < events.MAX_NESTING:
        return
    for value in present:
        if _openings(value) > events.MAX_NESTING:
            depth = 0
            for bracket in _STRINGS.sub(b"", value).translate(None, _NOT_BRACKETS):
                depth += 1 if bracket in b"[{" else -1
                if depth > events.MAX_NESTING:
                    raise _RefusedError(Reason.TOO_DEEP, f"over {events.MAX_NESTING} levels deep")


def _openings(value: bytes) -> int:
    return value.count(b"{") + value.count(b"[")


_REASONS = {
    r"missing required field": Reason.MISSING_FIELD,
    r"of length <=": Reason.TOO_LONG,
    r"\$\.time`$": Reason.INVALID_TIME,
    r"`(float|int)` [<>]=|out of range": Reason.OUT_OF_RANGE,
    r"^Expected `object`, got `null`$": Reason.NULL_VALUE,
    r"": Reason.INVALID_FIELD,
}


def _explain(value: bytes, error: Exception) -> tuple[Reason, str]:
    detail = str(error)[:200]
    if isinstance(error, _RefusedError):
        return error.reason, error.detail
    if value.startswith((b"\x00", b"Obj\x01", b"\xc3\x01")):
        return Reason.BINARY_FRAMING, "this is Avro or Protobuf framing; Placeguard reads JSON"
    if isinstance(error, msgspec.ValidationError):
        return next(r for pattern, r in _REASONS.items() if re.search(pattern, detail)), detail
    if value.decode(errors="ignore").encode() != value:
        return Reason.INVALID_UTF8, "the event is not UTF-8"
    if re.search(rb"\b(NaN|Infinity)\b", _STRINGS.sub(b"", value)):
        return Reason.NOT_A_NUMBER, "JSON has no NaN or Infinity"
    if re.search(rb"\\ud[89a-f]", re.sub(rb"(?i)\\ud[89ab]..\\ud[c-f]", b"", value).lower()):
        return Reason.LONE_SURROGATE, "a string holds half of a UTF-16 surrogate pair"
    return Reason.INVALID_JSON, detail


def decode_updates(values: Sequence[bytes | None]) -> tuple[list[ProfileUpdate], list[Rejection]]:
    """Profile updates are our own, and bound by none of the limits on events."""
    updates, rejections = [], []
    for position, value in enumerate(values):
        try:
            updates.append(msgspec.json.decode(value or b"", type=ProfileUpdate))
        except _FAILURES as error:
            rejections.append(Rejection(position, *_explain(value or b"", error)))
    return updates, rejections


def encode(event: Struct) -> bytes:
    """An event as we send it. The time is written out, as a small number would read as seconds."""
    time = getattr(event, "time", None)
    if time is not None:
        event = msgspec.structs.replace(event, time=times.to_rfc3339(time))
    return msgspec.json.encode(event)
