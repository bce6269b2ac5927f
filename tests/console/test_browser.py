"""Chromium, driving the `console` command against running workers, Kafka and Redis."""

import json
import re
import socket

import pytest
from playwright.sync_api import expect, sync_playwright

from placeguard.events import CheckIn, Place, Tip
from placeguard.simulation import simulate_city
from placeguard.stream.codec import encode
from placeguard.topics import Topic
from tests import programs
from tests.console.samples import ABUSE, HONEST, MARKUP, TIME, TOKENS, abusive, campaign, secret
from tests.deployment import PLACEGUARD, WorkerProcess, eventually

CITY = simulate_city(users=60, checkins=1500, tips=0)


@pytest.fixture
def page():
    path = programs.chromium()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        page = browser.new_page()
        page.set_default_timeout(120_000)
        expect.set_options(timeout=30_000)
        yield page


def press(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def sign_in(page, name):
    page.get_by_label("Token").fill(secret(name))
    press(page, "Enter")


def fits_a_phone(page):
    page.set_viewport_size({"width": 320, "height": 700})
    fits = page.evaluate("() => document.documentElement.scrollWidth <= innerWidth")
    page.set_viewport_size({"width": 1280, "height": 800})
    return fits


def test_a_working_day(deployment, page):
    deployment.options |= {
        "regions": [str(CITY.region)],
        "risk": {"attack_cpu": 1, "attack_seconds": 0.5},
    }
    checkins = [CheckIn(*row) for row in CITY.checkins.iter_rows()]
    deployment.produce(Topic.CHECKINS, map(encode, checkins))
    deployment.produce(Topic.CONTEXT, [encode(Place("p1", TIME, "The <i>Corner</i> Café"))])
    tips = [
        *campaign(4),
        abusive(),
        Tip("earlier", "grump", "p1", TIME - 1, HONEST),
        Tip("markup", "prankster", "p1", TIME, MARKUP),
    ]
    deployment.produce(Topic.TIPS, map(encode, tips))
    for worker in ("tip-classifier", "profile-updater", "risk-worker"):
        deployment.start(worker)
    environment = deployment.environment(console={"tokens": TOKENS})
    log = deployment.folder / "console.log"
    console = WorkerProcess("console", [*PLACEGUARD, "console"], log, environment)
    deployment.callback(console.kill)
    console.wait_until_ready()
    url, complaints = f"http://127.0.0.1:{console.port}", []
    page.on("pageerror", lambda error: complaints.append(error.message))
    page.on("console", lambda message: complaints.append(message.text))
    page.on("request", lambda r: r.url.startswith(url) or complaints.append(f"Policy: {r.url}"))

    def latest(tip_id):
        labels = [json.loads(r.value) for r in deployment.consume(Topic.TIP_LABELS)]
        own = [label for label in labels if label["tip_id"] == tip_id]
        label = max(own, key=lambda label: label["revision"], default={})
        return label.get("source"), label.get("label"), label.get("action")

    eventually(lambda: deployment.caught_up("tip-classifier", Topic.TIPS), 240)
    eventually(lambda: deployment.caught_up("profile-updater", Topic.CONTEXT, Topic.CHECKINS))

    # Signing in.
    assert page.goto(f"{url}/queue").status == 401
    sign_in(page, "nobody")
    expect(page.get_by_role("alert")).to_have_text("That token is not known.")
    sign_in(page, "first")
    text, notice = page.locator("#text"), page.get_by_role("status")
    expect(text).to_have_text(ABUSE)
    expect(page.get_by_role("article")).to_contain_text("The <i>Corner</i> Café")
    expect(page.get_by_role("complementary")).to_contain_text(HONEST)
    assert fits_a_phone(page)

    # One key decides, and another takes it back.
    press(page, "1")
    expect(notice).to_have_text("Allowed 1 tip as not spam.")
    expect(text).not_to_have_text(ABUSE)
    eventually(lambda: latest("rude") == ("moderator", "non_spam", "allow"))
    press(page, "u")
    expect(text).to_have_text(ABUSE)
    eventually(lambda: latest("rude") == ("model", "bad_mouthing", "review"))

    # Keys do nothing once they are turned off, and a key held down decides once.
    page.keyboard.press("?")
    page.get_by_label("Use single-key shortcuts").uncheck()
    page.keyboard.press("Escape")
    page.keyboard.press("1")
    page.get_by_role("button", name="Help").click()
    page.get_by_label("Use single-key shortcuts").check()
    page.keyboard.press("Escape")
    with page.expect_navigation():
        page.keyboard.down("a")
    page.keyboard.down("a")
    page.keyboard.up("a")
    expect(notice).to_have_text("Hid 1 tip as bad-mouthing.")

    # Markup stays text.
    page.goto(f"{url}/tip?id=markup")
    expect(text).to_have_text(MARKUP)
    assert (page.title(), text.locator("*").count()) == ("Tip · Placeguard", 0)
    press(page, "3")

    # A campaign, but for one copy.
    press(page, "q")
    expect(page.get_by_label("Decide on its 3 copies too")).not_to_be_checked()
    page.keyboard.press("c")
    page.get_by_label("Leave out").first.check()
    press(page, "2")
    expect(notice).to_have_text("Hid 3 tips as local marketing.")
    expected = [
        ("model", "local_marketing", "review"),
        *[("moderator", "local_marketing", "hide")] * 3,
    ]
    eventually(lambda: sorted(latest(f"copy-{n}") for n in range(4)) == expected)
    press(page, "s")
    expect(page.get_by_role("heading", name="Nothing left for you")).to_be_visible()

    # Finding a hidden tip and restoring it.
    press(page, "h")
    assert fits_a_phone(page)
    page.keyboard.press("/")
    page.keyboard.type("thief")
    press(page, "Enter")
    page.get_by_role("button", name="Restore").click()
    expect(page.get_by_role("heading", name="No hidden tip matches")).to_be_visible()
    press(page, "l")
    expect(page.locator("tbody tr")).to_have_count(8)
    with page.expect_download() as download:
        page.get_by_role("link", name="Export as CSV").click()
    assert len(download.value.path().read_text("utf-8-sig").splitlines()) == 9

    # Risk is for another role.
    assert page.goto(f"{url}/risk").status == 403
    page.get_by_role("button", name="Sign out").click()
    sign_in(page, "everyone")
    press(page, "r")
    eventually(lambda: "an attacker" in page.request.get(f"{url}/risk").text(), 240)
    page.reload()
    expect(page.get_by_role("heading", level=1)).to_have_text(
        re.compile(r"With 10 leaked check-ins, an attacker identifies [\d.]+% of the \d+ users")
    )
    expect(page.get_by_role("img", name="Leak overlaps the public history")).to_be_visible()
    assert fits_a_phone(page)

    page.goto(f"{url}/lookup")
    page.get_by_label("User id").fill(checkins[0].user_id)
    page.get_by_label("Reason").fill("They asked")
    press(page, "Enter")
    expect(page.get_by_role("heading", name=checkins[0].user_id)).to_be_visible()
    expect(page.get_by_role("row", name="They asked")).to_contain_text("everyone")

    page.goto(f"{url}/docs")
    page.get_by_text("Classify a tip").click()
    expect(page.get_by_text("Nothing is stored or published.")).to_be_visible()
    assert fits_a_phone(page)

    assert [line for line in complaints if not re.search(r"status of 40[13]|\[DOM\]", line)] == []
    console.stop()
    assert log.read_text() == f"Console: {url}\n"


def test_the_command_names_what_stops_it(deployment):
    result = deployment.command("console", check=False)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "PLACEGUARD_CONSOLE__TOKENS" in result.stderr
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        result = deployment.command(
            "console", "--port", port, check=False, console={"tokens": TOKENS}
        )
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert f"127.0.0.1:{port}: Address already in use" in result.stderr
