"""A handler as a process: its connections, its HTTP endpoints and its signals."""

import gc
import logging
import signal
from collections.abc import Callable, Iterable
from contextlib import closing
from socketserver import ThreadingMixIn
from threading import Thread
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import prometheus_client

from placeguard.errors import PlaceguardError
from placeguard.settings import Settings
from placeguard.store.database import Database
from placeguard.stream.broker import Broker
from placeguard.stream.handler import Handler, Resources
from placeguard.stream.processor import Processor
from placeguard.topics import Topic

log = logging.getLogger(__name__)


def run_worker(kind: type[Handler], settings: Settings) -> None:
    """Run until SIGTERM or SIGINT, then finish the batch in hand and commit."""
    host = settings.worker.host
    port = kind.port if settings.worker.port is None else settings.worker.port
    broker = Broker(settings)
    topics = broker.require([*kind.reads, *kind.writes, Topic.DEAD_LETTERS])
    database = Database.open(settings)
    try:
        server = _Server((host, port), _QuietHandler)
    except OSError as error:
        raise PlaceguardError(
            f"cannot serve metrics on {host}:{port}: {error.strerror}; choose another with --port"
        ) from None

    prometheus_client.disable_created_metrics()
    registry = prometheus_client.CollectorRegistry()
    prometheus_client.ProcessCollector(registry=registry)
    partitions = {topic: info.partitions for topic, info in topics.items()}
    processor = Processor(kind(Resources(settings, database, registry, partitions)), broker)
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: processor.stop())

    server.set_app(_endpoints(processor, registry))
    Thread(target=server.serve_forever, name="http", daemon=True).start()
    log.info(
        "%s on the %s engine; metrics at http://%s:%d/metrics",
        *(kind.name, settings.worker.engine, host, server.server_port),
    )
    # A batch allocates many short-lived containers, and each would hasten a needless collection.
    gc.freeze()
    gc.set_threshold(100_000)
    with closing(database.client):
        processor.run()


def _endpoints(
    processor: Processor, registry: prometheus_client.CollectorRegistry
) -> WSGIApplication:
    metrics: WSGIApplication = prometheus_client.make_wsgi_app(registry)
    probes: dict[str, Callable[[], str | None]] = {
        "/healthz": processor.unhealthy,
        "/readyz": processor.unready,
    }

    def application(environ: WSGIEnvironment, respond: StartResponse) -> Iterable[bytes]:
        path = environ["PATH_INFO"]
        if path == "/metrics":
            return metrics(environ, respond)
        status, text = "404 Not Found", "try /metrics, /healthz or /readyz"
        if path in probes:
            problem = probes[path]()
            status, text = ("503 Service Unavailable", problem) if problem else ("200 OK", "ok")
        respond(status, [("Content-Type", "text/plain; charset=utf-8")])
        return [f"{text}\n".encode()]

    return application


class _Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True


class _QuietHandler(WSGIRequestHandler):
    timeout = 30

    def log_message(self, *_: object) -> None:
        pass
