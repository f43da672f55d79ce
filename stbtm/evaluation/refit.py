"""Fitting a model again, on some of its posts or under other settings."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from stbtm.corpus.corpus import Corpus
from stbtm.errors import InputError
from stbtm.model.fit import Fit
from stbtm.model.fitting import Learner, fit_batches, fit_corpus, read_corpus
from stbtm.model.post_store import PostStore
from stbtm.model.posts import Posts
from stbtm.model.selection import Selection
from stbtm.model.settings import Settings, check_whole
from stbtm.progress import Progress, ProgressCallback, ignore_progress


def refit(
    fit: Fit,
    posts: Posts,
    threads: int | None = None,
    progress: ProgressCallback = ignore_progress,
    learners: Sequence[Learner] = (),
) -> Fit:
    """Words, authors, places and repeats come from these posts alone."""
    return fit_batches(
        posts.batches(),
        _measuring_alike(fit, posts),
        threads,
        progress,
        learners=learners,
        embeddings=fit.own_embeddings(posts.rows),
    )


def refit_with(fit: Fit, threads: int | None, progress: ProgressCallback, **settings: Any) -> Fit:
    return fit_corpus(fit.corpus, fit.store, replace(fit.settings, **settings), threads, progress)


def selected_corpus(model: Selection) -> tuple[Corpus, PostStore]:
    """The corpus of `model.posts` alone, in their order."""
    model.fit.require_posts()
    if not model.filters:
        return model.fit.corpus, model.fit.store
    if len(model.posts) == 0:
        raise InputError("No post passes the filter, so there is nothing to test on. Widen it.")
    settings, embeddings = (
        _measuring_alike(model.fit, model.posts),
        model.fit.own_embeddings(model.posts.rows),
    )
    return read_corpus(model.posts.batches(), settings, embeddings=embeddings)


def _measuring_alike(fit: Fit, posts: Posts) -> Settings:
    """The place scheme, period and zone stay as the fit resolved them."""
    places, periods = fit.corpus.places, fit.corpus.periods
    cleaning = replace(
        fit.settings.corpus,
        places=places.scheme if (posts.place >= 0).any() else "auto",
        period=periods.unit if len(periods.starts) else "auto",
        timezone=periods.timezone,
    )
    return replace(fit.settings, corpus=cleaning)


def check_test(folds: int, seed: int, threads: int | None) -> tuple[int, int, int | None]:
    threads = None if threads is None else check_whole("threads", threads, 1)
    return check_whole("folds", folds, 2), check_whole("seed", seed, 0), threads


def as_stage(progress: ProgressCallback, stage: str) -> ProgressCallback:
    """Reports one fit among several under a name of its own."""
    return lambda step: progress(Progress(stage, step.done, step.total))
