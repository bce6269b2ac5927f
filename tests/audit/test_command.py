import csv
import hashlib
import json
import subprocess
import sys

import polars as pl
import pytest
from typer.testing import CliRunner

from placeguard import PlaceguardError
from placeguard.privacy.report import ATTACKS, THREAT_MODELS
from placeguard_services.cli import build_app


def audit(*arguments):
    result = CliRunner().invoke(
        build_app(), ["audit", *map(str, arguments)], catch_exceptions=False
    )
    assert result.exit_code == 0, result.output
    return result.stdout


def rows_of(path):
    with path.open(newline="", encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


@pytest.fixture
def checkins(parts, tmp_path):
    parts[0].write_csv(tmp_path / "checkins.csv")
    return tmp_path / "checkins.csv"


def test_json_goes_to_stdout_and_counts_the_bad_rows(city, parts, checkins):
    with checkins.open("a") as file:
        file.write("u1,p1,yesterday,40.7,-74.0,false\nu1,p1,1700000000000,140.7,-74.0,false\n")
    command = [sys.executable, "-m", "placeguard_services", "audit", checkins, "--json"]
    done = subprocess.run(
        [*command, "--region", str(city.region)], capture_output=True, text=True, check=True
    )
    report = json.loads(done.stdout)
    read = report["inputs"]["checkins"]
    assert (read["name"], read["rows"], read["rejected"]) == ("checkins.csv", len(parts[0]), 2)
    assert sum(read["reasons"].values()) == 2
    assert read["sha256"] == hashlib.sha256(checkins.read_bytes()).hexdigest()
    assert report["warnings"][0] in done.stderr
    assert "Attacks" in done.stderr
    assert report["threat_models"] == THREAT_MODELS
    for by_attack in report["regions"][city.region.name]["identifiability"].values():
        sizes = {attack: list(by_size) for attack, by_size in by_attack.items()}
        assert sizes == {attack: ["1", "5", "10"] for attack in ATTACKS}


def test_summary_gives_the_figures_of_the_json_under_threat_models_in_words(checkins):
    arguments = checkins, "--attacks", "multinomial", "--target-risk", "0.001"
    summary = " ".join(audit(*arguments).split())
    region = json.loads(audit(*arguments, "--json"))["regions"]["all"]
    for split, words in THREAT_MODELS.items():
        accuracy = region["identifiability"][split]["multinomial"]["10"]["accuracy"]
        assert f"{accuracy:.1%}" in summary.partition(f"{words} ({split})")[2]
    assert f"{region['complexity']['temporal']:.3f}" in summary
    assert "No defence that was tried meets the target of 0.1%" in summary


def test_options_win_over_the_settings_that_the_worker_shares(checkins, monkeypatch):
    monkeypatch.setenv("PLACEGUARD_RISK__SEED", "7")
    monkeypatch.setenv("PLACEGUARD_RISK__TARGETS", "30")
    options = "--attacks social,trajectory --split later --leaked 3,2 --targets 9 --runs 2"
    report = json.loads(audit(checkins, *options.split(), "--resolution", "2,any", "--json"))
    assert (report["method"]["seed"], report["method"]["runs"]) == (7, 2)
    [(split, by_attack)] = report["regions"]["all"]["identifiability"].items()
    assert (split, set(by_attack)) == ("later", {"social", "trajectory"})
    assert {size: found["trials"] for size, found in by_attack["social"].items()} == {
        "2": 9,
        "3": 9,
    }
    assert [row["km"] for row in report["regions"]["all"]["unicity"]] == [2]


def test_per_user_file_names_the_exposing_places_and_keeps_formulas_as_text(parts, tmp_path):
    rows = parts[0].with_columns(user_id="=" + pl.col("user_id"))
    rows.write_csv(tmp_path / "in.csv")
    places = rows.select("place_id", name="Café " + pl.col("place_id")).unique()
    places.write_csv(tmp_path / "places.csv")
    files = "--per-user", tmp_path / "users.csv", "--places", tmp_path / "places.csv"
    audit(tmp_path / "in.csv", "--attacks", "multinomial", "--known-visits", "1", *files)
    users = rows_of(tmp_path / "users.csv")
    assert len(users) == (rows["user_id"].value_counts()["count"] > 10).sum()
    for user in users:
        assert user["user_id"].startswith("'=u")
        assert user["exposing_place_names"] == f"Café {user['exposing_places']}"


def test_release_with_its_mapping_gives_accuracy_guesses_and_a_report(parts, checkins, tmp_path):
    _, release, mapping = parts
    release.write_csv(tmp_path / "release.csv")
    mapping.write_csv(tmp_path / "mapping.csv")
    arguments = checkins, "--attacks", "fused", "--split", "random"
    arguments += "--release", tmp_path / "release.csv"
    assert "could not be checked" in " ".join(audit(*arguments).split())

    outputs = "--links", tmp_path / "links.csv", "--report", tmp_path / "report.html"
    summary = audit(*arguments, "--mapping", tmp_path / "mapping.csv", *outputs)
    truth, guesses = dict(mapping.iter_rows()), rows_of(tmp_path / "links.csv")
    right = sum(truth[guess["pseudonym"]] == guess["user_id"] for guess in guesses) / len(guesses)
    assert right > 10 / len(truth)
    assert f"{right:.1%}" in summary
    assert f"{right:.1%}" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--report", "checkins.csv"], "named twice"),
        (["--per-user", "absent/users.csv"], "cannot write"),
        (["--links", "links.csv"], "give --release"),
        (["--leaked", "some"], "takes numbers"),
        (["--attacks", ""], "no attack"),
    ],
)
def test_mistake_is_refused_and_writes_nothing(checkins, monkeypatch, arguments, message):
    monkeypatch.chdir(checkins.parent)
    before = checkins.read_bytes()
    with pytest.raises(PlaceguardError, match=message):
        audit(checkins, *arguments)
    assert [path.read_bytes() for path in checkins.parent.iterdir()] == [before]
