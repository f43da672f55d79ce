import json
import time

import numpy as np
import pytest
from made_up import themed_posts, topic_of

import stbtm


def chart_of(app):
    return json.loads(app.get("plotly_chart")[0].proto.spec)


def requested(app, result):
    """Press the view's button, and wait until the page says `result`."""
    next(button for button in app.button if button.proto.type == "primary").click().run()
    for _ in range(600):
        assert not app.run().exception
        if any(result in element.proto.body for element in app.get("html")):
            return app
        time.sleep(0.1)
    pytest.fail(f"the page never said {result!r}")


def test_two_behaviors_get_an_axis_and_the_absent_are_named(visit, html_of):
    app = visit("behavior", **{"behavior-view": "space"})
    assert chart_of(app)["layout"]["xaxis"]["title"]["text"] == "Share of “reply”"
    assert "Retweet, mention: not in this data." in html_of(app)


def test_top_topics_lead_to_their_posts(visit, themed_model):
    app = visit("behavior", **{"behavior-view": "top"})
    replies = json.loads(app.get("plotly_chart")[1].proto.spec)
    assert replies["data"][-1]["customdata"][0] == [topic_of(themed_model, "food"), "reply"]


def test_own_kinds_are_plain_text_with_colours_of_their_own(workspace, visit, html_of, tmp_path):
    posts = themed_posts()
    posts["behavior"] = posts["theme"].map({"surf": "<i>like", "snow": "topic", "food": "entropy"})
    stbtm.fit(posts, topics=3, sweeps=20).save(tmp_path / "own.stbtm")
    with (tmp_path / "own.stbtm").open("rb") as file:
        workspace.add_model_file("own.stbtm", file)
    assert len({bar["marker"]["color"] for bar in chart_of(visit("behavior"))["data"][:3]}) == 3
    app = visit("behavior", **{"behavior-view": "space"})
    assert "<i>" not in json.dumps(chart_of(app)["layout"])
    corners = chart_of(app.toggle(key="papers-space").set_value(True).run())["layout"]["annotations"][:3]
    assert {each["text"] for each in corners} == {"<b>&lt;i&gt;like</b>", "<b>topic</b>", "<b>entropy</b>"}
    assert "<i>" not in html_of(visit("behavior", **{"behavior-view": "top"}))


def test_other_models_are_fitted_only_on_request(visit):
    app = visit("behavior", **{"behavior-view": "entropy"})
    assert not app.get("plotly_chart")
    names = [box["name"] for box in chart_of(requested(app, "mix behaviors least"))["data"]]
    assert names == ["LDA", "Twitter-LDA", "B-LDA", "Space-time<br>model"]


def test_the_papers_measures_are_one_step_back(visit, themed_model):
    app = visit("behavior")
    assert {trace["type"] for trace in chart_of(app)["data"]} == {"bar"}
    mixes = chart_of(app.toggle(key="papers-shares").set_value(True).run())["data"][-1]["text"]
    assert list(map(float, mixes)) == pytest.approx(themed_model.behaviors()["entropy"].tolist(), abs=0.006)
    app.button_group(key="behavior-view-switch").set_value("entropy").run()
    app.selectbox(key="behavior-view-picker").set_value("splits").run()
    assert "Find split topics" in [button.label for button in app.button]
    assert not app.button_group(key="behavior-view-switch").set_value("top").run().exception
    assert app.get("plotly_chart")


def test_distinct_themes_are_not_split(visit):
    app = requested(visit("behavior", **{"behavior-view": "splits"}), "No topic is split")
    assert not app.get("plotly_chart")


def test_the_posts_of_split_topics_are_masked_while_presenting(workspace, visit, html_of, tmp_path):
    posts = themed_posts().replace({"user": {"author": "secret"}}, regex=True)
    posts["text"] += " @secret1"
    stbtm.fit(posts, topics=9, sweeps=50).save(tmp_path / "own.stbtm")
    with (tmp_path / "own.stbtm").open("rb") as file:
        workspace.add_model_file("own.stbtm", file)
    query = {"behavior-view": "splits", "splitter": "stbtm"}
    assert "@secret" in html_of(requested(visit("behavior", **query), 'class="post-text"'))
    shown = html_of(visit("behavior", present="1", **query))
    assert 'class="post-text"' in shown and "secret" not in shown


@pytest.mark.parametrize("view", ["shares", "space", "top"])
def test_a_topic_that_the_filter_empties_is_not_drawn_as_even_shares(workspace, visit, tmp_path, view):
    posts = themed_posts()
    model = stbtm.fit(
        posts.assign(kept=np.where(posts["theme"] == "surf", "no", "yes")), topics=3, sweeps=100
    )
    model.save(tmp_path / "own.stbtm")
    with (tmp_path / "own.stbtm").open("rb") as file:
        workspace.add_model_file("own.stbtm", file)
    chosen = json.dumps({"column": ["kept"], "values": ["yes"]})
    query = {"behavior-view": view, "topic": str(topic_of(model, "surf")), "filter": chosen}
    texts = [each["text"] for each in chart_of(visit("behavior", **query))["layout"].get("annotations", [])]
    assert texts.count("no posts") == (view == "shares")
