import re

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


def test_views_of_bare_texts_say_what_is_missing(workspace, visit, html_of, tmp_path):
    open_model_of(workspace, themed_posts()[["text"]], tmp_path)
    page = html_of(view(visit, "one"))
    assert all(lack in page for lack in ("no times", "no places", "no authors"))


def test_counts_mention_the_posts_without_a_topic(workspace, visit, html_of, themed_model):
    workspace.edit(lambda model: model.hide(topic_of(model, "surf")))
    posts = themed_posts()
    assert f"900 posts, {(posts['theme'] != 'surf').sum()} counted" in html_of(view(visit, "all"))
    plain = posts["theme"][posts["behavior"] == "post"]
    page = html_of(visit("compare", **{"compare-view": "groups"}, by="behavior", first="post"))
    assert f"{len(plain)} posts, {(plain == 'snow').sum()} counted" in page


@pytest.mark.parametrize("name", ["all", "map", "one"])
def test_a_topic_without_posts_is_drawn(visit, html_of, themed_model, name):
    app = view(visit, name, topic=str(topic_of(themed_model, "surf")), filter='{"behaviors":["reply"]}')
    assert "nan%" not in html_of(app) and (name == "map" or "no posts" in html_of(app).lower())


def test_lines_that_only_make_room_are_not_shown():
    assert without_empty_lines("Easter\n.\n.\n\n \u2063\n#easter\n- one") == "Easter\n#easter\n- one"


@pytest.mark.parametrize("shared", [False, True])
def test_the_list_says_why_posts_are_not_counted(shared, workspace, visit, html_of, tmp_path):
    posts = themed_posts(300)
    copies = posts[posts["theme"] == "snow"].head(1).loc[lambda first: first.index.repeat(9)]
    posts = pd.concat([posts, copies, posts.head(4).assign(text="!!")], ignore_index=True)
    model = stbtm.fit(posts, topics=3, sweeps=20)
    model = model.hide(topic_of(model, "surf"))
    (model.shareable() if shared else model).save(tmp_path / "m.stbtm")
    workspace.open_in_place(tmp_path / "m.stbtm")
    said = re.search(r"Not counted: ([^.]*)\.", html_of(view(visit, "all")))
    table = model.post_topics()
    repeats = (table["topic"].notna() & ~table["counted"]).sum()
    hidden = (table["set_aside"] == "its topic is hidden").sum()
    assert repeats and hidden
    in_hidden = "" if shared else f", {hidden} in hidden topics"  # a shared copy does not hold those
    assert said[1] == f"{repeats} repeating other posts, 4 with no usable word{in_hidden}"
