"""The console as a process."""

import gc
import secrets
import socket
from contextlib import closing, suppress

import uvicorn
from starlette.types import ASGIApp

from placeguard.errors import PlaceguardError
from placeguard.settings import Settings
from placeguard.settings.console import ROLES, SHORTEST_SECRET, Token

_ANY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def serve(settings: Settings, *, sign_in_link: bool = False, simulated: bool = False) -> None:
    """Serve until SIGINT or SIGTERM. A `sign_in_link` has every role, and ends with the process."""
    own = settings.console
    if not (own.tokens or own.proxy_header or sign_in_link):
        raise PlaceguardError(
            "nobody could sign in to the console; set PLACEGUARD_CONSOLE__TOKENS to "
            f"NAME:{','.join(ROLES)}:SECRET, with a random secret of {SHORTEST_SECRET} characters "
            "or more"
        )
    if simulated:
        own = own.model_copy(update={"simulated": True})
        settings = settings.model_copy(update={"console": own})
    secret = secrets.token_urlsafe(24)
    link = Token.model_validate(f"local:{','.join(ROLES)}:{secret}") if sign_in_link else None

    with listen(own.host, own.port) as listener:
        # These take seconds to import, which the errors above need not wait for.
        from placeguard.store.database import Database
        from placeguard.stream.broker import Broker
        from placeguard.stream.publisher import Publisher
        from placeguard.topics import Topic
        from placeguard_services.console.app import create_app
        from placeguard_services.console.backend import Backend

        database = Database.open(settings)
        Broker(settings).require([Topic.VERDICTS])
        backend = Backend(settings, database, Publisher(settings), link)
        server = http_server(create_app(backend))
        host = _ANY_ADDRESS.get(own.host, own.host)
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        print(f"Console: {url}{f'/sign-in?token={secret}' if link else ''}", flush=True)
        gc.freeze()
        with closing(backend), suppress(KeyboardInterrupt):
            server.run([listener])


def http_server(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        # Addresses hold searches, ids and the link's secret.
        access_log=False,
        log_config=None,
        # Trust in a proxy goes by the peer's own address, which a header must not replace.
        proxy_headers=False,
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=5,
    )
    return uvicorn.Server(config)


def listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family)
    except OSError as error:
        cause = str(error.strerror).partition(" (")[0]
        raise PlaceguardError(
            f"cannot serve the console on {host}:{port}: {cause}; "
            "choose another with --port or console.host"
        ) from None
    # asyncio sets this only on sockets of its own making, and without it answers wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
