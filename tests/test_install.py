"""The wheel, installed outside the checkout with the newest dependencies that it allows."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]
UV = [sys.executable, "-m", "uv", "--quiet"]


def test_wheel_is_whole_and_runs_the_simulated_city(tmp_path):
    subprocess.run([*UV, "build", "--wheel", "--out-dir", tmp_path, ROOT], check=True)
    [wheel] = tmp_path.glob("*.whl")
    sources = {
        path.relative_to(folder).as_posix()
        for folder in (ROOT / "shared", ROOT / "services")
        for path in folder.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    assert {
        name for name in zipfile.ZipFile(wheel).namelist() if "dist-info" not in name
    } == sources

    environment = tmp_path / "environment"
    subprocess.run([*UV, "venv", "--python", sys.executable, environment], check=True)
    subprocess.run([*UV, "pip", "install", "--python", environment, wheel], check=True)
    subprocess.run([environment / "bin" / "placeguard", "run"], cwd=tmp_path, check=True)
    [folder] = (tmp_path / "placeguard-runs").iterdir()
    labels = [json.loads(line) for line in (folder / "labels.jsonl").read_text().splitlines()]
    assert len({label["label"] for label in labels}) == 4
    assert "simulated" in json.loads((folder / "risk.json").read_text())["warnings"][0]
