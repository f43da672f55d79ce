"""How well a model's settings locate posts that the fit never saw."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import softmax

from stbtm.cluster.connection import ClusterLike
from stbtm.cluster.executor import executor_for
from stbtm.corpus.corpus import Corpus
from stbtm.corpus.globe import distance_km, is_located, unit_vectors
from stbtm.corpus.own_places import is_check_in
from stbtm.corpus.splits import assign_folds
from stbtm.corpus.tokens import Tokens
from stbtm.errors import InputError
from stbtm.evaluation.location_baselines import JaccardClusters, NaiveBayes, Tuning, tune_naive_bayes
from stbtm.evaluation.location_tables import LocationScores
from stbtm.evaluation.ranks import rank_metrics, true_ranks
from stbtm.evaluation.refit import as_stage, check_test, refit, refit_with, selected_corpus
from stbtm.locate.locator import chunks
from stbtm.locate.tables import answer, equation_40, posts_by_place
from stbtm.locate.training import EXAMPLES_PER_AUTHOR, fit_locator
from stbtm.model.fit import Fit
from stbtm.model.posts import Posts
from stbtm.model.selection import Selection
from stbtm.model.settings import check_whole
from stbtm.progress import Progress, ProgressCallback, ignore_progress
from stbtm.reading import read_posts
from stbtm.roles import Role, with_roles
from stbtm.topics.posts import show_posts

_DEVELOPMENT_PARTS = 5
_MOST_DEVELOPMENT_POSTS = 10_000
_DEFAULT = "default"
# 2.5 is Qiu's α for 20 topics, and 10 is Qiu's γ. The default γ grows with the corpus.
GRID = {"place": ("learn", 0.1, 2.5), "word": (0.01, 0.1), "source": (_DEFAULT, 10.0)}


class _Plan(NamedTuple):
    """All that the test of one fold needs."""

    fit: Fit
    posts: Posts
    fold: np.ndarray  # of each of those posts
    split: str
    sample: int
    priors: bool
    seed: int
    stages: dict[int, str]  # for each fold to hold out, what its reports of progress start with
    search_cluster: "ClusterLike | None"


def evaluate_locations(
    model: Selection,
    *,
    split: str = "author",
    folds: int = 5,
    all_folds: bool = False,
    sample: int = 100_000,
    priors: bool = False,
    seed: int = 0,
    threads: int | None = None,
    cluster: "ClusterLike | None" = None,
    progress: ProgressCallback = ignore_progress,
) -> LocationScores:
    """Fits again without some of the posts that pass the model's filter, and has each method locate those.

    Parameters
    ----------
    split, folds, all_folds
        Hold out the last of `folds` parts, or each in turn, chosen by "author", "post" or "time".
    sample, seed
        The most posts to test in a part, and the seed of the split and the sample.
    priors
        Add a grid search for equation 40, at a fit a point.
    threads, cluster, progress
        As in `fit`.

    Returns
    -------
    The tables `methods, confidence, tests, calibration, folds, priors, outcomes`, as attributes.
    docs/reference/measures.md describes them.

    Example
    -------
    >>> from stbtm.evaluation import evaluate_locations
    >>> evaluate_locations(model.where(behaviors="mention"), sample=200).methods
    """
    folds, seed, threads = check_test(folds, seed, threads)
    sample, corpus = check_whole("sample", sample, 1), selected_corpus(model)[0]
    if corpus.sizes.places < 2:
        raise InputError("Ranking places needs at least two. Fit posts that have coordinates or place names.")
    if priors and model.settings.kind != "stbtm":
        raise InputError(
            f'The search of priors is for equation 40, which needs a model of kind "stbtm", '
            f'not "{model.settings.kind}". Leave the search out.'
        )
    first = int(split == "time") if all_folds else folds - 1  # nothing comes before the first stretch of time
    stages = {held: f"Fold {held + 1} of {folds}. " if all_folds else "" for held in range(first, folds)}
    # A search of priors is most of a fold's fits, so then its points are spread, and the folds run in turn.
    fold_cluster, search_cluster = (None, cluster) if priors else (cluster, None)
    fold = assign_folds(corpus, split, folds, seed)
    plan = _Plan(model.fit.lean(), model.posts, fold, split, sample, priors, seed, stages, search_cluster)
    rounds = executor_for(fold_cluster)(_test_fold, plan, stages, threads=threads, progress=progress)
    every, facts, grid = (pd.concat(tables, ignore_index=True) for tables in zip(*rounds, strict=True))
    every["method"] = pd.Categorical(every["method"], every["method"].unique().tolist())
    grid = with_roles(grid, **dict.fromkeys(GRID, Role.PLAIN))  # its `place` and `word` name priors
    return LocationScores(with_roles(every, method=Role.PLAIN), facts, grid)


def posts_at(model: Selection, rows: list[int]) -> pd.DataFrame:
    """The posts behind the column `post` of the outcomes."""
    return show_posts(model, model.unfiltered().posts.where(np.array(rows, int)))


def bayes_terms(corpus: Corpus, tokens: Tokens, targets: Tokens, handles: bool) -> sparse.csr_array:
    """Posts by all the words that the locator knows, and then by the handles that they name."""
    words = tokens.counts(len(corpus.vocabulary.words))
    return sparse.hstack([words, targets.counts(len(corpus.handles))], format="csr") if handles else words


class Trial:
    """Posts of `whole`, which all have a place, as questions to a fit that was made without them.

    Each method gives a row a post: the true place's `rank`; and for the top place whether it is `right`, its `km`
    from the post and, if the method gives probabilities, its `probability` and the method's `confidence`.
    """

    def __init__(self, whole: Fit, trained: Fit, tested: Posts) -> None:
        self.trained, self.places = trained, len(trained.corpus.places.table)
        corpus, posts = trained.corpus, tested.read().reset_index(drop=True)
        self._seen = corpus.encode(posts)
        self.truth = self._seen.place
        self._popularity = posts_by_place(Selection.of(trained))
        own_place = whole.corpus.places.table.iloc[tested.place]
        exact = is_located(posts["lat"].to_numpy(), posts["lon"].to_numpy())
        self._origins = np.where(exact[:, None], _points(posts), _points(own_place))
        self._centres = _points(corpus.places.table)
        self.posts = _without(posts, "lat", "lon", "place")

    def random(self, random: np.random.Generator) -> pd.DataFrame:
        return self._judge(self._scored(lambda rows: random.random((len(rows), self.places))))

    def majority(self) -> pd.DataFrame:
        return self._judge(self._scored(lambda rows: np.tile(self._popularity, (len(rows), 1))))

    def clustering(self, random: np.random.Generator) -> pd.DataFrame:
        corpus = self.trained.corpus
        clusters = JaccardClusters(
            corpus.written(), corpus.places.of_post, len(corpus.vocabulary.words), random
        )
        return self._judge(self._scored(lambda rows: clusters.similarities(self._seen.tokens.take(rows))))

    def naive_bayes(self, tuning: Tuning, handles: bool) -> pd.DataFrame:
        corpus = self.trained.corpus
        learned = bayes_terms(corpus, corpus.written(), corpus.targets, handles)
        asked = bayes_terms(corpus, self._seen.tokens, corpus.encode_targets(self.posts), handles)
        bayes = NaiveBayes(learned, corpus.places.of_post, self.places, tuning.smoothing)
        prior = tuning.prior_weight * bayes.log_prior
        return self._judge(self._scored(lambda rows: bayes.log_likelihoods(asked[rows]) + prior), logs=True)

    def equation_40(self, fit: Fit) -> pd.DataFrame:
        """For any fit of the trained model's corpus. The confidence is the logarithm of Qu's s(d)."""
        confidence = np.zeros(len(self.posts))

        def score(rows: np.ndarray) -> np.ndarray:
            logs, confidence[rows] = equation_40(fit.estimates, self._popularity, self._seen.take(rows))
            return logs

        return self._judge(self._scored(score), logs=True).assign(confidence=confidence)

    def ours_from_text(self) -> pd.DataFrame:
        """As if typed: the behavior and the handles are those that the text shows."""
        return self._ours(read_posts(self.posts[["text"]]))

    def ours(self, author: bool) -> pd.DataFrame:
        return self._ours(self.posts if author else _without(self.posts, "user"))

    def _ours(self, queries: pd.DataFrame) -> pd.DataFrame:
        parts = answer(Selection.of(self.trained), queries)
        return self._judge(((part.rows, part.log_chances) for part in parts), logs=True)

    def _scored(self, score: Callable[[np.ndarray], np.ndarray]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        return ((rows, score(rows)) for rows in chunks(np.arange(len(self.posts)), self.places))

    def _judge(self, parts: Iterator[tuple[np.ndarray, np.ndarray]], logs: bool = False) -> pd.DataFrame:
        """`logs` says that the scores are log-probabilities, up to a constant for each post."""
        rank, probability = np.full((2, len(self.posts)), np.nan)
        top = np.zeros(len(self.posts), int)
        for rows, scores in parts:
            rank[rows], top[rows] = true_ranks(scores, self.truth[rows]), scores.argmax(axis=1)
            if logs:
                probability[rows] = softmax(scores, axis=1).max(axis=1)
        km = distance_km(self._origins, self._centres[top])
        table = pd.DataFrame({"rank": rank, "right": top == self.truth, "km": km, "probability": probability})
        return table.assign(confidence=probability)


def _test_fold(plan: _Plan, held: int, threads: int | None, progress: ProgressCallback) -> list[pd.DataFrame]:
    """A row for each method and tested post, a row of facts about the fold, and the search of priors."""
    posts, random = plan.posts, np.random.default_rng([plan.seed, held])
    report = partial(_report, progress, plan.stages[held])
    learned, tested = _divide(posts.place, plan.fold, held, plan.split, plan.sample, random)
    trial = Trial(
        plan.fit, refit(plan.fit, posts.where(learned), threads, report, [fit_locator]), posts.where(tested)
    )
    for_qu = trial
    if plan.fit.settings.kind == "stbtm" and len(trial.trained.corpus.place_words.post):
        # Equation 40 knows a word only through the topics, so it gets topics that keep the names of places.
        cleaning = replace(plan.fit.settings.corpus, keep_place_names=True)
        keeping = replace(plan.fit, settings=replace(plan.fit.settings, corpus=cleaning))
        stage = as_stage(report, "Fitting with place names, for equation 40")
        for_qu = Trial(plan.fit, refit(keeping, posts.where(learned), threads, stage), posts.where(tested))
    outcomes, facts, grid = _run(trial, for_qu, plan, random, threads, report)
    about_posts = {
        "post": posts.rows[tested].astype(np.int64),
        "author_group": posts.author_group[tested],
        "check_in": is_check_in(trial.posts["text"]),
        "places": trial.places,
    }
    rows = [table.assign(method=method, **about_posts) for method, table in outcomes.items()]
    return [table.assign(fold=held) for table in (pd.concat(rows), facts, grid)]


def _run(
    trial: Trial,
    for_qu: Trial,
    plan: _Plan,
    random: np.random.Generator,
    threads: int | None,
    progress: ProgressCallback,
) -> tuple[dict[str, pd.DataFrame], pd.DataFrame, pd.DataFrame]:
    """Each method's outcomes, a row of facts about the fold, and the search of priors."""
    trained, corpus, grid = trial.trained, trial.trained.corpus, pd.DataFrame()
    development = _development(corpus, plan.split, plan.seed, random)
    facts: dict[str, object] = {
        "training_posts": corpus.posts,
        "test_posts": len(trial.posts),
        "places": trial.places,
        "unseen_place_posts": int((trial.truth < 0).sum()),
    }
    methods: dict[str, Callable[[], pd.DataFrame]] = {
        "random": partial(trial.random, random),
        "majority": trial.majority,
        "clustering": partial(trial.clustering, random),
    }
    if trained.settings.kind == "stbtm":
        methods["equation_40"] = partial(for_qu.equation_40, for_qu.trained)
    if plan.priors:
        tuned, grid = search_priors(for_qu.trained, *development, threads, plan.search_cluster, progress)
        methods["equation_40_tuned"] = partial(for_qu.equation_40, tuned)
    tuned_on = development[0], _as_typed(trained, development[1], random)
    for name, handles in (("naive_bayes", False), ("naive_bayes_handles", True)):
        progress(Progress("Tuning naive Bayes", int(handles), 2))
        terms = bayes_terms(corpus, corpus.written(), corpus.targets, handles)
        tuning = tune_naive_bayes(terms, corpus.places.of_post, trial.places, *tuned_on)
        methods[name] = partial(trial.naive_bayes, tuning, handles)
        facts |= {f"{name}_{part}": getattr(tuning, part) for part in (*tuning._fields, "at_edge")}
    methods |= {"ours_text": trial.ours_from_text, "ours": partial(trial.ours, author=False)}
    if plan.split != "author" and len(corpus.author_names):
        methods["ours_author"] = partial(trial.ours, author=True)
    outcomes = {}
    for done, (name, method) in enumerate(methods.items()):
        progress(Progress("Locating the test posts by each method", done, len(methods)))
        outcomes[name] = method()
    return outcomes, pd.DataFrame([facts]), grid


