from playwright.sync_api import expect

from stbtm.analysis.places import place_sizes
from stbtm.charts.viewport import frame

TRIES = 20


def test_a_click_on_a_map_cell_opens_its_place(page, start_server, themed_model):
    places = themed_model.corpus.places.table.set_index("name")["place"]
    honolulu, denver = (places.filter(like=town).iloc[0] for town in ("Honolulu", "Denver"))
    page.goto(f"{start_server('streamlit')}/places?place={honolulu}")
    expect(page.locator(".post").first).to_contain_text("Honolulu")

    x, y = spot_of(themed_model, denver, page.get_by_test_id("stDeckGlJsonChart").locator("canvas").first)
    for attempt in range(
        TRIES
    ):  # headless Chromium loses clicks until the map has drawn and seen the pointer
        page.mouse.move(x + attempt % 2, y)
        if "Denver" in "".join(page.locator(".deck-tooltip").all_inner_texts()):
            page.mouse.click(x, y, delay=0)
        page.wait_for_timeout(400)
        if denver in page.url:
            break
    assert denver in page.url
    expect(page.locator(".sentence").first).to_contain_text("Denver")
    expect(page.locator(".post").first).to_contain_text("Denver")


def spot_of(model, place, canvas):
    """Where the map, as it opens, draws a place."""
    places = place_sizes(model).set_index("place")
    view = frame(*places[["lat", "lon", "posts"]].to_numpy().T)
    east, north = view.pixels(*places.loc[place, ["lat", "lon"]])
    expect(canvas).to_be_visible()
    box = canvas.bounding_box()
    return box["x"] + box["width"] / 2 + east, box["y"] + box["height"] / 2 - north
