"""Child processes that end with their parent, and waiting for them to be ready."""

import ctypes
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from placeguard.errors import PlaceguardError

_PR_SET_PDEATHSIG = 1


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


class Child:
    """A process whose output goes to a log file. Start it from a thread that outlives it."""

    def __init__(
        self, name: str, command: Sequence[str], log: Path, env: Mapping[str, str] | None = None
    ) -> None:
        self.name, self.log = name, log
        prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None
        with log.open("ab") as output:
            self.process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                env=env,
                umask=0o077,
                # Ctrl-C reaches the parent alone, which stops its children in a safe order.
                start_new_session=True,
                preexec_fn=(lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)) if prctl else None,
            )

    def check(self) -> None:
        """Raise, with the last line of its log, if the process has ended."""
        if self.process.poll() is not None:
            lines = self.log.read_text(errors="replace").strip().splitlines() or ["no output"]
            raise PlaceguardError(f"{self.name} stopped: {lines[-1]} (its log is {self.log})")

    def wait_until(self, ready: Callable[[], object], seconds: float = 120) -> None:
        deadline = time.monotonic() + seconds
        while not ready():
            self.check()
            if time.monotonic() > deadline:
                raise PlaceguardError(f"{self.name} is not ready after {seconds} s; see {self.log}")
            time.sleep(0.02)

    def stop(self, seconds: float = 30) -> int:
        """Ask the process to end, kill it if it does not, and return its exit status."""
        self.process.terminate()
        try:
            return self.process.wait(seconds)
        except subprocess.TimeoutExpired:
            return self.kill()

    def kill(self) -> int:
        self.process.kill()
        return self.process.wait()
