from contextlib import suppress

import h3
from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect

from stbtm.charts.viewport import frame
from stbtm.places.tables import place_sizes

TRIES = 300


def test_a_click_on_a_map_cell_opens_its_place(page, dashboard, themed_model, click_map):
    places = themed_model.fit.corpus.places.table.set_index("name")["place"]
    honolulu, denver = (places.filter(like=town).iloc[0] for town in ("Honolulu", "Denver"))
    page.add_init_script("window.drawsMaps = true")
    page.goto(f"{dashboard()}/places?place={honolulu}")
    expect(page.locator(".post").first).to_contain_text("Honolulu")

    canvas = page.get_by_test_id("stDeckGlJsonChart").locator("canvas").first
    for attempt in range(TRIES):  # the map answers the pointer only once it has drawn
        x, y = spot_of(themed_model, denver, canvas)  # the canvas gets its size some time after it appears
        page.mouse.move(x + attempt % 2, y)
        page.wait_for_timeout(200)
        if "Denver" in "".join(page.locator(".deck-tooltip").all_inner_texts()):
            click_map(x, y)
            with suppress(PlaywrightTimeout):
                page.wait_for_function("place => location.search.includes(place)", arg=denver, timeout=5000)
                break
    assert denver in page.evaluate("location.search")
    expect(page.locator(".sentence").first).to_contain_text("Denver")
    expect(page.locator(".post").first).to_contain_text("Denver")


def test_a_topic_clicked_in_the_places_panel_is_the_whole_pages(page, dashboard):
    page.goto(f"{dashboard()}/places?map=lift")
    expect(page.get_by_text("Posts from here on")).to_be_visible()
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    chart = page.locator(".st-key-figure-place_profile")
    second = chart.locator(".ytick").nth(1).text_content().strip(" ●")
    expect(page.locator(".sentence").first).not_to_contain_text(second)
    chart.locator(".point path").nth(1).click(force=True)  # the bar, without the text beside it
    expect(page.locator(".sentence").first).to_contain_text(second)


def spot_of(model, place, canvas):
    """Where the map, as it opens, draws a place."""
    places = place_sizes(model).set_index("place")
    expect(canvas).to_be_visible()
    box = canvas.bounding_box()
    size = {side: max(box[side] // 20 * 20, 160) for side in ("width", "height")}
    view = frame(*places[["lat", "lon", "posts"]].to_numpy().T, **size)
    east, north = view.pixels(*h3.cell_to_latlng(place))
    return box["x"] + box["width"] / 2 + east, box["y"] + box["height"] / 2 - north


def test_a_click_on_the_reach_chart_chooses_that_step(page, dashboard):
    page.goto(f"{dashboard()}/places?map=spread&step=0")
    bars = page.locator(".st-key-figure-topic_reach .trace").last.locator(".point path")
    expect(bars.nth(2)).to_be_attached()
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    bars.nth(2).click(force=True)
    page.wait_for_function("new URLSearchParams(location.search).get('step') === '2'")
