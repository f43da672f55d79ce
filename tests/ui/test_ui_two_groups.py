import pandas as pd
import pytest
from made_up import themed_posts, topic_of
from test_ui_pages import open_model_of

import stbtm


def view(visit, **query):
    return visit("compare", **{"compare-view": "groups"}, **query)


def test_comparing_behaviors_finds_the_topic_of_replies(visit, html_of, themed_model):
    food = str(topic_of(themed_model, "food"))
    assert "+100.0 points" in html_of(view(visit, by="behavior", first="reply", topic=food))


@pytest.mark.parametrize("by", ["period", "place"])
def test_groups_are_compared_with_intervals(by, visit, html_of):
    assert "95% interval " in html_of(view(visit, by=by))


def test_compare_names_only_dates_that_pass_the_filter(visit, html_of):
    app = view(visit, by="period", filter='{"dates":["2024-03-05","2024-03-08"]}')
    assert app.selectbox(key="first-from-picker").options == [f"{day} Mar 2024" for day in (5, 6, 7, 8)]
    assert "5 Mar 2024 to 6 Mar 2024" in html_of(app) and "7 Mar 2024 to 8 Mar 2024" in html_of(app)


def test_compare_offers_only_groups_that_pass_the_filter(visit):
    app = view(visit, filter='{"behaviors":["reply"]}')
    assert "By behavior" not in app.selectbox(key="by-picker").options


def test_a_column_of_the_users_is_not_compared_while_presenting(workspace, visit, html_of, tmp_path):
    open_model_of(workspace, themed_posts().assign(account=["id-alpha", "id-beta"] * 450), tmp_path)
    assert "id-alpha" in html_of(view(visit, by="column:account"))
    app = view(visit, by="column:account", present="1")
    assert "id-alpha" not in html_of(app) + str([box.options for box in app.selectbox])


def test_posts_of_a_compared_place_name_no_author_while_presenting(visit, html_of):
    assert "<bdi>@" in html_of(view(visit, by="place"))
    page = html_of(view(visit, by="place", present="1"))
    assert "post-text" in page and "<bdi>@" not in page


def test_a_shared_model_is_mapped_and_compared_without_authors(workspace, visit, html_of):
    workspace.update(lambda model: model.shareable())
    assert "Most similar" in html_of(visit("topics", **{"topics-view": "map"}))
    page = html_of(view(visit))
    assert "no intervals" in page and "95%" not in page and " authors" not in page


def test_the_page_says_when_only_the_authors_of_both_periods_are_compared(
    workspace, visit, html_of, tmp_path
):
    posts = themed_posts(1800)
    late = posts[posts["time"] >= "2024-03-11"]
    posts = pd.concat([posts, *(late.assign(user=new + late["user"]) for new in "ab")], ignore_index=True)
    stbtm.fit(posts, topics=3, sweeps=10, timezone="UTC", keep_repeats=True).save(tmp_path / "grown.stbtm")
    workspace.open_in_place(tmp_path / "grown.stbtm")
    assert "so only the 60 who wrote in both" in html_of(view(visit, by="period"))


def test_bare_texts_have_no_groups(workspace, visit, html_of, tmp_path):
    open_model_of(workspace, themed_posts()[["text"]], tmp_path)
    assert "no groups" in html_of(view(visit))
