"""Takes the manual's pictures of the synthetic demo, in Chromium: python docs/take_pictures.py"""

import sys
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Page

sys.path.insert(0, str(Path(__file__).parents[1] / "benchmarks"))
from page_times import browser, dashboard, let_browser_rest

from stbtm.resources import ROOT

FOLDER = Path(__file__).with_name("images")
AS_OPENED = {
    "overview": "",
    "topics": "topics",
    "search": "topics?topics-view=search&words=beach+OR+surf*",
    "bursts": "bursts",
    "places": "places",
    "locate": "locate",
    "behavior": "behavior",
    "people": "people",
    "compare": "compare?grouping=week",
}


def settle(page: Page) -> None:
    page.locator("h1").wait_for()
    for _ in range(2):  # a map is drawn in a run of its own
        page.locator("[data-test-script-state=notRunning]").wait_for()
        page.wait_for_timeout(800)
    let_browser_rest()


def views(page: Page, url: str) -> Iterator[str]:
    """Brings each on the screen in turn."""
    for name, address in AS_OPENED.items():
        page.goto(f"{url}/{address}")
        page.locator(".js-plotly-plot").first.wait_for()
        yield name
    page.get_by_role("button", name="Export").first.click()
    yield "export"

    page.goto(f"{url}/data")
    page.get_by_role("tab", name="Get posts").click()
    yield "collecting"
    page.get_by_role("tab", name="Your files").click()
    settle(page)
    page.locator("input[type=file]").first.set_input_files(ROOT / "data" / "example_posts.csv")
    page.get_by_text("600 rows read").wait_for()
    yield "data"

    page.goto(f"{url}/themes")
    page.get_by_role("textbox", name="Name").fill("Surf")
    page.get_by_role("textbox", name="What are its posts about?").fill("waves at the beach")
    page.get_by_role("button", name="Make the theme").click()
    page.get_by_text("Teach", exact=True).click()
    yield "themes"


def main() -> None:
    with browser() as page, dashboard() as server:
        for name in views(page, server.url):
            page.mouse.move(0, 0)
            settle(page)
            page.screenshot(path=FOLDER / f"{name}.png")


if __name__ == "__main__":
    main()
