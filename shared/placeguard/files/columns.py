"""Finding which column holds each field, and which row is the header."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from placeguard.errors import PlaceguardError
from placeguard.files.kinds import KINDS, Kind, Shape
from placeguard.files.layout import Layout

HEAD_ROWS = 50
"""How far down the header may be."""
MAX_COLUMNS = 2000

Row = Sequence[str]

_STAND_INS = {"time": ("date",), "lat": ("x", "position"), "lon": ("y", "position")}
_SURE_SCORE = 1.5
"""Two usual names, or one field's own."""
_COORDINATE = re.compile(r"[-+\u2212]?\d{1,3}([.,]\d*)?([eE][-+]?\d+)?")
_MOMENT = re.compile(r"\d{9}|\d:\d\d|\d([-/.])\d\d?\1\d")
_LOOKS = {"time": _MOMENT.search, "x": _COORDINATE.fullmatch, "y": _COORDINATE.fullmatch}


class Header(NamedTuple):
    score: float
    """For choosing among separators and sheets. Over 1 for a header; at most 1 without one."""
    first_row: int
    """The index of the first row of data."""
    names: list[str]
    columns: dict[str, int]
    lat_first: bool = False
    """Whether a published layout says that `x` is the latitude."""


def simplify(name: str) -> str:
    """
    >>> simplify(" Check-in Time (UTC)"), simplify("Usuário")
    ('checkintime', 'usuario')
    """
    plain = unicodedata.normalize("NFKD", name[:200]).casefold()
    return re.sub(r"(?<=[\w ])[(\[].*[)\]]|[\W_]", "", plain)


def is_comment(row: Row) -> bool:
    """As at the top of an edge list. A spreadsheet's `#N/A` is a cell."""
    return re.match(r"[#%](?![A-Z/0]+[!?]$|N/A$)", row[0]) is not None


