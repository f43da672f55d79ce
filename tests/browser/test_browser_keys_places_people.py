"""The main jobs of Places, Locate, People and Behavior, with keys alone."""

import re

from playwright.sync_api import expect

MOST_TABS = 80


def tab_to(page, target):
    expect(target).to_be_attached()
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    for _ in range(MOST_TABS):
        if target.evaluate("element => element.matches(':focus')"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab does not reach {target}")


def type_into(page, target, text):
    tab_to(page, target)
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type(text)
    page.keyboard.press("Enter")


def choose_second_in(page, figure):
    """Gives the entry's words."""
    entries = page.locator(f".st-key-figure-{figure}").get_by_role("listbox")
    tab_to(page, entries)
    page.keyboard.press("ArrowDown")
    words = entries.input_value()
    page.keyboard.press("Enter")
    return words


def test_places_and_locate(page, dashboard):
    url, headline = dashboard(), page.locator(".sentence").first
    page.goto(f"{url}/places")
    type_into(page, page.get_by_role("combobox", name="Place"), "Honolulu")
    expect(page.locator(".post").first).to_contain_text("Honolulu")
    tab_to(page, page.locator("summary", has_text="Is a topic tied"))
    page.keyboard.press("Enter")
    topic = choose_second_in(page, "topic_drivers").split()[0]
    expect(headline).to_have_text(re.compile(f"^{topic} · .* stands out most in"))

    page.set_viewport_size({"width": 390, "height": 844})
    page.goto(f"{url}/locate")
    type_into(page, page.get_by_label("Type a tweet"), "my glacier")
    expect(headline).to_contain_text("Denver")
    assert page.get_by_label("Type a tweet").bounding_box()["width"] > 280
    tab_to(page, page.get_by_role("button", name="Test it on a real tweet").first)
    page.keyboard.press("Enter")
    expect(headline).to_contain_text("It was written in")


def test_people_and_behavior(page, dashboard):
    url = dashboard()
    page.goto(f"{url}/people?people=alike")
    type_into(page, page.get_by_label("Search authors"), "Author41")
    expect(page.locator(".sentence").first).to_contain_text("@author41")
    tab_to(page, page.get_by_role("button", name="Open profile"))
    other = page.locator(".post bdi").first.inner_text()
    page.keyboard.press("Enter")
    expect(page.locator(".sentence").first).to_contain_text(f"{other} wrote")

    page.goto(f"{url}/behavior?behavior-view=space")
    topic = choose_second_in(page, "behavior_map").split()[0]
    page.wait_for_function("topic => new URLSearchParams(location.search).get('topic') === topic", arg=topic)
