import json

import numpy as np
import pytest
from playwright.sync_api import sync_playwright
from typer.testing import CliRunner

import placeguard
from placeguard import PlaceguardError
from placeguard.files import DEFAULT_LAYOUT
from placeguard.jobs.evaluate import parallel
from placeguard.jobs.examples import gather
from placeguard.moderation.text import Lexicons
from placeguard_services.cli import build_app
from tests import programs


def run(*arguments):
    return CliRunner().invoke(build_app(), ["evaluate", *map(str, arguments)])


@pytest.fixture(scope="module")
def studied(table):
    return placeguard.evaluate(table, study=True)


def test_the_json_agrees_with_its_own_confusion_matrix(table):
    result = run(table, "--json", "--learner", "svm", "--strategy", "hierarchical", "--repeats", 2)
    found = json.loads(result.stdout)
    counts = np.array([list(row.values()) for row in found["confusion"].values()])
    assert list(found["classes"]) == ["non_spam", "local_marketing", "bad_mouthing"]
    assert counts.sum(axis=1).tolist() == [180, 80, 80]
    f1 = 2 * counts.diagonal() / (counts.sum(axis=0) + counts.sum(axis=1))
    assert [scores["f1"] for scores in found["classes"].values()] == pytest.approx(f1)
    assert found["macro_f1"] == pytest.approx(f1.mean())
    assert found["accuracy"] == pytest.approx(counts.trace() / 340)
    assert found["macro_f1_interval"][0] < found["macro_f1"] < found["macro_f1_interval"][1]
    caught, wrong = 0.05 * counts[1:, 1:].sum() / 160, 0.95 * counts[0, 1:].sum() / 180
    assert found["flags"]["precision"] == pytest.approx(caught / (caught + wrong))
    assert found["warnings"] == []
    assert "10/10" in result.stderr


def test_the_study_finds_the_feature_that_matters(studied):
    study = studied.study
    assert studied.macro_f1 > 0.9
    assert (study.importance[0].feature, study.importance[0].group) == ("signal_usr", "user")
    assert study.importance[0].loss > 0.4 > 0.1 > study.importance[1].loss
    assert [len(subset.features) for subset in study.by_rank] == [10, 2]
    groups = {subset.name: subset.macro_f1 for subset in study.by_group}
    assert groups["user"] > 0.9 > 0.5 > groups["content"]


@pytest.mark.parametrize("without", ["signal_usr", "noise0_tip, user"])
def test_without_the_signal_only_chance_is_left(table, without):
    found = json.loads(run(table, "--json", "--learner", "svm", "--without", without).stdout)
    assert found["macro_f1"] < 0.45
    assert "signal_usr" not in found["features"]


def test_knowing_a_user_by_sight_earns_nothing_where_there_are_ids(write_table):
    random, users = np.random.default_rng(0), np.repeat(np.arange(40), 5)
    looks = {f"x{at}_usr": random.random(40)[users] for at in range(6)}
    grouped = placeguard.evaluate(write_table(users % 2, user_id=users, **looks), learner="svm")
    loose = placeguard.evaluate(write_table(users % 2, **looks), learner="svm")
    assert (grouped.grouped_by_user, loose.grouped_by_user) == (True, False)
    assert grouped.macro_f1 < 0.7 < 0.9 < loose.macro_f1


def test_random_labels_on_texts_score_no_better_than_chance(write_lines):
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("abcdefghij"), 6)) for _ in range(300)]
    tips = [
        {"text": " ".join(random.choice(words, 5)), "label": ("non_spam", "pollution")[row % 2]}
        for row in range(150)
    ]
    result = placeguard.evaluate(write_lines(tips), learner="svm")
    assert "wording" in result.features
    assert result.macro_f1 < 0.62


def test_processes_give_the_same_result(table, monkeypatch):
    alone = placeguard.evaluate(table, learner="svm")
    monkeypatch.setattr(parallel, "_TIPS_WORTH_PROCESSES", 0)
    monkeypatch.setattr(parallel, "cpu_count", lambda: 2)
    assert placeguard.evaluate(table, learner="svm") == alone


def test_the_summary_and_the_report_warn_of_a_leak(write_table, tmp_path):
    labels = np.repeat([0, 1], 60)
    path = write_table(labels, **{"<i>removed</i>": labels, "noise": np.arange(120) % 7})
    result = run(path, "--learner", "svm", "--report", tmp_path / "report.html")
    assert "macro-F1             1.000" in result.stdout
    assert "warning: <i>removed</i> all but gives the label away" in result.stderr
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "&lt;i&gt;removed&lt;/i&gt; all but gives" in page
    assert "<i>" not in page


def test_the_report_is_styled_loads_nothing_and_fits_a_phone(studied, tmp_path):
    (path := tmp_path / "report.html").write_text(studied.to_html(), "utf-8")
    requests, complaints = [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=programs.chromium())
        page = browser.new_page(viewport={"width": 380, "height": 800})
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto(path.as_uri())
        assert f"{studied.macro_f1:.3f}" in page.locator(".figures").inner_text()
        assert page.get_by_role("img").count() == 3
        assert page.locator(".figures").evaluate("e => getComputedStyle(e).display") == "grid"
        assert page.evaluate("document.documentElement.scrollWidth") <= 380
    assert (requests, complaints) == ([path.as_uri()], [])


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        ([0] * 20, {}, r"all tips have one label \(20 non_spam\)"),
        ([0] * 20 + [2] * 4, {}, r"too few labelled tips \(20 non_spam, 4 pollution\)"),
        ([0, 1] * 9, {"without": ["sise"]}, "did you mean 'size'"),
        ([0, 1] * 9, {"without": ["size"]}, "no feature is left"),
        ([0, 1] * 9, {"repeats": 0}, "repeats is 0"),
        ([0, 1] * 9, {"seed": -1}, "seed is -1"),
        ([0, 1] * 9, {"context": "context.jsonl"}, "a feature table has no tips"),
    ],
)
def test_bad_input_is_refused(write_table, labels, options, message):
    with pytest.raises(PlaceguardError, match=message):
        placeguard.evaluate(write_table(labels, size=range(len(labels))), **options)


def test_the_report_may_not_replace_the_input(table):
    assert "named twice" in str(run(table, "--report", table).exception)


def test_apontador_has_two_leaks(real_data):
    path = real_data / "tips" / "apontador.arff"
    examples = gather(path, None, None, (), Lexicons.load(None), DEFAULT_LAYOUT)
    assert examples.table.shape == (7076, 60)
    assert sorted(line.split()[0] for line in examples.warnings) == ["qTips_plc", "rating_plc"]
    assert all("1,599 spam tips and 0 others" in line for line in examples.warnings)
