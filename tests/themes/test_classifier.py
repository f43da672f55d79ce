import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from made_up import THEMES, themed_embeddings, themed_posts
from scipy.special import expit

import stbtm
from stbtm.meaning.encoders import Encoder, EncoderUnavailable
from stbtm.model.cache import Cache
from stbtm.model.search import matches
from stbtm.themes import classifier
from stbtm.themes.classifier import next_to_label
from stbtm.themes.theme import Example, Theme, new_theme

POSTS = themed_posts()
ROWS = np.arange(len(POSTS))
IS_SNOW = (POSTS["theme"] == "snow").to_numpy()


def with_meaning(posts):
    """As if an encoder called "made up" had given the embeddings."""
    fit = stbtm.fit(posts, topics=3, embeddings=themed_embeddings(posts["theme"])).fit
    return replace(fit, corpus=replace(fit.corpus, vectors=replace(fit.vectors, encoder="made up")))


@pytest.fixture(scope="module")
def by_words():
    return stbtm.fit(POSTS, topics=3).fit


@pytest.fixture(scope="module")
def by_meaning():
    return with_meaning(POSTS)


@pytest.fixture
def encoder(monkeypatch):
    def encode(texts):
        return themed_embeddings(["snow" if text == "cold weather" else "" for text in texts], seed=5)

    monkeypatch.setattr(classifier, "open_encoder", lambda name, _: Encoder(name, encode, True))


def lose_the_encoder(monkeypatch):
    def refuse(*_):
        raise EncoderUnavailable("It is not on this computer.")

    monkeypatch.setattr(classifier, "open_encoder", refuse)


def taught(fit, theme, truth, rounds):
    for _ in range(rounds):
        rows = next_to_label(fit, theme, ROWS, 10)
        theme = replace(theme, labels=(*theme.labels, *zip(rows.tolist(), truth[rows].tolist(), strict=True)))
    return theme


def test_a_search_alone_starts_as_its_posts(by_words, by_meaning):
    for fit in by_words, by_meaning:
        np.testing.assert_array_equal(new_theme(fit, "Ski", search="ski").members(fit), matches(fit, "ski"))


def test_a_description_adds_to_a_search(by_meaning, encoder):
    members = new_theme(by_meaning, "Both", "cold weather", "pizza").members(by_meaning)
    assert members[matches(by_meaning, "pizza")].all()
    assert members[IS_SNOW].mean() > 0.9


def test_without_an_encoder_a_description_counts_by_the_forms_of_its_words(by_words):
    theme = new_theme(by_words, "Snow", "the glaciers and blizzards")
    members = theme.members(by_words)
    assert not theme.is_understood(by_words)
    assert members[POSTS["text"].str.contains("glacier|blizzard")].mean() > 0.9
    assert not members[~IS_SNOW].any()


def test_a_description_finds_posts_that_have_none_of_its_words(by_meaning, encoder):
    assert (new_theme(by_meaning, "Snow", "cold weather").members(by_meaning) == IS_SNOW).mean() > 0.95


@pytest.mark.parametrize("description", ["medieval castles", "the", "!"])
def test_a_subject_that_the_posts_lack_has_next_to_none(by_words, by_meaning, encoder, description):
    for fit in by_words, by_meaning:
        assert new_theme(fit, "Absent", description).members(fit).mean() < 0.02


def test_a_saved_theme_needs_no_encoder_and_holds_in_another_fit(by_meaning, encoder, monkeypatch):
    theme = new_theme(by_meaning, "Snow", "cold weather")
    before = theme.probability(by_meaning)
    lose_the_encoder(monkeypatch)
    saved = Theme.read(json.loads(json.dumps(theme.as_json())))
    np.testing.assert_array_equal(saved.probability(replace(by_meaning, cache=Cache())), before)
    others = themed_posts(400, seed=3)
    assert (saved.members(with_meaning(others)) == (others["theme"] == "snow")).mean() > 0.95
    assert not new_theme(by_meaning, "Snow", "cold weather").is_understood(by_meaning)


