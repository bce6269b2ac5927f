"""A model on disk. A reader finds the old model or the new one, never a mixture.

The weights' file is named after the digest, and model.json, which holds the digest, is replaced
last.
"""

import hashlib
import io
import os
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path

import msgspec
import numpy as np

from placeguard.errors import PlaceguardError
from placeguard.moderation.card import FORMAT, Card
from placeguard.moderation.text.ragged import Array

CARD = "model.json"


class _Header(msgspec.Struct):
    format: int


def digest(card: Card, arrays: Mapping[str, Array]) -> str:
    """Depends on the content alone, not on how or when it was compressed."""
    # As it will be read back, where a weight given as 2 has become 2.0.
    stored = msgspec.convert(msgspec.to_builtins(card) | {"digest": ""}, Card)
    summary = hashlib.sha256(msgspec.json.encode(stored))
    for name, array in sorted(arrays.items()):
        summary.update(f"{name} {array.dtype.str} {array.shape}".encode() + array.tobytes())
    return summary.hexdigest()


def read_card(folder: Path) -> Card:
    try:
        stored = (folder / CARD).read_bytes()
        if (found := msgspec.json.decode(stored, type=_Header).format) != FORMAT:
            raise PlaceguardError(
                f"the model in {folder} has format {found}, and this version of Placeguard reads"
                f" format {FORMAT}: train it again"
            )
        return msgspec.json.decode(stored, type=Card)
    except OSError as error:
        raise PlaceguardError(
            f"cannot read {folder / CARD} ({error.strerror}): name a folder that"
            " `placeguard train` wrote"
        ) from error
    except ValueError as error:
        raise broken(folder, f"{CARD}: {error}") from error


def read_arrays(folder: Path, card: Card) -> dict[str, Array]:
    path = _weights(folder, card)
    try:
        with path.open("rb") as file:
            arrays = dict(np.lib.npyio.NpzFile(file, allow_pickle=False))
    except (OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise broken(folder, f"{path.name} cannot be read") from error
    sound = all(isinstance(array, np.ndarray) for array in arrays.values())
    if not sound or digest(card, arrays) != card.digest:
        raise broken(folder, f"{CARD} and {path.name} do not match their digest")
    return arrays


def write(folder: Path, card: Card, arrays: Mapping[str, Array]) -> None:
    weights = io.BytesIO()
    np.savez_compressed(weights, allow_pickle=False, **arrays)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        _replace(_weights(folder, card), weights.getvalue())
        _replace(folder / "MODEL_CARD.md", card.markdown().encode())
        _replace(folder / CARD, msgspec.json.format(msgspec.json.encode(card)) + b"\n")
        for old in set(folder.glob(f"weights-{'[0-9a-f]' * 8}.npz")) - {_weights(folder, card)}:
            old.unlink()
    except OSError as error:
        raise PlaceguardError(f"cannot write the model to {folder}: {error.strerror}") from error


def broken(folder: Path, fault: str) -> PlaceguardError:
    return PlaceguardError(f"the model in {folder} is broken ({fault}): copy or train it again")


def _weights(folder: Path, card: Card) -> Path:
    return folder / f"weights-{card.digest[:8]}.npz"


def _replace(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    with draft.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
