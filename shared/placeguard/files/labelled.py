"""Labels, and tables of features that go with them."""

import re

import msgspec
import polars as pl

from placeguard.errors import PlaceguardError
from placeguard.events import LABELS, Id, Reason
from placeguard.files.columns import simplify
from placeguard.files.loaded import FeatureTable
from placeguard.files.numbers import find_decimal, read_numbers
from placeguard.files.rows import NOTHING, Rows, unread

_SPELLINGS = {simplify(label): label for label in LABELS} | {
    "notspam": "non_spam",
    "ham": "non_spam",
    "marketer": "local_marketing",
}
_NOT_A_FEATURE = re.compile(r"|class\d?|label|(is)?spam|index|row|unnamed\d+|id|\w*uuid")
"""Row numbers and the label's other forms would give the answer away."""


def read_labels(rows: Rows) -> pl.Series:
    cells = rows.cells("label").cast(pl.String)
    known = {cell: _SPELLINGS.get(simplify(cell)) for cell in cells.drop_nulls().unique()}
    labels = cells.replace_strict(known, default=None, return_dtype=pl.String)
    rows.reject(
        unread(cells, labels), Reason.INVALID_FIELD, f"`label` is not one of {', '.join(LABELS)}"
    )
    rows.require("label", labels.is_null())
    return labels


def read_features(rows: Rows, labels: pl.Series) -> tuple[FeatureTable, list[str]]:
    """Every column that holds mostly numbers, and the names of those that hold something else."""
    table = rows.table
    candidates = {
        index: cells.cast(pl.Int8) if cells.dtype == pl.Boolean else cells
        for index, (name, cells) in enumerate(zip(table.names, table.cells, strict=True))
        if index not in table.columns.values()
        and not _NOT_A_FEATURE.fullmatch(simplify(name))
        and not re.search(r"(?i:[_ ]id)$|[a-z]Id$", name)
    }
    wordy = [index for index, cells in candidates.items() if _is_wordy(cells)]
    numeric = {index: cells for index, cells in candidates.items() if index not in wordy}
    if not any(cells.count() for cells in numeric.values()):
        raise PlaceguardError(
            "found no column of text and none of numbers; name the text with --column text=COLUMN"
        )
    decimal = rows.layout.decimal or find_decimal(numeric.values(), (), table.lines)
    features: dict[str, pl.Series] = {}
    for index, cells in numeric.items():
        name, values = table.names[index], read_numbers(cells, decimal)
        if name in features:
            raise PlaceguardError(f"two columns are named {name!r}; rename one")
        wrong = unread(cells, values) | values.is_infinite().fill_null(False)
        rows.reject(wrong, Reason.INVALID_FIELD, f"`{name}` is not a number")
        features[name] = values

    users, faults = rows.parse("user_id", msgspec.inspect.type_info(Id))
    for fault in faults:
        rows.reject(*fault)
    # A row with no author is a group of its own.
    authors = users.fill_null("row " + pl.int_range(len(users), eager=True).cast(pl.String))
    good = rows.good
    found = FeatureTable(
        list(features),
        pl.DataFrame(features).filter(good).to_numpy(order="c", writable=True),
        labels.filter(good).to_list(),
        authors.filter(good).to_list() if users.count() else None,
    )
    return found, [table.names[index] for index in wordy]


def _is_wordy(cells: pl.Series) -> bool:
    if cells.dtype.is_numeric():
        return False
    cells = cells.cast(pl.String)
    numbers = cells.filter(cells.str.contains(r"^[-+\u2212\d\s.,']+([eE][-+]?\d+)?\s*$"))
    return len(numbers) < (~cells.str.strip_chars().is_in(NOTHING)).sum() / 2
