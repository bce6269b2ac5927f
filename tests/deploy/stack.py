"""Compose's services as plain processes, each with its command and environment from Compose.

Only addresses differ. Kafka is the test session's, and Grafana is left out.
"""

import json
import os
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from urllib.parse import urlencode

import yaml

from placeguard.local.processes import Child, free_port
from placeguard.local.redis import find_redis
from tests import programs
from tests.deploy.files import DEPLOY, Checkout, output, read_yaml
from tests.deployment import get


class Stack(ExitStack):
    def __init__(self, folder, kafka):
        super().__init__()
        checkout = Checkout(folder)
        output(checkout.make_env, "--demo")
        self.folder, self.kafka, self.services = folder, kafka, checkout.services()
        self.ports = {name: free_port() for name in self.services}
        self.children = {}

    def environment(self, name):
        given = self.services[name].get("environment", {})
        port, redis = str(self.ports[name]), f"127.0.0.1:{self.ports['redis']}"
        addresses = {
            "PLACEGUARD_KAFKA": self.kafka,
            "PLACEGUARD_REDIS": given.get("PLACEGUARD_REDIS", "").replace("redis:6379", redis),
            "PLACEGUARD_WORKER__HOST": "127.0.0.1",
            "PLACEGUARD_WORKER__PORT": port,
            "PLACEGUARD_CONSOLE__HOST": "127.0.0.1",
            "PLACEGUARD_CONSOLE__PORT": port,
        }
        path = os.pathsep.join([str(Path(sys.executable).parent), os.defpath])
        return given | addresses | {"PATH": path, "TMPDIR": str(self.folder)}

    def run(self, name):
        output("placeguard", *self.services[name]["command"], env=self.environment(name))

    def start(self, *names):
        for name in names:
            self._spawn(name, ["placeguard", *self.services[name]["command"]])

    def start_demo(self):
        self._spawn("demo", [DEPLOY / "demo.sh"])

    def start_redis(self):
        _, *options = self.services["redis"]["command"]
        place = ["--bind", "127.0.0.1", "--port", str(self.ports["redis"]), "--dir", self.folder]
        self._spawn("redis", [find_redis(), *options, *place])

    def start_prometheus(self):
        """It also scrapes and evaluates more often, so that rates appear within seconds."""
        config = read_yaml(DEPLOY / "prometheus/prometheus.yml")
        config["global"] = {"scrape_interval": "1s", "evaluation_interval": "1s"}
        for job in config["scrape_configs"]:
            [name] = job.pop("dns_sd_configs")[0]["names"]
            job["static_configs"] = [{"targets": [f"127.0.0.1:{self.ports[name]}"]}]
        (self.folder / "deploy/prometheus/prometheus.yml").write_text(yaml.safe_dump(config))
        flags = [
            flag.replace("=/prometheus", f"={self.folder}/series").replace(
                "=/etc/", f"={self.folder}/deploy/"
            )
            for flag in self.services["prometheus"]["command"]
        ]
        address = f"--web.listen-address=127.0.0.1:{self.ports['prometheus']}"
        self._spawn("prometheus", [programs.prometheus(), *flags, address])

    def healthy(self, name):
        """Whether the service's health check passes."""
        _, *command, _ = self.services[name]["healthcheck"]["test"]
        command.append(str(self.ports[name]))
        result = subprocess.run(command, env=self.environment(name), capture_output=True)
        return result.returncode == 0

    def wait_until_ready(self, *names):
        for name in names:
            port, path = self.ports[name], "/-/ready" if name == "prometheus" else "/readyz"
            self.children[name].wait_until(lambda: get(port, path)[0] == 200)  # noqa: B023

    def ask(self, endpoint, **parameters):
        """Prometheus's answer. A service that has ended meanwhile raises its last words."""
        for child in self.children.values():
            child.check()
        status, text = get(self.ports["prometheus"], f"/api/v1/{endpoint}?{urlencode(parameters)}")
        assert status == 200, text
        return json.loads(text)["data"]

    def query(self, expression):
        return self.ask("query", query=expression)["result"]

    def stop(self, name):
        return self.children.pop(name).stop()

    def _spawn(self, name, command):
        child = Child(name, command, self.folder / f"{name}.log", self.environment(name))
        self.children[name] = child
        self.callback(_kill_group, child)


def _kill_group(child):
    """The demo is a shell with children of its own."""
    if child.process.returncode is None:
        with suppress(ProcessLookupError):
            os.killpg(child.process.pid, signal.SIGKILL)
        child.process.wait()
