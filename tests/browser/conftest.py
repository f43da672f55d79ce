import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from stbtm.demo.cache import cache_path
from stbtm.workspace.workspace import Workspace

PATIENCE_SECONDS = 120  # the first fit may have to compile the sampler
# Drawing a map in software takes seconds, so only the tests that point at one let it draw.
NO_WEBGL = """
const getContext = HTMLCanvasElement.prototype.getContext;
HTMLCanvasElement.prototype.getContext = function (kind, ...options) {
  return kind.startsWith('webgl') && !window.drawsMaps ? null : getContext.call(this, kind, ...options);
};
"""


@pytest.fixture(scope="package")
def chromium_path():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        give_up = pytest.fail if os.environ.get("STBTM_REQUIRE_BROWSER") == "1" else pytest.skip
        give_up("there is no Chromium on PATH")
    return path


@pytest.fixture
def chromium(chromium_path):
    """Each test has its own, so that one that crashes takes no other test with it."""
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with sync_playwright() as playwright:
        software_webgl = ["--enable-unsafe-swiftshader", "--disable-gpu"]
        # Only maps need that imitation of a GPU, which is slow at drawing the rest of a page.
        software_webgl += ["--disable-gpu-compositing", "--disable-gpu-rasterization"]
        yield playwright.chromium.launch(executable_path=chromium_path, args=software_webgl)


@pytest.fixture
def page(chromium):
    """A laptop's window. The test fails if it asked anything of another host."""
    context = chromium.new_context(viewport={"width": 1366, "height": 768}, reduced_motion="reduce")
    context.set_default_timeout(PATIENCE_SECONDS * 1000)
    context.add_init_script(NO_WEBGL)
    page, urls = context.new_page(), []
    context.on("request", lambda request: urls.append(request.url))
    page.on("websocket", lambda connection: urls.append(connection.url))
    yield page
    context.close()
    assert {urlsplit(url).hostname for url in urls} - {None} == {"localhost"}


@contextmanager
def running(command, folder, **environment):
    """The address of a server outside the checkout, from a command with `{port}` in it."""
    with socket.create_server(("localhost", 0)) as probe:
        port = probe.getsockname()[1]
    server = subprocess.Popen(
        [str(part).replace("{port}", str(port)) for part in command],
        cwd=folder,
        env=os.environ | {"STBTM_HOME": str(folder / "home")} | environment,
    )
    try:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not listens(port):
            assert server.poll() is None and time.monotonic() < deadline, "the server did not start"
            time.sleep(0.1)
        yield f"http://localhost:{port}"
    finally:
        server.kill()
        server.wait()


def listens(port):
    with suppress(OSError), socket.create_connection(("localhost", port)):
        return True
    return False


@pytest.fixture
def serve(chromium_path, tmp_path):
    """Start a server of the test's own, and return its address."""
    with ExitStack() as servers:
        yield lambda command: servers.enter_context(running(command, tmp_path))


@pytest.fixture
def start_server(chromium_path, tmp_path):
    """As `serve`, for a `with` block, at whose end the server is killed."""
    return lambda command: running(command, tmp_path)


@pytest.fixture(scope="package")
def shared_server(chromium_path, tmp_path_factory, themed_file):
    folder = tmp_path_factory.mktemp("server")
    shutil.copy(themed_file, folder / cache_path().name)  # stands in for the demo, to spare a fit
    command = [sys.executable, "-m", "stbtm", "app", "--no-browser", "--port={port}"]
    with running(command, folder, STBTM_CACHE=str(folder)) as url:
        yield url, Workspace(folder / "home")


@pytest.fixture
def dashboard(shared_server, themed_file):
    """Open a model, by default the themed one, on the server that tests share, and return its address."""

    def open_model(path=themed_file):
        url, workspace = shared_server
        workspace.open_in_place(path)
        return url

    return open_model


@pytest.fixture
def at_rest(page):
    """Waits until no run has begun for a second. A page may run again by itself, and a click then is lost."""

    def wait():
        page.locator("h1").wait_for()
        page.evaluate("window.busyAt = performance.now()")
        page.wait_for_function(
            """() => {
              if (!document.querySelector('[data-test-script-state=notRunning]')) window.busyAt = performance.now();
              return performance.now() - window.busyAt > 1000;
            }"""
        )

    return wait


@pytest.fixture
def click_map(page):
    """deck.gl drops a click that lasts over 250 ms, as one does where the map is drawn in software."""

    def click(x, y):
        page.evaluate("() => { const now = Date.now(); window.clock = Date.now; Date.now = () => now }")
        page.mouse.click(x, y)
        page.evaluate("() => { Date.now = window.clock }")  # the page's own timers need it

    return click
