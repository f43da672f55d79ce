import pytest
from made_up import themed_posts

from stbtm.workspace.workspace import AUDIT


def uploaded(visit, workspace, **files):
    app = visit("data")
    box = next(each for each in app.file_uploader if each.label.startswith("Posts"))
    box.set_value([(f"{name}.csv", content.encode(), "text/csv") for name, content in files.items()]).run()
    return settled(app, workspace)


def settled(app, workspace):
    assert workspace.jobs.latest(AUDIT).wait(60)
    assert not app.run().exception
    return app


def test_several_files_are_read_as_one_without_their_duplicates(visit, workspace, html_of):
    posts = themed_posts(100).assign(id=range(10**12, 10**12 + 100))
    app = uploaded(
        visit, workspace, first=posts[:60].to_csv(index=False), second=posts[50:].to_csv(index=False)
    )
    assert "100 posts, and 10 left out" in html_of(app)


@pytest.mark.parametrize("columns", [["text"], ["text", "user", "time", "lat", "lon"]])
def test_every_view_of_the_audit_draws(visit, workspace, columns):
    app = uploaded(visit, workspace, posts=themed_posts(100)[columns].to_csv(index=False))
    for view in ("Time", "Map", "Behavior", "Authors", "Repeats", "Shared coordinates"):
        app.session_state["audit-view"] = view
        assert not app.run().exception
        assert len(next(tab for tab in app.tabs if tab.label == view).children) > 0


def test_the_page_asks_whether_the_day_comes_first(visit, workspace):
    app = uploaded(visit, workspace, posts="text,date\nbig waves,01/02/2024\nbig snow,03/02/2024\n")
    assert "Fit model" not in [button.label for button in app.button]
    next(button for button in app.button if button.label == "1 February").click().run()
    settled(app, workspace)
    assert str(workspace.jobs.latest(AUDIT).result.over_time["time"][0].date()) == "2024-02-01"
