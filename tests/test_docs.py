"""The manual says what the product does."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from docs.generate import DOCS, generated
from placeguard.events import Reason
from placeguard.settings import load_settings

ROOT = DOCS.parent
PAGES = sorted([*ROOT.glob("*.md"), *DOCS.glob("*.md")])


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.M | re.S)


def test_generated_files_are_current():
    stale = [path.name for path, text in generated().items() if path.read_text() != text]
    assert not stale, "run `make docs`"


def test_every_reason_is_explained():
    assert [r for r in Reason if f"`{r}`" not in (DOCS / "events.md").read_text()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_settings_load(page, tmp_path):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
    for block in blocks(page, "toml"):
        (tmp_path / "example.toml").write_text(block.replace("SECRET", "x" * 16))
        load_settings(tmp_path / "example.toml")


def test_guide_leads_from_nothing_to_labels_and_a_risk_report(kafka, redis_server, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PLACEGUARD_KAFKA": kafka.address,
        "PLACEGUARD_REDIS": redis_server.url,
        "PLACEGUARD_ERASURE_KEY_FILE": str(tmp_path / "erasure.key"),
        "PLACEGUARD_WORKER__PORT": "0",
    }
    script = "trap 'kill $(jobs -p)' EXIT\n" + "".join(blocks(DOCS / "connecting.md", "sh"))
    command = ["timeout", "240", "bash", "-ec", script]
    printed = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
    assert "r1 | non_spam | allow" in printed
    assert "r2 | local_marketing | review | " in printed
    assert re.search(r"In nyc, .* \d+% of users", printed)
    assert "Good coffee" in printed
    assert '"offset"' not in printed
