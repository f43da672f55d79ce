from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from made_up import HOMES, themed_posts
from scipy import sparse
from scipy.special import softmax

import stbtm
from stbtm.corpus.own_places import is_check_in
from stbtm.corpus.tokens import Tokens
from stbtm.locate.evidence import common_pairs, handle_features, handle_votes, log_ratios
from stbtm.locate.gazetteer import build_gazetteer
from stbtm.locate.locator import fit_shrinkage, shrink
from stbtm.model.blend import Examples, blend, fit_weights, make_examples


def top_place(model, text, **given):
    return model.locate(text, top=1, **given).iloc[0]


def test_the_paper_method_is_equation_40(themed_model):
    corpus, estimates = themed_model.fit.corpus, themed_model.estimates
    words = ["surf", "surf", "pizza", "snow"]
    weights = []
    for place in range(3):
        given_topic = estimates.behavior_topic[corpus.behaviors.index("reply")].astype(float)
        for word in corpus.vocabulary.ids(words):
            given_topic *= estimates.word_topic[word]
        weights.append(np.mean(corpus.places.of_post == place) * (estimates.place_topic[place] @ given_topic))
    found = themed_model.locate(" ".join(words), behavior="reply", method="paper").set_index("place")
    np.testing.assert_allclose(
        found["probability"][corpus.places.table["place"]], weights / sum(weights), rtol=1e-5
    )


@pytest.mark.parametrize("method", ["best", "paper"])
def test_each_query_gets_its_rows_in_rank_order(themed_model, method):
    found = themed_model.locate(["icy slope " * 900, "", "pasta dinner"], top=2, method=method)
    assert found["query"].tolist() == [0, 0, 1, 1, 2, 2]
    assert found["rank"].tolist() == [1, 2] * 3
    assert found["informative"].tolist() == [True, True, False, False, True, True]
    assert found["name"][[0, 4]].tolist() == ["Denver", "Chicago"]
    assert (found.groupby("query")["probability"].diff().dropna() <= 0).all()


def test_a_post_is_answered_alike_alone_and_among_others(themed_model):
    posts = themed_posts(30, seed=5)
    posts.loc[::2, "user"] = "stranger"
    together = themed_model.locate(posts)
    for row in (0, 7):
        alone = themed_model.locate(posts.iloc[[row]])
        np.testing.assert_allclose(
            alone["probability"], together.query("query == @row")["probability"], rtol=1e-4
        )


@pytest.mark.parametrize("method", ["best", "paper"])
def test_no_filter_or_edit_changes_an_answer(themed_model, method):
    changed = themed_model.merge([0, 1]).where(places="Denver")
    pd.testing.assert_frame_equal(
        changed.locate("salty reef", method=method), themed_model.locate("salty reef", method=method)
    )


def test_a_posts_own_coordinates_are_not_used(themed_model):
    posts = themed_posts(30, seed=5)
    pd.testing.assert_frame_equal(
        themed_model.locate(posts), themed_model.locate(posts.drop(columns=["lat", "lon"]))
    )


def test_a_known_author_is_placed_at_home(themed_model):
    assert top_place(themed_model, "hello", user="@Author1")["name"] == "Denver"
    assert top_place(themed_model, "hello", user="author1")["probability"] > 0.9


def test_a_handle_points_to_its_owners_town(themed_model):
    assert top_place(themed_model, "@author1 hello")["name"] == "Denver"
    assert top_place(themed_model, "@author2 hello")["name"] == "Chicago"


def test_a_travelling_author_is_placed_by_the_time():
    posts = themed_posts()
    away = (posts["user"] == "author0") & (posts["time"] > "2024-03-15")
    posts.loc[away, ["lat", "lon"]] = HOMES["snow"]
    model = stbtm.fit(posts, topics=3, sweeps=20)
    for trip, town in ((away, "Denver"), (~away & (posts["user"] == "author0"), "Honolulu")):
        assert top_place(model, "hello", user="author0", time=posts["time"][trip].iloc[0])["name"] == town


def test_a_place_outside_the_area_is_named_and_is_no_evidence():
    posts = themed_posts()
    posts.loc[posts["lat"] == HOMES["food"][0], "text"] += " tower"
    model = stbtm.fit(posts, topics=3, sweeps=20)
    assert top_place(model, "by the tower")[["name", "informative"]].tolist() == ["Chicago", True]
    abroad = top_place(model, "by the Eiffel Tower")
    assert abroad[["outside", "informative"]].tolist() == ["Eiffel Tower", False]
    assert abroad["probability"] == pytest.approx(top_place(model, "")["probability"])


def test_a_town_that_no_post_names_still_points_there(themed_model):
    assert top_place(themed_model, "Landed in Honolulu")[["name", "informative"]].tolist() == [
        "Honolulu",
        True,
    ]


