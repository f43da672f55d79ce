"""What every page shares: the bar of pages, the use of the window, the keyboard and the theme."""

import re

import pytest
from playwright.sync_api import expect
from test_browser_journey import remember_connection, rerun, settle  # noqa: F401

import stbtm
from stbtm.ui.navigation import PAGES

# Whether each text of a row chart lies inside it, and clear of the others.
WORDS_FIT = """() => [...document.querySelectorAll(".js-plotly-plot")].every((plot) => {
  const frame = plot.getBoundingClientRect();
  const boxes = [...plot.querySelectorAll(".ytick text, .bartext, .textpoint text")]
    .map((text) => text.getBoundingClientRect()).filter((box) => box.width);
  const apart = (a, b) =>
    a.right <= b.left + 1 || b.right <= a.left + 1 || a.bottom <= b.top + 3 || b.bottom <= a.top + 3;
  return boxes.length && boxes.every((box, at) =>
    box.left >= frame.left - 1 && box.right <= frame.right + 1
    && boxes.slice(0, at).every((other) => apart(box, other)));
})"""


@pytest.mark.parametrize("width", [1024, 1366])
def test_every_page_is_in_the_bar(page, dashboard, width):
    page.set_viewport_size({"width": width, "height": 768})
    page.goto(dashboard() + "/themes")
    for name in PAGES:
        expect(page.get_by_role("link", name=name.capitalize(), exact=True).first).to_be_in_viewport(ratio=1)


def test_posts_reach_the_bottom_of_the_window_as_it_grows(page, dashboard):
    page.goto(dashboard() + "/topics")
    for height in (900, 1200):
        page.set_viewport_size({"width": 1366, "height": height})
        page.wait_for_function(
            "() => { const gap = innerHeight - document.querySelector('.posts')?.getBoundingClientRect().bottom;"
            " return 0 < gap && gap < 40 }"
        )


def test_long_names_are_whole_and_clear_of_each_other_on_a_phone(page, dashboard, themed_model, tmp_path):
    name = "The weather along the coast in the week before the storm"
    themed_model.rename(0, name).save(tmp_path / "named.stbtm")
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(dashboard(tmp_path / "named.stbtm") + "/topics")
    expect(page.locator(".js-plotly-plot .barlayer")).to_have_count(2)
    page.wait_for_function(WORDS_FIT)
    expect(page.locator(".ytick").first).to_contain_text(name)
    assert page.locator(".nsewdrag").first.bounding_box()["width"] > 180


def test_a_topic_is_chosen_by_a_click_on_its_name_and_by_the_keyboard(page, dashboard):
    page.goto(dashboard() + "/topics")
    name = page.locator(".st-key-topic-rows .ytick").nth(2)
    name.wait_for()
    with rerun(page):
        name.click(force=True)
    expect(page).to_have_url(re.compile(r"\?topic=2$"))

    choices = page.get_by_role("listbox", name="Choose in the figure").first
    page.get_by_role("button", name="Export").first.focus()
    page.keyboard.press("Shift+Tab")
    expect(choices).to_be_focused()
    expect(page.locator(".figure-list").first).to_have_css("opacity", "1")
    for topic, key in ((1, "ArrowDown"), (0, "ArrowUp")):  # the focus outlasts a choice
        page.keyboard.press(key)
        with rerun(page):
            page.keyboard.press("Enter")
        expect(page).to_have_url(re.compile(rf"\?topic={topic}$"))


def test_a_place_on_the_map_is_chosen_by_the_keyboard(page, dashboard, themed_file):
    page.goto(dashboard() + "/places")
    page.get_by_test_id("stDeckGlJsonChart").wait_for()
    settle(page)
    choices = page.locator("[class*=st-key-figure-map-] select")
    choices.press("End")
    name = choices.locator("option").last.text_content()
    page.keyboard.press("Enter")
    place = stbtm.load(themed_file).leading_places().set_index("name")["place"][name]
    expect(page).to_have_url(re.compile(f"place={place}"))