def _development(
    corpus: Corpus, split: str, seed: int, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The training set, divided as the whole was, or by post where it has too few authors for that."""
    if split == "author" and len(np.unique(corpus.author_group)) < _DEVELOPMENT_PARTS:
        split = "post"
    fold = assign_folds(corpus, split, _DEVELOPMENT_PARTS, seed)
    return _divide(
        corpus.places.of_post, fold, _DEVELOPMENT_PARTS - 1, split, _MOST_DEVELOPMENT_POSTS, random
    )


def _as_typed(fit: Fit, rows: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Posts like those that set the locator's weights: only a few of each author, and no check-in unless all are."""
    typed = ~is_check_in(fit.store.take(rows, ["text"])["text"])
    rows = random.permutation(rows[typed] if typed.any() else rows)
    turn = pd.Series(rows).groupby(fit.corpus.author_group[rows]).cumcount().to_numpy()
    return np.sort(rows[turn < EXAMPLES_PER_AUTHOR])


def _divide(
    place: np.ndarray, fold: np.ndarray, held: int, split: str, most: int, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """A mask of the posts to learn from, and the rows to test. By time, nothing is learned from the future."""
    learned = (fold >= 0) & (fold < held) if split == "time" else fold != held
    placed = place >= 0
    tested = np.flatnonzero((fold == held) & placed)
    if len(tested) == 0 or not placed[learned].any():
        raise InputError(
            f"Too few posts have a place: one side of the split by {split} has none. "
            "Ask for fewer folds, or split another way."
        )
    return learned, np.sort(random.permutation(tested)[:most])


def _report(progress: ProgressCallback, prefix: str, step: Progress) -> None:
    progress(step._replace(stage=prefix + step.stage))


def _points(table: pd.DataFrame) -> np.ndarray:
    return unit_vectors(table["lat"].to_numpy(), table["lon"].to_numpy())


def _without(posts: pd.DataFrame, *columns: str) -> pd.DataFrame:
    return posts.assign(**{name: pd.Series(None, posts.index, posts[name].dtype) for name in columns})


def search_priors(
    fit: Fit,
    learned: np.ndarray,
    tested: np.ndarray,
    threads: int | None,
    cluster: "ClusterLike | None",
    progress: ProgressCallback,
) -> tuple[Fit, pd.DataFrame]:
    """Qu's grid search: the fit under the best priors, and every point's scores on the rows `tested`, best first."""
    points = [dict(zip(GRID, values, strict=True)) for values in product(*GRID.values())]
    posts = Selection.of(fit).posts
    trial = Trial(fit, refit(fit, posts.where(learned), threads, progress), posts.where(tested))
    scores = executor_for(cluster)(_score_point, (trial, points), range(len(points)), threads, progress)
    table = pd.DataFrame(points).astype("str").join(pd.DataFrame(scores))
    table = table.sort_values("mrr", ascending=False, kind="stable")
    report = as_stage(progress, "Fitting under the best priors")
    return _with_priors(fit, points[table.index[0]], threads, report), table.reset_index(drop=True)


def _score_point(
    search: tuple[Trial, list[dict]], number: int, threads: int | None, progress: ProgressCallback
) -> dict[str, float]:
    trial, points = search
    report = as_stage(progress, f"Searching the priors, fit {number + 1} of {len(points)}")
    outcomes = trial.equation_40(_with_priors(trial.trained, points[number], threads, report))
    return rank_metrics(outcomes["rank"].to_numpy(), trial.places)


def _with_priors(fit: Fit, point: dict, threads: int | None, progress: ProgressCallback) -> Fit:
    priors = {name: value for name, value in (fit.settings.priors | point).items() if value != _DEFAULT}
    return refit_with(fit, threads, progress, priors=priors)
