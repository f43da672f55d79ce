import json

import pytest
from planted_bursts import two_events


@pytest.fixture(scope="module")
def themed_file(tmp_path_factory):
    """The workspace opens a model with bursts in place of the usual one."""
    path = tmp_path_factory.mktemp("bursts") / "events.stbtm"
    two_events().save(path)
    return path


def test_the_page_opens_on_the_strongest_burst(visit, html_of):
    html = html_of(visit("bursts"))
    assert "15 Mar 2024. Widespread." in html
    assert "60 posts by 60 authors" in html


def test_a_link_opens_its_burst_with_a_map(visit, html_of):
    app = visit("bursts", burst="1")
    assert "Local, around Denver" in html_of(app)
    assert "Denver" in app.get("deck_gl_json_chart")[0].proto.json


@pytest.mark.parametrize(
    ("measure", "period", "shown"),
    [("share", "hour", "hour"), ("posts", "week", "week"), ("theta", "week", "day")],
)
def test_a_link_chooses_the_measure_and_the_period(visit, measure, period, shown):
    app = visit("bursts", measure=measure, period=period, order="paper_score")
    assert (app.session_state["measure-switch"], app.session_state["period-switch"]) == (measure, shown)


@pytest.mark.parametrize("present", ["0", "1"])
def test_a_filter_to_a_bursts_own_day_shows_it(visit, html_of, present):
    html = html_of(visit("bursts", filter='{"dates":["2024-03-09","2024-03-09"]}', present=present))
    assert "1 burst found" in html
    assert "Local, around Denver" in html


def drawn_together(app):
    figure = json.loads(app.get("plotly_chart")[0].proto.spec)
    rules = [shape for shape in figure["layout"]["shapes"] if shape.get("yref") == "paper"]
    return [trace["name"] for trace in figure["data"] if "name" in trace], rules


def test_chosen_topics_go_on_one_timeline_with_typed_events(visit):
    app = visit("bursts", **{"bursts-view": "together"})
    app.multiselect("lines-picker").set_value(["2", "0"]).run()
    app.text_input("events-input").set_value("2024-03-09 quake; 2024-03-15 12:00 eclipse").run()
    names, rules = drawn_together(app)
    assert [name[0] for name in names] == ["2", "0"]
    assert [rule["x0"][:13] for rule in rules] == ["2024-03-09T00", "2024-03-15T12"]


def test_a_grouping_gives_a_line_to_each_group(visit):
    names, _ = drawn_together(visit("bursts", lines="0", grouping="behavior", **{"bursts-view": "together"}))
    assert {"post", "reply"} <= set(names)


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ({"events": "quake"}, "does not begin with a date"),
        ({"events": "2024-13-45 quake"}, "is not a date"),
        ({"lines": "none"}, "Choose a topic or a theme"),
    ],
)
def test_what_cannot_be_drawn_together_is_explained(visit, html_of, query, said):
    assert said in html_of(visit("bursts", **query, **{"bursts-view": "together"}))


def test_the_papers_estimates_are_under_options(visit, html_of):
    app = visit("bursts")
    assert [option.content for option in app.get("button_group")[1].proto.options] == ["Posts", "Share"]
    app.toggle("estimate-toggle").set_value(True).run()
    assert app.session_state["measure-switch"] == "theta"
    app.toggle("estimate-toggle").set_value(False).run()
    assert app.session_state["measure-switch"] == "share"
    assert "The sharpest rise is" in html_of(visit("bursts", order="paper_score"))
