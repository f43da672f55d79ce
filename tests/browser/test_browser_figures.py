"""A figure leaves the dashboard as images that the browser makes."""

import struct
from xml.etree import ElementTree

import pandas as pd
from playwright.sync_api import expect

import stbtm
from stbtm.charts.paper import PRINT_SCALE


def downloaded(page, kind):
    with page.expect_download() as download:
        page.get_by_role("button", name=f"Download {kind}").click()
    assert download.value.suggested_filename == f"topics.{kind.lower()}"
    return download.value.path()


def test_a_figure_downloads_as_svg_png_and_csv_from_the_keyboard(page, dashboard, themed_file):
    figure = stbtm.load(themed_file).plot.topics()
    width, height = figure.layout.width, figure.layout.height
    page.emulate_media(color_scheme="dark")
    page.goto(f"{dashboard()}/topics")
    page.locator(".st-key-export-topics").get_by_role("button", name="Export").press("Enter")

    svg = ElementTree.parse(downloaded(page, "SVG")).getroot()
    assert (svg.get("width"), svg.get("height")) == (str(width), str(height))
    words = "".join(svg.itertext())
    assert figure.layout.title.text in words and figure.table["label"][0] in words
    assert "fill: rgb(255, 255, 255)" in svg[0].get("style")

    png = downloaded(page, "PNG").read_bytes()
    assert png.startswith(b"\x89PNG") and len(png) > 20_000
    assert struct.unpack(">II", png[16:24]) == (int(width * PRINT_SCALE), int(height * PRINT_SCALE))

    assert pd.read_csv(downloaded(page, "CSV"))["posts"].tolist() == figure.table["posts"].tolist()

    page.get_by_text("Show the code").click()
    expect(page.get_by_role("dialog").locator("code")).to_contain_text("model.plot.topics(")
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
