import re
import sys

import pytest
from playwright.sync_api import expect
from test_browser_journey import go_to, remember_connection, rerun, settle  # noqa: F401

import stbtm
from stbtm.workspace.workspace import Workspace

SERVER = [sys.executable, "-m", "stbtm", "app", "--no-browser", "--port={port}"]
STORM = 'sandy OR hurricane* OR storm* OR evacu* OR flood* OR "no power"'
QUESTION = "Which posts are about your subject?"


def press(page, name):
    with rerun(page):
        page.get_by_role("button", name=name, exact=True).click()


def view(page, name):
    with rerun(page):
        page.get_by_role("radio", name=name, exact=True).click()


def answer(page, posts, pattern):
    """By keyboard, as the pattern says. Returns each post that was shown, with its label."""
    given = []
    for _ in range(posts):
        text = page.locator(".asked .post-text").text_content()
        given.append((text, bool(re.search(pattern, text, re.IGNORECASE))))
        with rerun(page):
            page.keyboard.press("y" if given[-1][1] else "n")
    return given


def opened(folder):
    workspace = Workspace(folder / "home")
    return workspace.model(workspace.opened())


def labels_of(model, check):
    posts = model.coded_posts().query(f"check == {check}")
    return list(zip(posts["text"], posts["label"], strict=True))


@pytest.fixture
def sandy(real_data, tmp_path):
    model = stbtm.fit(real_data / "sandy" / "posts.csv.gz", topics=10, sweeps=10)
    model.save(tmp_path / "sandy.stbtm")
    Workspace(tmp_path / "home").open_in_place(tmp_path / "sandy.stbtm")
    return model


def test_storm_posts_are_fitted_and_a_theme_taught_and_checked_there_outlives_the_server(
    page, start_server, sandy, tmp_path
):
    storm = len(sandy.where(search=STORM).posts)
    assert 1_000 < storm < sandy.info["posts"] / 2
    with start_server(SERVER) as url:
        page.goto(url + "/topics")
        view(page, "Search")
        page.get_by_role("textbox", name="Words to find").fill(STORM)
        with rerun(page):
            page.keyboard.press("Enter")
        with rerun(page):
            page.get_by_role("button", name="Use as filter").click()
        page.get_by_role("button", name="Fit these posts").click()
        page.get_by_role("textbox", name="Name of the new model").fill("Storm")
        with rerun(page):
            page.keyboard.press("Tab")
        page.get_by_role("button", name="Fit", exact=True).click()
        expect(page.locator(".open-model")).to_contain_text(f"Storm{storm:,} posts")

        go_to(page, "Themes", QUESTION)
        page.get_by_role("textbox", name="Name", exact=True).fill("Power")
        page.get_by_role("textbox", name="What are its posts about?").fill("losing power and electricity")
        with rerun(page):
            page.keyboard.press("Enter")
        expect(page.locator(".sentence").first).to_contain_text("unchecked")
        press(page, "Teach it")
        taught = answer(page, 8, "power|electric|outage")
        with rerun(page):
            page.keyboard.press("u")
        expect(page.locator(".asked .post-text")).to_have_text(taught.pop()[0])
        view(page, "Check")
        checked = answer(page, 20, "power|electric|outage")
        expect(page.get_by_text("Corrected share")).to_be_visible()
        findings = page.locator(".sentence").all_inner_texts()

    model = opened(tmp_path)
    assert model.info["posts"] == storm
    assert (labels_of(model, False), labels_of(model, True)) == (taught, checked)
    with start_server(SERVER) as url:
        page.goto(url + "/themes")
        expect(page.locator(".open-model")).to_contain_text(f"Storm{storm:,} posts")
        size = f"Power holds {model.themes()['posts'][0]:,} posts. Corrected"
        expect(page.locator(".sentence").first).to_contain_text(size)
        expect(page.get_by_text("Taught by 7 labels")).to_be_visible()
        view(page, "Check")
        expect(page.locator(".sentence")).to_have_text(findings)


def test_fast_and_held_keys_label_no_post_that_was_not_shown(page, start_server, themed_model, tmp_path):
    themed_model.with_theme("Snow").with_theme("Surf", "surf waves beach").save(tmp_path / "surf.stbtm")
    with start_server([*SERVER, tmp_path / "surf.stbtm"]) as url:
        page.goto(url + "/themes?themes-view=teach")
        expect(page.get_by_text("The theme holds")).to_be_visible()
        settle(page)
        page.get_by_role("combobox", name="Theme").click()
        with rerun(page):
            page.get_by_role("option", name="Surf").click()
        expect(page.locator(".asked")).to_be_focused()
        with rerun(page):
            page.keyboard.down("y")
        for _ in range(5):
            page.keyboard.down("y")  # as a held key repeats
        page.keyboard.up("y")
        with rerun(page):
            page.keyboard.press("n")
        assert [label for _, label in labels_of(opened(tmp_path), False)] == [True, False]

        page.evaluate("""() => {
          window.presses = [];
          const shown = () => document.querySelector(".asked .post-text").textContent;
          const record = (key) => presses.push([shown(), key.key == "y"]);
          window.addEventListener("keydown", record, true);
        }""")
        for key in "ynnyn" * 12:
            page.keyboard.press(key, delay=40)
        view(page, "Read")
        fast = labels_of(opened(tmp_path), False)[2:]
        assert fast and set(fast) <= set(map(tuple, page.evaluate("presses")))
