import io

import numpy as np
import pandas as pd
import pytest
from made_up import themed_posts, topic_of

import stbtm
from stbtm.people import comparisons as people_compared
from stbtm.people import tables as people


@pytest.fixture(scope="module")
def posts():
    """author3 surfs like author0, but only retweets."""
    posts = themed_posts()
    posts.loc[posts["user"] == "author3", "behavior"] = "retweet"
    return posts


@pytest.fixture(scope="module")
def model(posts):
    return stbtm.fit(posts, kind="tlda", topics=3, sweeps=50).counting("all")


def test_search_puts_an_exact_match_before_busier_authors(model, posts):
    found = people.authors(model, " @Author1")
    assert found["user"][0] == "author1" and len(found) == 11
    assert found["posts"].tolist() == posts["user"].value_counts()[found["user"]].tolist()
    assert found["posts"][1:].is_monotonic_decreasing
    assert people.authors(model, ".*").empty


def test_an_authors_tables_count_their_posts(model, posts):
    own = posts.assign(topic=model.fit.post_topic)[posts["user"] == "author2"]
    by_topic = own["topic"].value_counts().to_dict()
    assert people.author_topics(model, "author2").set_index("topic")["posts"].to_dict() == by_topic
    assert people.author_timeline(model, "author2").groupby("topic")["posts"].sum().to_dict() == by_topic
    replies = people.author_behaviors(model, "author2").set_index("behavior").at["reply", "share"]
    assert replies == pytest.approx((own["behavior"] == "reply").mean())
    assert people.author_places(model, "author2")["posts"].tolist() == [len(own)]
    assert people.author_posts(model, "author2", 3).index.tolist() == own["time"].nlargest(3).index.tolist()


def test_similar_authors_find_the_same_interest_with_another_behavior(model):
    table = people_compared.similar_authors(model, "author0", top=60)
    assert table["user"][:2].tolist() == ["author0", "author3"]
    assert table["difference"][1] == pytest.approx(1)
    assert "author1" not in table["user"].tolist()


def test_similar_authors_within_a_place_and_period_count_only_those_posts(model, posts):
    time = posts["time"][posts["user"] == "author0"].iloc[0]
    place = people.author_places(model, "author0")["place"][0]
    table = people_compared.similar_authors(model, "author0", 60, place, time, 1, 0)
    periods = model.fit.corpus.periods.of_post
    there = posts[(periods == periods[np.argmax(posts["time"] == time)]) & (posts["lat"] < 30)]
    assert table.set_index("user")["posts"].to_dict() == there["user"].value_counts().to_dict()


def test_leaders_are_those_who_do_most_of_it(model, posts):
    assert people_compared.behavior_authors(model, "retweet")["user"].tolist() == ["author3"]
    snow = topic_of(model, "snow")
    expected = posts["user"][model.fit.post_topic == snow].value_counts()
    assert people_compared.topic_authors(model, snow, 5)["posts"].tolist() == expected[:5].tolist()


@pytest.mark.parametrize(
    "bad", [{"user": "nobody"}, {"time": "soon"}, {"time": "1999-01-01"}, {"place": "Oz"}]
)
def test_an_unknown_author_place_or_time_is_named(model, bad):
    with pytest.raises(stbtm.InputError, match=next(iter(bad.values()))):
        people_compared.similar_authors(model, **{"user": "author0"} | bad)


def test_the_command_prints_the_chosen_table_and_refuses_idle_options(themed_file, themed_model, command):
    options = ["--table", "posts", "--behavior", "reply", "--top", 2, "--format", "json"]
    printed = pd.read_json(io.StringIO(command("authors", themed_file, "author2", *options).out))
    assert (
        printed["text"].tolist()
        == people.author_posts(themed_model, "author2", 2, None, "reply")["text"].tolist()
    )
    with pytest.raises(SystemExit, match="--place"):
        command("authors", themed_file, "author2", "--place", "Denver")


def test_posts_without_a_topic_are_counted_beside_those_with_one(model, posts):
    hidden = topic_of(model, "surf")
    table = model.hide(hidden).authors().set_index("user")
    with_topic = (model.post_topics()["topic"] != hidden).groupby(posts["user"]).sum()
    assert table["all_posts"].to_dict() == posts["user"].value_counts().to_dict()
    assert table["posts"].to_dict() == with_topic.to_dict()
    assert table["reply"].isna().any() and table["reply"].isna().equals(table["posts"] == 0)


def test_a_filter_lists_only_its_authors(model, posts):
    table = model.where(behaviors="retweet").authors()
    assert table[["user", "all_posts"]].to_numpy().tolist() == [
        ["author3", (posts["user"] == "author3").sum()]
    ]


def test_a_behavior_never_overwrites_a_column(posts):
    own = posts.assign(behavior=np.where(posts["behavior"] == "reply", "user", "all_posts"))
    table = stbtm.fit(own, topics=3, sweeps=5).counting("all").authors()
    assert table.set_index("user")["posts"].to_dict() == posts["user"].value_counts().to_dict()
    assert np.allclose(table["user (behavior)"] + table["all_posts (behavior)"], 1)
