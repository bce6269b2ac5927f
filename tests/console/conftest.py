import re
import ssl
from contextlib import ExitStack, closing
from threading import Thread

import httpx
import pytest

from placeguard.stream.publisher import Publisher
from placeguard_services.console.app import create_app
from placeguard_services.console.backend import Backend
from placeguard_services.console.server import http_server, listen
from tests.console.samples import TOKENS, secret
from tests.deployment import Deployment
from tests.tip_classifier.conftest import Rig

UNUSED_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
"""Each client would otherwise spend longer loading certificates than its test takes."""


class Console(ExitStack):
    """A console on a port of its own, with real Kafka and Redis, and a classifier to fill it."""

    def __init__(self, app, url, settings, publisher, link):
        super().__init__()
        self.url = url
        self.rig = Rig(settings)
        self.callback(self.rig.worker.close)
        self.database = self.rig.database
        self.backend = app.state.backend = Backend(settings, self.database, publisher, link)
        self.callback(self.backend.close)

    def client(self, **headers):
        client = httpx.Client(
            base_url=self.url, headers=headers, trust_env=False, timeout=120, verify=UNUSED_TLS
        )
        return self.enter_context(client)

    def api(self, name):
        return self.client(authorization=f"Bearer {secret(name)}")

    def browser(self, name):
        """A signed-in client, and the token that its forms carry."""
        client = self.client()
        page = client.post("/sign-in", data={"token": secret(name)}, follow_redirects=True)
        return client, re.search(r'name="csrf" value="(\w+)"', page.text)[1]


@pytest.fixture(scope="session")
def topics(kafka, redis_server, tmp_path_factory):
    with Deployment(kafka.address, redis_server.url, tmp_path_factory.mktemp("console")) as own:
        yield own


@pytest.fixture(scope="session")
def served(topics):
    """One application serves every test, each time with another backend."""
    settings = topics.settings()
    publisher = Publisher(settings)
    with (
        closing(Backend(settings, topics.database(), publisher, None)) as backend,
        listen("127.0.0.1", 0) as listener,
    ):
        app, url = create_app(backend), f"http://127.0.0.1:{listener.getsockname()[1]}"
        server = http_server(app)
        thread = Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        yield app, url, publisher
        server.should_exit = True
        thread.join()


@pytest.fixture
def start_console(served, make_settings):
    app, url, publisher = served
    with ExitStack() as consoles:

        def start(console=(), link=None, **options):
            own = {"redis_shards": 4, "console": {"tokens": TOKENS, **dict(console)}}
            settings = make_settings(**own | options)
            return consoles.enter_context(Console(app, url, settings, publisher, link))

        yield start


@pytest.fixture
def console(start_console):
    return start_console()
