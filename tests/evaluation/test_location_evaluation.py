import json

import numpy as np
import pandas as pd
import pytest
from made_up import themed_posts
from scipy import stats

import stbtm
from stbtm.corpus.splits import assign_folds
from stbtm.corpus.tokens import Tokens
from stbtm.evaluation import evaluate_locations, location_baselines, locations
from stbtm.evaluation.location_baselines import JaccardClusters, NaiveBayes, tune_naive_bayes
from stbtm.evaluation.location_tables import LocationScores
from stbtm.evaluation.ranks import calibration_error, hit_interval, paired_wilcoxon, rank_metrics, true_ranks


def tokens_of(posts):
    return Tokens.from_lengths(np.array(list(map(len, posts))), np.concatenate(posts))


def random_posts(count, words, seed):
    random = np.random.default_rng(seed)
    return [random.integers(words, size=random.integers(6)) for _ in range(count)]


def fit(posts, **options):
    return stbtm.fit(posts, topics=3, sweeps=20, **options)


def all_posts(scores):
    return scores.methods.query("subset == 'all'").set_index("method")


@pytest.fixture(scope="module")
def by_author(themed_model):
    return evaluate_locations(themed_model, folds=3, all_folds=True)


def test_ties_share_their_mean_rank_and_an_absent_answer_comes_last():
    scores = np.array([[3, 1, 2, 0], [1, 5, 1, 1], [9, 0, 0, 9]])
    assert true_ranks(scores, np.array([2, 0, -1])).tolist() == [2, 3, 5]


def test_rank_metrics_divide_by_the_candidates():
    assert rank_metrics(np.array([1, 2, 11]), 10) == pytest.approx(
        {"mean_rank": 1.3 / 3, "median_rank": 0.2, "mrr": (1 + 1 / 2 + 1 / 11) / 3, "top_1": 1 / 3}
    )


def test_wilcoxon_says_which_ranker_is_ahead():
    first, second = np.array([1.0, 2, 3, 9, 4]), np.array([2.0, 4, 7, 6, 4])
    assert paired_wilcoxon(first, second) == pytest.approx((0.4, stats.wilcoxon([1, 2, 4, -3]).pvalue))
    assert paired_wilcoxon(first, first) == (0, 1)


def test_calibration_errors_of_different_bins_do_not_cancel():
    stated, right = np.array([0.25, 0.25, 0.75, 1.0]), np.array([True, False, False, True])
    assert calibration_error(stated, right) == pytest.approx((0.5 + 0.75) / 4)


def test_the_interval_counts_posts_that_are_alike_as_one():
    hit, wilson = np.arange(200) < 60, stats.binomtest(60, 200).proportion_ci(method="wilson")
    assert hit_interval(hit, np.arange(200)) == pytest.approx(wilson, abs=0.003)
    assert hit_interval(hit.repeat(30), np.arange(200).repeat(30)) == pytest.approx(wilson, abs=0.003)
    assert hit_interval(np.ones(500, bool), np.arange(500) % 3)[0] < 0.5


def test_naive_bayes_matches_its_definition():
    posts, asked, place = random_posts(40, 8, 0), random_posts(10, 10, 1), np.arange(40) % 4 - 1
    counts = [np.bincount(np.concatenate(posts[at + 1 :: 4]), minlength=8) + 0.3 for at in range(3)]
    expected = [[np.log(here / here.sum())[post[post < 8]].sum() for here in counts] for post in asked]
    bayes = NaiveBayes(tokens_of(posts).counts(10), place, 3, 0.3)
    np.testing.assert_allclose(bayes.log_likelihoods(tokens_of(asked).counts(10)), expected)


def test_tuning_trusts_the_prior_where_words_are_noise():
    place = (np.arange(400) % 10 == 0).astype(int)
    terms, learned = tokens_of(random_posts(400, 300, 0)).counts(300), np.arange(400) < 200
    tuning = tune_naive_bayes(terms, place, 2, learned, np.arange(200, 400))
    bayes = NaiveBayes(terms, np.where(learned, place, -1), 2, tuning.smoothing)
    scores = bayes.log_likelihoods(terms[200:]) + tuning.prior_weight * bayes.log_prior
    assert np.mean(scores.argmax(axis=1) == place[200:]) >= 0.9


def test_naive_bayes_is_tuned_on_posts_like_the_locators():
    posts = themed_posts().assign(user=np.where(np.arange(900) < 800, "busy", "quiet"))
    posts.loc[810:, "text"] += " (@ Cafe)"
    trained, random = fit(posts).fit, np.random.default_rng(0)
    rows = locations._as_typed(trained, np.arange(900), random)
    assert (rows < 800).sum() == 25 and rows[25:].tolist() == [*range(800, 810)]
    assert len(locations._as_typed(trained, np.arange(810, 900), random)) == 25


def test_clustering_is_the_mean_jaccard_index(monkeypatch):
    monkeypatch.setattr(location_baselines, "_QUERIES_AT_ONCE", 4)
    posts, asked = random_posts(30, 8, 0), random_posts(10, 8, 1)
    expected = [
        [np.mean([len({*a} & {*b}) / max(len({*a} | {*b}), 1) for b in posts[at::3]]) for at in range(3)]
        for a in asked
    ]
    clusters = JaccardClusters(tokens_of(posts), np.arange(30) % 3, 8, np.random.default_rng(0))
    np.testing.assert_allclose(clusters.similarities(tokens_of(asked)), expected)


