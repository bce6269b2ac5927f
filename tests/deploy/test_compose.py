import re
import subprocess

import pytest

from placeguard.settings import load_settings
from placeguard.simulation.places import REGION
from placeguard_services.workers import Worker
from tests.deploy.files import DEPLOY, Checkout, output, read_yaml

SECRETS = [
    "PLACEGUARD_ERASURE_KEY",
    "REDIS_PASSWORD",
    "GRAFANA_PASSWORD",
    "PLACEGUARD_CONSOLE__TOKENS",
]


@pytest.fixture
def checkout(tmp_path):
    checkout = Checkout(tmp_path)
    output(checkout.make_env)
    return checkout


def settings_of(service, monkeypatch):
    with monkeypatch.context() as patch:
        for name, value in service["environment"].items():
            patch.setenv(name, value)
        return load_settings()


@pytest.mark.parametrize("secret", SECRETS)
def test_compose_refuses_to_start_without_a_secret(checkout, secret):
    checkout.env.write_text(re.sub(f"(?m)^{secret}=.*", "", checkout.env.read_text()))
    with pytest.raises(AssertionError, match=f"{secret} is missing a value: run deploy/make-env"):
        checkout.services()


def test_secrets_are_new_private_and_never_overwritten(checkout):
    first = checkout.env.read_text()
    assert checkout.env.stat().st_mode & 0o077 == 0
    again = subprocess.run([checkout.make_env], capture_output=True, text=True)
    assert (again.returncode, checkout.env.read_text()) == (1, first)

    checkout.env.unlink()
    output(checkout.make_env)
    assert len(set(re.findall("[0-9a-f]{48}", first + checkout.env.read_text()))) == 8


def test_each_secret_reaches_only_the_services_that_use_it(checkout):
    services = checkout.services()
    values = dict(re.findall(r"(?m)^(\w+)=(.*)", checkout.env.read_text()))

    def holders(secret):
        return {name for name, service in services.items() if values[secret] in str(service)}

    assert holders("PLACEGUARD_ERASURE_KEY") == {*Worker, "console", "topics"}
    assert holders("PLACEGUARD_CONSOLE__TOKENS") == {"console"}
    assert holders("GRAFANA_PASSWORD") == {"grafana"}


def test_ports_are_published_on_loopback_only(checkout):
    services = checkout.services("--profile", "demo")
    published = {(name, p["host_ip"]) for name, s in services.items() for p in s.get("ports", [])}
    assert published == {(n, "127.0.0.1") for n in ("kafka", "console", "prometheus", "grafana")}


def test_every_server_has_a_health_check_and_its_mounted_files(checkout):
    for name, service in checkout.services().items():
        assert "healthcheck" in service or name == "topics"
        for volume in service.get("volumes", []):
            assert volume["type"] == "volume" or (checkout.folder / volume["source"]).exists()


def test_one_line_changes_a_setting_of_every_worker(checkout, monkeypatch):
    edited = checkout.env.read_text().replace("ENGINE=native", "ENGINE=faust")
    checkout.env.write_text(edited + "PLACEGUARD_RETENTION_DAYS=90\n")
    services = checkout.services()
    for worker in Worker:
        settings = settings_of(services[worker], monkeypatch)
        assert (settings.worker.engine, settings.retention_days) == ("faust", 90)


def test_health_checks_and_prometheus_ask_where_the_servers_listen(checkout, monkeypatch):
    services = checkout.services()
    jobs = read_yaml(DEPLOY / "prometheus/prometheus.yml")["scrape_configs"]
    scraped = {name: d["port"] for j in jobs for d in j["dns_sd_configs"] for name in d["names"]}
    assert scraped == {worker: worker.handler().port for worker in Worker}
    for worker, port in scraped.items():
        assert services[worker]["healthcheck"]["test"][-1] == str(port)
        assert settings_of(services[worker], monkeypatch).worker.host == "0.0.0.0"

    console = services["console"]
    settings = settings_of(console, monkeypatch).console
    assert (settings.host, settings.port) == ("0.0.0.0", console["ports"][0]["target"])
    assert console["healthcheck"]["test"][-1] == str(settings.port)


def test_the_demo_has_volumes_of_its_own_and_says_that_it_is_simulated(tmp_path, monkeypatch):
    checkout = Checkout(tmp_path)
    output(checkout.make_env, "--demo")
    services = checkout.services()
    settings = settings_of(services["console"], monkeypatch)
    assert "demo" in services
    assert settings.console.simulated
    assert settings.parsed_regions == [REGION]
    assert checkout.config()["volumes"]["redis"]["name"] == "placeguard-demo_redis"


def test_the_demo_refuses_to_write_into_a_real_deployment(checkout):
    assert "demo" not in checkout.services()
    environment = checkout.services("--profile", "demo")["demo"]["environment"]
    result = subprocess.run([DEPLOY / "demo.sh"], env=environment, capture_output=True, text=True)
    assert result.returncode == 1
    assert "would mix simulated data" in result.stderr