class ColumnFinder:
    """Matches the columns of one kind of file, by `--column` first and then by usual names."""

    def __init__(self, kind: Kind, layout: Layout) -> None:
        self.kind = kind
        self._usual = {field: names.split() for field, names in kind.usual_names.items()}
        self._named: dict[str, list[str]] = {}
        for file, field, column in map(_split_option, layout.columns):
            # A bare number counts the columns of the main file, and would misread any other.
            shared = not file and not (kind.side and column.isdecimal())
            if field in self._usual and (shared or file == kind.name):
                self._named.setdefault(field, []).insert(0, column)
        self._ranks = cache(self._rank_fields)
        self._numbered = {
            field: int(column) - 1
            for field, (column, *_) in self._named.items()
            if column.isdecimal()
        }

    def knows(self, name: str) -> bool:
        return bool(self._ranks(name))

    def fits(self, names: Row) -> bool:
        return not self._missing(self._match(names, strict=False)[0])

    def match(self, names: Row) -> dict[str, int]:
        """The column of each field that has one. Raises if a required field has none."""
        columns, _ = self._match(names, strict=True)
        if self._missing(columns):
            raise self.failure([names])
        return columns

    def absent(self, names: Row, columns: dict[str, int]) -> Iterable[str]:
        """Warn of each `--column` that names no column here, or raise if nothing replaces it."""
        for field, named in () if self.kind.side else self._named.items():
            if field in columns and (
                field in self._numbered or self._ranks(names[columns[field]])[field] < 0
            ):
                continue
            problem = f"there is no column {named[0]!r} for {field}"
            if field not in columns:
                raise PlaceguardError(
                    f"{problem}; correct --column, or tie it to one file, as in "
                    f"--column {'tips' if self.kind.name != 'tips' else 'checkins'}.{field}=COLUMN"
                )
            yield f"{problem}, so {names[columns[field]]!r} was read"

    def find_header(self, head: Sequence[Row]) -> Header | None:
        """Look among a table's first rows for its header, or else for a layout that has none."""
        filled = [(index, row) for index, row in enumerate(head) if any(row)]
        if not filled:
            return None
        if max(len(row) for _, row in filled) > MAX_COLUMNS:
            raise PlaceguardError(f"it has over {MAX_COLUMNS:,} columns, the most that are read")
        width = Counter(_width(row) for _, row in reversed(filled)).most_common(1)[0][0]
        body = [(index, row) for index, row in filled if not is_comment(row)]
        while body and _width(body[0][1]) < min(width, 2):
            del body[0]

        best = None
        first_full = next((index for index, row in filled if sum(map(bool, row)) >= width), 0)
        for index, row in body[:1] if self._numbered else filled:
            # A row of data may hold a word such as "review", or a place called "Spot".
            if (index > first_full or self.kind.shapes) and _holds_data(row):
                continue
            columns, score = self._match(row, strict=False)
            if index > first_full and score < _SURE_SCORE:
                continue
            if score and not self._missing(columns) and score > (best.score if best else 0):
                best = Header(score, index + 1, list(row), columns)
        if best:
            return best._replace(columns=self.match(best.names))
        evenness = Counter(len(row) for _, row in filled).most_common(1)[0][1] / len(filled)
        return self._headerless(body, width, evenness) if body else None

    def failure(self, head: Sequence[Row]) -> PlaceguardError:
        """Say what the likeliest header lacks."""
        row = max(head, key=lambda row: (self._match(row, strict=False)[1], len(row)), default=())
        columns, score = self._match(row, strict=False)
        missing = self._missing(columns) or list(self.kind.required)
        # A row that is not a header holds somebody's data, which stays out of messages.
        shown = (score and not _holds_data(row)) or all(
            re.fullmatch(r"[^\d\s]{0,30}", cell.strip()) for cell in row
        )
        names = ", ".join(repr(cell[:30]) for cell in row[:20] if cell)
        prefix = f"{self.kind.name}." if self.kind.side else ""
        return PlaceguardError(
            f"found no column for {', '.join(missing)}"
            + (f" among {names}" if shown and names else "")
            + f"; give its name or number with --column {prefix}{missing[0]}=COLUMN"
        )

    def _headerless(self, body: list[tuple[int, Row]], width: int, score: float) -> Header | None:
        rows = [row for _, row in body]
        if self._numbered:
            columns, lat_first = dict(self._numbered), False
            if self._missing(columns) or max(columns.values()) >= width:
                return None
        elif shape := next((s for s in self.kind.shapes if _has_shape(rows, s, width)), None):
            columns = {f: index for index, f in enumerate(shape.fields.split()) if f != "-"}
            lat_first = shape.published
        else:
            return None
        named = not _holds_data(rows[0]) and self._match(rows[0], strict=False)[1]
        titled = width > 1 and (named or _is_unknown_header(rows))
        if titled and not self._numbered and width > 2:
            return None
        names = [f"column {index + 1}" for index in range(width)]
        return Header(score, body[0][0] + bool(titled), names, columns, lat_first)

    def _match(self, names: Row, *, strict: bool) -> tuple[dict[str, int], float]:
        columns = {field: index for field, index in self._numbered.items() if index < len(names)}
        candidates = sorted(
            (rank, order, index, field)
            for index, name in enumerate(names)
            for order, (field, rank) in enumerate(self._ranks(name).items())
        )
        ranks: dict[str, int] = {}
        for rank, _, index, field in candidates:
            if field not in columns and index not in columns.values():
                columns[field], ranks[field] = index, rank
            elif strict and ranks.get(field) == rank and index not in columns.values():
                raise PlaceguardError(
                    f"columns {columns[field] + 1} and {index + 1} could both be {field}; "
                    f"choose with --column {self.kind.name}.{field}={index + 1}"
                )
        # `location` names a place where other columns give the position.
        if "place_id" in self._usual and {"lat", "lon", "position"} <= columns.keys():
            spare = columns.pop("position")
            if "place_id" in self._ranks(names[spare]):
                columns.setdefault("place_id", spare)
        return columns, sum(1 + 1 / (rank + 2) for rank in ranks.values())

    def _rank_fields(self, name: str) -> dict[str, int]:
        """How well a name suits each field that it could mean: the lower the better."""
        simple = simplify(name)
        ranks = {field: self._rank(field, name, simple) for field in self._usual}
        return {field: rank for field, rank in ranks.items() if rank is not None}

    def _rank(self, field: str, name: str, simple: str) -> int | None:
        usual = self._usual[field]
        if any(
            name == column or (simple and simple == simplify(column))
            for column in self._named.get(field, ())
        ):
            return -1
        if simple in usual:
            return usual.index(simple)
        # `location.lat` is the row's latitude, but `user.id` and `user.created_at` are not its own.
        parent, _, leaf = name.rpartition(".")
        leaf = simplify(leaf) if parent and " " not in name else ""
        if leaf in usual and leaf != "id" and not re.search("user|author", parent.lower()):
            return 100 * name.count(".") + usual.index(leaf)
        return None

    def _missing(self, columns: dict[str, int]) -> list[str]:
        return [
            field
            for field in self.kind.required
            if columns.keys().isdisjoint((field, *_STAND_INS.get(field, ())))
        ]


def _split_option(option: str) -> tuple[str, str, str]:
    target, _, column = (part.strip() for part in option.partition("="))
    file, _, field = target.rpartition(".")
    fields = {name for kind in KINDS if file in ("", kind.name) for name in kind.usual_names}
    if not fields:
        files = ", ".join(dict.fromkeys(kind.name for kind in KINDS))
        raise PlaceguardError(f"--column {option}: the files are {files}")
    if not column.strip("0") or field not in fields:
        raise PlaceguardError(
            f"--column {option} is not FIELD=COLUMN, with a column's name or number from 1; "
            f"the fields are {', '.join(sorted(fields))}"
        )
    return file, field, column


def _width(row: Row) -> int:
    return max((index + 1 for index, cell in enumerate(row) if cell), default=0)


def _holds_data(row: Row) -> bool:
    return any(_COORDINATE.fullmatch(cell) or _MOMENT.search(cell) for cell in row)


def _has_shape(rows: list[Row], shape: Shape, width: int) -> bool:
    fields = shape.fields.split()
    fitting = sum(
        all(_LOOKS.get(field, bool)(cell) for field, cell in zip(fields, row, strict=False))
        for row in rows
        if len(row) >= width
    )
    return width == len(fields) and 2 * fitting >= len(rows)


def _is_unknown_header(rows: list[Row]) -> bool:
    """Whether the first row has words wherever all the others have digits."""
    first, *others = rows
    counted = [
        index
        for index in range(len(first))
        if others and all(re.search(r"\d", row[index]) for row in others if row[index:])
    ]
    return bool(counted) and not any(re.search(r"\d", first[index]) for index in counted)
