"""Words that fill every topic are not shown, though no list of stop words has them."""

import numpy as np
import pandas as pd
import pytest

import stbtm
from stbtm.corpus.tokens import Tokens
from stbtm.model.word_scores import find_fillers

SUBJECTS = [[f"{subject}{letter}" for letter in "bcdfgh"] for subject in ("mola", "tiru", "veko", "zanu")]
FILLERS = ["qix", "wuz", "yob"]


@pytest.mark.parametrize("kind", ["stbtm", "lda"])
def test_the_grammar_of_a_made_up_language_is_not_shown(kind):
    random = np.random.default_rng(0)
    texts = [
        " ".join([*random.choice(SUBJECTS[post % 4], 4), *random.choice(FILLERS, 2)]) for post in range(800)
    ]
    posts = pd.DataFrame({"text": texts, "user": [f"author{post % 40}" for post in range(800)]})
    model = stbtm.fit(posts, kind=kind, topics=4, sweeps=200, keep_repeats=True)
    shown = set(model.topics()["words"].explode())
    assert shown == {word for subject in SUBJECTS for word in subject}
    assert set(model.top_words(0, 6)["word"]).isdisjoint(FILLERS)
    assert model.where(search="qix").info["posts"] == sum("qix" in text for text in texts)


def test_a_common_word_stays_in_the_topic_that_it_tells_apart():
    # Of 100 posts in each of five topics, so many hold each word. A sixth topic is empty.
    holding = np.array([[40, 50, 45, 60, 40], [4, 4, 90, 5, 4], [0, 0, 0, 30, 30], [2, 2, 2, 2, 2]])
    topic, place = np.divmod(np.arange(500), 100)
    post, word = np.nonzero(place[:, None] < holding.T[topic])
    found = find_fillers((4, 6), Tokens.from_lengths(np.bincount(post, minlength=500), word), topic)
    assert found.astype(int).tolist() == [[1, 1, 1, 1, 1, 0], [1, 1, 0, 1, 1, 0], [0] * 6, [0] * 6]


def test_topics_of_nothing_but_common_words_still_have_words():
    random = np.random.default_rng(0)
    texts = [" ".join(random.permutation(FILLERS)) for _ in range(200)]
    topics = stbtm.fit(texts, topics=2, sweeps=10, keep_repeats=True).topics()
    assert topics.loc[topics["posts"] > 0, "words"].map(len).min() > 0
