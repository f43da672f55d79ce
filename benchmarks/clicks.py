"""Seconds for each page to open and each click to answer, for the first time, with a million posts in Chromium.

python benchmarks/clicks.py [MODEL]
"""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import synthetic
from playwright.sync_api import Page, sync_playwright

import stbtm
from stbtm.ui.navigation import PAGES

# From the press of the button until the script has ended and the browser has drawn a frame.
STOPWATCH = """() => {
  const app = document.querySelector('[data-testid=stApp]');
  let pressed = performance.now();
  document.addEventListener('pointerdown', () => { pressed = performance.now(); }, true);
  document.addEventListener('keydown', () => { pressed = performance.now(); }, true);
  new MutationObserver(() => {
    if (app.dataset.testScriptState === 'notRunning')
      requestAnimationFrame(() => { window.answeredIn ??= (performance.now() - pressed) / 1000; });
  }).observe(app, {attributeFilter: ['data-test-script-state']});
}"""
UNCHOSEN_VIEWS = "[data-testid=stButtonGroup] button[aria-checked=false]:visible"


def timed(page: Page, act: Callable[[], None]) -> float:
    page.wait_for_timeout(2500 if page.locator("[data-testid=stDeckGlJsonChart]").count() else 400)
    page.evaluate("window.answeredIn = undefined")
    act()
    seconds = page.wait_for_function("window.answeredIn", polling=100).json_value()
    assert not page.locator("[data-testid=stException]").count()
    return seconds


def actions(page: Page, name: str) -> Iterator[tuple[str, Callable[[], None]]]:
    """Another choice in the page's topic list, each of its views, and what is particular to it."""
    if (picker := page.get_by_role("combobox", name="Topic").first).count():
        picker.click()
        yield "another topic", page.get_by_role("option", selected=False).nth(3).click
    if name == "locate":
        yield "a held-out tweet", page.get_by_role("button", name="Try a held-out tweet").click
    for label in page.locator(UNCHOSEN_VIEWS).all_inner_texts():
        if (button := page.locator(UNCHOSEN_VIEWS).filter(has_text=label).first).count():
            yield label, button.click


def drive(page: Page, url: str, remark: Callable[[], str] = str) -> None:
    """Prints a line for each page, which `remark` ends."""
    page.goto(f"{url}/data")
    page.get_by_role("button", name="Explore topics").wait_for()
    page.evaluate(STOPWATCH)
    for name in PAGES:
        link = page.get_by_role("link", name=name.capitalize(), exact=True)
        print(f"{name}: open {timed(page, link.click):.2f}", end="", flush=True)
        page.wait_for_timeout(500)
        for label, act in actions(page, name):
            print(f"; {label} ", end="", flush=True)
            print(f"{timed(page, act):.2f}", end="", flush=True)
        print(remark())


@contextmanager
def dashboard(home: Path, model: Path | None = None) -> Iterator[tuple[Page, str, int]]:
    """A browser's empty page, and the URL and process id of a server with that workspace."""
    with socket.create_server(("localhost", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "stbtm", "app", "--no-browser", f"--port={port}"]
    server = subprocess.Popen(
        [*command, str(model)] if model else command,
        env=os.environ | {"STBTM_HOME": str(home)},
        stdout=subprocess.DEVNULL,
    )
    try:
        while server.poll() is None:
            with suppress(OSError), socket.create_connection(("localhost", port)):
                break
            time.sleep(0.1)
        with sync_playwright() as playwright:
            software_webgl = ["--enable-unsafe-swiftshader", "--use-angle=swiftshader"]
            browser = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=software_webgl
            )
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            page.set_default_timeout(300_000)
            yield page, f"http://localhost:{port}", server.pid
    finally:
        server.kill()
        server.wait()


def main(folder: Path) -> None:
    path = Path(sys.argv[1]) if sys.argv[1:] else folder / "million.stbtm"
    if not path.exists():
        posts = synthetic.write(1_000_000, folder / "posts.parquet", places=5000)
        stbtm.fit(posts, topics=80, sweeps=30, places="h3:7", synthetic=True).save(path)
    with dashboard(folder / "home", path) as (page, url, _):
        drive(page, url)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