def test_words_beat_popularity_but_cannot_place_posts_off_their_theme(by_author):
    methods = all_posts(by_author)
    assert (methods["posts"] == 900).all() and "ours_author" not in methods.index
    assert methods["top_1"][["random", "majority"]].max() < 0.45
    telling = methods.drop(["random", "majority"])
    assert telling["top_1"].between(0.8, 0.94).all() and (telling["median_km"] < 1).all()
    assert ((methods["top_1_low"] < methods["top_1"]) & (methods["top_1"] < methods["top_1_high"])).all()
    test = by_author.tests.set_index(["method", "against"]).loc["ours", "majority"]
    assert test["effect"] > 0.5 and test["p"] < test["author_p"] < 0.001


def test_only_the_method_with_the_author_gets_the_author():
    posts = themed_posts()
    posts["text"] = posts["text"].sample(frac=1, random_state=0).to_numpy()
    methods = all_posts(evaluate_locations(fit(posts.drop(columns="behavior")), split="post"))
    assert methods["top_1"]["ours_author"] > 0.98 and methods["top_1"].drop("ours_author").max() < 0.5


def test_the_held_out_posts_words_and_places_are_unknown_to_every_method():
    posts = themed_posts().sort_values("time", ignore_index=True)
    posts.loc[850:, ["text", "lat", "lon"]] = "croissant louvre", 48.86, 2.35
    scores = evaluate_locations(fit(posts), split="time")
    assert scores.folds[["places", "unseen_place_posts"]].iloc[0].tolist() == [3, 50]
    abroad = scores.outcomes.query("post >= 850")
    assert (abroad["rank"] == 4).all() and not abroad["right"].any() and (abroad["km"] > 6000).all()


def test_folds_by_time_learn_only_from_the_past(themed_model):
    scores = evaluate_locations(themed_model, split="time", folds=3, all_folds=True, sample=40)
    assert scores.folds[["training_posts", "test_posts"]].to_numpy().tolist() == [[300, 40], [600, 40]]


def test_under_a_filter_only_its_posts_are_learned_and_tested(themed_model):
    chosen = themed_model.where(end="2024-03-15")
    scores = evaluate_locations(chosen, split="time")
    assert scores.folds[["training_posts", "test_posts"]].sum(axis=None) == len(chosen.posts) < 900
    latest = themed_posts().iloc[chosen.posts.rows].nlargest(scores.folds["test_posts"][0], "time")
    assert set(scores.outcomes["post"]) == set(latest.index)


def test_tables_separate_check_ins_and_the_surest_posts():
    outcomes = pd.DataFrame(
        {"rank": [1.0] + [2.0] * 9, "confidence": -np.arange(10), "check_in": np.arange(10) < 2}
    ).assign(
        method="ours", fold=0, places=4, author_group=0, km=[161] + [162] * 9, probability=0.5, right=False
    )
    scores = LocationScores(outcomes, pd.DataFrame(), pd.DataFrame())
    assert scores.methods.set_index("subset")["mrr"].to_dict() == pytest.approx(
        {"all": 0.55, "no_check_ins": 0.5, "check_ins": 0.75}
    )
    assert scores.confidence["posts"].tolist() == [1, 2, 5, 8, 10]
    assert scores.confidence["within_161_km"].tolist() == pytest.approx([1, 1 / 2, 1 / 5, 1 / 8, 1 / 10])


def test_the_search_keeps_the_best_priors_and_sees_no_test_author(themed_model, monkeypatch):
    monkeypatch.setattr(locations, "GRID", {"place": (1000.0, 0.1)})
    searched, search = [], locations.search_priors

    def spy(model, *rest):
        searched.append(search(model, *rest))
        return searched[0]

    monkeypatch.setattr(locations, "search_priors", spy)
    scores = evaluate_locations(themed_model, priors=True)
    tuned, corpus = searched[0][0], themed_model.fit.corpus
    assert scores.priors["mrr"].is_monotonic_decreasing
    assert tuned.settings.priors == {"place": float(scores.priors["place"][0])}
    held = corpus.author_names[corpus.author[assign_folds(corpus, "author", 5) == 4]]
    assert not tuned.corpus.author_names.isin(held).any()
    assert all_posts(scores)["top_1"]["equation_40_tuned"] > 0.8


def test_named_places_and_other_kinds_are_tested_without_distances_or_equation_40():
    posts = themed_posts()[["text", "theme"]].rename(columns={"theme": "place"})
    methods = all_posts(evaluate_locations(fit(posts, kind="blda")))
    assert "equation_40" not in methods.index and methods["median_km"].isna().all()
    assert methods["top_1"]["ours"] > 0.95


def test_a_model_without_places_is_refused():
    with pytest.raises(stbtm.InputError, match="at least two"):
        evaluate_locations(fit(themed_posts()[["text"]]))


def test_the_command_prints_the_chosen_table(command, themed_file):
    printed = command("evaluate", "locations", themed_file, "--table=folds", "--split=post", "--format=json")
    assert json.loads(printed.out)[0]["test_posts"] == 180
    with pytest.raises(SystemExit, match="table cannot be"):
        command("evaluate", "locations", themed_file, "--table=nope")
