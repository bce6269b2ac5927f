"""Options that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Config = Annotated[Path | None, Option("--config", metavar="F", help="A TOML file of settings.")]
Kafka = Annotated[str | None, Option("--kafka", metavar="HOST:PORT", help="Bootstrap servers.")]
Redis = Annotated[str | None, Option("--redis", metavar="URL", help="Redis, or a cluster's node.")]
Engine = Annotated[str | None, Option("--engine", metavar="native|faust", help="Kafka engine.")]
Regions = Annotated[
    list[str] | None,
    Option("--region", metavar="R", help="NAME=LAT,LON,RADIUS_KM,TIMEZONE. May be repeated."),
]
CheckIns = Annotated[Path | None, Option("--checkins", metavar="F", help="A file of check-ins.")]
Tips = Annotated[Path | None, Option("--tips", metavar="F", help="A file of tips.")]
Context = Annotated[Path | None, Option("--context", metavar="F", help="A file of context events.")]
Friends = Annotated[Path | None, Option("--friends", metavar="F", help="Two user ids a row.")]
Places = Annotated[Path | None, Option("--places", metavar="F", help="A file of places.")]
Model = Annotated[Path | None, Option("--model", metavar="DIR", help="Unset: the starter model.")]
Hide = Annotated[bool, Option("--hide", help="Let the model hide tips, not only queue them.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Report = Annotated[Path | None, Option("--report", metavar="F.html", help="Write an HTML report.")]
UnusedRedis = Annotated[str | None, Option("--redis", hidden=True)]
"""Taken and ignored, so that one pair of addresses suits every command."""
UnusedKafka = Annotated[str | None, Option("--kafka", hidden=True)]
UserId = Annotated[str, Argument(help="The user's id, as in events.")]
