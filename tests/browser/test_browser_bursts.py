import re

import pytest
from planted_bursts import two_events
from playwright.sync_api import expect


@pytest.fixture
def themed_file(tmp_path):
    """The server opens a model with bursts in place of the usual one."""
    two_events().save(tmp_path / "events.stbtm")
    return tmp_path / "events.stbtm"


def test_clicking_a_burst_shows_its_posts_and_its_map(page, start_server):
    page.goto(start_server("streamlit") + "/bursts")
    expect(page.locator(".post-text").first).to_contain_text("eclipse")
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    expect(page.get_by_test_id("stDeckGlJsonChart").locator("canvas").first).to_be_visible()

    weaker_burst = page.locator(".js-plotly-plot").first.locator(".point").first
    weaker_burst.hover(force=True)
    expect(page.locator(".hovertext")).to_contain_text("earthquake")  # plotly clicks only what it hovers on
    weaker_burst.click(force=True)
    expect(page).to_have_url(re.compile("burst=1"))
    expect(page.locator(".post-text").first).to_contain_text("earthquake")
    expect(page.get_by_text("Local, around Denver")).to_be_visible()
    expect(page.get_by_test_id("stDeckGlJsonChart")).to_be_visible()
