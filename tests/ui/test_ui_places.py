import json

import pandas as pd
import pytest
from crawling import controls_of
from made_up import THEMES, themed_posts, topic_of

import stbtm
from stbtm.charts.colors import NEUTRAL, topic_color
from stbtm.places import charts
from stbtm.ui.places import panel as place_panel


@pytest.fixture
def denver(themed_model):
    return themed_model.fit.corpus.places.table.query("name.str.contains('Denver')")["place"].iloc[0]


@pytest.fixture
def open_posts(workspace, tmp_path):
    def fit_and_open(posts):
        stbtm.fit(posts, topics=3, sweeps=20).save(tmp_path / "other.stbtm")
        with (tmp_path / "other.stbtm").open("rb") as file:
            workspace.add_model_file("other.stbtm", file)

    return fit_and_open


def view_of(app):
    return json.loads(app.get("deck_gl_json_chart")[0].proto.json)["initialViewState"]


@pytest.mark.parametrize(
    ("view", "legend"), [("share", "<b>Share</b>"), ("lift", "<b>Times the overall share</b>")]
)
@pytest.mark.parametrize("estimate", ["voices", "theta"])
def test_one_topics_map_has_a_legend_and_names_its_town(visit, html_of, themed_model, view, legend, estimate):
    page = html_of(visit("places", map=view, estimate=estimate, topic=str(topic_of(themed_model, "surf"))))
    assert legend in page
    assert "stands out most in <b><bdi>Honolulu" in page


def test_the_slider_chooses_the_day_of_the_posts(visit, html_of, denver):
    app = visit("places", map="spread", place=denver)
    app.select_slider(key="step-slider").set_value(5).run()
    page = html_of(app)
    day = app.select_slider(key="step-slider").options[5]
    assert page.count(f"<bdi>{day}, ") == page.count('class="post-text"') > 0


def test_a_word_lists_the_posts_that_hold_it(visit, html_of, denver):
    page = html_of(visit("places", place=denver, facet="words"))
    word = page.split("with “")[1].split("”")[0]
    texts = [part.split("<")[0].split() for part in page.split('dir="auto">')[1:]]
    assert word in THEMES["snow"].split()
    assert texts and all(word in text for text in texts)


def test_picking_a_place_moves_the_map_there_and_a_button_moves_it_back(visit, denver, themed_model):
    elsewhere = themed_model.fit.corpus.places.table.query("place != @denver")["place"].iloc[0]
    app = visit("places", place=elsewhere)
    whole = view_of(app)
    app.selectbox(key="place-picker").set_value(denver).run()
    assert view_of(app)["latitude"] == pytest.approx(39.74, abs=0.2)
    assert view_of(app)["transitionDuration"] != whole["transitionDuration"]
    next(button for button in app.button if "whole area" in button.label).click().run()
    assert view_of(app) == whole


def test_many_places_are_searched_and_not_all_listed(visit, monkeypatch):
    monkeypatch.setattr(place_panel, "MOST_OPTIONS", 1)
    app = visit("places")
    assert len(app.selectbox(key="place-picker").options) <= 2
    for town in ("Denver", "Honolulu", "Chicago"):
        app.text_input(key="place-search").set_value(town.lower()).run()
        assert town in app.selectbox(key="place-picker").options[0]
    assert not app.text_input(key="place-search").set_value("(").run().exception


def test_names_without_coordinates_are_ranked_as_plain_text(open_posts, visit, html_of):
    posts = themed_posts()
    open_posts(posts[["user", "text", "time"]].assign(place="<i>" + posts["theme"]))
    for view, facet in [("leading", "behaviors"), ("lift", "words"), ("spread", "topics")]:
        app = visit("places", map=view, facet=facet)
        ticks = json.loads(app.get("plotly_chart")[int(view == "spread")].proto.spec)["layout"]["yaxis"][
            "ticktext"
        ]
        assert ticks[0].removeprefix("<b>").startswith("&lt;i&gt;")
        assert "<i>" not in html_of(app)
        assert not app.get("deck_gl_json_chart")


def test_without_times_and_authors_there_is_no_slider_and_no_drivers(open_posts, visit):
    open_posts(themed_posts()[["text", "lat", "lon"]])
    app = visit("places", map="spread")
    assert not app.select_slider
    assert [section.label for section in app.expander] == ["The places as a ranked list"]


@pytest.mark.parametrize(("section", "words"), [("ties", '"Author"'), ("ranking", "Honolulu")])
def test_the_sections_below_the_map_are_drawn_when_opened(visit, section, words):
    app = visit("places")
    assert len(app.get("plotly_chart")) == 1
    set_open, _ = controls_of(app)["expander", section]  # as the search for leaks opens it
    set_open(True)
    _, opened = app.run().get("plotly_chart")
    assert words in opened.proto.spec


