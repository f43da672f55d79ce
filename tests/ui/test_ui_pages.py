import pytest
from made_up import THEMES, themed_posts, topic_of

import stbtm
from stbtm.ui.navigation import PAGES


def open_model_of(workspace, posts, folder):
    stbtm.fit(posts, topics=3, sweeps=20).save(folder / "other.stbtm")
    with (folder / "other.stbtm").open("rb") as file:
        workspace.add_model_file("other.stbtm", file)


@pytest.mark.parametrize("page", PAGES)
def test_every_page_calls_the_demo_synthetic(page, workspace, visit, html_of, demo_model):
    workspace.open(None)
    assert "Synthetic data" in html_of(visit(page))


def test_a_users_own_model_is_not_called_synthetic(visit, html_of):
    page = html_of(visit("topics"))
    assert "Synthetic data" not in page and "(synthetic)" not in page


def test_the_url_chooses_the_topic_whose_posts_are_shown(visit, html_of, themed_model):
    page = html_of(visit("topics", topic="2"))
    assert themed_model.typical_posts(2)["text"].iloc[0] in page
    assert themed_model.typical_posts(0)["text"].iloc[0] not in page


def test_an_unknown_topic_in_the_url_shows_the_first(visit):
    assert visit("topics", topic="99").selectbox(key="topic-picker").value == 0


def test_the_chosen_topic_follows_to_another_page_and_its_url(visit):
    app = visit("topics")
    app.selectbox(key="topic-picker").set_value(1).run()
    app.query_params.clear()
    app.switch_page("pages/bursts.py").run()
    assert app.selectbox(key="topic-picker").value == 1
    assert app.query_params["topic"] in ("1", ["1"])


def test_behavior_opens_on_the_topic_of_replies(visit, themed_model):
    app = visit("behavior")
    assert app.selectbox(key="topic-picker").value == topic_of(themed_model, "food")
    assert app.selectbox(key="behavior-picker").value == "reply"


def test_locate_names_the_town_of_a_typed_theme(visit, html_of):
    app = visit("locate")
    app.text_input[0].set_value(THEMES["snow"])
    app.button[0].click().run()
    assert "Most likely <b><bdi>Denver" in html_of(app)


def test_pages_say_which_dimension_is_missing(workspace, visit, tmp_path):
    open_model_of(workspace, themed_posts()[["text"]], tmp_path)
    lacks = {"behavior": "same behavior", "bursts": "no times", "places": "no places", "locate": "no places"}
    for page, words in lacks.items():
        assert words in visit(page).info[0].value
    assert not visit("topics").info
    visit("data")


def test_places_without_coordinates_are_listed_without_a_map(workspace, visit, tmp_path):
    open_model_of(
        workspace, themed_posts()[["user", "text", "theme"]].rename(columns={"theme": "place"}), tmp_path
    )
    app = visit("places")
    assert sorted(app.selectbox(key="place-picker").options) == sorted(THEMES)
    assert "no map" in app.info[0].value
    assert "no map" in visit("locate").info[0].value
