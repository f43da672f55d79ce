import pandas as pd
import pytest
from made_up import themed_posts

import stbtm
from stbtm.topics.charts import is_clear
from stbtm.topics.comparison import compared_posts

EARLY, LATE = {"end": "2024-03-10"}, {"start": "2024-03-11"}


def with_newcomers(regulars_stay=True):
    """Synthetic: from 11 March, many new authors write about pizza."""
    regulars, new = themed_posts(1800), themed_posts(9000, seed=1)
    late = pd.Timestamp("2024-03-11", tz="UTC")
    new = new[(new["time"] >= late) & new["text"].str.contains("pizza")]
    new = pd.concat([new.assign(user=f"new{n}" + new["user"]) for n in range(3)])
    posts = pd.concat([regulars[regulars_stay | (regulars["time"] < late)], new], ignore_index=True)
    return stbtm.fit(posts, topics=3, sweeps=30, timezone="UTC", keep_repeats=True)


@pytest.fixture(scope="module")
def grown():
    return with_newcomers()


@pytest.mark.parametrize("second", [LATE, None])
def test_a_collection_that_grew_is_compared_by_the_authors_of_both_periods(grown, second):
    table = grown.compare(EARLY, second)
    regulars = grown.where(users=themed_posts(1800)["user"].unique().tolist()).compare(EARLY, second)
    same = ["topic", "first", "second", "first_authors", "second_posts", "second_all_posts"]
    pd.testing.assert_frame_equal(table[same], regulars[same])
    assert (table["compared"][0], regulars["compared"][0]) == ("authors in both", "all authors")
    assert not is_clear(table).any()


def test_everyone_can_be_compared_even_so(grown):
    table, both = grown.compare(EARLY, LATE, authors="all"), grown.compare(EARLY, LATE)
    assert table["compared"][0] == "different authors" and is_clear(table).all()
    assert table["second_authors"][0] == both["second_authors"][0] + both["second_authors_left_out"][0]


def test_the_posts_shown_are_those_compared(grown):
    for topic in grown.topic_ids:
        assert not compared_posts(grown, EARLY, LATE, topic, 20)[1]["user"].str.startswith("new").any()


def test_groups_that_are_not_periods_keep_their_authors(grown):
    assert grown.compare(LATE | {"search": "pizza"}, EARLY)["compared"][0] == "all authors"


def test_periods_without_common_authors_are_marked():
    assert with_newcomers(regulars_stay=False).compare(EARLY, LATE)["compared"][0] == "different authors"
