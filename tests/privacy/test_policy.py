from dataclasses import dataclass
from typing import NamedTuple

import h3
import numpy as np
import pandas as pd
import pytest
from made_up import themed_posts

import stbtm
from stbtm.model.filters import Filter
from stbtm.privacy.masker import MASK, Masker, masker_of
from stbtm.privacy.policy import Door, Policy
from stbtm.roles import Role, with_roles

MASKER = Masker(pd.Index(["ann", "bob_7"], dtype="str"))
CASES = {
    "what the Fuuuuck": "what the F•••",
    "#holyshitballs sh1t asssss": "#h••• s••• a•••",
    "RT @Ann: hi @nobody, bob_7": "RT @user1: hi @someone, user2",
    "RT@ann posts_of_bob_7.csv": "RT@user1 posts_of_user2.csv",
    "at 221 W 42nd St now": "at [address] now",
    "https://example.org/ann me@example.org": "http://••• [e-mail]",
    "call (212) 555-0100 or +44 20 7946 0000": "call [phone] or [phone]",
    "138 0013 8000, tel2125550199, 020 7946 0000": "[phone], tel[phone], [phone]",
    "here: 40.7128,-74.0060 @иван bit.ly/abc": "here: [coordinates] @someone http://•••",
    "@иван": "@someone",
    "это жопа": "это ж•••",
    "a fan of pot pie, 1,000,000 in 2012-2013": "a fan of pot pie, 1,000,000 in 2012-2013",
    "on 2024-03-31 18:30, 0.123456789": "on 2024-03-31 18:30, 0.123456789",
    "assess the class of 2012, Ann #shoes": "assess the class of 2012, Ann #shoes",
}
FLAT = "@ann's flat, 12 Some Lane"


@pytest.fixture(scope="module")
def model():
    posts = themed_posts(600)
    posts.loc[::3, "text"] += " shit shitty"
    posts.loc[1::9, "text"] += " RT@marylou at 12 Quince Street"
    posts.loc[:9, "user"] = ["marylou", "pizza"] * 5
    posts["place"] = posts["lat"].map({21.31: FLAT, 39.74: "Denver"})
    return stbtm.fit(posts, topics=3, sweeps=20, places="name")


@pytest.fixture(scope="module")
def presenting(model):
    return Policy(model, presenting=True)


def words(policy, *values):
    return policy.redact(pd.DataFrame({"word": values}))["word"].tolist()


@pytest.mark.parametrize(("text", "shown"), CASES.items())
def test_a_text_loses_only_what_offends_or_identifies(text, shown):
    assert MASKER.text(text) == shown
    assert Masker().text(shown) == MASKER.text(shown) == shown


def test_a_large_vocabulary_is_masked_as_each_of_its_texts_would_be():
    vocabulary = pd.Index([*CASES, *(f"word {number}" for number in range(3000))])
    assert Masker(MASKER.handles, vocabulary=vocabulary).words(list(CASES)) == list(CASES.values())


def test_a_languages_insults_are_masked_in_its_texts_and_in_the_words_of_its_corpus():
    assert MASKER.text("pero qué mierda es esto") == "pero qué m••• es esto"
    posts = themed_posts(100)
    posts.loc[::2, "text"] += " pero esto es una mierda"
    assert words(Policy(stbtm.fit(posts, topics=2, sweeps=2), True), "mierda") == ["m•••"]


def test_a_handle_without_its_sign_is_masked_unless_many_write_it_as_a_word(model):
    number = model.fit.corpus.author_names.get_loc("marylou") + 1
    assert masker_of(model).text("pizza with MaryLou") == f"pizza with user{number}"
    assert words(Policy.for_publishing(model), "pizza", "marylou") == ["pizza", f"user{number}"]


def test_a_word_that_only_addresses_hold_is_masked(presenting):
    assert words(presenting, "quince", "surf, quince street") == [MASK, f"surf, {MASK} {MASK}"]


@pytest.mark.parametrize(
    "options", [{"presenting": True}, {"door": Door.DOWNLOAD}, {"door": Door.PUBLISHING}]
)
def test_a_place_lies_at_its_cells_centre_and_not_where_people_posted(model, options):
    real = model.fit.corpus.places.table
    shown = Policy(model, **options).redact(real)
    cells = [p.place if p.place != p.name else h3.latlng_to_cell(p.lat, p.lon, 6) for p in real.itertuples()]
    np.testing.assert_allclose(shown[["lat", "lon"]], [*map(h3.cell_to_latlng, cells)])


