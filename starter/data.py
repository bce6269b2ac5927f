"""The texts that the starter model learns from, is tuned on and is measured on."""

import json
import zlib
from pathlib import Path
from typing import Literal, NamedTuple

from placeguard.events import LABELS, LabelName

CORPUS = Path(__file__).with_name("corpus")
Part = Literal["train", "tune", "report"]

# A text's hash picks its part, so a repeated text is never on both sides. No row of check/ trains.
_PARTS: dict[str, tuple[Part, ...]] = {
    "train": ("tune", "report", *("train",) * 6),
    "check": ("tune", "report"),
}


class Row(NamedTuple):
    source: str
    label: LabelName
    text: str


def corpus() -> list[Row]:
    """The model-labelled tips: a file for each language and label, and a tip a line."""
    return [
        Row(f"corpus-{language}", label, line)
        for language in ("en", "pt", "other")
        for label in LABELS
        if (path := CORPUS / language / f"{label}.txt").exists()
        for line in path.read_text("utf-8").splitlines()
    ]


def public(folder: Path, part: Part) -> list[Row]:
    """One part of the public sets in `folder`/train and `folder`/check."""
    rows = []
    for name, parts in _PARTS.items():
        for path in sorted((folder / name).glob("*.jsonl")):
            for tip in map(json.loads, path.read_bytes().splitlines()):
                if parts[zlib.crc32(tip["text"].encode()) % len(parts)] == part:
                    rows.append(Row(path.stem, tip["label"], tip["text"]))
    return rows
