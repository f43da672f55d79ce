import io
import itertools
import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

import stbtm
from stbtm.charts.maps import DARK, LIGHT
from stbtm.charts.outlines import region_extents
from stbtm.charts.viewport import frame
from stbtm.demo.cache import cache_path
from stbtm.locate.charts import LIKELY_COLOR

TRIES = 100
TILE_COLOR = "#ff00ff"


def map_on(page):
    return page.get_by_test_id("stDeckGlJsonChart")


def pixels_of(page, color):
    """The columns and rows of the map's pixels in a wash of that color, and the map's width and height."""
    image = Image.open(io.BytesIO(map_on(page).screenshot())).convert("RGB")
    tint, full = np.array(image, float) - LIGHT.land, np.subtract([*bytes.fromhex(color[1:])], LIGHT.land)
    opacity = tint @ full / (full @ full)
    rows, columns = np.nonzero((opacity > 0.3) & (np.abs(tint - opacity[..., None] * full).max(axis=2) < 25))
    return columns, rows, *image.size


def eventually(page, holds):
    """A map is drawn, and glides to its view, some time after it appears."""
    for _ in range(TRIES):
        if holds():
            return True
        page.wait_for_timeout(300)
    return False


@pytest.fixture(scope="module")
def two_coasts(tmp_path_factory):
    """A text on surf is about as likely from either end of the map, so the answer needs all its width."""
    towns = [(32.72, -117.16, "surf waves beach", 24), (32.78, -79.93, "surf waves beach", 20)]
    towns += [(39.74, -104.99, "snow skis slope", 20)]
    rows = [
        {"user": f"author{lon}{author}", "text": f"{words} {extra}{'x' * author}", "lat": lat, "lon": lon}
        for lat, lon, words, authors in towns
        for author in range(authors)
        for extra in ("today", "again", "friends")
    ]
    path = tmp_path_factory.mktemp("coasts") / "coasts.stbtm"
    stbtm.fit(pd.DataFrame(rows), topics=2, sweeps=20).save(path)
    return path


@pytest.mark.parametrize("width", [390, 1440])
def test_locates_top_answer_lies_inside_the_map(page, dashboard, two_coasts, width):
    page.set_viewport_size({"width": width, "height": 900})
    page.add_init_script("window.drawsMaps = true")
    page.goto(f"{dashboard(two_coasts)}/locate")
    page.get_by_label("Type a tweet").fill("surf waves beach")
    page.keyboard.press("Enter")

    def spans_the_map():
        columns, rows, across, down = pixels_of(page, LIKELY_COLOR)
        if not len(columns):
            return False
        is_inside = columns.min() > 10 and columns.max() < across - 10 and 10 < rows.mean() < down - 10
        return is_inside and columns.min() < 60 and columns.max() > across - 60

    assert eventually(page, spans_the_map)
    box = map_on(page).bounding_box()
    assert box["x"] >= 0 and box["x"] + box["width"] <= width


def test_a_map_follows_a_switch_of_theme(page, dashboard, two_coasts):
    page.add_init_script("window.drawsMaps = true")
    page.goto(f"{dashboard(two_coasts)}/places")

    def has_land_of(palette):
        pixels = np.array(Image.open(io.BytesIO(map_on(page).screenshot())).convert("RGB"), int)
        return (np.abs(pixels - palette.land).max(axis=2) < 3).mean() > 0.2

    assert eventually(page, lambda: has_land_of(LIGHT))
    page.get_by_test_id("stMainMenu").get_by_role("button").click()
    page.get_by_role("menuitemradio", name="Dark").click()
    assert eventually(page, lambda: has_land_of(DARK))


@pytest.fixture
def tile_server():
    """A stand-in with tiles of one color. Gives its style's address, and the paths that it was asked for."""
    asked, tile = [], io.BytesIO()
    Image.new("RGB", (256, 256), TILE_COLOR).save(tile, "PNG")

    class Tiles(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            source = {"type": "raster", "tiles": [address + "/tiles/{z}/{x}/{y}.png"], "tileSize": 256}
            layer = {"id": "streets", "type": "raster", "source": "streets"}
            style = {"version": 8, "sources": {"streets": source}, "layers": [layer]}
            self.send_response(200)
            self.send_header("Access-Control-Allow-Origin", "*")
            self.end_headers()
            self.wfile.write(tile.getvalue() if "/tiles/" in self.path else json.dumps(style).encode())

    with ThreadingHTTPServer(("localhost", 0), Tiles) as server:
        address = f"http://localhost:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"{address}/style.json", asked
        server.shutdown()


def test_the_street_map_switch_fetches_tiles_only_while_it_is_on(
    page, serve, tile_server, themed_file, tmp_path, monkeypatch, at_rest
):
    style, asked = tile_server
    (tmp_path / cache_path().name).write_bytes(themed_file.read_bytes())
    monkeypatch.setenv("STBTM_CACHE", str(tmp_path))
    monkeypatch.setenv("STBTM_STREET_MAP", style)
    page.context.route(lambda url: urlsplit(url).hostname != "localhost", lambda route: route.abort())
    page.add_init_script("window.drawsMaps = true")
    page.goto(serve([sys.executable, "-m", "stbtm", "app", "--no-browser", "--port={port}"]) + "/locate")

    def covered_by(color):
        columns, _, across, down = pixels_of(page, color)
        return len(columns) / across / down

    assert eventually(page, lambda: covered_by(LIKELY_COLOR) > 0)
    assert not asked

    at_rest()
    page.get_by_text("Street map").click()
    assert eventually(page, lambda: covered_by(TILE_COLOR) > 0.5 and covered_by(LIKELY_COLOR) > 0)
    assert {urlsplit(path).path.split("/")[1] for path in asked} == {"style.json", "tiles"}

    at_rest()
    page.get_by_text("Street map").click()
    assert eventually(page, lambda: covered_by(TILE_COLOR) == 0 and covered_by(LIKELY_COLOR) > 0)


def test_a_click_inside_a_state_opens_it(page, dashboard, two_coasts, click_map):
    page.add_init_script("window.drawsMaps = true")
    page.goto(f"{dashboard(two_coasts)}/places?level=state")
    expect(page.locator(".sentence").first).to_contain_text("3 states. In California")
    places = stbtm.load(two_coasts).leading_places(level="state")
    extents, nudges = region_extents(places["place"]), itertools.cycle((0, 1))
    lat, lon = extents[["south", "north"]].to_numpy().ravel(), extents[["west", "east"]].to_numpy().ravel()

    def opens_colorado():
        box = map_on(page).bounding_box()
        view = frame(lat, lon, width=box["width"] // 20 * 20, height=box["height"] // 20 * 20)
        east, north = view.pixels(37.8, -107.8)  # far from Denver
        spot = box["x"] + box["width"] / 2 + east + next(nudges), box["y"] + box["height"] / 2 - north
        page.mouse.move(*spot)
        if "Colorado" in "".join(page.locator(".deck-tooltip").all_inner_texts()):
            click_map(*spot)
            page.wait_for_timeout(2000)
        return "Colorado" in page.url

    assert eventually(page, opens_colorado)
    expect(page.locator(".sentence").first).to_contain_text("In Colorado")
