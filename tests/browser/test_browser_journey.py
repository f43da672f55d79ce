import re

from made_up import themed_posts
from playwright.sync_api import expect

import stbtm

MARKUP = '<img src="/marked.png"> ![x](/marked.png) **bold** :smile:'
QUESTIONS = {
    "Topics": "What do people talk about?",
    "Behavior": "What gets posted",
    "Bursts": "What happened",
    "Places": "What is said where?",
    "Locate": "Where was this tweet written?",
}


def go_to(page, name, question):
    page.get_by_test_id("stTopNavLink").filter(has_text=name).click()
    expect(page.locator("h1")).to_contain_text(question)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    expect(page.get_by_test_id("stException")).to_have_count(0)


def test_an_upload_is_fitted_and_shows_on_every_page_as_plain_text(page, start_server, tmp_path):
    posts = themed_posts(600)
    posts["text"] += " " + MARKUP
    posts.to_csv(tmp_path / "made up.csv", index=False)
    page.goto(start_server("stbtm") + "/data")
    page.locator("input[type=file]").nth(1).wait_for(state="attached")
    page.locator("input[type=file]").first.set_input_files(tmp_path / "made up.csv")
    page.get_by_role("textbox", name="Name", exact=True).fill(MARKUP)
    page.get_by_role("button", name="Fit model").click()
    expect(
        page.get_by_text("Fitting <img").or_(page.locator(".open-model", has_text=MARKUP)).first
    ).to_be_visible()
    page.reload()
    expect(page.locator(".open-model")).to_contain_text(MARKUP + "600 posts")

    for name, question in QUESTIONS.items():
        go_to(page, name, question)
        expect(page.locator(".js-plotly-plot").first).to_be_visible()
        expect(page.locator(".post-text").first).to_contain_text(MARKUP)
        expect(page.locator("img[src*='marked']")).to_have_count(0)
        expect(page.get_by_test_id("stDeckGlJsonChart")).to_have_count(int(name in ("Places", "Locate")))

    go_to(page, "Data", "Your data")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").last.click()
    assert stbtm.load(download.value.path()).info["posts"] == 600


def test_a_link_to_a_fresh_server_opens_the_framed_page_and_a_click_changes_the_link(
    page, start_server, themed_model
):
    page.goto(start_server("streamlit") + "/topics?topic=2")
    expect(page.locator(".post-text").first).to_have_text(themed_model.typical_posts(2)["text"].iloc[0])
    expect(page.get_by_test_id("stTopNavLink").first).to_contain_text("Topics")
    expect(page.get_by_test_id("stAppDeployButton")).to_have_count(0)

    page.locator(".js-plotly-plot .nsewdrag").first.click(force=True)  # the middle of three rows
    expect(page).to_have_url(re.compile(r"\?topic=1$"))
    expect(page.locator(".post-text").first).to_have_text(themed_model.typical_posts(1)["text"].iloc[0])
