"""Seconds for the dashboard to start, and for each page and view to answer for the first time, in Chromium.

python benchmarks/page_times.py MODEL              every page's opening, and every view and list on it
python benchmarks/page_times.py MODEL --pages places locate   only those
python benchmarks/page_times.py MODEL --openings   the first screen, the openings and the server's peak memory
python benchmarks/page_times.py                    the demo's very first start, and a warm one
"""

import argparse
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import psutil
from playwright.sync_api import Locator, Page, sync_playwright

import stbtm
from stbtm.ui.navigation import PAGES


class Timing(NamedTuple):
    name: str
    seconds: float
    server_seconds: float  # of processor time, with whatever the server prepared meanwhile


Click = tuple[str, Callable[[], None]]

# From the press of the button until the script has ended and the browser has drawn a frame.
# A quick run can begin and end within one frame and leave no trace on the page, so its messages count too.
# A tab or a box that opens may ask the server nothing.
STOPWATCH = """
let pressed = 0, isAsking = false;
const look = () => {
  window.answeredIn = undefined;
  requestAnimationFrame(() => {
    if (isAsking || !document.querySelector('[data-test-script-state=notRunning]')) return;
    window.answeredAt = performance.now();
    window.answeredIn = (window.answeredAt - pressed) / 1000;
  });
};
for (const press of ['pointerdown', 'keydown']) {
  document.addEventListener(press, () => { pressed = performance.now(); }, true);
}
document.addEventListener('click', look, true);
new MutationObserver(look).observe(document, {subtree: true, attributeFilter: ['data-test-script-state']});
window.WebSocket = class extends WebSocket {
  constructor(...options) {
    super(...options);
    this.addEventListener('message', () => { isAsking = false; look(); });
  }
  send(data) { isAsking = true; look(); super.send(data); }
};
"""
ANSWERED = "performance.now() - window.answeredAt > 300 && window.answeredIn"
OVERVIEW_DRAWN = "document.querySelector('[data-test-script-state=notRunning] .js-plotly-plot .barlayer')"
UNCHOSEN_VIEWS = (
    "[data-testid=stButtonGroup] button[aria-checked=false]:enabled:visible, "
    "[role=tab][aria-selected=false]:visible"
)
LISTS = "[data-testid=stSelectbox] [role=combobox]:enabled:visible"
SEARCHES = re.compile("^(Words to find|Search authors|Search places|Type a tweet)")
BUTTONS = re.compile("^(Test it on|Draw again)")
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
def dashboard(*arguments: str | Path, **environment: str) -> Iterator[Server]:
    """`stbtm app` with an empty workspace, once it listens."""
    with socket.create_server(("localhost", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "stbtm", "app", *map(str, arguments), "--no-browser", f"--port={port}"]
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


def processor_seconds(server: Server) -> float:
    return sum(server.process.cpu_times()[:2])


def first_screen(page: Page, server: Server, name: str = "from the command to the first screen") -> Timing:
    """From the command until the Overview has drawn its topics."""
    page.goto(server.url, wait_until="commit")
    page.wait_for_function(OVERVIEW_DRAWN, polling=50)
    return Timing(name, time.perf_counter() - server.started, processor_seconds(server))


def let_browser_rest() -> None:
    """Maps are drawn in software, which would go on into the next click and be counted against it."""
    with suppress(psutil.NoSuchProcess):
        processes = [each for each in psutil.Process().children(recursive=True) if "chrom" in each.name()]
        for _ in range(50):
            before = sum(sum(each.cpu_times()[:2]) for each in processes)
            time.sleep(0.3)
            if sum(sum(each.cpu_times()[:2]) for each in processes) - before < 0.3 * RESTING_CORES:
                return


def timed(page: Page, server: Server, name: str, click: Callable[[], None]) -> Timing:
    let_browser_rest()
    page.evaluate("window.answeredIn = undefined")
    before = processor_seconds(server)
    click()
    seconds = page.wait_for_function(ANSWERED, polling=100).json_value()
    assert not page.locator("[data-testid=stException]").count(), name
    return Timing(name, seconds, processor_seconds(server) - before)


def controls(page: Page, word: str) -> Iterator[tuple[str, Callable[[], Callable[[], None] | None]]]:
    """What the page now shows, each with the steps before its click. A view's own controls precede the next view."""

    def typed(box: Locator) -> Callable[[], None]:
        box.fill(word)
        return partial(box.press, "Enter")

    def opened(box: Locator) -> Callable[[], None] | None:
        box.click()
        page.get_by_role("option").first.wait_for()
        if count := (others := page.get_by_role("option", selected=False)).count():
            return others.nth(min(1, count - 1)).click
        page.keyboard.press("Escape")
        return None

    for box in page.get_by_role("textbox", name=SEARCHES).all():
        yield str(box.get_attribute("aria-label")), partial(typed, box)
    for box in page.locator(LISTS).all():
        yield f"another of “{str(box.get_attribute('aria-label')).rpartition('. ')[2]}”", partial(opened, box)
    views = page.locator(UNCHOSEN_VIEWS).all()
    for button in [*page.get_by_role("button", name=BUTTONS, disabled=False).all(), *reversed(views)]:
        yield button.inner_text().strip(), partial(attrgetter("click"), button)


def make_theme(page: Page, word: str) -> Iterator[Click]:
    page.get_by_role("textbox", name="Name", exact=True).fill("A theme")
    page.get_by_role("textbox", name="What are its posts about?").fill(word)
    yield "a new theme", page.get_by_role("button", name="Make the theme").click


def clicks(page: Page, name: str, word: str) -> Iterator[Click]:
    """Once each: every view, another choice in every list, and a search in every box."""
    if name == "themes":
        yield from make_theme(page, word)
    done: set[str] = set()
    while waiting := next((each for each in controls(page, word) if each[0] not in done), None):
        label, approach = waiting
        done.add(label)
        if click := approach():
            yield label, click


def frame_clicks(page: Page, word: str) -> Iterator[Click]:
    """What every page has."""
    yield "Hide names", page.get_by_text("Hide names", exact=True).click
    yield "the filter's box", page.get_by_role("button", name="Filter").first.click
    (search := page.get_by_role("textbox", name="Posts that a search finds").first).fill(word)
    yield "a filter by search", partial(search.press, "Enter")


def tour(page: Page, server: Server, names: Sequence[str], word: str | None) -> Iterator[Timing]:
    """Starts on the first page, and so opens that one last. Without a `word` to search for, it only opens pages."""
    for name in sorted(names, key=lambda name: name == PAGES[0]):
        link = page.get_by_role("link", name=name.capitalize(), exact=True).first
        yield timed(page, server, f"{name}: open", link.click)
        if word:
            for label, click in frame_clicks(page, word) if name == PAGES[0] else clicks(page, name, word):
                yield timed(page, server, f"{name}: {label}", click)


def commonest_word(model_path: str | Path) -> str:
    return stbtm.load(model_path).fit.corpus.vocabulary.words[0]


def time_pages(model_path: str | Path) -> list[Timing]:
    """Every page's opening and every click, each for the first time on a new server."""
    word = commonest_word(model_path)
    with browser() as page, dashboard(model_path) as server:
        first_screen(page, server)
        return list(tour(page, server, PAGES, word))


def time_demo_starts() -> Iterator[Timing]:
    with tempfile.TemporaryDirectory() as cache, tempfile.TemporaryDirectory() as compiled:
        for start in ("very first", "warm"):
            with browser() as page, dashboard(STBTM_CACHE=cache, NUMBA_CACHE_DIR=compiled) as server:
                yield first_screen(page, server, f"demo: {start} start")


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


def show(timings: Iterable[Timing]) -> None:
    for name, seconds, server_seconds in timings:
        print(f"{seconds:7.2f} s  ({server_seconds:5.2f} s in the server)  {name}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", nargs="?")
    parser.add_argument("--openings", action="store_true", help="click no views")
    parser.add_argument("--pages", nargs="+", choices=PAGES, default=PAGES)
    parser.add_argument("--read", type=float, default=0, help="seconds spent on the first screen")
    options = parser.parse_args()
    if options.model is None:
        show(time_demo_starts())
        return
    word = None if options.openings else commonest_word(options.model)
    with browser() as page, dashboard(options.model) as server, memory_samples(server.process) as memory:
        show([first_screen(page, server)])
        time.sleep(options.read)
        show(tour(page, server, options.pages, word))
    print(f"{max(memory) / 1e9:7.2f} GB the server's peak memory")


if __name__ == "__main__":
    main()
