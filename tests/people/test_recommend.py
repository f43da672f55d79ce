import json

import numpy as np
import pandas as pd
import pytest
from made_up import themed_follows, themed_posts
from planted_topics import word_embeddings
from scipy import sparse

import stbtm
from stbtm.evaluation import evaluate_followees, followees
from stbtm.model.comparison_models import as_kind
from stbtm.people.ease import ease_factors, ease_scores, leverage_of
from stbtm.people.neighbours import nearest_followees, set_distance, set_distances, unit_space
from stbtm.people.recommender import Recommender
from stbtm.roles import Role, roles_of


@pytest.fixture(scope="module")
def model(themed_model):
    follows = themed_follows()
    return themed_model.with_follows(follows[(follows != "author7").all(axis=1)])


def numbers(table):
    return table["user"].str.removeprefix("author").astype(int)


def followed_by(user):
    return set(themed_follows().query("follower == @user and followee != 'author7'")["followee"])


def slow_distance(space, user, followees, neighbours):
    """Equation 3.4."""
    cosines = [
        space[user] @ space[each] / np.linalg.norm(space[user]) / np.linalg.norm(space[each])
        for each in followees
        if each != user
    ]
    return np.mean([1 - cosine for cosine in sorted(cosines)[-neighbours:]])


@pytest.mark.parametrize("tall", [0, 100])
@pytest.mark.parametrize("distinct_lists", [30, 5])
def test_ease_matches_its_closed_form(distinct_lists, tall, monkeypatch):
    monkeypatch.setattr("stbtm.people.ease._TALL", tall)
    monkeypatch.setattr("stbtm.people.ease._ROWS_AT_ONCE", 7)
    lists = np.random.default_rng(0).random((distinct_lists, 20)) < 0.3
    edges = np.resize(lists, (30, 20)).astype(np.float32)
    inverse = np.linalg.inv(edges.T @ edges + 7 * np.eye(20))
    expected = edges @ (np.eye(20) - inverse / inverse.diagonal())
    factors = ease_factors(sparse.csr_array(edges), 7)
    found = ease_scores(sparse.csr_array(edges), factors, leverage_of(factors))
    np.testing.assert_allclose(found[edges == 0], expected[edges == 0], atol=1e-4)


@pytest.mark.parametrize("neighbours", [1, 3])
def test_leaving_a_followee_out_is_as_if_it_were_not_there(neighbours):
    space, own = np.random.default_rng(0).dirichlet(np.ones(5), 12), np.array([1, 4, 5, 8, 9, 11])
    among = nearest_followees(unit_space(space), own, own, 3)
    for hidden in (-1, 4):
        rest = own[own != hidden]
        expected = sum(slow_distance(space, each, rest, neighbours) for each in rest)
        assert set_distance(among, own, neighbours, hidden) == pytest.approx(expected)
    assert np.isnan(set_distance(among, own, 5, without=4))


def test_the_distances_of_many_users_are_those_of_each_alone(monkeypatch):
    monkeypatch.setattr("stbtm.people.neighbours._CELLS_AT_ONCE", 40)
    random = np.random.default_rng(0)
    space, followed = random.dirichlet(np.ones(5), 12), random.random((30, 12)) < 0.3
    expected = [
        sum(slow_distance(space, each, own, 2) for each in own) if len(own) > 2 else np.nan
        for own in map(np.flatnonzero, followed)
    ]
    np.testing.assert_allclose(set_distances(unit_space(space), sparse.csr_array(followed), 2), expected)


@pytest.mark.parametrize("method", ["best", "paper", "blda", "combined"])
def test_recommendations_are_new_ordered_and_explained(model, method):
    table = model.recommend("@Author1", top=4, method=method, neighbours=4)
    assert (numbers(table) % 3 == 1).all()
    assert not set(table["user"]) & {"author1", *followed_by("author1")}
    assert table["score"].is_monotonic_decreasing
    assert table["reason"].str.contains("@author").all()
    assert roles_of(table)["reason"] == Role.TEXT


@pytest.mark.parametrize("method", ["best", "paper"])
def test_a_filter_narrows_who_is_suggested(model, method):
    repliers = model.where(behaviors="reply")
    passing, unfiltered = repliers.authors()["user"], model.recommend("author1", top=60, method=method)
    expected = unfiltered["user"][unfiltered["user"].isin(passing)]
    assert 0 < len(expected) < len(unfiltered)
    assert repliers.recommend("author1", top=60, method=method)["user"].tolist() == expected.tolist()


def test_the_paper_method_is_algorithm_1(model):
    names, space = model.fit.corpus.author_names, model.estimates.user_topic.astype(float)
    own = names.get_indexer(list(followed_by("author1")))
    table = model.recommend("author1", top=100, method="paper", neighbours=2)
    expected = [1 - slow_distance(space, each, own, 2) for each in names.get_indexer(table["user"])]
    assert len(table) == 59 - len(own)
    np.testing.assert_allclose(table["score"], expected, atol=1e-5)


def test_the_threshold_chooses_between_the_two_models(model):
    row = model.behavior_indices().set_index("user").loc["author1"]
    own = model.fit.corpus.author_names.get_indexer(list(followed_by("author1")))
    spaces = [as_kind(model.fit, kind).estimates.user_topic.astype(float) for kind in ("lda", "blda")]
    topic, behavior = (sum(slow_distance(space, each, own, 1) for each in own) for space in spaces)
    assert row["beta"] == pytest.approx(topic / behavior, rel=0.02)
    for tau, kind in ((row["beta"], "blda"), (row["beta"] * 1.01, "lda")):
        combined = model.recommend("author1", method="combined", tau=tau)
        pd.testing.assert_frame_equal(combined, model.recommend("author1", method=kind))


