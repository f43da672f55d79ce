from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import stbtm
from stbtm.model.labels import LabelFacts, are_twins, label_of, listed_words
from stbtm.privacy.words import public_phrases

SUBJECTS = [
    "generator candles freezer blackout utility lineman",
    "pizza pasta salad burger cheese dessert",
    "goalkeeper striker referee penalty stadium league",
    "guitar concert drummer album singer melody",
]
OTHERS = [first + second + third for first in "bdfgklmnprst" for second in "aeiou" for third in "xzvw"]


def synthetic_posts(count=800):
    """Four subjects that all say "covid". The first mostly says "loss of power"."""
    random, row = np.random.default_rng(0), np.arange(count)
    texts = pd.Series([", ".join(["covid", *random.choice(SUBJECTS[each % 4].split(), 3)]) for each in row])
    author = row // 4 % 40
    says_it = (row % 4 == 0) & (author >= 4)
    texts[says_it] += ". Loss of power!"
    texts[(row % 4 == 0) & ~says_it] += ". power, loss"
    texts[row % 4 == 1] += " #pizza pizza"
    texts += " " + random.choice(OTHERS, count)
    return pd.DataFrame(
        {"text": texts, "user": [f"u{each}" for each in author], "early": np.where(author < 8, "yes", "no")}
    )


@pytest.fixture(scope="module")
def model():
    return stbtm.fit(synthetic_posts(), topics=4, sweeps=60)


@pytest.fixture(scope="module")
def with_meaning():
    """The posts of the last subject are embedded far apart."""
    random, subject = np.random.default_rng(0), np.arange(800) % 4
    centres = np.vstack([np.eye(64)[:3] - np.eye(64)[:3].mean(axis=0), np.zeros(64)])
    noise = random.normal(size=(800, 64)) * np.where(subject == 3, 0.9, 0.05)[:, None]
    return stbtm.fit(synthetic_posts(), topics=4, sweeps=60, embeddings=centres[subject] + noise)


def topic_of_post(model, row):
    return int(model.post_topics()["topic"][row::4].mode()[0])


@pytest.mark.parametrize(
    "pair",
    ["vaccine vaccines", "tweet tweeting", "haha hahaha", "jaja jajajaja", "sandy #sandy", "mask #wearamask",
     "vacuna vacunación", "выборы выборов", "台風 台風情報"],
)  # fmt: skip
def test_forms_of_a_word_are_twins(pair):
    first, second = pair.split()
    assert are_twins(first, second) and are_twins(second, first)
    assert label_of([first, second, "other"], {}, ()) == f"{first}, other"


@pytest.mark.parametrize("pair", ["school class", "north south", "台風 台湾"])
def test_other_words_are_not(pair):
    assert not are_twins(*pair.split())


def test_a_phrase_takes_the_place_of_its_words_but_not_of_the_first():
    phrases = {"birthday": "happy birthday", "high": "high school"}
    assert label_of(["year", "happy", "birthday"], phrases, ()) == "year, happy birthday"
    assert label_of(["school", "high"], phrases, ()) == "school, high"


def test_emoji_make_no_label():
    assert label_of(["😷", "mask", "💉", "face", "wear"], {}, ()) == "mask, face, wear"
    assert label_of(["😘", "😂", "😍", "love"], {}, ()) == "emoji like 😘, love"


def test_a_label_has_its_phrase_and_no_word_of_every_topic(model):
    assert "loss of power" in model.labels[topic_of_post(model, 0)]
    assert "covid" in model.fit.part(LabelFacts).common
    assert label_of(["covid", "#covid19", "test"], {}, ["covid"]) == "test"
    assert not any("covid" in label for label in model.labels.values())


def test_a_list_of_words_has_no_word_beside_its_hashtag(model):
    food = topic_of_post(model, 1)
    assert {"pizza", "#pizza"} <= set(model.shown_words[food])
    assert "#pizza" not in model.topics()["words"][food]
    assert listed_words(replace(model.fit, parts={}), ["a", "#a"]) == ["a", "#a"]


def test_labels_outlast_filters_saving_and_sharing(model, tmp_path):
    model.shareable().save(tmp_path / "shared.stbtm")
    model.save(tmp_path / "whole.stbtm")
    for other in (model.where(columns={"early": "yes"}), *map(stbtm.load, tmp_path.iterdir())):
        assert other.labels == model.labels


def test_labels_follow_a_merge(model):
    power, food = topic_of_post(model, 0), topic_of_post(model, 1)
    label = model.merge([food, power]).labels[food]
    assert "pizza" in label and "loss of power" in label


def test_a_shared_copy_has_no_phrase_of_under_five_authors(model):
    few = model.where(columns={"early": "yes"})  # four wrote the phrase, and eight its words
    assert public_phrases(model.fit, model.posts, ["loss of power"]) == ["loss of power"]
    shared = few.shareable()
    assert {"loss", "power"} <= set(shared.fit.corpus.vocabulary.words)
    assert "loss of power" not in shared.fit.part(LabelFacts).phrases["phrase"].tolist()


def test_a_shared_copy_has_no_phrase_of_a_hidden_topic(model):
    power = topic_of_post(model, 0)
    assert power not in model.hide(power).shareable().fit.part(LabelFacts).phrases["topic"].tolist()


def test_a_topic_of_unlike_posts_is_mixed(with_meaning, tmp_path):
    mixed = topic_of_post(with_meaning, 3)
    for each in (with_meaning, with_meaning.shareable(), with_meaning.where(columns={"early": "yes"})):
        assert each.topics().query("mixed")["topic"].tolist() == [mixed]
    with_meaning.report(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert f"{with_meaning.labels[mixed]} (mixed)" in page and "fitting no topic" in page


def test_with_words_alone_a_topic_without_leading_words_is_mixed(model):
    posts, random = synthetic_posts(), np.random.default_rng(1)
    posts.loc[3::4, "text"] = [" ".join(random.choice(OTHERS, 3)) for _ in range(200)]
    other = stbtm.fit(posts, topics=4, sweeps=60)
    assert other.topics().query("mixed")["topic"].tolist() == [topic_of_post(other, 3)]
    assert not model.topics()["mixed"].any()


def test_random_posts_of_no_topic_are_those_that_fit_none(with_meaning):
    model = with_meaning.hide(0).where(columns={"early": "no"})
    posts = model.random_posts(None, n=10)
    assert len(posts) == 10 and posts["topic"].isna().all()
    assert (model.post_topics()["set_aside"][posts.index] == "fits no topic").all()
