"""How well a model's settings locate posts that the fit never saw."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from stbtm.cluster.connection import ClusterLike
from stbtm.cluster.executor import executor_for
from stbtm.corpus.corpus import Corpus
from stbtm.corpus.splits import assign_folds
from stbtm.errors import InputError
from stbtm.evaluation.location_baselines import tune_naive_bayes
from stbtm.evaluation.location_priors import search_priors
from stbtm.evaluation.location_tables import LocationScores
from stbtm.evaluation.location_trial import Trial, bayes_terms
from stbtm.evaluation.refit import refit
from stbtm.locate.check_ins import is_check_in
from stbtm.model.selection import Selection
from stbtm.model.settings import check_whole
from stbtm.progress import Progress, ProgressCallback, ignore_progress

_DEVELOPMENT_PARTS = 5
_MOST_DEVELOPMENT_POSTS = 10_000


class _Plan(NamedTuple):
    """All that the test of one fold needs."""

    model: Selection
    fold: np.ndarray  # of each post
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
    """Fit again without the last of `folds` parts, or without each in turn, and locate up to `sample` of its posts.

    `priors` adds a grid search for equation 40, at a fit a point.
    """
    folds, sample = check_whole("folds", folds, 2), check_whole("sample", sample, 1)
    seed = check_whole("seed", seed, 0)
    threads = None if threads is None else check_whole("threads", threads, 1)
    if len(model.fit.corpus.places.table) < 2:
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
    fold = assign_folds(model.fit.corpus, split, folds, seed)
    plan = _Plan(model.fit.lean(), fold, split, sample, priors, seed, stages, search_cluster)
    rounds = executor_for(fold_cluster)(_test_fold, plan, stages, threads=threads, progress=progress)
    every, facts, grid = (pd.concat(tables, ignore_index=True) for tables in zip(*rounds, strict=True))
    every["method"] = pd.Categorical(every["method"], every["method"].unique().tolist())
    return LocationScores(every, facts, grid)


def _test_fold(plan: _Plan, held: int, threads: int | None, progress: ProgressCallback) -> list[pd.DataFrame]:
    """A row for each method and tested post, a row of facts about the fold, and the search of priors."""
    model, random = plan.model, np.random.default_rng([plan.seed, held])
    report = partial(_report, progress, plan.stages[held])
    learned, tested = _divide(model.fit.corpus, plan.fold, held, plan.split, plan.sample, random)
    trial = Trial(model, refit(model, learned, threads=threads, progress=report), tested)
    outcomes, facts, grid = _run(trial, plan, random, threads, report)
    about_posts = {
        "post": tested,
        "voice": model.fit.corpus.author_group[tested],
        "check_in": is_check_in(trial.posts["text"]),
        "places": trial.places,
    }
    rows = [table.assign(method=method, **about_posts) for method, table in outcomes.items()]
    return [table.assign(fold=held) for table in (pd.concat(rows), facts, grid)]


def _run(
    trial: Trial, plan: _Plan, random: np.random.Generator, threads: int | None, progress: ProgressCallback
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
        methods["equation_40"] = partial(trial.equation_40, trained)
    if plan.priors:
        tuned, grid = search_priors(trained, *development, threads, plan.search_cluster, progress)
        methods["equation_40_tuned"] = partial(trial.equation_40, tuned)
    for name, handles in (("naive_bayes", False), ("naive_bayes_handles", True)):
        progress(Progress("Tuning naive Bayes", int(handles), 2))
        terms = bayes_terms(corpus, corpus.tokens, corpus.targets, handles)
        tuning = tune_naive_bayes(terms, corpus.places.of_post, trial.places, *development)
        methods[name] = partial(trial.naive_bayes, tuning, handles)
        facts |= {f"{name}_{part}": getattr(tuning, part) for part in (*tuning._fields, "at_edge")}
    methods |= {"ours_text": trial.ours_from_text, "ours": partial(trial.ours, author=False)}
    if plan.split != "author" and trained.has_authors:
        methods["ours_author"] = partial(trial.ours, author=True)
    outcomes = {}
    for done, (name, method) in enumerate(methods.items()):
        progress(Progress("Locating held-out posts by each method", done, len(methods)))
        outcomes[name] = method()
    return outcomes, pd.DataFrame([facts]), grid


def _development(
    corpus: Corpus, split: str, seed: int, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The training set, divided as the whole was, or by post where it has too few authors for that."""
    if split == "author" and len(np.unique(corpus.author_group)) < _DEVELOPMENT_PARTS:
        split = "post"
    fold = assign_folds(corpus, split, _DEVELOPMENT_PARTS, seed)
    return _divide(corpus, fold, _DEVELOPMENT_PARTS - 1, split, _MOST_DEVELOPMENT_POSTS, random)


def _divide(
    corpus: Corpus, fold: np.ndarray, held: int, split: str, most: int, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """A mask of the posts to learn from, and the rows to test. By time, nothing is learned from the future."""
    learned = (fold >= 0) & (fold < held) if split == "time" else fold != held
    placed = corpus.places.of_post >= 0
    tested = np.flatnonzero((fold == held) & placed)
    if len(tested) == 0 or not placed[learned].any():
        raise InputError(
            f"Too few posts have a place: one side of the split by {split} has none. "
            "Ask for fewer folds, or split another way."
        )
    return learned, np.sort(random.permutation(tested)[:most])


def _report(progress: ProgressCallback, prefix: str, step: Progress) -> None:
    progress(step._replace(stage=prefix + step.stage))
