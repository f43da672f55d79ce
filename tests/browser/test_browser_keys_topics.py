"""The main jobs of the Overview, Topics, Bursts and Themes pages, with keys alone."""

import re

from planted_bursts import two_events
from playwright.sync_api import expect
from test_browser_journey import settle
from test_browser_keys_places_people import tab_to


def press(page, control, *keys):
    tab_to(page, control)
    for key in keys:
        page.keyboard.press(key)


def write(page, name, text):
    press(page, page.get_by_role("textbox", name=name, exact=True), "ControlOrMeta+A")
    page.keyboard.type(text)


def figure(page, title):
    return page.get_by_role("listbox", name=f"Choose in the figure: {title}")


def test_the_overview_leads_to_a_topic_and_a_burst_and_back(page, dashboard, tmp_path):
    model = two_events()
    model.save(tmp_path / "events.stbtm")
    page.goto(dashboard(tmp_path / "events.stbtm"))
    second = model.topics().nlargest(2, "posts")["topic"].iloc[1]
    press(page, figure(page, "The largest topics"), "ArrowDown", "Enter")
    expect(page).to_have_url(re.compile(rf"/topics\?topic={second}$"))
    expect(page.locator(".post-text").first).to_have_text(model.typical_posts(second)["text"].iloc[0])

    settle(page)
    page.go_back()
    expect(page.locator("h1")).to_contain_text("What is in these posts?")
    press(page, figure(page, "The timeline of"), "Enter")
    expect(page).to_have_url(re.compile(r"/bursts\?.*burst=\d"))
    expect(page.get_by_text("Posts from the burst")).to_be_visible()


def test_a_topic_is_renamed_and_a_theme_made_and_taught(page, dashboard, themed_model, tmp_path):
    themed_model.rename(1, "For the keyboard").save(tmp_path / "keys.stbtm")
    page.goto(dashboard(tmp_path / "keys.stbtm") + "/topics")
    press(page, page.get_by_role("button", name="Edit"), "Enter")
    write(page, "Name", "Mine")
    page.keyboard.press("Enter")
    expect(page.locator(".ytick").first).to_contain_text("Mine")
    page.keyboard.press("Escape")

    press(page, page.get_by_test_id("stTopNavLink").filter(has_text="Themes"), "Enter")
    expect(page.get_by_role("button", name="Make the theme")).to_be_visible()
    write(page, "Name", "Waves")
    write(page, "What are its posts about?", "waves")
    page.keyboard.press("Enter")
    press(page, page.get_by_role("button", name="Teach it"), "Enter")
    expect(page.locator(".asked")).to_be_visible()
    settle(page)
    page.keyboard.press("y")
    expect(page.get_by_text("1 yes and 0 no")).to_be_visible()
