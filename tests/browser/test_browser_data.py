"""The main jobs of Data and Compare, with keys alone."""

import pandas as pd
from made_up import themed_posts
from playwright.sync_api import expect


def reach(page, control):
    """Tab, until the control has the focus."""
    expect(control).to_be_visible()
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    for _ in range(120):
        if control.evaluate("element => element === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab does not reach {control}")


def press(page, name):
    reach(page, page.get_by_role("button", name=name))
    page.keyboard.press("Enter")


def test_a_file_with_doubtful_dates_is_fitted_and_exported_by_keys(page, dashboard, tmp_path):
    posts = themed_posts(300)[["user", "text"]]
    posts["date"] = [f"{1 + row % 9:02}/02/2024 10:00" for row in range(len(posts))]
    posts.to_csv(tmp_path / "made up.csv", index=False)
    page.goto(dashboard() + "/data")
    another = page.get_by_role("button", name="Use another file")
    expect(page.get_by_text("The open model")).to_be_attached()
    if another.count():  # the server is shared
        press(page, "Use another file")
    expect(page.get_by_text("Posts: one or several")).to_be_visible()
    page.locator("input[type=file]").first.set_input_files(tmp_path / "made up.csv")

    expect(page.get_by_role("button", name="1 February")).to_be_in_viewport(ratio=1)
    expect(page.locator(".problem")).not_to_contain_text("day_first")
    press(page, "1 February")
    expect(page.get_by_text("300 rows read")).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("button", name="Fit model")).to_be_in_viewport(ratio=1)
    press(page, "Fit model")
    expect(page.get_by_text("Fitted and saved")).to_be_visible()
    press(page, "Use another file")

    reach(page, page.get_by_role("tab", name="Your files"))
    page.keyboard.press("End")
    page.keyboard.press("Enter")
    press(page, "Make the table")
    with page.expect_download() as download:
        press(page, "Save the table")
    times = pd.read_csv(download.value.path())["time"]
    assert len(times) == 300 and times.str.startswith("2024-02-").all()


def test_a_comparison_is_changed_by_keys(page, dashboard):
    page.goto(dashboard() + "/compare")
    expect(page.locator(".js-plotly-plot")).to_be_visible()
    reach(page, page.get_by_role("combobox", name="Grouping", exact=True))
    page.keyboard.press("ControlOrMeta+A")
    page.keyboard.type("Behavior")
    expect(page.get_by_role("option")).to_have_count(1)
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.get_by_text("share of posts by behavior")).to_be_visible()
    with page.expect_download() as download:
        press(page, "Download the table")
    assert "behavior" in pd.read_csv(download.value.path())
