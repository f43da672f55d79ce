import numpy as np
import pandas as pd
import pytest
from planted_bursts import day, everyday, fitted

from stbtm import InputError
from stbtm.charts.drawing import draw
from stbtm.comparing.timeline_figures import timeline
from stbtm.privacy.answers import Answers
from stbtm.privacy.policy import Door, Policy


@pytest.fixture(scope="module")
def model():
    """Day 5 was not collected, and a column of the user's own is named like a period."""
    posts = everyday()
    posts = posts[~posts["time"].between(day(5), day(6), inclusive="left")]
    posts = posts.assign(day=np.where(posts["user"].str[-1] < "5", "left", "right"))
    posts.loc[posts["user"] == "author0", "day"] = "alone"
    return fitted(posts).with_theme("Snow", search="snow")


def lines(figure):
    return [trace for trace in figure.data if trace.name]


def test_topics_and_themes_share_a_timeline(model):
    figure = model.plot.timeline([1, "Snow"], events={"2024-03-09": "quake"})
    for line, topic in zip(lines(figure), [1, "Snow"], strict=True):
        np.testing.assert_array_equal(line.y, model.timeline(topic)["share"])
    assert figure.table["topic"].unique().tolist() == [1, "Snow"]
    assert [shape.x0 for shape in figure.layout.shapes if shape.yref == "paper"] == [
        pd.Timestamp("2024-03-09")
    ]
    assert len({line.line.color for line in lines(figure)}) == 2


def test_each_group_that_is_large_enough_has_a_line_of_its_own_shares(model):
    drawn = {line.name: line.y for line in lines(model.plot.timeline(0, by="day", period="day"))}
    assert list(drawn) == ["left", "right"]
    for side, values in drawn.items():
        np.testing.assert_allclose(values, model.where(columns={"day": [side]}).timeline(0)["share"])


@pytest.mark.parametrize("policy", [{"presenting": True}, {"door": Door.PUBLISHING}])
def test_groups_that_the_policy_hides_are_numbered(model, policy):
    drawing = draw(Answers(model, Policy(model, **policy)), timeline, topics=0, by="day")
    assert [line.name for line in lines(drawing.chart)] == ["group 2", "group 3"]


@pytest.mark.parametrize("by", [None, "day"])
def test_a_day_that_was_not_collected_is_a_gap_and_no_zero(model, by):
    line = lines(model.plot.timeline(0, by=by, measure="posts"))[0]
    assert np.flatnonzero(np.isnan(line.y)).tolist() == [5]


@pytest.mark.parametrize(
    "arguments",
    [
        {"topics": 9},
        {"topics": "Rain"},
        {"topics": []},
        {"by": "age"},
        {"by": "hour"},
        {"by": "day", "period": "hour"},
        {"measure": "theta"},
    ],
)
def test_bad_arguments_are_refused(model, arguments):
    with pytest.raises(InputError):
        model.plot.timeline(**arguments)
