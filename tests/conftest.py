import os
import secrets
from pathlib import Path

import pytest
import trustme
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    load_pem_private_key,
)
from hypothesis import settings as hypothesis_settings

from placeguard.local.kafka import LocalKafka, missing_programs
from placeguard.local.processes import free_port
from placeguard.local.redis import LocalRedis
from placeguard.settings import load_settings
from placeguard.store.database import Database
from tests.deployment import QUICK_GROUPS, Deployment

SASL_USER, SASL_PASSWORD = "placeguard", "a password for tests"

hypothesis_settings.register_profile(
    "seeded", derandomize=True, max_examples=30, deadline=None, database=None
)
hypothesis_settings.load_profile("seeded")


def unavailable(reason):
    """Skip a test whose program is missing, except in CI, where nothing may be missing."""
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def real_data():
    """The public research data, which is no part of the repository."""
    folder = Path(os.environ.get("REAL_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the research data is absent; set REAL_DATA to its folder")
    return folder


@pytest.fixture(scope="session")
def redis_server(tmp_path_factory):
    with LocalRedis(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.fixture
def make_settings(redis_server):
    """Settings for a part of the real Redis that this test has to itself."""
    own = {
        "redis": redis_server.url,
        "redis_prefix": f"test-{secrets.token_hex(4)}",
        "erasure_key": "a key that only tests use",
    }
    return lambda **options: load_settings(**own | options)


@pytest.fixture
def database(make_settings):
    return Database.open(make_settings())


@pytest.fixture(scope="session")
def certificates(tmp_path_factory):
    """A folder with `authority.pem`, and `server.pem`: a key and a certificate for loopback."""
    folder, authority = tmp_path_factory.mktemp("tls"), trustme.CA()
    authority.cert_pem.write_to_path(folder / "authority.pem")
    server = authority.issue_cert("127.0.0.1")
    # Kafka reads a key only as PKCS #8.
    key = load_pem_private_key(server.private_key_pem.bytes(), None)
    pkcs8 = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    (folder / "server.pem").write_bytes(pkcs8 + server.cert_chain_pems[0].bytes())
    return folder


@pytest.fixture(scope="session")
def kafka(tmp_path_factory, certificates):
    """Real Apache Kafka, with a second port for TLS and SASL."""
    if missing := missing_programs():
        unavailable(f"Apache Kafka needs {' and '.join(missing)}")
    login = "org.apache.kafka.common.security.plain.PlainLoginModule required"
    properties = QUICK_GROUPS | {
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": certificates / "server.pem",
        "sasl.enabled.mechanisms": "PLAIN",
        "listener.name.sasl_ssl.plain.sasl.jaas.config": (
            f'{login} user_{SASL_USER}="{SASL_PASSWORD}";'
        ),
    }
    folder, listeners = tmp_path_factory.mktemp("kafka"), {"SASL_SSL": free_port()}
    with LocalKafka(folder, listeners=listeners, properties=properties) as broker:
        yield broker


@pytest.fixture
def deployment(kafka, redis_server, tmp_path):
    with Deployment(kafka.address, redis_server.url, tmp_path) as own:
        yield own
