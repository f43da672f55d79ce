import h3
import pandas as pd
import pytest
from made_up import themed_posts
from stbtm.ui.masked_model import masked, unmasked

import stbtm
from stbtm.privacy.masker import Masker

MASKER = Masker(pd.Index(["ann", "bob_7"], dtype="str"))
CASES = {
    "what the Fuuuuck": "what the F•••",
    "#holyshitballs sh1t asssss": "#h••• s••• a•••",
    "RT @Ann: hi @nobody, bob_7": "RT @user1: hi @someone, user2",
    "at 221 W 42nd St now": "at [address] now",
    "https://example.org/ann me@example.org": "http://••• [e-mail]",
    "call (212) 555-0100 or +44 20 7946 0000": "call [phone] or [phone]",
    "here: 40.7128,-74.0060 @иван bit.ly/abc": "here: [coordinates] @someone http://•••",
    "@иван": "@someone",
    "это жопа": "это ж•••",
    "a fan of pot pie, 1,000,000 in 2012-2013": "a fan of pot pie, 1,000,000 in 2012-2013",
    "assess the class of 2012, Ann #shoes": "assess the class of 2012, Ann #shoes",
}


@pytest.fixture(scope="module")
def model():
    posts = themed_posts(600)
    posts.loc[::3, "text"] += " shit shitty"
    posts.loc[:9, "user"] = ["marylou", "pizza"] * 5
    return stbtm.fit(posts, topics=3, sweeps=20)


@pytest.mark.parametrize(("text", "shown"), CASES.items())
def test_a_text_loses_only_what_offends_or_identifies(text, shown):
    assert MASKER.text(text) == shown
    assert Masker().text(shown) == shown


def test_a_column_is_masked_as_each_of_its_texts_would_be():
    assert MASKER.texts(pd.Series(list(CASES))).tolist() == list(CASES.values())


def test_a_languages_insults_are_masked_in_its_texts_and_in_the_words_of_its_corpus():
    assert MASKER.text("pero qué mierda es esto") == "pero qué m••• es esto"
    posts = themed_posts(100)
    posts.loc[::2, "text"] += " pero esto es una mierda"
    words = masked(stbtm.fit(posts, topics=2, sweeps=2)).corpus.vocabulary.words
    assert "m•••" in words and "mierda" not in words


def test_a_handle_without_its_sign_is_masked_unless_it_is_a_word_of_the_topics(model):
    number = model.fit.corpus.author_names.get_loc("marylou") + 1
    assert Masker.of(model).text("pizza with MaryLou") == f"pizza with user{number}"


def test_a_place_lies_at_its_cells_centre_and_not_where_people_posted(model):
    for place in masked(model).corpus.places.table.itertuples():
        assert (place.lat, place.lon) == pytest.approx(h3.cell_to_latlng(place.place), abs=1e-9)


def test_no_count_changes(model):
    shown = masked(model)
    assert shown.topics()["posts"].equals(model.topics()["posts"])
    assert shown.corpus.vocabulary.words.is_unique
    assert shown.digest != model.digest


def test_a_masked_word_is_found_as_typed_and_as_shown(model):
    vocabulary = masked(model).corpus.vocabulary
    ids = vocabulary.ids(["shit", "shitty"])
    assert vocabulary.words[ids].tolist() == ["s•••", "s•••2"]
    assert vocabulary.ids(["s•••", "s•••2"]).tolist() == ids.tolist()


def test_a_post_bears_its_authors_stand_in(model):
    posts = masked(model).typical_posts()
    assert posts["user"].tolist() == [f"user{author + 1}" for author in model.fit.corpus.author[posts.index]]


def test_a_masked_model_saves_the_real_one(model, tmp_path):
    masked(model).save(tmp_path / "saved.stbtm")
    assert stbtm.load(tmp_path / "saved.stbtm").corpus.author_names.equals(model.fit.corpus.author_names)


def test_unmasking_keeps_the_filter(model):
    real = unmasked(masked(model).where(behaviors="post"))
    assert real.corpus is model.fit.corpus
    assert real.digest == model.where(behaviors="post").digest
