import pytest
from playwright.sync_api import sync_playwright

import placeguard
from placeguard.privacy.report import THREAT_MODELS
from tests import programs


@pytest.fixture(scope="module")
def page():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=programs.chromium()).new_page()


def test_report_loads_nothing_fits_a_phone_and_states_the_findings(page, full, city, tmp_path):
    (tmp_path / "report.html").write_text(full.to_html(), "utf-8")
    requests, complaints = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto((tmp_path / "report.html").as_uri())
    assert (requests, complaints) == ([page.url], [])
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    region, text = full.regions[city.region.name], page.inner_text("body")
    headline = page.get_by_text(f"In {city.region.name}, an attacker").inner_text()
    for split, words in THREAT_MODELS.items():
        assert f"{region.strongest(split, 10)[1].accuracy:.1%}" in headline
        assert words in headline
    assert f"1 in {region.users}" in headline
    assert all(each.defence in text for each in region.what_if)
    assert "fused, was left out" in text
    assert "anonym" not in text.lower()
    assert page.locator("figure").count() == 8


def test_file_name_stays_text_beside_its_hash(page, city, tmp_path):
    path = tmp_path / "<img src=x>.csv"
    city.checkins.write_csv(path)
    result = placeguard.audit(path, attacks=["multinomial"], leaked=[1], seed=4321)
    page.set_content(result.to_html())
    text = page.inner_text("body")
    assert page.locator("img").count() == 0
    assert all(
        part in text for part in (path.name, result.report.inputs["checkins"].sha256, "4321")
    )
    assert str(tmp_path) not in text
