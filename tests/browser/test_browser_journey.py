import re
import sys
from contextlib import contextmanager

import pandas as pd
import pytest
from made_up import themed_posts
from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

import stbtm
from stbtm.resources import ROOT
from stbtm.workspace.workspace import Workspace

MARKUP = '<img src="/marked.png"> ![x](/marked.png) **bold** :smile:'
LABEL = "=1+1 " + MARKUP
QUESTIONS = {
    "Topics": "What do people talk about?",
    "Behavior": "What gets posted",
    "Bursts": "What happened",
    "Places": "What is said where?",
    "Locate": "Where was this tweet written?",
}


def settle(page):
    """A widget that is used while the page redraws can lose its value or close its list."""
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


@pytest.fixture(autouse=True)
def remember_connection(page):
    page.on("websocket", lambda connection: setattr(page, "connection", connection))


@contextmanager
def rerun(page):
    """Waits for the end of the run that the action inside starts. A quick one leaves no trace on the page."""
    settle(page)
    with page.connection.expect_event("framereceived", ends_a_run):
        yield
    settle(page)


def ends_a_run(frame):
    message = ForwardMsg.FromString(frame)
    return message.HasField("script_finished") and message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY


def go_to(page, name, question):
    with rerun(page):
        page.get_by_test_id("stTopNavLink").filter(has_text=name).click()
    expect(page.locator("h1")).to_contain_text(question)
    expect(page.get_by_test_id("stException")).to_have_count(0)


def saved(page, button):
    with page.expect_download() as download:
        button.click()
    return download.value


def rename_and_merge(page):
    """Topic 0 gets a name that a spreadsheet would compute, and takes topic 1 in."""
    go_to(page, "Topics", QUESTIONS["Topics"])
    page.get_by_role("button", name="Edit").click()
    page.get_by_role("textbox", name="Name", exact=True).fill(LABEL)
    with rerun(page):
        page.get_by_role("button", name="Rename").click()
    expect(page.locator(".sentence").first).to_contain_text(LABEL)
    page.get_by_role("combobox", name="Merge with").click()
    with rerun(page):
        page.get_by_role("option").first.click()
    page.get_by_role("button", name="Merge", exact=True).click()
    expect(page.locator(".sentence").first).to_contain_text("19 topics")
    page.reload()
    expect(page.locator(".sentence").first).to_contain_text(f"The largest of 19 topics is 0 · {LABEL}")


def export_and_report(page, folder):
    page.get_by_role("tab", name="Publish").click()
    page.get_by_role("button", name="Make the table").click()
    posts = pd.read_csv(saved(page, page.get_by_role("button", name="Save the table")).path())
    assert len(posts) == 600 and 1 not in set(posts["topic"])
    assert set(posts["label"][posts["topic"] == 0]) == {"'" + LABEL}

    page.get_by_role("tab", name="Report").click()
    page.get_by_role("button", name="Make the report").click()
    saved(page, page.get_by_role("button", name="Save the report")).save_as(folder / "report.html")
    page.goto((folder / "report.html").as_uri())
    expect(page.locator(".js-plotly-plot")).to_have_count(4)
    expect(page.locator("td").first).to_have_text(f"0 · {LABEL}")
    expect(page.locator("img")).to_have_count(0)