def test_no_count_changes_and_a_second_pass_changes_nothing(model, presenting):
    for table in (model.rename(0, "shit").topics(), model.authors(), model.typical_posts()):
        shown = presenting.redact(table)
        assert not shown.equals(table)
        pd.testing.assert_frame_equal(shown.select_dtypes("number"), table.select_dtypes("number"))
        pd.testing.assert_frame_equal(presenting.redact(shown), shown)
        assert Policy(model).redact(table) is table


def test_a_masked_word_is_found_as_typed_and_as_shown(presenting):
    assert words(presenting, "shitty", "shit") == ["s•••2", "s•••"]
    assert presenting.meant({"words": "s•••2 shit"}) == {"words": "shitty shit"}


def test_a_post_bears_its_authors_stand_in_which_leads_back_to_them(model, presenting):
    real = model.typical_posts()
    shown = presenting.redact(real)["user"].tolist()
    assert shown == [f"user{author + 1}" for author in model.fit.corpus.author[real.index]]
    assert presenting.meant({"users": shown}) == {"users": real["user"].tolist()}


def test_a_real_handle_cannot_be_probed(presenting):
    for name in ("user", "words"):
        assert presenting.meant({name: "@marylou"}) == presenting.meant({name: "@nobody"})


def test_a_masked_place_works_within_a_filter(presenting):
    chosen = Filter(places=(FLAT, "Denver"))
    shown = presenting.redact(chosen)
    assert shown.places == ("@someone's flat, [address]", "Denver")
    assert presenting.meant({"first": shown}) == {"first": chosen}


def test_an_author_and_a_place_are_never_shown_together(model, presenting):
    def blank(answer):
        return {name for name in answer if (answer[name].isna() | answer[name].eq(MASK)).all()}

    both = pd.DataFrame({"user": ["pizza"], "place": ["Denver"], "lat": [39.74], "lon": [-104.99]})
    assert blank(presenting.redact(both)) == {"place", "lat", "lon"}
    assert blank(presenting.redact(both, {"place": "Denver"})) == {"user"}
    assert blank(Policy(model.where(places="Denver"), True).redact(both)) == {"user"}
    assert blank(presenting.redact(both.drop(columns="user"), {"user": "pizza"})) == {"place", "lat", "lon"}


def test_a_column_of_unknown_role_does_not_pass(model, presenting):
    table = pd.DataFrame({"user": ["pizza"], "own": ["a"], "account": [77], "posts": [3]}, ["key"])
    table = with_roles(table, account=Role.UNKNOWN)
    shown = presenting.redact(table)
    assert shown.loc[MASK, ["own", "account", "posts"]].tolist() == [MASK, MASK, 3]
    assert list(Policy.for_publishing(model).redact(table)) == ["posts"]


def test_an_uploads_handles_are_told_by_their_look():
    rows = pd.DataFrame({"user": ["ann", "bob", "ann"], "text": ["hi bob_7", "2nd of May", None]})
    shown = Policy(None, True).redact(rows)
    assert shown["user"].tolist() == ["user1", "user2", "user1"]
    assert shown["text"].dropna().tolist() == ["hi someone", "2nd of May"]


def test_the_parts_of_an_answer_go_by_their_names(presenting):
    class Point(NamedTuple):
        lat: float
        lon: float

    @dataclass
    class Found:
        user: str
        at: Point
        notes: dict

    shown = presenting.redact(Found("pizza", Point(39.74, -104.99), {1: ["shit", 2]}))
    assert shown.user.startswith("user") and shown.notes == {1: ["s•••", 2]}
    assert shown.at == pytest.approx(h3.cell_to_latlng(h3.latlng_to_cell(39.74, -104.99, 6)))


@pytest.mark.parametrize("on", [False, True])
def test_an_answer_that_cannot_be_looked_into_is_refused(model, on):
    for answer in (model, [model.fit], {"posts": model.posts}, b"bytes"):
        with pytest.raises(TypeError):
            Policy(model, on).redact(answer)
