"""Seconds for the dashboard to start, and for each page and view to answer for the first time, in Chromium.

python benchmarks/page_times.py MODEL              every page's opening and every view's click
python benchmarks/page_times.py MODEL --openings   the first screen, the openings and the server's peak memory
python benchmarks/page_times.py                    the demo's very first start, and a warm one
"""

import argparse
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil
from playwright.sync_api import Page, sync_playwright

from stbtm.ui.navigation import PAGES

Timings = Iterator[tuple[str, float]]

# From the press of the button until the script has ended and the browser has drawn a frame.
# A quick run can begin and end within one frame and leave no trace on the page, so its messages count too.
STOPWATCH = """
let pressed = 0;
const look = () => {
  window.answeredIn = undefined;
  requestAnimationFrame(() => {
    if (!document.querySelector('[data-test-script-state=notRunning]')) return;
    window.answeredAt = performance.now();
    window.answeredIn = (window.answeredAt - pressed) / 1000;
  });
};
document.addEventListener('pointerdown', () => { pressed = performance.now(); }, true);
new MutationObserver(look).observe(document, {subtree: true, attributeFilter: ['data-test-script-state']});
window.WebSocket = class extends WebSocket {
  constructor(...options) { super(...options); this.addEventListener('message', look); }
};
"""
ANSWERED = "performance.now() - window.answeredAt > 300 && window.answeredIn"
TOPICS_DRAWN = (
    "document.querySelectorAll('.js-plotly-plot .barlayer').length >= 2 && document.querySelector('.post')"
)
UNCHOSEN_VIEWS = "[data-testid=stButtonGroup] button[aria-checked=false]:visible"
RESTING_CORES = 0.15


class Server(NamedTuple):
    url: str
    process: psutil.Process
    started: float  # by time.perf_counter


@contextmanager
def browser() -> Iterator[Page]:
    with sync_playwright() as playwright:
        # As on a computer without a graphics card. Emulating one for the whole page costs 0.3 s a click.
        software_webgl = ["--enable-unsafe-swiftshader", "--disable-gpu"]
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=software_webgl)
        page = chromium.new_page(viewport={"width": 1366, "height": 768})
        page.add_init_script(STOPWATCH)
        page.set_default_timeout(300_000)
        yield page
        chromium.close()


@contextmanager
def dashboard(*arguments: str, **environment: str) -> Iterator[Server]:
    """`stbtm app` with an empty workspace, once it listens."""
    with socket.create_server(("localhost", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "stbtm", "app", *arguments, "--no-browser", f"--port={port}"]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        started = time.perf_counter()
        # An installed package has its bytecode.
        environment |= {"STBTM_HOME": home, "PYTHONDONTWRITEBYTECODE": ""}
        server = psutil.Popen(command, env=os.environ | environment, stdout=subprocess.DEVNULL)
        try:
            while server.poll() is None:
                with suppress(OSError), socket.create_connection(("localhost", port)):
                    break
                time.sleep(0.03)
            yield Server(f"http://localhost:{port}", server, started)
        finally:
            server.kill()
            server.wait()


def first_screen(page: Page, server: Server) -> float:
    """From the command until Topics shows both its charts and its posts."""
    page.goto(server.url, wait_until="commit")
    page.wait_for_function(TOPICS_DRAWN, polling=50)
    return time.perf_counter() - server.started


def let_browser_rest() -> None:
    """Maps are drawn in software, which would go on into the next click and be counted against it."""
    with suppress(psutil.NoSuchProcess):
        processes = [each for each in psutil.Process().children(recursive=True) if "chrom" in each.name()]
        for _ in range(50):
            before = sum(sum(each.cpu_times()[:2]) for each in processes)
            time.sleep(0.3)
            if sum(sum(each.cpu_times()[:2]) for each in processes) - before < 0.3 * RESTING_CORES:
                return


def timed(page: Page, click: Callable[[], None]) -> float:
    let_browser_rest()
    page.evaluate("window.answeredIn = undefined")
    click()
    seconds = page.wait_for_function(ANSWERED, polling=100).json_value()
    assert not page.locator("[data-testid=stException]").count()
    return seconds


def clicks(page: Page, name: str) -> Iterator[tuple[str, Callable[[], None]]]:
    """Another choice in the page's topic list, each of its views, and what is particular to it."""
    let_browser_rest()
    if (picker := page.get_by_role("combobox", name="Topic").first).count():
        picker.click()
        yield "another topic", page.get_by_role("option", selected=False).nth(3).click
    if name == "locate" and (button := page.get_by_role("button", name="Try a held-out tweet")).count():
        yield "a held-out tweet", button.click
    for label in page.locator(UNCHOSEN_VIEWS).all_inner_texts():
        if (button := page.locator(UNCHOSEN_VIEWS).filter(has_text=label).first).count():
            yield label, button.click


def tour(page: Page, with_clicks: bool = True) -> Timings:
    """Starts on Topics, and so opens that page last."""
    for name in (*PAGES[1:], PAGES[0]):
        link = page.get_by_role("link", name=name.capitalize(), exact=True)
        yield f"{name}: open", timed(page, link.click)
        for label, click in clicks(page, name) if with_clicks else ():
            yield f"{name}: {label}", timed(page, click)


def time_pages(model_path: str | Path) -> list[tuple[str, float]]:
    """Every page's opening and every view's click, each for the first time on a new server."""
    with browser() as page, dashboard(str(model_path)) as server:
        first_screen(page, server)
        return list(tour(page))


def time_demo_starts() -> Timings:
    with tempfile.TemporaryDirectory() as cache, tempfile.TemporaryDirectory() as compiled:
        for start in ("very first", "warm"):
            with browser() as page, dashboard(STBTM_CACHE=cache, NUMBA_CACHE_DIR=compiled) as server:
                yield f"demo: {start} start", first_screen(page, server)


@contextmanager
def memory_samples(process: psutil.Process) -> Iterator[list[int]]:
    """Bytes. Linux tells the pages of the model's file apart, and they are left out: it can drop them."""
    samples, stop = [], threading.Event()

    def watch() -> None:
        while not stop.wait(0.02):
            memory = process.memory_info()
            samples.append(memory.rss - getattr(memory, "shared", 0))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield samples
    finally:
        stop.set()
        watcher.join()


def show(timings: Timings) -> None:
    for name, seconds in timings:
        print(f"{seconds:7.2f} s  {name}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", nargs="?")
    parser.add_argument("--openings", action="store_true", help="click no views")
    parser.add_argument("--read", type=float, default=0, help="seconds spent on the first screen")
    options = parser.parse_args()
    if options.model is None:
        show(time_demo_starts())
        return
    with browser() as page, dashboard(options.model) as server, memory_samples(server.process) as memory:
        show(iter([("from the command to the first screen", first_screen(page, server))]))
        time.sleep(options.read)
        show(tour(page, with_clicks=not options.openings))
    print(f"{max(memory) / 1e9:7.2f} GB the server's peak memory")


if __name__ == "__main__":
    main()