def test_an_upload_is_fitted_edited_and_published_and_stays_plain_text(page, dashboard, tmp_path):
    posts = themed_posts(600)
    posts["text"] += " " + MARKUP
    posts.to_csv(tmp_path / "made up.csv", index=False)
    page.goto(dashboard() + "/data")
    page.locator("input[type=file]").nth(1).wait_for(state="attached")
    page.locator("input[type=file]").first.set_input_files(tmp_path / "made up.csv")
    expect(page.get_by_text("600 rows read")).to_be_visible()
    settle(page)
    page.get_by_role("textbox", name="Name", exact=True).fill(MARKUP)
    with rerun(page):
        page.keyboard.press("Tab")
    page.get_by_role("button", name="Fit model").click()
    expect(
        page.get_by_text("Fitting <img").or_(page.locator(".open-model", has_text=MARKUP)).first
    ).to_be_visible()
    page.reload()
    for part in (MARKUP, "600 posts"):  # a second try on the same server numbers the name
        expect(page.locator(".open-model")).to_contain_text(part)

    for name, question in QUESTIONS.items():
        go_to(page, name, question)
        expect(page.locator(".js-plotly-plot").first).to_be_visible()
        expect(page.locator(".post-text").first).to_contain_text(MARKUP)
        expect(page.locator("img[src*='marked']")).to_have_count(0)
        expect(page.get_by_test_id("stDeckGlJsonChart")).to_have_count(int(name in ("Places", "Locate")))

    rename_and_merge(page)
    settle(page)
    page.get_by_role("button", name="Export").last.click()
    assert len(pd.read_csv(saved(page, page.get_by_role("button", name="CSV").last).path())) == 10
    page.keyboard.press("Escape")

    go_to(page, "Data", "Your data")
    model = stbtm.load(saved(page, page.get_by_role("button", name=re.compile("Download$")).last).path())
    assert (model.info["posts"], model.labels[0]) == (600, LABEL)
    export_and_report(page, tmp_path)


def test_real_posts_go_from_upload_to_every_page(page, serve, real_data):
    page.goto(serve([sys.executable, "-m", "stbtm", "app", "--no-browser", "--port={port}"]) + "/data")
    page.locator("input[type=file]").nth(1).wait_for(state="attached")
    page.locator("input[type=file]").first.set_input_files(real_data / "sandy" / "posts.csv.gz")
    expect(page.get_by_text("223,063 rows read")).to_be_visible()
    settle(page)
    page.get_by_role("button", name="Fit model").click()
    expect(page.locator(".open-model")).to_contain_text("223,063 posts")
    for name, question in (QUESTIONS | {"People": "Who is this author", "Quality": "Can I trust"}).items():
        go_to(page, name, question)
        expect(page.locator(".js-plotly-plot").first).to_be_visible()


def test_a_link_to_a_fresh_server_opens_the_framed_page_and_a_click_changes_the_link(
    page, serve, tmp_path, themed_file, themed_model
):
    Workspace(tmp_path / "home").open_in_place(themed_file)
    streamlit = [sys.executable, "-m", "streamlit", "run", ROOT / "app.py", "--server.headless=true"]
    page.goto(serve([*streamlit, "--server.port={port}"]) + "/topics?topic=2")
    expect(page.locator(".post-text").first).to_have_text(themed_model.typical_posts(2)["text"].iloc[0])
    expect(page.get_by_test_id("stTopNavLink").first).to_contain_text("Overview")
    expect(page.get_by_test_id("stAppDeployButton")).to_have_count(0)

    rows = page.locator(".st-key-topic-rows")
    for _ in range(2):  # the chart keeps its selection, which must not swallow the second click
        with rerun(page):
            rows.locator(".nsewdrag").click(force=True)  # the middle of three rows
        expect(page).to_have_url(re.compile(r"\?topic=1$"))
        expect(page.locator(".post-text").first).to_have_text(themed_model.typical_posts(1)["text"].iloc[0])
        expect(rows.locator(".ygrid").nth(1)).to_have_css("stroke-opacity", "1")
        expect(rows.locator(".ygrid").nth(2)).to_have_css("stroke-opacity", "0")
        page.get_by_role("combobox", name="Topic").click()
        with rerun(page):
            page.get_by_role("option").first.click()
        expect(page).to_have_url(re.compile(r"\?topic=0$"))


def test_a_filter_outlives_a_change_of_page_and_a_reload(page, dashboard, themed_model):
    day = str(themed_model.fit.corpus.periods.starts[1].date())
    page.goto(dashboard() + f'/?filter={{"dates":["{day}","{day}"]}}')
    page.get_by_role("button", name="Filter").click()
    settle(page)
    page.get_by_role("combobox", name="Behaviors").click()
    with rerun(page):
        page.get_by_role("option", name="reply").click()
    page.locator("h1").click()
    go_to(page, "People", "Who is this author")
    page.reload()
    posts = themed_model.where(start=day, end=day, behaviors="reply").topic_posts.sum()
    expect(
        page.get_by_text(f"Chosen: {posts} posts. These are the posts of the behavior reply")
    ).to_be_visible()
