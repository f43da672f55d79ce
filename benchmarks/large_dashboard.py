"""Seconds to open a saved model in Chromium, then each page and view for the first time, and the server's memory.

python benchmarks/large_dashboard.py MODEL [SECONDS]

The visitor reads Topics for SECONDS (default 0) before going on, while the server prepares the other pages.
Memory is read from /proc, so this runs on Linux. Pages of the model's file are not counted: the system can drop them.
"""

import re
import sys
import tempfile
import threading
import time
from pathlib import Path

from clicks import dashboard, drive
from playwright.sync_api import Page

from stbtm.ui.workspace import Workspace


class PeakMemory:
    def __init__(self, pid: int) -> None:
        self._status, self._peak = Path(f"/proc/{pid}/status"), 0.0
        self.stop = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def __str__(self) -> str:
        return f" | anonymous memory {self._gigabytes():.2f} GB, peak so far {self._peak:.2f} GB"

    def _gigabytes(self) -> float:
        return int(re.findall(r"RssAnon:\s*(\d+)", self._status.read_text())[0]) * 1024 / 1e9

    def _watch(self) -> None:
        while not self.stop.wait(0.02):
            self._peak = max(self._peak, self._gigabytes())


def seconds_to_topics(page: Page, url: str, posts: str) -> float:
    """From asking for the address until the model's name, both charts and its posts are drawn."""
    start = time.perf_counter()
    page.goto(url, wait_until="commit")
    page.locator(".open-model", has_text=posts).wait_for()
    page.locator(".post").first.wait_for()
    page.wait_for_function("document.querySelectorAll('.js-plotly-plot .barlayer').length >= 2", polling=50)
    return time.perf_counter() - start


def main(home: Path, path: Path, reading_seconds: float = 0) -> None:
    workspace = Workspace(home)
    workspace.open_in_place(path)
    [saved] = workspace.saved_models()
    posts = f"{saved.posts:,}"
    print(f"{posts} posts, {saved.topics} topics, {path.stat().st_size / 1e9:.2f} GB")

    start = time.perf_counter()
    with dashboard(home, path) as (page, url, _):
        print(f"stbtm app MODEL, until the server and the browser are up: {time.perf_counter() - start:.2f}")
        print(f"Topics, as that server's first page: {seconds_to_topics(page, url, posts):.2f}")

    workspace.open(None)
    with dashboard(home) as (page, url, pid):
        memory = PeakMemory(pid)
        seconds_to_topics(page, url, "Demo")
        workspace.open(saved)  # loads it in this process, and not yet in the server
        print(
            f"Topics, on a server that has shown the demo: {seconds_to_topics(page, url, posts):.2f}{memory}"
        )
        page.wait_for_timeout(1000 * reading_seconds)
        drive(page, url, memory.__str__)
        memory.stop.set()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), Path(sys.argv[1]), *map(float, sys.argv[2:3]))
