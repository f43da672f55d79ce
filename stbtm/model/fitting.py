"""Batches of posts → a fitted model."""

import uuid
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from stbtm.corpus.blocks import Words, in_order
from stbtm.corpus.build import build_corpus
from stbtm.corpus.corpus import Corpus
from stbtm.corpus.observations import Observations
from stbtm.corpus.repeats import Status
from stbtm.corpus.tokens import Tokens
from stbtm.model.cache import Cache
from stbtm.model.fit import Fit, Part
from stbtm.model.inference import Inference
from stbtm.model.memory import allowance, client_bytes, require_room, while_there_is_room, words_bytes
from stbtm.model.post_store import PostRecorder, PostStore
from stbtm.model.settings import Settings
from stbtm.model.word_scores import score_words
from stbtm.progress import Progress, ProgressCallback, ignore_progress
from stbtm.sampling.checkpoints import Checkpoints

if TYPE_CHECKING:
    from stbtm.sampling.sampler import Site

# Learns a part beside the topics, from the words where they lie. None where the data has nothing for it.
Learner = Callable[[Fit, Words, ProgressCallback], Part | None]


def fit_batches(
    batches: Iterable[pd.DataFrame],
    settings: Settings,
    threads: int | None = None,
    progress: ProgressCallback = ignore_progress,
    *,
    learners: Sequence[Learner] = (),
    checkpoints: Checkpoints | None = None,
    memory: float | None = None,
) -> Fit:
    corpus, posts = read_corpus(batches, settings, threads, progress, memory)
    return fit_corpus(
        corpus, posts, settings, threads, progress, learners=learners, checkpoints=checkpoints, memory=memory
    )


def read_corpus(
    batches: Iterable[pd.DataFrame],
    settings: Settings,
    threads: int | None = None,
    progress: ProgressCallback = ignore_progress,
    memory: float | None = None,
) -> tuple[Corpus, PostStore]:
    recorder = PostRecorder()
    batches = recorder.record(while_there_is_room(batches, allowance(memory)))
    return build_corpus(batches, settings.corpus, progress, threads), recorder.store


def fit_corpus(
    corpus: Corpus,
    posts: PostStore,
    settings: Settings,
    threads: int | None = None,
    progress: ProgressCallback = ignore_progress,
    *,
    learners: Sequence[Learner] = (),
    checkpoints: Checkpoints | None = None,
    memory: float | None = None,
    site: "Site | None" = None,
) -> Fit:
    """`site` holds the corpus's words and samples them. By default it is this machine, on so many `threads`."""
    from stbtm.sampling.loop import sample  # opening a saved model needs no numba
    from stbtm.sampling.sampler import ThisMachine

    kind, topics, sizes = settings.kind, settings.topics, corpus.sizes
    needed = client_bytes(corpus, kind, topics)
    if site is None:
        site = ThisMachine(corpus.tokens, threads)
        needed += words_bytes(corpus, kind, topics)
    require_room(needed, allowance(memory), f"Fitting {topics} topics to {corpus.posts:,} posts needs")

    estimates, run = sample(
        corpus.observations,
        sizes,
        kind=kind,
        topics=topics,
        schedule=settings.schedule,
        priors=settings.priors,
        seed=settings.seed,
        fitted=corpus.status == Status.FITTED,
        site=site,
        checkpoints=checkpoints,
        progress=progress,
    )
    progress(Progress("Giving each post its topic"))
    assign = partial(_best_topics, Inference(kind, estimates, sizes))
    found = site.map(assign, in_order(corpus.posts), *corpus.observations[1:])
    topic, probability = map(np.concatenate, zip(*found, strict=True))
    by_size = np.argsort(-np.bincount(topic[topic >= 0], minlength=topics), kind="stable")
    estimates = estimates.with_topics(by_size)
    topic = np.append(np.argsort(by_size), -1).astype(np.int16)[topic]
    scores = score_words(corpus, site, kind, estimates, topic)
    cache = Cache(corpus.posts)
    fit = Fit(uuid.uuid4().hex, settings, corpus, posts, estimates, run, scores, topic, probability, cache)
    for learn in learners:
        if part := learn(fit, site, progress):
            fit = fit.with_part(part)
    return fit


def _best_topics(inference: Inference, tokens: Tokens, *columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return inference.best_topics(Observations(tokens, *columns))
