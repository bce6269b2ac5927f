import os
import secrets
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings

from placeguard.local.redis import LocalRedis
from placeguard.settings import load_settings
from placeguard.store.database import Database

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
