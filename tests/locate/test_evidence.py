"""Evidence from meaning, from nearby places and from friends. All posts and vectors are synthetic."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from made_up import themed_embeddings, themed_posts
from scipy import stats

import stbtm
from stbtm.corpus.tokens import Tokens, marks
from stbtm.corpus.vectors import DIMENSIONS, UNIT
from stbtm.locate import evidence
from stbtm.locate.locator import locator_of


def test_meaning_is_the_log_ratio_of_two_normal_densities():
    random = np.random.default_rng(0)
    words, place, votes = random.integers(40, size=(300, 4)), np.arange(300) % 3, random.random(300)
    of_words = random.integers(-UNIT, UNIT, (40, DIMENSIONS)).astype(np.int16)
    found = evidence.meaning_by_place(
        Tokens.from_lengths(np.full(300, 4), words.ravel()), of_words, place, votes, 3
    )

    vectors = of_words[words].sum(axis=1) / UNIT / 2
    centre, covariance = np.average(vectors, 0, votes), np.cov(vectors.T, bias=True)
    covariance += evidence._MEANING_RIDGE * covariance.diagonal().mean() * np.eye(DIMENSIONS)
    for at, row in enumerate(found):
        weights = np.append(votes[place == at], evidence._MEANING_VOTES_OF_PRIOR)
        mean = np.average(np.vstack([vectors[place == at], centre]), 0, weights)
        here, anywhere = (
            stats.multivariate_normal(each, covariance).logpdf(vectors) for each in (mean, centre)
        )
        np.testing.assert_allclose(vectors @ row[:-1] + row[-1], here - anywhere, atol=1e-3)


def test_meaning_alone_places_a_text_also_after_saving(tmp_path):
    posts = themed_posts()
    model = stbtm.fit(posts, topics=3, sweeps=20, embeddings=themed_embeddings(posts["theme"]))
    texts = ["icy slope", "pasta dinner", "surf"]
    model.save(tmp_path / "model.stbtm")
    again = stbtm.load(tmp_path / "model.stbtm")
    pd.testing.assert_frame_equal(again.locate(texts), model.locate(texts))

    locator = locator_of(again.fit)
    alone = replace(locator, weights=dict.fromkeys(locator.weights, 0.0) | {"meaning": 1.0})
    found = again.of(again.fit.with_part(alone)).locate(texts, top=1)["place"]
    assert found.nunique() == 3 and found.tolist() == model.locate(texts, top=1)["place"].tolist()


def test_a_model_of_words_alone_has_no_weight_for_meaning(themed_model):
    assert "meaning" not in locator_of(themed_model.fit).weights


def test_nearness_fades_with_distance_and_needs_coordinates():
    near = evidence.near_places(pd.DataFrame({"lat": [40, 40.1, np.nan, 40.3, 0], "lon": 5.0})).toarray()
    assert near.diagonal().tolist() == [1] * 5 and near[2].sum() == near[:, 2].sum() == 1
    assert 1 > near[0, 1] > near[0, 3] > 0.1 and near[0, 4] < 1e-9


@pytest.mark.parametrize(("others", "reaches"), [(0, True), (20, False)])
def test_a_handle_leads_to_its_namers_friends_unless_a_crowd_links_them(others, reaches):
    # The first author, in place 0, names both handles. The second, in place 1, names only handle 1.
    author, handle = np.r_[0, 0, 1, np.arange(others) + 2], np.r_[0, 1, 1, np.ones(others, int)]
    post, shape = np.arange(len(author)), (len(author), 2)
    steps = evidence.circles(
        marks(post, handle, shape),
        marks(post[:0], post[:0], shape),
        author,
        author.clip(max=2),
        np.full(3, 1 / 3),
    )
    assert (steps["namers"] @ steps["homes"]).toarray()[0].nonzero()[0].tolist() == [0]
    assert ((steps["small circles"] @ steps["friends"] @ steps["homes"])[0, 1] > 0) == reaches
