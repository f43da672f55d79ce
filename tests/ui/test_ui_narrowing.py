import json

import pytest

from stbtm.workspace.workspace import FIT


def link(app):
    text = app.query_params["filter"]
    return text if isinstance(text, str) else text[0]


def press(app, label):
    return next(button for button in app.button if button.label == label).click().run()


def test_a_search_becomes_the_filter_and_then_a_model(workspace, visit, html_of, themed_model):
    query, parent = "pizz* OR snow", workspace.opened()
    posts = len(themed_model.where(search=query).posts)
    app = visit("topics", **{"topics-view": "search", "words": query})
    assert len(app.get("plotly_chart")) == 2 and app.get("deck_gl_json_chart")
    assert f"Chosen: {posts:,} posts" in html_of(press(app, "Use as filter"))
    assert json.loads(link(app)) == {"search": [query]}
    app.text_input(key=f"chosen-name-{parent.id}").set_value("Two things")
    app.number_input[0].set_value(2)
    press(app, "Fit")
    assert workspace.jobs.latest(FIT).wait(120)
    assert "Chosen:" not in html_of(app.run()) and "filter" not in app.query_params
    new = workspace.opened()
    assert (new.name, new.posts, new.topics) == ("Two things", posts, 2)
    assert f"chosen from the model “{parent.name}”" in html_of(visit("data"))
    assert parent.name not in html_of(visit("data", present="1"))


def test_posts_are_left_out_by_topic_and_account(visit, html_of, themed_model):
    app = visit("behavior")
    app.multiselect(key="filter-not-topics").set_value(["1"]).run()
    app.multiselect(key="filter-not-users").set_value(["author41"]).run()
    left = themed_model.where(exclude={"topics": 1}).where(exclude={"users": "author41"})
    assert f"Chosen: {len(left.posts):,} posts" in html_of(visit("topics", filter=link(app)))


def test_while_presenting_neither_the_page_nor_the_link_names_an_account(visit, html_of, themed_model):
    parts = {"users": ["author41", "author5"], "not-search": ["pizza"]}
    app = visit("topics", filter=json.dumps(parts), present="1")
    left = themed_model.where(users=parts["users"], exclude={"search": "pizza"})
    app = visit("topics", filter=link(app), present="1")
    users = app.multiselect(key="filter-users")
    assert f"Chosen: {len(left.posts)} posts" in html_of(app)
    assert not any(name in html_of(app) + link(app) + str(users.options) for name in parts["users"])
    users.set_value(users.value[:1]).run()
    app.toggle(key="present-switch").set_value(False).run()
    assert json.loads(link(app)) == parts | {"users": ["author41"]}


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"topics": ["77"]}, "no longer there"),
        ({"not-theme": ["Gone"]}, "no longer there"),
        ({"topics": ["x"]}, "damaged"),
    ],
)
def test_a_filter_that_cannot_be_met_is_explained(visit, html_of, parts, message):
    assert message in html_of(visit("topics", filter=json.dumps(parts)))


def test_presenting_never_places_an_account(visit, html_of, themed_model):
    parts = {"users": ["author41"], "places": [themed_model.fit.corpus.places.table["name"][0]]}
    assert "but not both" in html_of(visit("topics", filter=json.dumps(parts), present="1"))


def test_a_fit_of_chosen_posts_that_broke_off_can_be_resumed(workspace, visit, html_of, themed_model):
    where = {"search": "pizza OR snow", "exclude": [{"users": ["author41"]}]}
    workspace.fit_memory = 1e-9
    assert workspace.start_refit(where=where, counting="all", topics=2).wait(120)
    workspace.fit_memory = None
    app = visit("data")
    assert "2 topics from the posts of a filter" in html_of(app)
    press(app, "Resume")
    assert workspace.jobs.latest(FIT).wait(120)
    info = workspace.model(workspace.opened()).info
    assert (info["posts"], info["counting"]) == (len(themed_model.where(**where).posts), "all")
