import pytest
from made_up import themed_posts

from stbtm.workspace.workspace import FIT, Workspace


def widget(widgets, label):
    return next(each for each in widgets if each.label.startswith(label))


def press(app, label):
    assert not widget(app.button, label).click().run().exception
    return app


def reopened(workspace):
    """The open model, as a restarted server finds it."""
    again = Workspace(workspace.folder)
    return again.model(again.opened())


def test_edits_outlive_a_restart_and_can_be_undone(workspace, visit, html_of):
    app = visit("topics", topic="0")
    widget(app.text_input, "Name").set_value("![x](http://localhost/x) <b>")
    press(app, "Rename")
    assert "0 · ![x](http://localhost/x) &lt;b&gt;" in html_of(visit("topics"))
    widget(app.selectbox, "Merge with").set_value(2).run()
    press(app, "Merge")
    assert reopened(workspace).topic_ids.tolist() == [0, 1]
    press(app, "Hide this topic")
    assert reopened(workspace).topic_ids.tolist() == [1]
    press(press(app, "Undo"), "Undo")
    assert reopened(workspace).topic_ids.tolist() == [0, 1, 2]
    assert reopened(workspace).labels[0] == "![x](http://localhost/x) <b>"


@pytest.mark.parametrize(
    "page", ["topics", "behavior", "bursts", "places", "locate", "people", "quality", "data"]
)
def test_every_page_follows_the_edits(workspace, visit, html_of, themed_model, page):
    workspace.edit(lambda model: model.merge([2, 0]).rename(2, "Mine").hide(1))
    shown = html_of(visit(page, topic="0"))
    assert not any(label in shown for label in themed_model.labels.values())


def test_a_refit_is_a_new_model_with_the_old_names(workspace, visit):
    workspace.edit(lambda model: model.rename(0, "Mine"))
    app = visit("topics")
    word = workspace.model(workspace.opened()).shown_words[0][0]
    widget(app.multiselect, "Words to leave out").set_value([word]).run()
    press(app, "Fit again")
    assert workspace.jobs.latest(FIT).wait(120)
    assert len(workspace.saved_models()) == 2
    assert "Mine" in reopened(workspace).labels.values()
    assert word not in reopened(workspace).fit.corpus.vocabulary.words


@pytest.mark.parametrize("page", ["topics", "behavior", "bursts", "places", "people"])
def test_a_filter_narrows_the_page_and_can_be_cleared(visit, html_of, page):
    app = visit(page)
    widget(app.selectbox, "A column").set_value("theme").run()
    assert not widget(app.multiselect, "Its values").set_value(["surf"]).run().exception
    assert f"Chosen: {(themed_posts()['theme'] == 'surf').sum()} posts" in html_of(app)
    assert "No post passes" in html_of(widget(app.multiselect, "Behaviors").set_value(["reply"]).run())
    assert "chosen" not in html_of(press(app, "Clear the filter"))


def test_a_filter_outlives_a_reload_even_on_a_page_that_ignores_it(visit, html_of):
    app = visit("topics")
    widget(app.selectbox, "A column").set_value("theme").run()
    widget(app.multiselect, "Its values").set_value(["surf"]).run()
    link = dict(app.switch_page("pages/quality.py").run().query_params)
    reloaded = visit("topics", **link)
    assert f"Chosen: {(themed_posts()['theme'] == 'surf').sum()} posts" in html_of(reloaded)
    assert widget(reloaded.multiselect, "Its values").value == ["surf"]


def test_a_link_filters_by_date(visit, html_of, themed_model):
    day = str(themed_model.fit.corpus.periods.starts[1].date())
    posts = themed_model.where(start=day, end=day).topic_posts.sum()
    assert f">Chosen: {posts} posts" in html_of(visit("topics", filter=f'{{"dates":["{day}","{day}"]}}'))


@pytest.mark.parametrize("text", ["{", "[1]", '{"dates":["May"]}', '{"places":1}'])
def test_a_damaged_filter_is_named_and_dropped(visit, html_of, text):
    app = visit("topics", filter=text)
    assert "damaged" in html_of(app) and "filter" not in app.query_params


def test_a_table_of_authors_is_kept_with_the_model(workspace, visit):
    widget(visit("data").file_uploader, "Authors").upload(
        "users.csv", b"user,party\nauthor1,A\nauthor2,B\n"
    ).run()
    assert reopened(workspace).fit.author_table["party"].count() == 2


def test_a_deleted_model_leaves_nothing_behind(workspace, visit):
    press(visit("data"), "Delete for good")
    assert workspace.opened() is None
    assert not list((workspace.folder / "models").iterdir())
