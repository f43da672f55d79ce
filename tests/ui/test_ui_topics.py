import pandas as pd
import pytest
from made_up import themed_posts, topic_of
from test_ui_pages import open_model_of

import stbtm
from stbtm.ui.post_list import marked_text, without_empty_lines


def view(visit, name, **query):
    return visit("topics", **{"topics-view": name}, **query)


def test_marks_leave_the_rest_of_a_post_as_text():
    marked = marked_text("<b>Surf</b> & cooool http://x.org/surf", ["surf", "cool"])
    assert marked == "&lt;b&gt;<mark>Surf</mark>&lt;/b&gt; &amp; <mark>cooool</mark> http://x.org/surf"


def test_the_relevance_is_kept_in_the_url(visit):
    app = view(visit, "map", relevance="0.2")
    assert app.select_slider[0].value == 0.2
    assert app.select_slider[0].set_value(1.0).run().query_params["relevance"] in ("1.0", ["1.0"])


def test_drawing_again_shows_other_marked_posts(visit, html_of):
    app = view(visit, "one", posts="random")
    before = html_of(app)
    next(button for button in app.button if button.label == "Draw again").click().run()
    assert "<mark>" in before and html_of(app) != before


def test_search_opens_the_topic_that_holds_the_word(visit, html_of, themed_model):
    app = view(visit, "search")
    app.text_input(key="search-words").set_value("pizza").run()
    assert app.selectbox(key="topic-picker").value == topic_of(themed_model, "food")
    assert "<mark>pizza</mark>" in html_of(app)


def test_a_malformed_search_is_explained(visit, html_of):
    assert "OR needs" in html_of(view(visit, "search", words="zebra OR"))


def test_comparing_behaviors_finds_the_topic_of_replies(visit, html_of, themed_model):
    food = str(topic_of(themed_model, "food"))
    assert "+100.0 points" in html_of(view(visit, "compare", by="behavior", first="reply", topic=food))


@pytest.mark.parametrize("by", ["period", "place"])
def test_groups_are_compared_with_intervals(by, visit, html_of):
    assert "95% interval " in html_of(view(visit, "compare", by=by))


def test_views_of_bare_texts_say_what_is_missing(workspace, visit, html_of, tmp_path):
    open_model_of(workspace, themed_posts()[["text"]], tmp_path)
    page = html_of(view(visit, "one"))
    assert all(lack in page for lack in ("no times", "no places", "no authors"))
    assert "no groups" in html_of(view(visit, "compare"))


def test_compare_names_only_dates_that_pass_the_filter(visit, html_of):
    app = view(visit, "compare", by="period", filter='{"dates":["2024-03-05","2024-03-08"]}')
    assert app.selectbox(key="first-from-picker").options == [f"{day} Mar 2024" for day in (5, 6, 7, 8)]
    assert "5 Mar 2024 to 6 Mar 2024" in html_of(app) and "7 Mar 2024 to 8 Mar 2024" in html_of(app)


def test_compare_offers_only_groups_that_pass_the_filter(visit):
    app = view(visit, "compare", filter='{"behaviors":["reply"]}')
    assert "By behavior" not in app.selectbox(key="by-picker").options


def test_a_column_of_the_users_is_not_compared_while_presenting(workspace, visit, html_of, tmp_path):
    open_model_of(workspace, themed_posts().assign(account=["id-alpha", "id-beta"] * 450), tmp_path)
    assert "id-alpha" in html_of(view(visit, "compare", by="column:account"))
    app = view(visit, "compare", by="column:account", present="1")
    assert "id-alpha" not in html_of(app) + str([box.options for box in app.selectbox])


def test_posts_of_a_compared_place_name_no_author_while_presenting(visit, html_of):
    assert "<bdi>@" in html_of(view(visit, "compare", by="place"))
    page = html_of(view(visit, "compare", by="place", present="1"))
    assert "post-text" in page and "<bdi>@" not in page


def test_counts_mention_the_posts_without_a_topic(workspace, visit, html_of, themed_model):
    workspace.edit(lambda model: model.hide(topic_of(model, "surf")))
    posts = themed_posts()
    assert f"900 posts, {(posts['theme'] != 'surf').sum()} counted" in html_of(view(visit, "all"))
    plain = posts["theme"][posts["behavior"] == "post"]
    page = html_of(view(visit, "compare", by="behavior", first="post"))
    assert f"{len(plain)} posts, {(plain == 'snow').sum()} counted" in page


@pytest.mark.parametrize("name", ["all", "map", "one"])
def test_a_topic_without_posts_is_drawn(visit, html_of, themed_model, name):
    app = view(visit, name, topic=str(topic_of(themed_model, "surf")), filter='{"behaviors":["reply"]}')
    assert "nan%" not in html_of(app) and (name == "map" or "no posts" in html_of(app).lower())


def test_a_shared_model_is_mapped_and_compared_without_authors(workspace, visit, html_of):
    workspace.update(lambda model: model.shareable())
    assert "Most similar" in html_of(view(visit, "map"))
    page = html_of(view(visit, "compare"))
    assert "no intervals" in page and "95%" not in page and " authors" not in page


def test_the_page_says_when_only_the_authors_of_both_periods_are_compared(
    workspace, visit, html_of, tmp_path
):
    posts = themed_posts(1800)
    late = posts[posts["time"] >= "2024-03-11"]
    posts = pd.concat([posts, *(late.assign(user=new + late["user"]) for new in "ab")], ignore_index=True)
    stbtm.fit(posts, topics=3, sweeps=10, timezone="UTC", keep_repeats=True).save(tmp_path / "grown.stbtm")
    workspace.open_in_place(tmp_path / "grown.stbtm")
    assert "so only the 60 who wrote in both" in html_of(view(visit, "compare", by="period"))


def test_lines_that_only_make_room_are_not_shown():
    assert without_empty_lines("Easter\n.\n.\n\n \u2063\n#easter\n- one") == "Easter\n#easter\n- one"
