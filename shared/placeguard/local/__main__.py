"""`make kafka` and `make redis`: one server, with its data in a folder, until Ctrl-C."""

import sys
from contextlib import suppress
from pathlib import Path

from placeguard.errors import PlaceguardError
from placeguard.local.kafka import LocalKafka
from placeguard.local.redis import LocalRedis


def serve(kind: str, folder: Path, port: int) -> None:
    server: LocalKafka | LocalRedis
    if kind == "kafka":
        server = LocalKafka(folder, port)
        address = server.address
    else:
        server = LocalRedis(folder, "appendonly yes", port=port)
        address = server.url
    with server:
        print(f"export PLACEGUARD_{kind.upper()}={address}", flush=True)
        print(f"{server.child.name} is ready; Ctrl-C stops it", file=sys.stderr)
        server.child.process.wait()
        server.child.check()


if __name__ == "__main__":
    try:
        with suppress(KeyboardInterrupt):
            serve(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))
    except PlaceguardError as error:
        sys.exit(f"error: {error}")