@pytest.fixture(scope="module")
def gazetteer():
    return build_gazetteer(pd.DataFrame({"lat": [40.75, 40.22], "lon": [-73.98, -74.01]}))


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("sunset at asbury park", [("asbury park", True)]),
        ("From Hoboken to São Paulo", [("Hoboken", True), ("São Paulo", False)]),
        ("lunch in paris", [("paris", False)]),
        ("back in France", [("France", False)]),
        ("Nice day for reading about turkey", []),
        ("at Lincoln Center", []),
        ("thanks @London", []),
        ("back in Jersey", [("Jersey", True)]),
    ],
)
def test_names_in_a_text(gazetteer, text, found):
    assert [(mention.written, mention.inside) for mention in gazetteer.find(text)] == found


def test_a_term_counts_by_its_authors_and_not_by_its_uses():
    authors = 200
    region, uses = np.arange(authors) % 10, np.zeros((authors, 50), np.float32)
    uses[:, [0, *range(3, 50)]] = 3  # everyone's words
    uses[0, 1] = 60  # one author's habit
    uses[region == 0, 2] = 3  # a region's word, used as often
    ratios = log_ratios(sparse.csr_array(uses), np.arange(authors), region, 10).toarray()
    everyone, habit, local = ratios[:3, 0] - ratios[:3, 1]
    assert abs(everyone) < 0.2
    assert local > 2 * habit > 0


def test_a_word_that_everyone_uses_takes_no_room():
    random = np.random.default_rng(0)
    uses = sparse.csr_array((random.random((4000, 5)) < 0.5).astype(np.float32))
    assert log_ratios(uses, np.arange(4000), np.arange(4000) % 2000, 2000).nnz == 0


def test_common_pairs_are_those_of_two_authors():
    random = np.random.default_rng(0)
    tokens = Tokens.from_lengths(np.full(300, 4), random.integers(30, size=1200))
    author, users = random.integers(3, size=300).astype(np.int32), {}
    for post in range(300):
        for first, second in pairwise(tokens.of(post).tolist()):
            users.setdefault(first << 32 | second, set()).add(author[post])
    assert common_pairs(tokens, author).tolist() == sorted(key for key in users if len(users[key]) > 1)


def test_any_number_of_friends_in_one_cell_leaves_the_cells_around_it_their_chance():
    regions, friends = np.arange(81) // np.array([[1], [3], [9]]), 20
    uses = sparse.csr_array(1000 * np.eye(friends, dtype=np.float32))
    votes = handle_votes(uses, np.arange(friends), np.zeros(friends, int), regions, np.full(81, 1 / 81))
    features = handle_features(sparse.csr_array(np.ones((1, friends))), votes, regions)
    chances = softmax(features.sum(axis=0)[0])
    shares = np.array([0.3 + 0.4 / 3 + 0.4 / 9, 0.4 / 3 + 0.4 / 9, 0.4 / 9, 0]) / 1.1
    np.testing.assert_allclose(chances[[0, 1, 3, 9]], shares, atol=0.005)


def test_shrinkage_lowers_only_sure_answers_and_keeps_the_order():
    scores = np.random.default_rng(0).normal(size=(3, 200)).astype(np.float32)
    scores[1:, 7] = 9
    before, after = softmax(scores, axis=1), np.exp(shrink(scores, np.array([0.5, 0.5, 0])))
    np.testing.assert_allclose(after[[0, 2]], before[[0, 2]], rtol=1e-5)
    assert after[1, 7] == pytest.approx((before[1, 7] + 0.25) / 2, rel=1e-4)
    assert after[1].sum() == pytest.approx(1, rel=1e-4)
    assert (after.argsort() == before.argsort()).all()


@pytest.mark.parametrize(("right", "wrong", "shrinkage"), [(3800, 200, 0), (1600, 2400, 0.79), (2, 0, 0.54)])
def test_shrinkage_follows_how_often_sure_answers_are_right_where_there_are_many(right, wrong, shrinkage):
    scores = np.log([[0.95, 0.05]] * right + [[0.05, 0.95]] * wrong)
    found = fit_shrinkage([Examples(scores[:, :, None], np.zeros_like(scores))], {"only": 1})
    assert found == pytest.approx(shrinkage, abs=0.03)


def test_fitted_weights_are_those_that_made_the_data():
    random = np.random.default_rng(0)
    features = {
        name: random.normal(size=(3000, 400)).astype(np.float32) for name in ("strong", "weak", "misleading")
    }
    chances = softmax(blend(features, {"strong": 2, "weak": 0.5, "misleading": -0.2}), axis=1)
    truth = (chances.cumsum(axis=1) < random.random((3000, 1))).sum(axis=1).clip(max=399)
    start = dict.fromkeys(features, 1.0)
    found = fit_weights([make_examples(features, start, truth, random)], start)
    assert found == pytest.approx({"strong": 2, "weak": 0.5, "misleading": 0}, abs=0.15)


def test_check_ins_are_told_from_sentences():
    check_ins = [
        "I'm at Pier 9 (Springfield) http://t.co/x",
        "Lunch (@ The Diner)",
        "Sunset @ Pier 9 http://t.co/x",
    ]
    sentences = ["I'm at a loss", "meet me @ noon", "@ann look http://t.co/x"]
    assert is_check_in(pd.Series(check_ins + sentences)).tolist() == [True] * 3 + [False] * 3
