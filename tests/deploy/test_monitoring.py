import re
from collections import Counter
from itertools import product

from tests import programs
from tests.deploy.files import DEPLOY, ROOT, alerts, dashboards, output, read_yaml

RULE_TESTS = sorted(DEPLOY.glob("prometheus/tests/*.yml"))


def test_promtool_accepts_the_configuration_and_finds_every_rule():
    said = output(programs.promtool(), "check", "config", DEPLOY / "prometheus/prometheus.yml")
    assert sum(map(int, re.findall(r"(\d+) rules found", said))) == len(alerts())


def test_the_rules_pass_their_unit_tests():
    assert output(programs.promtool(), "test", "rules", *RULE_TESTS).count("SUCCESS") >= 3


def test_every_alert_is_tested_both_firing_and_silent():
    cases = [case for file in RULE_TESTS for case in read_yaml(file)["tests"]]
    tested = {(t["alertname"], bool(t["exp_alerts"])) for c in cases for t in c["alert_rule_test"]}
    assert tested == set(product([rule["alert"] for rule in alerts()], [True, False]))


def test_every_alert_links_to_its_entry_in_the_runbook():
    entries = re.findall(r"(?m)^### (\w+)$", (ROOT / "docs/runbook.md").read_text())
    links = {rule["alert"]: rule["annotations"]["runbook"] for rule in alerts()}
    assert links == {name: f"docs/runbook.md#{name.lower()}" for name in entries}


def test_panels_fill_each_dashboard_without_overlapping():
    assert len(dashboards()) == 2
    for dashboard in dashboards():
        cells = Counter(
            (box["x"] + x, box["y"] + y)
            for box in (panel["gridPos"] for panel in dashboard["panels"])
            for x, y in product(range(box["w"]), range(box["h"]))
        )
        assert cells == Counter(product(range(24), range(max(y for _, y in cells) + 1)))
