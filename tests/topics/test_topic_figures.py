"""The figures of topics, behavior, bursts and themes, as Python gives them."""

import numpy as np
import pandas as pd
import pytest
from planted_bursts import two_events

from stbtm import InputError
from stbtm.topics.charts import clearest_sides


@pytest.fixture(scope="module")
def model():
    return two_events().with_theme("Quake", search="earthquake")


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("topics", ()),
        ("topic_map", ()),
        ("top_words", (1,)),
        ("search", ("snow",)),
        ("behaviors", ()),
        ("topic_authors", (1,)),
        ("themes", ()),
    ],
)
def test_a_figure_has_the_table_of_its_verb(model, name, arguments):
    pd.testing.assert_frame_equal(
        getattr(model.plot, name)(*arguments).table, getattr(model, name)(*arguments)
    )


def test_a_theme_is_drawn_and_named_as_a_topic_is(model):
    figure = model.plot.topic_timeline("Quake")
    np.testing.assert_array_equal(figure.data[0].y, model.timeline("Quake")["posts"])
    assert "the theme “Quake”" in figure.layout.title.text


@pytest.mark.parametrize("name", ["search", "search_timeline", "search_places"])
def test_a_search_that_finds_nothing_says_so(model, name):
    assert "finds 0 of" in getattr(model.plot, name)("zebra").layout.title.subtitle.text


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("top_words", {"topic": 9}),
        ("topic_behaviors", {"topic": 9}),
        ("topic_timeline", {"topic": [0, 1]}),
        ("topic_timeline", {"topic": "Quake", "measure": "theta"}),
        ("bursts", {"period": "century"}),
        ("burst_places", {"burst": 99}),
        ("behavior_topics", {"behavior": "shout"}),
        ("behavior_entropy", {"measure": "size"}),
    ],
)
def test_bad_arguments_are_refused(model, name, arguments):
    with pytest.raises(InputError):
        getattr(model.plot, name)(**arguments)


def test_the_main_topics_are_the_largest_in_order(model):
    assert model.plot.main_topics(2).table["posts"].tolist() == sorted(model.topics()["posts"])[::-1][:2]


def test_a_name_on_the_topic_map_keeps_clear_of_the_circle_above():
    points = np.array([[0, 0], [0, 0.08], [1, 1]])
    sides = clearest_sides(points, np.full(3, 30), [["school"], ["sleep"], ["food"]])
    assert sides == ["bottom center", "top center", "top center"]