def test_topics_carry_an_author_without_any_edge(model):
    assert (numbers(model.recommend("author7", top=5)) % 3 == 1).all()
    with pytest.raises(stbtm.InputError, match="follows no author"):
        model.recommend("author7", method="paper")


def test_a_follow_back_is_as_surprising_as_the_followers_other_follows_make_it(model):
    signals = model.fit.part(Recommender).signals
    users = np.arange(len(signals.graph.accounts))
    found = signals.features(users)["follows back against the odds"]
    for follower, user in zip(*(each[::25] for each in signals.graph.edges.nonzero()), strict=True):
        follows = signals.graph.edges[[follower]].toarray()[0]
        hat, share = signals.likeness @ signals.likeness.T, follows.mean()
        expected = follows[user] - (follows - share - hat @ (follows - share))[user] / (1 - hat[user, user])
        assert found[user, follower] == pytest.approx(-np.log(np.clip(expected, 0, 0.95) + 0.05), abs=1e-3)
    assert not found[signals.graph.reverse.toarray() == 0].any()


def test_authors_who_write_on_one_subject_have_the_same_meaning():
    posts = themed_posts()
    fitted = stbtm.fit(posts, topics=3, sweeps=20, embeddings=word_embeddings(posts["text"]))
    signals = fitted.with_follows(themed_follows()).fit.part(Recommender).signals
    subject = signals.interests.argmax(axis=1)
    likeness = signals.features(np.arange(len(subject)))["same meaning"]
    np.fill_diagonal(likeness, -1)
    assert (subject[likeness.argmax(axis=1)] == subject).mean() > 0.8


def test_a_follow_list_is_saved_with_the_model(model, themed_model, tmp_path):
    model.save(tmp_path / "m.stbtm")
    again = stbtm.load(tmp_path / "m.stbtm")
    pd.testing.assert_frame_equal(again.recommend("author2"), model.recommend("author2"))
    assert again.digest == model.digest != themed_model.digest


def test_a_follow_list_is_read_as_people_save_it(themed_model, tmp_path):
    follows = themed_follows()
    saved = ("@" + follows.map(str.title)).rename(columns={"follower": "Source", "followee": "Target"})
    saved.to_csv(tmp_path / "follows.csv", sep=";", index=False)
    pd.testing.assert_frame_equal(
        themed_model.recommend("author2", tmp_path / "follows.csv"),
        themed_model.recommend("author2", follows),
    )


@pytest.mark.parametrize(
    ("follows", "cause"),
    [
        ({"a": ["x"], "b": ["y"]}, "follower and followee"),
        ({"follower": ["x"], "followee": ["y"]}, "names none"),
    ],
)
def test_a_bad_follow_list_is_explained(themed_model, follows, cause):
    with pytest.raises(stbtm.InputError, match=cause):
        themed_model.with_follows(pd.DataFrame(follows))


def test_without_a_list_interactions_are_used_and_called_so():
    posts, talks = themed_posts(), themed_follows()
    replies = pd.DataFrame({"user": talks["follower"], "text": "@" + talks["followee"] + " hello"})
    table = stbtm.fit(pd.concat([posts, replies]), topics=3, sweeps=20).recommend("author1", top=4)
    assert (numbers(table) % 3 == 1).all()
    assert not table["reason"].str.contains("ollow").any()


def test_a_model_without_any_edge_still_recommends(themed_model):
    assert (numbers(themed_model.recommend("author1", top=5)) % 3 == 1).all()
    with pytest.raises(stbtm.InputError, match="no account"):
        themed_model.recommend("nobody")


def test_the_evaluation_hides_its_edges_and_ranks_the_methods(model, monkeypatch):
    shown, graph_ranks = [], followees._graph_ranks

    def spy(model, known, users, hidden, *rest):
        shown.append(known.edges[users, hidden].sum())
        return graph_ranks(model, known, users, hidden, *rest)

    monkeypatch.setattr(followees, "_graph_ranks", spy)
    scores = evaluate_followees(model, runs=2, topics=3)
    assert shown == [0] * 4
    methods = scores.methods.set_index("method")
    assert (
        methods["mean_rank"][["best", "ease", "blda", "combined"]] < 0.6 * methods["mean_rank"]["random"]
    ).all()
    ranks = scores.ranks.query("method == 'best'")
    assert methods["mrr"]["best"] == pytest.approx((1 / ranks["rank"]).mean())
    assert methods["paper_mrr"]["best"] == pytest.approx((1 / ranks.groupby("user")["rank"].mean()).mean())
    assert len(scores.by_neighbours) == len(scores.kappa) == 15
    assert (scores.cdr.groupby(["users", "method"])["share"].last() == 1).all()
    assert (
        scores.tests.query("users == 'all' and method == 'best' and against == 'random'")["p"].item() < 0.001
    )


def test_the_commands(command, themed_file, tmp_path):
    themed_follows().to_csv(tmp_path / "follows.csv", index=False)
    options = "--follows", tmp_path / "follows.csv", "--format", "json"
    assert len(json.loads(command("recommend", themed_file, "author1", "--top", 3, *options).out)) == 3
    table = json.loads(
        command("evaluate", "followees", themed_file, "--runs", 1, "--topics", 3, *options).out
    )
    assert [row["method"] for row in table][:2] == ["best", "ease"]
