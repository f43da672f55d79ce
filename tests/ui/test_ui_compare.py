import json
import re
from datetime import date
from html import unescape

import pandas as pd
import pytest
from made_up import themed_posts, topic_of
from test_ui_pages import open_model_of

import stbtm
from stbtm.ui.choices import subject_id

VIEWS = ("shares", "groups", "effects", "wording", "averages")


@pytest.fixture(scope="module")
def posts():
    """Synthetic. Surfers are Green, and posts on food get the likes. Only the Blue say "yummy" of food."""
    posts = themed_posts().rename(columns={"theme": "subject"})
    is_green, is_food = posts["lat"] < 30, posts["subject"] == "food"
    posts.loc[is_food & ~is_green, "text"] += " yummy"
    return posts.assign(
        party=is_green.map({True: "Green", False: "Blue"}), likes=posts.index % 20 + 50 * is_food
    )


@pytest.fixture(scope="module")
def model(posts):
    model = stbtm.fit(posts.drop(columns="subject"), topics=3, sweeps=50, timezone="UTC").counting("all")
    return model.with_theme("Waves", search="waves")


@pytest.fixture(scope="module")
def themed_file(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("parties") / "parties.stbtm"
    model.save(path)
    return path


def view(visit, name, **query):
    return visit("compare", **{"compare-view": name}, **query)


def finding(app):
    first = next(each.proto.body for each in app.get("html") if 'class="sentence"' in each.proto.body)
    return unescape(re.sub("<[^>]*>", "", first))


def table_of(app):
    return app.dataframe[0].value


def reloaded(visit, app):
    return visit("compare", **{name: "".join(value) for name, value in app.query_params.items()})


@pytest.mark.parametrize("name", VIEWS)
def test_each_view_opens_on_a_finding_and_a_figure(name, visit, html_of):
    app = view(visit, name)
    assert finding(app).endswith((".", ". ")) and "nan" not in finding(app)
    assert app.get("plotly_chart") and 'class="problem"' not in html_of(app)


@pytest.mark.parametrize("name", ["shares", "averages"])
def test_every_grouping_is_drawn(name, visit, html_of):
    prefix = "averages-" * (name == "averages")
    for first, second in [
        ("phase", "party"),
        ("state", "-"),
        ("party", "phase"),
        ("city", "week"),
        ("behavior", "-"),
    ]:
        app = view(visit, name, **{f"{prefix}grouping": first, f"{prefix}second-grouping": second})
        assert 'class="problem"' not in html_of(app)
        assert {first, second} - {"-"} <= set(table_of(app))


def test_the_sentence_gives_the_shares_that_pandas_counts(visit, posts, model):
    surf = topic_of(model, "surf")
    app = view(visit, "shares", grouping="party", subjects=json.dumps([str(surf)]))
    share = (posts["subject"] == "surf").groupby(posts["party"]).mean()
    assert f"is {share['Green']:.0%} of the counted posts in Green" in finding(app)
    assert f"against {share['Blue']:.1%} in Blue" in finding(app)
    assert table_of(app).set_index("party")["share"].to_dict() == pytest.approx(share.to_dict())


def test_a_theme_is_compared_beside_a_topic(visit):
    app = view(visit, "shares", grouping="party")
    app.multiselect(key="subjects-picker").select("Theme: Waves").select("0").run()
    assert set(table_of(reloaded(visit, app))["topic"]) == {"Waves", "0"}


def test_stretches_are_named_and_cut_and_outlast_a_reload(visit, posts):
    app = view(visit, "shares", grouping="phase")
    for at, name in enumerate(["Before", "<b>During</b>", "After"]):
        app.text_input(key=f"stretch-name-{at}").set_value(name)
    app.date_input(key="stretch-day-1").set_value(date(2024, 3, 4)).run()
    app.date_input(key="stretch-day-2").set_value(date(2024, 3, 6)).run()
    totals = table_of(reloaded(visit, app)).groupby("phase", sort=False)["total"].first()
    day = posts["time"].dt.day
    assert totals.to_dict() == {
        "Before": (day < 4).sum(),
        "<b>During</b>": day.isin([4, 5]).sum(),
        "After": (day > 5).sum(),
    }
    assert table_of(app.button(key="add-stretch").click().run())["phase"].nunique() == 4


def test_stretches_with_one_start_are_explained_and_can_be_mended(visit, html_of):
    app = view(
        visit, "shares", grouping="phase", stretches='[["",null],["A","2024-03-04"],["B","2024-03-04"]]'
    )
    assert "same first day" in html_of(app)
    assert table_of(app.button(key="remove-stretch-2").click().run())["phase"].nunique() == 2


@pytest.mark.parametrize(
    "kept", ["[[", "3", "[3]", '[["a", "soon"]]', '[[{}, {"a": 1}]]', '[["", "0001-01-01"]]']
)
def test_a_damaged_link_opens_the_defaults(kept, visit):
    app = view(visit, "shares", grouping="phase", stretches=kept, subjects=kept.replace("3", "33"))
    assert table_of(app)["phase"].nunique() == 3


def test_an_event_is_marked(visit):
    app = view(visit, "shares").button(key="add-event").click().run()
    app.text_input(key="event-name-0").set_value("landfall").run()
    assert "landfall" in reloaded(visit, app).get("plotly_chart")[0].proto.spec


def test_effects_open_on_the_party_with_time_held_equal(visit, model):
    app = view(visit, "effects")
    expected = model.effects("party", controls=["week"])
    assert table_of(app)["estimate"].tolist() == pytest.approx(expected["estimate"].tolist())
    assert (
        f"{100 * expected['estimate'].max():.1f} points higher for Green than for Blue, with week held equal"
        in finding(app)
    )
    assert "lower for Blue than for Green" in finding(
        app.selectbox(key="reference-picker").set_value("Green").run()
    )


@pytest.mark.parametrize(
    "query",
    [
        {"interaction": "week"},
        {"interaction": "phase"},
        {"interaction": "likes"},
        {"trait": "likes"},
        {"trait": "phase"},
    ],
    ids=str,
)
def test_effects_of_numbers_stretches_and_interactions(query, visit, html_of):
    app = view(visit, "effects", **query)
    assert 'class="problem"' not in html_of(app) and finding(app) and app.get("plotly_chart")


def test_wording_names_the_planted_word(visit, model):
    app = view(visit, "wording", subject=str(topic_of(model, "food")))
    assert re.search("the words? “yummy”[^;]* typical of Blue", finding(app))


def test_averages_name_the_topic_with_most_likes(visit, model, posts):
    likes = posts["likes"][posts["subject"] == "food"].mean()
    assert f"{model.labels[topic_of(model, 'food')]} averages {likes:.1f} for likes" in finding(
        view(visit, "averages")
    )


@pytest.mark.parametrize("name", VIEWS)
def test_presenting_offers_no_column_of_the_users(name, visit):
    app = view(visit, name, present="1", grouping="party", trait="party", by="column:party")
    shown = [str(node.proto) for node in app.main if hasattr(node, "proto")] + [
        each.value.to_csv() for each in app.dataframe
    ]
    assert not re.search("Green|Blue", "".join(shown))


@pytest.mark.parametrize("name", ["shares", "effects", "averages"])
def test_without_columns_the_page_says_how_to_add_them(name, workspace, visit, tmp_path):
    open_model_of(workspace, themed_posts()[["user", "text"]], tmp_path)
    assert "Add a table of authors" in view(visit, name).info[0].value


@pytest.mark.parametrize("name", ["shares", "effects"])
def test_a_shared_copy_is_compared_without_intervals(name, workspace, visit):
    workspace.update(lambda model: model.shareable())
    app = view(visit, name)
    assert "95%" not in finding(app) and pd.isna(table_of(app)["low"]).all()


@pytest.mark.parametrize("name", ["shares", "effects", "wording"])
def test_presenting_masks_a_chosen_themes_name(name, workspace, visit):
    workspace.update(lambda model: model.with_theme("bullshit waves", search="waves"))
    key = subject_id("bullshit waves")
    app = view(visit, name, present="1", subject=key, subjects=json.dumps([key, "0"]), by="period")
    shown = [str(node.proto) for node in app.main if hasattr(node, "proto")]
    assert "waves" in table_of(app).to_csv() + finding(app)
    assert "bullshit" not in "".join(shown) + table_of(app).to_csv()
