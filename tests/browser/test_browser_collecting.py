import re
import sys

from made_up import THEMES
from mastodon_stand_in import Server, serving
from playwright.sync_api import expect
from test_browser_journey import QUESTIONS, go_to, remember_connection, rerun, settle  # noqa: F401

from stbtm.workspace.workspace import Workspace


def click(page, role, name):
    with rerun(page):
        page.get_by_role(role, name=name).click()


def fill(page, name, text):
    page.get_by_role("textbox", name=name).fill(text)
    with rerun(page):
        page.keyboard.press("Tab")


def test_from_get_posts_to_topics_and_recommendations(page, serve, tmp_path, themed_file):
    Workspace(tmp_path / "home").open_in_place(themed_file)  # spares the demo's fit
    url = serve([sys.executable, "-m", "stbtm", "app", "--no-browser", "--port={port}"])
    with serving(Server(posts=300, authors=24)) as server:
        server.trouble = {3: 429, 9: "drop"}
        page.goto(f"{url}/data")
        page.locator("input[type=file]").nth(1).wait_for(state="attached")
        click(page, "tab", "Get posts")
        click(page, "radio", "Mastodon")
        click(page, "radio", "Accounts")
        fill(page, "Accounts", ", ".join(each["acct"] for each in server.accounts.values()))
        fill(page, "Server", server.url)
        page.get_by_role("button", name="Collect posts").click()
        expect(page.get_by_text(f"300 posts and {len(server.follows)} follows.")).to_be_visible()
    settle(page)
    page.get_by_role("button", name="Use these posts").click()
    expect(page.get_by_text("300 rows read")).to_be_visible()
    settle(page)
    page.get_by_role("button", name="Fit model").click()
    expect(page.locator(".open-model")).to_contain_text("Mastodon 24 accounts300 posts")

    go_to(page, "Topics", QUESTIONS["Topics"])
    words = page.locator(".post-text").first.inner_text().split()
    assert any(set(words[:-1]) <= set(theme.split()) for theme in THEMES.values()) and words[1:]

    page.goto(f"{url}/people?people=follow")
    expect(page.get_by_text(f"From a list of {len(server.follows)} follows.")).to_be_visible()
    advice = page.locator(".sentence").first
    expect(advice).to_contain_text("might follow @author")
    follower, followee = map(int, re.findall(r"@author(\d+)@", advice.inner_text())[:2])
    assert follower % 3 == followee % 3, "they should share a theme"
    assert (f"author{follower}", f"author{followee}") not in server.follows
