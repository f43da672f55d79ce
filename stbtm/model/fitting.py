"""Batches of posts → a fitted model."""

import uuid
from collections.abc import Iterable

import numpy as np
import pandas as pd

from stbtm.corpus.build import build_corpus
from stbtm.corpus.corpus import Corpus
from stbtm.corpus.repeats import Status
from stbtm.model.fitted import Fitted
from stbtm.model.inference import Inference
from stbtm.model.locating.training import fit_locator
from stbtm.model.post_store import PostRecorder, PostStore
from stbtm.model.settings import Settings
from stbtm.model.word_scores import score_words
from stbtm.progress import Progress, ProgressCallback, ignore_progress


def fit_batches(
    batches: Iterable[pd.DataFrame],
    settings: Settings,
    threads: int | None = None,
    progress: ProgressCallback = ignore_progress,
    *,
    locator: bool = True,
) -> Fitted:
    recorder = PostRecorder()
    corpus = build_corpus(recorder.record(batches), settings.corpus, progress)
    return fit_corpus(corpus, recorder.store, settings, threads, progress, locator=locator)


def fit_corpus(
    corpus: Corpus,
    posts: PostStore,
    settings: Settings,
    threads: int | None = None,
    progress: ProgressCallback = ignore_progress,
    *,
    locator: bool = True,
) -> Fitted:
    from stbtm.sampling.loop import sample  # opening a saved model needs no numba

    estimates, run = sample(
        corpus.observations.take(np.flatnonzero(corpus.status == Status.FITTED)),
        corpus.sizes,
        kind=settings.kind,
        topics=settings.topics,
        schedule=settings.schedule,
        priors=settings.priors,
        seed=settings.seed,
        threads=threads,
        progress=progress,
    )
    progress(Progress("Giving each post its topic"))
    topic, probability = Inference(settings.kind, estimates, corpus.sizes).best_topics(corpus.observations)
    by_size = np.argsort(-np.bincount(topic[topic >= 0], minlength=settings.topics), kind="stable")
    estimates = estimates.with_topics(by_size)
    topic = np.append(np.argsort(by_size), -1).astype(np.int16)[topic]
    scores = score_words(corpus, settings.kind, estimates, topic)
    learned = None
    if locator and len(corpus.places.table):
        progress(Progress("Learning to locate posts"))
        learned = fit_locator(
            corpus, posts, Inference(settings.kind, estimates, corpus.sizes), topic, settings.seed
        )
    return Fitted(
        uuid.uuid4().hex, settings, corpus, posts, estimates, run, scores, topic, probability, learned
    )
