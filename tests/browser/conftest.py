import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from stbtm.resources import ROOT
from stbtm.ui.workspace import Workspace

PATIENCE_SECONDS = 120  # the first fit may have to compile the sampler
LAUNCHERS = {
    "streamlit": ["streamlit", "run", str(ROOT / "app.py"), "--server.headless=true", "--server.port={port}"],
    "stbtm": ["stbtm", "app", "--no-browser", "--port={port}"],
}


@pytest.fixture(scope="package")
def chromium():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        give_up = pytest.fail if os.environ.get("STBTM_REQUIRE_BROWSER") == "1" else pytest.skip
        give_up("there is no Chromium on PATH")
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with sync_playwright() as playwright:
        software_webgl = ["--enable-unsafe-swiftshader", "--use-angle=swiftshader"]
        yield playwright.chromium.launch(executable_path=path, args=software_webgl)


@pytest.fixture
def page(chromium):
    """A laptop's window. The test fails if it asked anything of another host."""
    context = chromium.new_context(viewport={"width": 1366, "height": 768})
    context.set_default_timeout(PATIENCE_SECONDS * 1000)
    page, urls = context.new_page(), []
    context.on("request", lambda request: urls.append(request.url))
    page.on("websocket", lambda connection: urls.append(connection.url))
    yield page
    context.close()
    assert {urlsplit(url).hostname for url in urls} - {None} == {"localhost"}


@pytest.fixture
def serve(chromium, tmp_path):
    """Start a server outside the checkout, from a command with `{port}` in it, and return its address."""
    servers = []

    def start(command):
        with socket.create_server(("localhost", 0)) as probe:
            port = probe.getsockname()[1]
        server = subprocess.Popen(
            [str(part).replace("{port}", str(port)) for part in command],
            cwd=tmp_path,
            env=os.environ | {"STBTM_HOME": str(tmp_path / "home")},
        )
        servers.append(server)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while server.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), socket.create_connection(("localhost", port)):
                return f"http://localhost:{port}"
            time.sleep(0.1)
        pytest.fail("the server did not start")

    yield start
    for server in servers:
        server.kill()
        server.wait()


@pytest.fixture
def start_server(serve, tmp_path, themed_file):
    """Start a fresh server with the themed model open, and return its address."""

    def start(launcher):
        with themed_file.open("rb") as file:
            Workspace(tmp_path / "home").add_model_file("themed.stbtm", file)
        return serve([sys.executable, "-m", *LAUNCHERS[launcher]])

    return start
