"""A single-node Apache Kafka on loopback, fetched by Maven."""

import base64
import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Self

import platformdirs
from filelock import FileLock

from placeguard.errors import PlaceguardError
from placeguard.local.processes import Child, free_port

KAFKA_VERSION = "4.1.1"

_POM = f"""<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>placeguard</groupId><artifactId>kafka</artifactId><version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId>
      <version>{KAFKA_VERSION}</version>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>1.7.36</version>
    </dependency>
  </dependencies>
</project>"""


def missing_programs() -> list[str]:
    return [program for program in ("java", "mvn") if not shutil.which(program)]


def _jars() -> Path:
    if missing := missing_programs():
        raise PlaceguardError(f"Apache Kafka needs Java 17 and Maven; install {', '.join(missing)}")
    cache = platformdirs.user_cache_path("placeguard", ensure_exists=True)
    jars = cache / f"kafka-{KAFKA_VERSION}"
    with FileLock(cache / "kafka.lock"), tempfile.TemporaryDirectory(dir=cache) as work:
        if not jars.exists():
            Path(work, "pom.xml").write_text(_POM)
            goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
            _run(["mvn", "--batch-mode", "--quiet", goal, "-DoutputDirectory=jars"], Path(work))
            Path(work, "jars").rename(jars)
    return jars


def _run(command: list[str], folder: Path) -> None:
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if result.returncode:
        raise PlaceguardError(f"{command[0]} failed: {(result.stdout + result.stderr)[:1000]}")


class LocalKafka:
    """A broker with its data in `folder`. It can be stopped and started again.

    `listeners` adds ports by security protocol, and `properties` adds to server.properties.
    """

    def __init__(
        self,
        folder: Path,
        port: int | None = None,
        listeners: Mapping[str, int] = {},
        properties: Mapping[str, object] = {},
    ) -> None:
        self.folder = folder.resolve()
        self.port = port or free_port()
        self.address = f"127.0.0.1:{self.port}"
        controller = free_port()
        self.ports = ports = {"PLAINTEXT": self.port, "CONTROLLER": controller, **listeners}
        self._properties = {
            "process.roles": "broker,controller",
            "node.id": 1,
            "controller.quorum.voters": f"1@127.0.0.1:{controller}",
            "controller.listener.names": "CONTROLLER",
            "listeners": ",".join(f"{name}://127.0.0.1:{port}" for name, port in ports.items()),
            "listener.security.protocol.map": ",".join(
                f"{name}:{name.replace('CONTROLLER', 'PLAINTEXT')}" for name in ports
            ),
            "log.dirs": self.folder / "data",
            "auto.create.topics.enable": "false",
            "offsets.topic.replication.factor": 1,
            "offsets.topic.num.partitions": 1,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
            "group.initial.rebalance.delay.ms": 0,
            **properties,
        }

    def start(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        config = self.folder / "server.properties"
        config.write_text("".join(f"{key}={value}\n" for key, value in self._properties.items()))
        java = ["java", "-Xmx1g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"]
        java += ["-Dorg.slf4j.simpleLogger.defaultLogLevel=warn", "-cp", f"{_jars()}{os.sep}*"]
        if not (self.folder / "data").exists():
            cluster = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
            tool = ["kafka.tools.StorageTool", "format", f"--cluster-id={cluster}"]
            _run([*java, *tool, "--config", str(config)], self.folder)
        self.child = Child("Kafka", [*java, "kafka.Kafka", str(config)], self.folder / "kafka.log")
        self.child.wait_until(self._listens)

    def _listens(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def __enter__(self) -> Self:
        if self._listens():
            raise PlaceguardError(f"port {self.port} is in use")
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.child.stop()
