"""The options that say how to read a file, the same on every command that reads one."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any, Literal

from typer import Option


def _reading_options(
    columns: Annotated[
        list[str] | None,
        Option(
            "--column",
            metavar="FIELD=COLUMN",
            help="The column, by name or number, that holds a field. May be repeated.",
        ),
    ] = None,
    separator: Annotated[
        str | None, Option(metavar="CHAR", help="What separates cells: a character, tab or space.")
    ] = None,
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="The text encoding, if not UTF-8.")
    ] = None,
    date_order: Annotated[
        Literal["dmy", "mdy", "ymd"] | None, Option(help="How to read a date such as 01/02/2024.")
    ] = None,
    position_order: Annotated[
        Literal["lat-lon", "lon-lat"] | None,
        Option(help="Which comes first where no header names them."),
    ] = None,
    decimal: Annotated[
        Literal["point", "comma"] | None, Option(help="How to read a number such as 1,234.")
    ] = None,
    timezone: Annotated[
        str | None, Option(metavar="ZONE", help="The zone of times that carry none, if not UTC.")
    ] = None,
    sheet: Annotated[
        str | None, Option(metavar="NAME", help="The sheet of a workbook to read.")
    ] = None,
) -> None:
    """Typer reads options from a signature, and this one is added to each command's."""


def with_layout(command: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's `layout` parameter with the reading options, and pass it their values."""
    options = inspect.signature(_reading_options).parameters
    own = [each for each in inspect.signature(command).parameters.values() if each.name != "layout"]

    @functools.wraps(command)
    def run(**arguments: Any) -> None:
        from placeguard.files import Layout

        given = {name: value for name in options if (value := arguments.pop(name)) is not None}
        given["columns"] = tuple(given.get("columns", ()))
        command(**arguments, layout=Layout(**given))

    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in (*own, *options.values())]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run
