"""CSV that a spreadsheet opens without running any of it."""

import csv
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import TextIO

# East Asian versions of Excel also take the full-width forms as the start of a formula.
_FORMULA_STARTS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")


def write_csv(stream: TextIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write to a stream opened with `newline=""`. Numbers stay numbers, and None is empty.

    Text that a spreadsheet would take for a formula gets a leading apostrophe. All text is quoted,
    so that a spreadsheet that splits at semicolons cannot start a cell in the middle of it.
    """
    csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC).writerows(
        map(_defuse, row) for row in chain([header], rows)
    )


def _defuse(cell: object) -> object:
    if isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS):
        return "'" + cell
    return cell
