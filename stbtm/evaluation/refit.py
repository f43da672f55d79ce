"""Fitting a model again, on some of its posts or under other settings."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from stbtm.corpus.corpus import Corpus
from stbtm.corpus.repeats import Status
from stbtm.errors import InputError
from stbtm.meaning.embedding import with_known_vectors
from stbtm.model.fit import Fit
from stbtm.model.fitting import Learner, fit_corpus, read_corpus, with_meaning
from stbtm.model.post_store import PostStore
from stbtm.model.posts import Posts
from stbtm.model.selection import Selection
from stbtm.model.settings import Settings, check_whole
from stbtm.progress import Progress, ProgressCallback, ignore_progress

_ENOUGH_ENCODED = 0.4  # of the posts that a new fit would encode; a test of two folds has half


def refit(
    fit: Fit,
    posts: Posts,
    threads: int | None = None,
    progress: ProgressCallback = ignore_progress,
    learners: Sequence[Learner] = (),
) -> Fit:
    """Words, authors, places, repeats and vectors come from these posts alone."""
    settings = _measuring_alike(fit, posts)
    corpus, store = _corpus_of(fit, posts, threads, progress)
    corpus = with_meaning_of(fit, posts, corpus, store, threads, progress)
    return fit_corpus(corpus, store, settings, threads, progress, learners=learners)


def refit_with(fit: Fit, threads: int | None, progress: ProgressCallback, **settings: Any) -> Fit:
    return fit_corpus(fit.corpus, fit.store, replace(fit.settings, **settings), threads, progress)


def selected_corpus(model: Selection) -> tuple[Corpus, PostStore]:
    """The corpus of `model.posts` alone, in their order. Under a filter it has no vectors yet."""
    model.fit.require_posts()
    if not model.filters:
        return model.fit.corpus, model.fit.store
    if len(model.posts) == 0:
        raise InputError("No post passes the filter, so there is nothing to test on. Widen it.")
    return _corpus_of(model.fit, model.posts, None, ignore_progress)


def with_meaning_of(
    fit: Fit, posts: Posts, corpus: Corpus, store: PostStore, threads: int | None, progress: ProgressCallback
) -> Corpus:
    """Gives the corpus of some of a fit's posts its vectors, if the fit has any, from the embeddings that it holds.

    Only where its encoder read a sample that holds too few of these posts are they read now.
    """
    if not (known := fit.vectors):
        return corpus
    is_fitted = corpus.status == Status.FITTED.value
    encoded = np.count_nonzero(posts.of(known.own.row)[is_fitted] >= 0)
    if known.is_whole or encoded >= _ENOUGH_ENCODED * min(int(is_fitted.sum()), known.in_graph):
        progress(Progress("Linking posts that mean the same"))
        return with_known_vectors(corpus, known, posts.rows, threads)
    corpus = with_meaning(
        corpus, store, replace(fit.settings, encoder=known.encoder), None, threads, progress
    )
    if corpus.vectors is None and corpus.encoder_note:
        raise InputError(
            f"A fit of these posts alone would not be like the model. {corpus.encoder_note} Widen the filter."
        )
    return corpus


def _corpus_of(
    fit: Fit, posts: Posts, threads: int | None, progress: ProgressCallback
) -> tuple[Corpus, PostStore]:
    words_alone = replace(_measuring_alike(fit, posts), encoder=None)
    return read_corpus(posts.batches(), words_alone, threads, progress)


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
