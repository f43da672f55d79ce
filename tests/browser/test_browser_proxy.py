"""A dashboard behind nginx, as docs/reference/servers.md sets it up, and the limits that visitors meet there."""

import os
import re
import shutil
import sys

import pytest
from made_up import themed_posts
from playwright.sync_api import expect

from stbtm.demo.cache import cache_path
from stbtm.resources import ROOT

NGINX = """
daemon off; master_process off; pid nginx.pid; events {}
http {
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path other; uwsgi_temp_path other; scgi_temp_path other;
    server { listen 127.0.0.1:PORT; %s }
}
"""
# The real limits, made small enough to reach.
LIMITED_SERVER = """
import functools, os, sys
os.environ.update(STBTM_HOSTED="1", STBTM_CACHE=os.getcwd())
from stbtm.ui import server, session
from stbtm.workspace import limits
limits.DISK_BYTES, limits.MEMORY_GB, server._VISITORS_UPLOAD_MB = int(sys.argv[2]), 1e-4, 1
session.Visitors = functools.partial(session.Visitors, most=1)
server.serve(int(sys.argv[1]), open_browser=False)
"""


@pytest.fixture
def proxy(serve, tmp_path):
    """Puts nginx before a server, and returns the dashboard's address there."""
    nginx = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if nginx is None:
        (pytest.fail if os.environ.get("STBTM_REQUIRE_BROWSER") == "1" else pytest.skip)("there is no nginx")
    manual = (ROOT / "docs" / "reference" / "servers.md").read_text("utf-8")
    location = re.search(r"```nginx\n(.*?)```", manual, re.DOTALL)[1]

    def put_before(url):
        (tmp_path / "template").write_text(NGINX % location.replace("http://localhost:8501", url), "utf-8")
        start = f"sed s/PORT/{{port}}/ template > nginx.conf && exec {nginx} -p . -c nginx.conf -e stderr"
        return serve(["sh", "-c", start]) + "/stbtm"

    return put_before


@pytest.fixture
def upload(page, at_rest):
    def choose_file(name, content):
        at_rest()
        boxes = page.get_by_test_id("stFileUploader")
        box = boxes.filter(has_text="Open a saved model") if name.endswith(".stbtm") else boxes.first
        box.locator("input[type=file]").set_input_files({"name": name, "mimeType": "", "buffer": content})

    return choose_file


def test_the_owners_models_do_not_show_through_a_proxy(page, chromium, dashboard, proxy, upload, themed_file):
    owners = dashboard()  # without STBTM_HOSTED, as one who forgot it would run it
    page.goto(owners + "/data")
    expect(page.locator(".open-model")).to_contain_text("themed")

    public = proxy(owners)
    page.goto(public + "/data")
    expect(page.locator(".open-model")).to_contain_text("Demo")
    expect(page.get_by_text("themed")).to_have_count(0)
    upload("mine.stbtm", themed_file.read_bytes())
    expect(page.locator(".open-model")).to_contain_text("mine")

    page.goto(public + "/topics?topic=1")  # a new connection, which only the cookie ties to the workspace
    expect(page.locator(".open-model")).to_contain_text("mine")
    expect(page.locator(".js-plotly-plot").first).to_be_visible()
    page.get_by_test_id("stTopNavLink").filter(has_text="Data").click()
    page.wait_for_url(public + "/data*")
    page.get_by_role("button", name="Make the model").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Save the model").click()
    assert download.value.path().read_bytes()[:2] == b"PK"

    with chromium.new_context() as stranger:
        other = stranger.new_page()
        other.goto(page.url)
        expect(other.locator(".open-model")).to_contain_text("Demo")


def test_a_visitor_meets_each_limit_with_a_message_and_loses_nothing(
    page, chromium, serve, proxy, upload, at_rest, themed_file, tmp_path
):
    shutil.copy(themed_file, tmp_path / cache_path().name)
    model, posts = themed_file.read_bytes(), themed_posts(300).to_csv(index=False).encode()
    disk = len(model) + len(posts) + len(model) // 2
    public = proxy(serve([sys.executable, "-c", LIMITED_SERVER, "{port}", disk]))
    page.goto(public + "/data")
    upload("first.stbtm", model)
    expect(page.locator(".open-model")).to_contain_text("first")

    upload("second.stbtm", model)
    expect(page.locator(".problem")).to_contain_text("A visitor can keep")
    upload("large.stbtm", bytes(2_000_000))
    expect(page.get_by_test_id("stFileUploader").get_by_text("or smaller")).to_be_attached()

    page.reload()
    upload("a.csv", posts)
    expect(page.locator(".problem").or_(page.get_by_role("button", name="Fit model")).first).to_be_visible()
    at_rest()
    if not page.locator(".problem").count():  # checking the upload may already take too much
        page.get_by_role("button", name="Fit model").click()
    expect(page.locator(".problem").first).to_contain_text(re.compile("memory|GB"))

    at_rest()
    page.get_by_role("tab", name="Get posts").click()
    expect(page.get_by_text("does not collect posts")).to_be_visible()

    with chromium.new_context() as newcomer:
        other = newcomer.new_page()
        other.goto(public)
        expect(other.locator(".problem")).to_contain_text("as many visitors as it can hold")
    page.reload()
    expect(page.locator(".open-model")).to_contain_text("first")
