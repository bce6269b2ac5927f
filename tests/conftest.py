import os
import secrets
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings

from placeguard.local.kafka import LocalKafka, missing_programs
from placeguard.local.redis import LocalRedis
from placeguard.settings import load_settings
from placeguard.store.database import Database
from tests.deployment import QUICK_GROUPS, Deployment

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
def kafka(tmp_path_factory):
    if missing := missing_programs():
        unavailable(f"Apache Kafka needs {' and '.join(missing)}")
    with LocalKafka(tmp_path_factory.mktemp("kafka"), properties=QUICK_GROUPS) as broker:
        yield broker


@pytest.fixture
def deployment(kafka, redis_server, tmp_path):
    with Deployment(kafka.address, redis_server.url, tmp_path) as own:
        yield own
