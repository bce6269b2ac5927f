"""A private Redis server."""

import asyncio
import logging
import secrets
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Self

import platformdirs
import redis

from placeguard.errors import PlaceguardError
from placeguard.local.processes import Child, free_port

log = logging.getLogger(__name__)


def find_redis() -> str:
    """The server on PATH, else conda-forge's build, which is installed into the cache once."""
    if found := shutil.which("redis-server") or shutil.which("valkey-server"):
        return found
    from filelock import FileLock

    prefix = platformdirs.user_cache_path("placeguard", ensure_exists=True) / "redis"
    with FileLock(prefix.with_suffix(".lock")):
        if not (prefix / "installed").exists():
            log.info("Installing Redis from conda-forge into %s", prefix)
            try:
                asyncio.run(_install(prefix))
            except Exception as error:
                raise PlaceguardError(
                    f"cannot install Redis from conda-forge ({str(error).splitlines()[0]}); "
                    "put redis-server or valkey-server on PATH"
                ) from error
            (prefix / "installed").touch()
    return str(prefix / "bin" / "redis-server")


async def _install(prefix: Path) -> None:
    import rattler

    packages = await rattler.solve(
        ["conda-forge"], ["redis-server>=7"], virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(packages, target_prefix=prefix, show_progress=False)


class LocalRedis:
    """Redis on loopback, behind a random password, with its files in `folder`.

    `options` are further lines of redis.conf. It can be stopped and started again.
    """

    def __init__(self, folder: Path, *options: str, password: str | None = None) -> None:
        self.folder, self.options = folder.resolve(), options
        self.port = free_port()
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
