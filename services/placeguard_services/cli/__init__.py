"""The `placeguard` command."""

import logging
import os
import pkgutil
import sys
from importlib import import_module
from typing import Annotated

import typer

from placeguard.errors import PlaceguardError
from placeguard_services.cli import commands


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("placeguard", version("placeguard"))
        raise typer.Exit


def build_app() -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )

    @app.callback()
    def placeguard(
        version: Annotated[
            bool, typer.Option("--version", callback=_print_version, help="Print the version.")
        ] = False,
    ) -> None:
        """Streaming moderation and privacy audit for location-based platforms."""

    for _, name, _ in pkgutil.iter_modules(commands.__path__):
        module = import_module(f"{commands.__name__}.{name}")
        if hasattr(module, "group"):
            app.add_typer(module.group, name=name.replace("_", "-"))
        else:
            app.command(name.replace("_", "-"), short_help=module.command.__doc__)(module.command)
    return app


def main() -> None:
    # Whatever a command writes may hold tips or location histories.
    os.umask(0o077)
    logging.basicConfig(format="%(message)s")
    for package in ("placeguard", "placeguard_services"):
        logging.getLogger(package).setLevel(logging.INFO)
    try:
        build_app()(prog_name="placeguard")
    except PlaceguardError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        sys.exit(
            f"error: {error.filename}: {error.strerror}" if error.filename else f"error: {error}"
        )
