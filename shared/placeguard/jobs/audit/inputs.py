"""Reading an audit's inputs, with an account of each."""

from collections import Counter
from collections.abc import Callable, Sized
from os import PathLike
from pathlib import Path
from typing import TypeVar

from placeguard import files
from placeguard.jobs.audit.findings import Input

_Rows = TypeVar("_Rows", bound=Sized)


class Inputs:
    def __init__(self, layout: files.Layout) -> None:
        self._layout = layout
        self.accounts: dict[str, Input] = {}
        self.rejected: dict[str, list[files.BadRow]] = {}
        self.warnings: list[str] = []

    def read(
        self,
        role: str,
        reader: Callable[[files.Source, files.Layout], files.Loaded[_Rows]],
        source: files.Source,
    ) -> _Rows:
        loaded = reader(source, self._layout)
        reasons = Counter(str(row.reason) for row in loaded.rejected)
        self.accounts[role] = Input(
            _name(source), loaded.sha256, len(loaded.rows), len(loaded.rejected), dict(reasons)
        )
        self.rejected[role] = loaded.rejected
        self.warnings += loaded.warnings
        return loaded.rows


def _name(source: files.Source) -> str:
    """A report is passed on, and a file's folders can say who made it and where."""
    if not isinstance(source, str | PathLike):
        return "a table in memory"
    return "standard input" if str(source) == "-" else Path(source).name
