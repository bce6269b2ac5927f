"""`placeguard simulate`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option


def command(
    folder: Annotated[Path, Argument(metavar="DIR", help="Where to write the files.")],
    users: Annotated[int, Option(metavar="N", help="How many users.")] = 1500,
    checkins: Annotated[int, Option(metavar="N", help="How many check-ins.")] = 50_000,
    tips: Annotated[int, Option(metavar="N", help="How many tips.")] = 2000,
    seed: Annotated[int, Option(metavar="N", help="The same seed gives the same city.")] = 0,
    spam_share: Annotated[float, Option(metavar="P", help="The share of spammers.")] = 0.15,
    disguised: Annotated[
        bool, Option("--disguised", help="Mark spammers by behaviour alone, not by text.")
    ] = False,
) -> None:
    """Write a simulated city's files, to try the other commands on."""
    from placeguard.simulation import simulate_city, write_city

    city = simulate_city(users, checkins, tips, seed, spam_share=spam_share, disguised=disguised)
    for path in write_city(city, folder):
        typer.echo(path)
    typer.echo(f"This simulated city lies in --region {city.region}", err=True)
