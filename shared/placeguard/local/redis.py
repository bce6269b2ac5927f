"""A private Redis server."""

import secrets
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Self

import redis

from placeguard.local import conda
from placeguard.local.processes import Child, free_port


def find_redis() -> str:
    """The server on PATH, else conda-forge's build."""
    found = shutil.which("redis-server") or shutil.which("valkey-server")
    return found or str(conda.install("redis-server", ">=7") / "redis-server")


class LocalRedis:
    """Redis on loopback, behind a random password, with its files in `folder`.

    `options` are further lines of redis.conf. It can be stopped and started again.
    """

    def __init__(
        self, folder: Path, *options: str, port: int | None = None, password: str | None = None
    ) -> None:
        self.folder, self.options = folder.resolve(), options
        self.port = port or free_port()
        self.password = password or secrets.token_hex(16)
        self.url = f"redis://:{self.password}@127.0.0.1:{self.port}"

    def start(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lines = ["bind 127.0.0.1", f"port {self.port}", f"requirepass {self.password}", 'save ""']
        # A command line is visible to every user of the machine, and this file is not.
        with tempfile.NamedTemporaryFile("w", suffix=".conf") as config:
            print(*lines, *self.options, sep="\n", file=config, flush=True)
            command = [find_redis(), config.name, "--dir", str(self.folder)]
            self.child = Child("Redis", command, self.folder / "redis.log")
            self.child.wait_until(self._answers)

    def _answers(self) -> bool:
        with suppress(redis.ConnectionError), redis.Redis.from_url(self.url) as client:
            return bool(client.ping())
        return False

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.child.stop()
