"""TLS, SASL and passwords, against the real broker and real Redis."""

import pytest

from placeguard.errors import PlaceguardError
from placeguard.local.processes import free_port
from placeguard.local.redis import LocalRedis
from placeguard.store.database import Database
from placeguard.stream.broker import Broker
from placeguard.topics import Topic
from tests.conftest import SASL_PASSWORD, SASL_USER
from tests.deployment import eventually


@pytest.fixture
def secured(kafka, certificates):
    def options(password=SASL_PASSWORD):
        return {
            "kafka": f"127.0.0.1:{kafka.ports['SASL_SSL']}",
            "kafka_options": {
                "security.protocol": "SASL_SSL",
                "ssl.ca.location": str(certificates / "authority.pem"),
                "sasl.mechanism": "PLAIN",
                "sasl.username": SASL_USER,
                "sasl.password": password,
            },
        }

    return options


@pytest.fixture
def tls_redis(certificates, tmp_path):
    """The URL of a Redis that speaks TLS, with a certificate that nobody trusts yet."""
    port, identity = free_port(), certificates / "server.pem"
    lines = f"tls-port {port}", f"tls-cert-file {identity}", f"tls-key-file {identity}"
    with LocalRedis(tmp_path / "redis", *lines, "tls-auth-clients no") as server:
        yield f"rediss://:{server.password}@127.0.0.1:{port}"


@pytest.mark.parametrize("engine", ["native", "faust"])
def test_worker_runs_over_tls_with_passwords(deployment, secured, tls_redis, certificates, engine):
    redis = f"{tls_redis}?ssl_ca_certs={certificates / 'authority.pem'}"
    worker = deployment.start("profile-updater", "--engine", engine, redis=redis, **secured())
    checkin = {"user_id": "u", "place_id": "p", "time": 1_700_000_000, "lat": 1, "lon": 2}
    deployment.produce(Topic.CHECKINS, [checkin])
    worker.wait_until_ready()
    eventually(lambda: deployment.committed("profile-updater", Topic.CHECKINS))
    assert len(deployment.consume(Topic.PROFILE_UPDATES)) == 1
    assert SASL_PASSWORD not in worker.log.read_text()


def test_wrong_sasl_password_is_named_as_the_cause(make_settings, secured):
    with pytest.raises(PlaceguardError, match="Invalid username or password"):
        Broker(make_settings(**secured("a guess"))).describe([Topic.TIPS])


def test_redis_with_an_unknown_certificate_is_refused(make_settings, tls_redis):
    with pytest.raises(PlaceguardError, match="certificate verify failed"):
        Database.open(make_settings(redis=tls_redis))
