"""`placeguard run`, as a user meets it."""

import json
import signal
import subprocess

import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

from placeguard.simulation import simulate_city, write_city
from tests import programs
from tests.deployment import PLACEGUARD, eventually
from tests.pipeline.reference import NYC, REFERENCE, figures
from tests.privacy.census_oracle import expected_figures


def run(*arguments, status=0):
    result = subprocess.run(
        [*PLACEGUARD, "run", *map(str, arguments)], capture_output=True, text=True
    )
    assert result.returncode == status, result.stderr
    return result


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.mark.parametrize("engine", ["native", "faust"])
def test_files_become_labels_a_queue_a_risk_report_and_metrics(tmp_path, engine):
    # More check-ins than a partition of the embedded broker holds.
    city, out = simulate_city(users=300, checkins=60_000, tips=500), tmp_path / "out"
    files = {path.stem: path for path in write_city(city, tmp_path)}
    with files["tips"].open("a") as tips:
        print('{"tip_id": "no text"}', file=tips)
    inputs = [f"--{kind}={files[kind]}" for kind in ("checkins", "tips", "context")]
    result = run(*inputs, "--region", city.region, "--engine", engine, "--out", out)

    labels = lines(out / "labels.jsonl")
    assert [label["tip_id"] for label in labels] == [tip.tip_id for tip in city.tips]
    waiting = {label["tip_id"] for label in labels if label["action"] == "review"}
    assert {entry["tip_id"] for entry in lines(out / "queue.jsonl")} == waiting != set()
    assert [(row["line"], row["reason"]) for row in lines(out / "dead-letters.jsonl")] == [
        (501, "missing_field")
    ]
    assert "1 rejected" in result.stdout

    region = json.loads((out / "risk.json").read_text())["regions"][city.region.name]
    visits = set(city.checkins.select("user_id", "place_id", "time").iter_rows())
    expected = expected_figures(visits, city.region, 11)
    assert figures(region, expected.expected) == expected
    for split in ("random", "later"):
        assert region["identifiability"][split]["fused"]["10"]["low"] > region["baseline"]

    page = (out / "metrics.prom").read_text()
    subprocess.run([programs.promtool(), "check", "metrics"], input=page, text=True, check=True)
    samples = [s for family in text_string_to_metric_families(page) for s in family.samples]
    assert sum(s.value for s in samples if s.name == "placeguard_tips_total") == 500
    assert [path for path in (out, *out.rglob("*")) if path.stat().st_mode & 0o077] == []


@pytest.mark.parametrize("file", REFERENCE)
def test_public_checkins_give_the_reference_figures(real_data, tmp_path, file):
    run("--checkins", real_data / "checkins" / file, "--region", NYC, "--out", tmp_path)
    assert (
        figures(json.loads((tmp_path / "risk.json").read_text())["regions"]["nyc"])
        == REFERENCE[file]
    )
    assert lines(tmp_path / "dead-letters.jsonl") == []


def test_folder_in_use_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert "is not empty" in run("--out", tmp_path, status=1).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_interrupted_run_leaves_no_process(tmp_path, how):
    process = psutil.Popen(
        [*PLACEGUARD, "run", "--out", tmp_path], stderr=subprocess.PIPE, text=True
    )
    children = eventually(lambda: len(found := process.children()) >= 3 and found)
    process.send_signal(how)
    assert "Traceback" not in process.communicate()[1]

    def ended(child):
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    eventually(lambda: all(map(ended, children)), seconds=10)
