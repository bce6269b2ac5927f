import logging
from typing import Annotated

from typer import Option

from placeguard_services.cli import options


def command(
    kafka: options.Kafka = None,
    redis: options.Redis = None,
    host: Annotated[str | None, Option(help="The address to listen on.")] = None,
    port: Annotated[int | None, Option(help="The port; 0 takes any.")] = None,
    model: options.Model = None,
    hide: options.Hide = False,
    config: options.Config = None,
) -> None:
    """Serve the moderation queue, the risk page and their API from your Kafka and Redis."""
    from placeguard.settings import load_settings
    from placeguard_services.console.server import serve

    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", force=True)
    serve(
        load_settings(
            config,
            kafka=kafka,
            redis=redis,
            console={"host": host, "port": port},
            moderation={"model": model, "hide": hide or None},
        )
    )
