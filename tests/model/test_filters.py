from dataclasses import replace

import pytest

import stbtm
from stbtm.model.filters import Filter
from stbtm.privacy.policy import Policy
from stbtm.themes.theme import Theme
from tests.made_up import themed_posts

POSTS = themed_posts()


def rows(model):
    return model.posts.rows.tolist()


def marked(mask):
    return POSTS.index[mask].tolist()


def has(word):
    return POSTS["text"].str.contains(rf"\b{word}\b")


def with_theme(model, theme):
    return replace(model, coding=model.coding.with_theme(theme))


def test_the_parts_must_all_be_met(themed_model):
    topic = themed_model.post_topics()["topic"]
    chosen = themed_model.where(search="ski OR pizza", users=["@Author1", "author2"], topics=[0, 1])
    expected = (has("ski") | has("pizza")) & POSTS["user"].isin(["author1", "author2"]) & (topic < 2)
    assert rows(chosen) == marked(expected) != []


def test_any_excluded_part_leaves_a_post_out(themed_model):
    exclude = {"search": "ski", "users": "author3", "start": "2024-03-05", "end": "2024-03-06"}
    times = POSTS["time"].dt.tz_convert(themed_model.fit.corpus.periods.timezone)
    out = has("ski") | (POSTS["user"] == "author3") | times.dt.day.isin([5, 6])
    assert rows(themed_model.where(exclude=exclude)) == marked(~out)
    assert not themed_model.where(exclude={"users": [], "search": ""}).filters


def test_a_filter_by_topic_follows_edits(themed_model):
    topic, chosen = themed_model.post_topics()["topic"], themed_model.where(topics=1)
    assert rows(chosen) == marked(topic == 1)
    assert rows(chosen.merge([0, 1])) == marked(topic < 2)
    assert rows(chosen.hide(1)) == []


@pytest.mark.parametrize("parts", [{"theme": "T"}, {"topics": "T"}, {"exclude": {"theme": "T"}}])
def test_a_filter_by_theme_follows_the_theme(themed_model, parts):
    chosen = with_theme(themed_model, Theme("T", search="ski")).where(**parts)
    for theme in (Theme("T", search="ski"), Theme("T", search="pizza")):
        members = theme.members(themed_model.fit)
        assert rows(with_theme(chosen, theme)) == marked(members ^ ("exclude" in parts))


def test_compare_takes_the_same_parts(themed_model):
    table = themed_model.compare({"search": "ski"}, {"exclude": {"search": "ski OR pizza"}})
    assert table["first_posts"].sum() == has("ski").sum()
    assert table["second_posts"].sum() == (~has("ski") & ~has("pizza")).sum()


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"users": "nobody"}, "No post is by"),
        ({"topics": 3}, "no topic 3"),
        ({"topics": -1}, "no topic -1"),
        ({"topics": [0, "T"]}, "no topic's id"),
        ({"theme": "T"}, "no theme"),
        ({"search": ["a"]}, "one text"),
        ({"exclude": "ski"}, "is no filter"),
        ({"exclude": {"word": "ski"}}, "no filter 'word'"),
    ],
)
def test_a_wrong_part_is_refused(themed_model, parts, message):
    with pytest.raises(stbtm.InputError, match=message):
        themed_model.where(**parts)


def test_a_filter_is_described_in_plain_words():
    chosen = Filter.of({"search": "ski*", "topics": [0, 1], "exclude": {"users": "bob", "automated": True}})
    assert chosen.describe({0: "snow"}) == (
        "found by the search ‹ski*›, on the topic “snow” or 1, "
        "except those by @bob and those by accounts that look automated"
    )


def test_the_policy_masks_authors_and_searches_and_reads_them_back(themed_model):
    chosen = Filter.of({"search": 'ski OR "@author1" -@author2', "exclude": {"users": "author3"}})
    policy = Policy(themed_model, presenting=True)
    shown = policy.redact(chosen)
    assert "author" not in shown.describe()
    assert policy.meant({"first": shown})["first"] == chosen
    assert "author" not in Policy.for_publishing(themed_model).redact(chosen).describe()


def test_a_presenter_who_types_a_real_handle_finds_nothing():
    model = stbtm.fit(POSTS.assign(text=POSTS["text"] + " someone @author1"), topics=3, sweeps=1)
    for typed in ("@author1", '"@author1"', "@author*"):
        assert len(model.search(typed))
        assert model.search(**Policy(model, presenting=True).meant({"words": typed})).empty


def test_a_filter_shows_no_author_beside_a_place(themed_model):
    model = themed_model.where(users="author1").where(places=themed_model.fit.corpus.places.table["name"][0])
    assert Policy(model, presenting=True).redact(model.filters)[1].places == ("•••",)
