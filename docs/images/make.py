"""Takes the README's two screenshots from a run on the simulated city.

python -m docs.images.make
"""

import re
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from placeguard.local.processes import Child
from tests.programs import chromium

HERE = Path(__file__).parent
LINK = re.compile(r"http://\S+/sign-in\S+")


def photograph(link: str) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium())
        page = browser.new_page(viewport={"width": 1280, "height": 760})
        page.goto(link)
        with page.expect_navigation():
            page.get_by_role("link", name="Local marketing").click()
        # A tip that ends in dots would look cut off.
        while page.locator("#copies li").count() < 3 or "..." in page.inner_text("#text"):
            with page.expect_navigation():
                page.keyboard.press("a")
        page.screenshot(path=HERE / "queue.png")
        page.get_by_role("link", name="Risk", exact=True).click()
        page.get_by_text("Accuracy by attack").wait_for()
        page.screenshot(path=HERE / "risk.png")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        arguments = ["run", "--serve", "--port", "0", "--out", f"{folder}/run"]
        command = [sys.executable, "-m", "placeguard_services", *arguments]
        run = Child("the run", command, Path(folder, "run.log"))
        try:
            run.wait_until(lambda: LINK.search(run.log.read_text()), seconds=600)
            photograph(LINK.findall(run.log.read_text())[0])
        finally:
            run.stop()


if __name__ == "__main__":
    main()
