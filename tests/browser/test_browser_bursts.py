import re
from contextlib import suppress

from planted_bursts import two_events
from playwright.sync_api import Error as PlaywrightError
from playwright.sync_api import expect


def test_clicking_a_burst_shows_its_posts_and_its_map(page, dashboard, tmp_path):
    two_events().save(tmp_path / "events.stbtm")
    page.goto(dashboard(tmp_path / "events.stbtm") + "/bursts")
    expect(page.locator(".post-text").first).to_contain_text("eclipse")
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    expect(page.get_by_test_id("stDeckGlJsonChart").locator("canvas").first).to_be_visible()

    weaker_burst = page.locator(".js-plotly-plot").first.locator(".point").first
    # plotly clicks only what it hovers on, and redraws its points while the page settles.
    for _ in range(10):
        with suppress(PlaywrightError):
            page.mouse.move(0, 0)
            weaker_burst.hover(force=True)
            page.locator(".hovertext", has_text="earthquake").wait_for(timeout=4000)
            weaker_burst.click(force=True)
            page.wait_for_url(re.compile("burst=1"), timeout=8000)
            break
    expect(page).to_have_url(re.compile("burst=1"))
    expect(page.locator(".post-text").first).to_contain_text("earthquake")
    expect(page.get_by_text("Local, around Denver")).to_be_visible()
    expect(page.get_by_test_id("stDeckGlJsonChart")).to_be_visible()