def test_a_shared_copy_counts_posts_on_every_map(workspace, themed_model, tmp_path, visit, html_of):
    themed_model.shareable().save(tmp_path / "shared.stbtm")
    workspace.open_in_place(tmp_path / "shared.stbtm")
    for view in ("leading", "share", "spread"):
        app = visit("places", map=view)
        assert "author" not in (html_of(app) + app.get("deck_gl_json_chart")[0].proto.json).lower()


@pytest.mark.parametrize("present", ["0", "1"])
def test_the_page_counts_only_the_filters_places(visit, html_of, themed_model, present):
    two = json.dumps({"places": themed_model.leading_places()["place"][:2].tolist()})
    assert "come from 2 places" in html_of(visit("places", filter=two, present=present))
    assert " of 2 places" in html_of(visit("places", filter=two, present=present, map="spread"))


@pytest.mark.parametrize(("view", "legend"), [("leading", "Share"), ("lift", "Times the overall share")])
def test_choosing_a_topic_maps_it_at_once(visit, html_of, themed_model, view, legend):
    app = visit("places", map=view)
    assert (app.selectbox(key="topic-picker").value is None) == (view == "leading")
    page = html_of(app.selectbox(key="topic-picker").set_value(topic_of(themed_model, "surf")).run())
    assert f"<b>{legend}</b>" in page and "stands out most in <b><bdi>Honolulu" in page


def test_posts_without_a_place_are_counted(open_posts, visit, html_of):
    posts = themed_posts()
    posts.loc[posts.index[:37], ["lat", "lon"]] = None
    open_posts(posts)
    assert f"lack of a place: 37 of {len(posts):,} posts" in html_of(visit("places"))


def test_only_the_topics_that_matter_have_a_color(monkeypatch):
    monkeypatch.setattr(charts, "MOST_COLORS", 1)
    # Topic 1 leads in more places and by more, but among few authors.
    rows = pd.DataFrame({"topic": [0, 1, 1, 0], "authors": [900, 3, 4, 50], "lift": [2, 5, 5, 1.1]})
    rows = rows.assign(name="Town", share=0.3, posts=1000, all_posts=1000, topic_posts=300)
    painted = charts.painted_by_topic(rows, {0: "rain", 1: "snow"}, rows["lift"])
    assert painted["color"].tolist() == [topic_color(0), NEUTRAL, NEUTRAL, NEUTRAL]
    assert "snow" in painted["tooltip"][1] and painted["opacity"][1] > painted["opacity"][3]


def layers_of(app):
    layers = json.loads(app.get("deck_gl_json_chart")[0].proto.json)["layers"]
    return {layer["id"]: layer.get("data", []) for layer in layers}


@pytest.mark.parametrize("present", ["0", "1"])
@pytest.mark.parametrize(
    ("view", "facet"), [("leading", "words"), ("lift", "behaviors"), ("spread", "topics")]
)
def test_the_whole_page_follows_the_level(visit, html_of, view, facet, present):
    colorado = "Colorado, United States (state)"
    app = visit(
        "places", level="state", map=view, facet=facet, place=colorado, estimate="theta", present=present
    )
    assert colorado in {row["place"] for row in layers_of(app)["regions"]}
    assert layers_of(app)["marked-region"] and app.selectbox(key="place-picker").value == colorado
    if view != "spread":
        assert html_of(app).count("Denver") >= html_of(app).count('class="post-text"') > 0


def test_names_alone_are_mapped_as_regions_and_the_unknown_are_counted(open_posts, visit, html_of):
    posts = themed_posts()
    names = posts["theme"].map({"surf": "Miami, FL", "snow": "Florida, USA"}).fillna("my sofa")
    open_posts(posts[["user", "text"]].assign(place=names))
    app = visit("places", level="state")
    assert {row["place"] for row in layers_of(app)["regions"]} == {"Florida, United States (state)"}
    assert "come from 1 state." in html_of(app)
    assert f"lack of a state: {(names == 'my sofa').sum():,} of" in html_of(app)


def test_a_level_without_any_post_can_be_left(open_posts, visit):
    posts = themed_posts()
    open_posts(posts[["user", "text"]].assign(place="room " + posts["theme"]))
    app = visit("places", level="country")
    assert "both a country and a topic" in app.info[0].value
    assert app.button_group(key="level-switch").set_value("own").run().selectbox(key="place-picker")
