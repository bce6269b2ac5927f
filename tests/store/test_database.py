import stat

import pytest

from placeguard.errors import PlaceguardError
from placeguard.local.processes import free_port
from placeguard.local.redis import LocalRedis
from placeguard.store.database import Database, Script


def test_changed_erasure_key_stops_start_up(database, make_settings):
    with pytest.raises(PlaceguardError, match="erasure key is not the one"):
        Database.open(make_settings(erasure_key="another key altogether"))


def test_key_file_is_made_once_for_its_owner_alone_and_never_replaced(make_settings, tmp_path):
    file = tmp_path / "state" / "key"
    settings = make_settings(erasure_key=None, erasure_key_file=file)
    assert Database.open(settings).pseudonym("u") == Database.open(settings).pseudonym("u")
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    file.unlink()
    with pytest.raises(PlaceguardError, match="there is none at"):
        Database.open(settings)


def test_number_of_shards_is_the_stored_one(make_settings):
    Database.open(make_settings(redis_shards=5))
    assert Database.open(make_settings(redis_shards=9)).shards == 5


def test_later_format_is_refused(database, make_settings):
    database.client.setrange(f"{database.prefix}:meta", 0, "2")
    with pytest.raises(PlaceguardError, match="holds format 2"):
        Database.open(make_settings())


def test_wrong_address_is_named_without_its_password(make_settings):
    port = free_port()
    with pytest.raises(PlaceguardError, match=f"Redis at 127.0.0.1:{port}") as caught:
        Database.open(make_settings(redis=f"redis://:hunter2@127.0.0.1:{port}"))
    assert "hunter2" not in str(caught.value)


def test_redis_that_evicts_is_refused(make_settings, tmp_path):
    with (
        LocalRedis(tmp_path, "maxmemory 10mb", "maxmemory-policy allkeys-lru") as redis,
        pytest.raises(PlaceguardError, match="noeviction"),
    ):
        Database.open(make_settings(redis=redis.url))


def test_script_that_redis_has_forgotten_still_runs(database):
    database.client.script_flush()
    assert database.run(Script("horizon", "raise_horizon"), [(0, [7]), (1, [9])]) == [7, 9]
