import logging
from typing import Annotated

from typer import Argument, Option

from placeguard_services.cli import options
from placeguard_services.workers import Worker


def command(
    name: Annotated[Worker, Argument(help="Which worker.")],
    kafka: options.Kafka = None,
    redis: options.Redis = None,
    region: options.Regions = None,
    engine: options.Engine = None,
    start: Annotated[
        str | None, Option(metavar="earliest|latest", help="Where a new group starts.")
    ] = None,
    host: Annotated[str | None, Option(help="The address of metrics and probes.")] = None,
    port: Annotated[int | None, Option(help="Their port; 0 takes any.")] = None,
    model: options.Model = None,
    hide: options.Hide = False,
    config: options.Config = None,
) -> None:
    """Run one worker on your Kafka and Redis."""
    from placeguard.settings import load_settings
    from placeguard.stream.worker import run_worker

    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", force=True)
    settings = load_settings(
        config,
        kafka=kafka,
        redis=redis,
        regions=region,
        worker={"engine": engine, "start": start, "host": host, "port": port},
        moderation={"model": model, "hide": hide or None},
    )
    run_worker(name.handler(), settings)
