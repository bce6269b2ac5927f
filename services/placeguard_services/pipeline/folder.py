"""A run's folder: its outputs, and under `state` its Redis and its logs."""

import time
from pathlib import Path

import msgspec
from msgspec import Struct

from placeguard.errors import PlaceguardError
from placeguard_services.pipeline.inputs import Inputs
from placeguard_services.pipeline.results import Document, Results, Scrape

FORMAT_VERSION = 1


class Manifest(Struct):
    """`run.json`, which is written last and so marks a finished run."""

    regions: list[str]
    simulated: bool
    version: int = FORMAT_VERSION


class RunFolder:
    def __init__(self, path: Path | None) -> None:
        self.path = path or Path("placeguard-runs", time.strftime("%Y-%m-%d-%H%M%S"))
        self.state = self.path.resolve() / "state"

    def manifest(self) -> Manifest | None:
        file = self.path / "run.json"
        if not file.is_file():
            return None
        try:
            manifest = msgspec.json.decode(file.read_bytes(), type=Manifest)
        except msgspec.DecodeError as error:
            raise PlaceguardError(f"{file} does not describe a run: {error}") from None
        if manifest.version > FORMAT_VERSION:
            raise PlaceguardError(f"{self.path} was made by a later Placeguard; upgrade to open it")
        return manifest

    def check_unused(self) -> None:
        if self.path.exists() and any(self.path.iterdir()):
            reopen = ", or open this run with --serve and no files" if self.manifest() else ""
            raise PlaceguardError(f"{self.path} is not empty; give --out a new folder{reopen}")

    def write(
        self, manifest: Manifest, inputs: Inputs, results: Results, risk: Document, scrape: Scrape
    ) -> None:
        in_order = dict.fromkeys(tip.tip_id for tip in inputs.tips)
        rows = [
            {
                "file": str(file),
                "line": r.line,
                "reason": r.reason,
                "detail": r.detail,
                "value": r.text,
            }
            for file, r in inputs.rejected
        ]
        lines = msgspec.json.Encoder().encode_lines
        files = {
            "labels.jsonl": lines(results.labels[i] for i in in_order if i in results.labels),
            "queue.jsonl": lines(sorted(results.queue.values(), key=lambda e: -e["priority"])),
            "dead-letters.jsonl": lines([*rows, *results.dead_letters]),
            "risk.json": msgspec.json.format(msgspec.json.encode(risk)) + b"\n",
            "metrics.prom": bytes(scrape),
            "run.json": lines([manifest]),
        }
        for name, content in files.items():
            (self.path / name).write_bytes(content)
