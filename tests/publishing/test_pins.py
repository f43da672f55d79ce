"""Pinned figures: what keeps them, and what the report makes of them."""

import numpy as np
import pytest
from made_up import themed_posts
from test_publishing import MARKUP, body_of_report, unpacked

import stbtm
from stbtm.publishing.pinned import draw_pin
from stbtm.publishing.pinning import pin, pins, unpin

FEW = ["author0", "author1", "author2"]


@pytest.fixture(scope="module")
def posts():
    """Three authors have a party and a place of their own, and one has a word."""
    posts = themed_posts(1200).drop(columns=["lat", "lon"])
    number, is_few = posts["user"].str.removeprefix("author").astype(int), posts["user"].isin(FEW)
    posts["party"] = np.select([is_few, number % 2 == 0], ["Tinyparty", "Greens"], "Fans of @author7")
    posts["place"] = np.select(
        [is_few, number < 20, number < 40], ["Hamlet", "janedoe's flat", "Town"], "City"
    )
    posts["likes"] = number
    posts.loc[posts["user"] == "author9", "text"] += " pettortoise"
    posts.loc[posts["user"] == "author59", "user"] = "janedoe"
    return posts


@pytest.fixture(scope="module")
def model(posts):
    return stbtm.fit(posts, topics=3, sweeps=30, min_authors=1)


def last(model):
    return draw_pin(model, model.coding.pins[-1])


def test_pins_are_saved_and_reach_no_copy_or_refit(model, tmp_path):
    chosen = model.where(columns={"party": "Greens"}, exclude={"search": "pizza", "start": "2099"})
    pinned = pin(pin(chosen, "topics", "secretcaption").unfiltered(), "top_words", topic=np.int64(1))
    assert pinned.digest == model.digest
    pinned.save(tmp_path / "whole.stbtm")
    opened = stbtm.load(tmp_path / "whole.stbtm")
    assert opened.coding.pins == pinned.coding.pins
    assert last(unpin(opened, 2)).table["posts"].tolist() == chosen.topics()["posts"].tolist()
    assert pins(unpin(opened, 1)).to_numpy().tolist() == [[1, "top_words", '{"topic": 1}', "", ""]]
    pinned.shareable().save(tmp_path / "shared.stbtm")
    assert b"secretcaption" not in unpacked(tmp_path / "shared.stbtm")
    assert pins(pinned.refit()).empty


@pytest.mark.parametrize(
    "figure, arguments, why",
    [
        ("topix", {}, "no figure 'topix'"),
        ("topics", {"topic": 0}, "Its arguments are: none"),
        ("top_words", {"topic": 9}, "no topic 9"),
        ("top_words", {"topic": {0}}, "only numbers"),
        ("repeats", {}, "quotes posts"),
        ("search", {"words": "pettortoise"}, "under 5 authors"),
        ("wording", {"first": {"columns": {"party": "Tinyparty"}}}, "under 5 authors"),
        ("wording", {"first": {"users": "author7"}}, "under 5 authors"),
        ("place_profile", {"place": "Hamlet"}, "under 5 authors"),
        ("place_profile", {"place": "janedoe's flat"}, "private name"),
    ],
)
def test_what_cannot_be_published_is_refused_at_once(model, figure, arguments, why):
    with pytest.raises(stbtm.InputError, match=why):
        pin(model, figure, **arguments)


def test_a_filter_of_one_author_is_refused(model):
    with pytest.raises(stbtm.InputError, match="under 5 authors"):
        pin(model.where(users="author7"), "topics")


def test_a_pin_follows_a_merge_and_one_that_is_outdated_says_why(model, tmp_path):
    pinned = model.with_theme("Surf", search="waves")
    for topic in (1, 2, "Surf"):
        pinned = pin(pinned, "top_words", MARKUP, topic=topic)
    page = body_of_report(pinned.merge([0, 1]).hide(2).without_theme("Surf"), tmp_path)
    assert page.count("<figure>") == 1 and "words of topic 0" in page and "<img" not in page
    assert "Topic 2 is hidden." in page and "The theme “Surf” was removed." in page
    assert "Topic 1 was split after" in body_of_report(pinned.split(1), tmp_path)


@pytest.mark.parametrize(
    "figure, arguments, shown",
    [
        ("shares", {"by": "party"}, "Greens"),
        ("shares", {"by": ["party", "place"], "of": 0}, "Town"),
        ("means", {"column": "likes", "by": "party"}, "Greens"),
        ("timeline", {"topics": [0, 1], "by": "party", "period": "month"}, "Greens"),
        ("effects", {"of": "party"}, "Greens"),
        ("effects", {"of": "place"}, "Town"),
        ("wording", {"first": {"columns": {"party": ["Greens", "Tinyparty"]}}}, "Greens"),
        ("place_ranking", {}, "Town"),
        ("search_places", {"words": "pizza"}, "Town"),
    ],
)
def test_a_pinned_figure_names_only_groups_of_enough_authors(model, tmp_path, figure, arguments, shown):
    pinned = pin(model, figure, "By @author7", **arguments)
    section = body_of_report(pinned, tmp_path).split("<h2>Figures</h2>")[1].split("<h2>")[0]
    assert shown in section.split("<figcaption")[0]
    for private in ("Tinyparty", "Hamlet", "janedoe", "author7", "pettortoise"):
        assert private not in section


def test_shares_stay_as_they_are_and_a_cell_of_few_authors_is_blank(model):
    model, by = model.where(behaviors="reply", topics=[0, 1]), ["party", "day"]
    real = model.shares(by, of=0).query("party == 'Greens'")
    shown = last(pin(model, "shares", by=by, of=0)).table.query("party == 'Greens'")
    is_small = real["authors"].between(1, 4)
    assert is_small.any() and not is_small.all()
    np.testing.assert_array_equal(shown["share"], real["share"].mask(is_small))


def test_methods_cite_the_models_and_explain_only_what_is_pinned(model, tmp_path):
    plain, page = (body_of_report(each, tmp_path) for each in (model, pin(model, "effects", of="party")))
    assert "Qu, Q., Chen" in plain and "Qiu, M., Zhu" in plain and "Reimers" not in plain
    assert "least-squares" in page and "least-squares" not in plain


def test_findings_agree_with_a_plain_count(tmp_path):
    posts = themed_posts(1500, authors=300).drop(columns=["lat", "lon"])
    about = posts["text"].str.contains("bread|pizza|soup|pasta")
    posts["place"] = np.where(about & (np.arange(1500) % 4 > 0), "Bakertown", "Elsewhere")
    model = stbtm.fit(posts, topics=3, sweeps=40)
    page = body_of_report(model, tmp_path)
    findings = page.split("<h2>")[1]
    assert findings.startswith("Findings") and f"1,500 posts by {posts['user'].nunique()} authors" in findings
    counted = model.post_topics().assign(place=posts["place"]).query("counted")
    counted["label"] = counted["topic"].map(model.labels)
    there = counted[counted["place"] == "Bakertown"]
    label = there["label"].mode()[0]
    inside, overall = ((each["label"] == label).mean() for each in (there, counted))
    assert (
        f"“{label}” stands out in Bakertown, with {inside:.0%} of its {len(there)} posts against {overall:.0%}"
        in findings
    )