def test_another_encoders_embedding_is_not_used(by_meaning, encoder):
    theme = replace(new_theme(by_meaning, "Snow", "cold weather"), encoder="another")
    assert not theme.members(by_meaning).any()


@pytest.mark.parametrize("start", [{"search": "ski"}, {"description": "skis"}])
def test_labels_widen_a_theme(by_words, by_meaning, start):
    for fit in by_words, by_meaning:
        theme = Theme("Snow", **start)
        assert theme.members(fit)[IS_SNOW].mean() < 0.5
        assert (taught(fit, theme, IS_SNOW, 5).members(fit) == IS_SNOW).mean() > 0.95


def test_labelled_posts_outside_the_fit_teach_too(by_words, by_meaning):
    others = themed_posts(60, seed=4)
    examples = tuple(Example(post.text, post.theme == "snow", -2.0) for post in others.itertuples())
    for fit in by_words, by_meaning:
        assert (Theme("Snow", search="ski", examples=examples).members(fit) == IS_SNOW).mean() > 0.95


def test_a_labelled_post_is_what_its_last_label_says(by_words):
    inside, outside = np.flatnonzero(matches(by_words, "ski"))[0], np.flatnonzero(~IS_SNOW)[0]
    theme = Theme("Ski", search="ski", labels=((inside, True), (outside, True), (inside, False)))
    assert theme.probability(by_words)[[inside, outside]].tolist() == [0, 1]


def test_no_text_is_asked_about_twice():
    texts = POSTS["text"][:60].tolist()
    fit = stbtm.fit(pd.DataFrame({"text": texts * 3}), topics=3).fit
    theme = Theme("Snow", THEMES["snow"], labels=((0, True), (61, False)))
    rows = next_to_label(fit, theme, np.arange(30, 170), 500)
    assert sorted(rows % 60) == list(range(2, 60))
    assert rows.min() >= 30
    assert len(next_to_label(fit, theme, np.arange(0), 5)) == 0


def test_the_least_certain_posts_are_asked_about(by_meaning):
    theme = taught(by_meaning, Theme("Snow", "powder"), IS_SNOW, 1)
    doubt = np.abs(theme.probability(by_meaning) - 0.5)
    assert doubt[next_to_label(by_meaning, theme, ROWS, 1)] == pytest.approx(doubt.min(), abs=1e-5)


def test_a_bounded_pool_gives_much_the_same_theme(by_meaning, encoder, monkeypatch):
    theme = new_theme(by_meaning, "Snow", "cold weather")
    whole = theme.probability(by_meaning)
    monkeypatch.setattr(classifier, "_POOL", 150)
    pooled = theme.probability(replace(by_meaning, cache=Cache()))
    assert 0 < np.abs(pooled - whole).mean() < 0.05


def test_posts_are_scored_by_the_features_that_are_learned_from(by_meaning):
    vectors = by_meaning.vectors
    own = vectors.own._replace(row=np.where(ROWS % 2, vectors.own.row, -1))
    fit = replace(
        by_meaning, corpus=replace(by_meaning.corpus, vectors=replace(vectors, own=own)), cache=Cache()
    )
    random, rows = np.random.default_rng(0), ROWS[::-7]
    words, meanings = classifier._features(fit, rows)
    weights = classifier._Weights(random.normal(size=words.shape[1]), random.normal(size=meanings.shape[1]))
    slow = expit(words.toarray() @ weights.words + meanings @ weights.vector)
    nothing = np.zeros(len(ROWS))
    np.testing.assert_allclose(expit(classifier._log_odds(fit, weights, nothing, rows)), slow, atol=1e-4)
    np.testing.assert_allclose(expit(classifier._log_odds(fit, weights, nothing))[rows], slow, atol=1e-4)
