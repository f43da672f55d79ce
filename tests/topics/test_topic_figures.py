"""The figures of topics, behavior, bursts and themes, as Python gives them."""

import numpy as np
import pandas as pd
import pytest
from planted_bursts import two_events

from stbtm import InputError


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
