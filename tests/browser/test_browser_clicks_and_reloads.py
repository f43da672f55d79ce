import io

import pytest
from made_up import themed_posts
from playwright.sync_api import expect

from stbtm.workspace.workspace import Workspace


@pytest.mark.parametrize("redrawn", [False, True], ids=["before the redraw", "after the redraw"])
def test_a_double_click_makes_one_edit(page, dashboard, shared_server, redrawn):
    url, workspace = dashboard(), shared_server[1]
    headline = page.locator(".sentence").first

    def double_click(name, outcome):
        page.get_by_role("button", name=name).hover()
        for count in (1, 2):
            page.mouse.down(click_count=count)
            page.mouse.up(click_count=count)
            if redrawn:
                expect(headline).to_contain_text(outcome)
            page.wait_for_timeout(1000 if redrawn or count == 2 else 120)
        expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
        return [edit.action for edit in Workspace(workspace.folder).model(workspace.opened()).edits.steps]

    try:
        page.goto(url + "/?topic=1")
        page.get_by_role("button", name="Edit").click()
        name = page.get_by_role("textbox", name="Name", exact=True)
        name.fill("Mine")
        name.press("Enter")
        expect(page.get_by_role("button", name="Undo")).to_be_enabled()
        page.get_by_role("button", name="Rename").click()
        assert double_click("Hide this topic", "2 topics") == ["rename", "hide"]
        assert double_click("Undo", "3 topics") == ["rename"]
    finally:
        workspace.delete(workspace.opened())


def test_a_column_that_was_left_out_stays_out_after_a_reload(page, dashboard, shared_server, at_rest):
    url, workspace = dashboard(), shared_server[1]
    workspace.keep_uploads([("mine.csv", io.BytesIO(themed_posts().to_csv(index=False).encode()))])
    try:
        page.goto(url + "/data")
        expect(page.get_by_text("900 rows read")).to_be_visible()
        at_rest()
        page.get_by_role("combobox", name="Author").click()
        page.get_by_role("option", name="(none)").click()
        for _ in range(2):
            at_rest()
            page.get_by_role("tab", name="Authors").click()
            expect(page.get_by_text("No post has an author.")).to_be_visible()
            page.reload()
    finally:
        workspace.remove_uploads()
