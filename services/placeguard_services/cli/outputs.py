"""A long job should not end by failing to write, or by replacing its input."""

import os
from pathlib import Path

from placeguard.errors import PlaceguardError


def check_outputs(outputs: list[Path | None], inputs: list[Path | None]) -> None:
    taken = {path.resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise PlaceguardError(f"{path} is named twice; give each output a file of its own")
        if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
            raise PlaceguardError(f"cannot write {path}; name a file in a folder that exists")
        taken.add(path.resolve())
