"""Batches of posts → a fitted model."""

import uuid
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from stbtm.corpus.blocks import Words, in_order
from stbtm.corpus.build import build_corpus
from stbtm.corpus.columns import join_columns, looked_up, rows_where, tally
from stbtm.corpus.corpus import Corpus
from stbtm.corpus.observations import Observations
from stbtm.corpus.own_places import without_place_words
from stbtm.corpus.repeats import Status
from stbtm.corpus.tokens import Tokens
from stbtm.corpus.vectors import Vectors
from stbtm.meaning.embedding import with_vectors
from stbtm.model.cache import Cache
from stbtm.model.fit import Fit, Part
from stbtm.model.inference import LEAST_ESTIMATED_LIKENESS, LEAST_LIKENESS, Inference
from stbtm.model.labels import label_facts
from stbtm.model.memory import allowance, client_bytes, require_room, while_there_is_room, words_bytes
from stbtm.model.post_store import PostRecorder, PostStore
from stbtm.model.settings import Settings
from stbtm.model.word_scores import score_words, without_choosing_words
from stbtm.progress import Progress, ProgressCallback, ignore_progress
from stbtm.sampling.checkpoints import Checkpoints
from stbtm.sampling.estimates import Estimates

if TYPE_CHECKING:
    from stbtm.sampling.sampler import Site

_WORD_PRIOR_WITH_MEANING = 0.1  # rare words then hold a post less tightly against its meaning
_MOST_WITHOUT_A_TOPIC, _POSTS_TO_SET_THE_BAR = 0.3, 20_000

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
    embeddings: np.ndarray | None = None,
) -> Fit:
    corpus, posts = read_corpus(batches, settings, threads, progress, memory, embeddings)
    return fit_corpus(
        corpus, posts, settings, threads, progress, learners=learners, checkpoints=checkpoints, memory=memory
    )


def read_corpus(
    batches: Iterable[pd.DataFrame],
    settings: Settings,
    threads: int | None = None,
    progress: ProgressCallback = ignore_progress,
    memory: float | None = None,
    embeddings: np.ndarray | None = None,
) -> tuple[Corpus, PostStore]:
    recorder = PostRecorder()
    batches = recorder.record(while_there_is_room(batches, allowance(memory)))
    corpus = build_corpus(batches, settings.corpus, progress, threads)
    return with_meaning(corpus, recorder.store, settings, embeddings, threads, progress), recorder.store


def with_meaning(
    corpus: Corpus,
    posts: PostStore,
    settings: Settings,
    embeddings: np.ndarray | None,
    threads: int | None,
    progress: ProgressCallback,
) -> Corpus:
    def texts_of(rows: np.ndarray) -> list[str]:
        some = posts.take(rows, ["text", "lat", "lon", "place"])
        return (
            some["text"].fillna("") if settings.corpus.keep_place_names else without_place_words(some)
        ).tolist()

    return with_vectors(corpus, texts_of, settings.encoder, embeddings, threads, progress)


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
    vectors = corpus.vectors if kind == "stbtm" else None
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
        priors=priors_for(settings, vectors),
        seed=settings.seed,
        fitted=corpus.status == Status.FITTED,
        vectors=vectors,
        site=site,
        checkpoints=checkpoints,
        progress=progress,
    )
    progress(Progress("Giving each post its topic"))
    if vectors:
        estimates = estimates._replace(least_likeness=_least_likeness(corpus, vectors, estimates))
    inference = Inference(kind, estimates, sizes, vectors.words if vectors else None)
    columns = (*corpus.observations[1:], vectors.own) if vectors else corpus.observations[1:]
    found = site.map(partial(_best_topics, inference), in_order(corpus.posts), *columns)
    topic, probability = join_columns(found)
    by_size = np.argsort(-tally(topic[~corpus.is_repeat], topics), kind="stable")
    estimates = estimates.with_topics(by_size)
    topic = looked_up(np.append(np.argsort(by_size), -1).astype(np.int16), topic)
    scores = score_words(corpus, site, kind, estimates, topic)
    if choosing := [word for origin in settings.origins for word in origin.words]:
        scores = without_choosing_words(scores, corpus, choosing)
    cache = Cache(corpus.posts)
    fit = Fit(uuid.uuid4().hex, settings, corpus, posts, estimates, run, scores, topic, probability, cache)
    fit = fit.with_part(label_facts(fit))
    for learn in learners:
        if part := learn(fit, site, progress):
            fit = fit.with_part(part)
    return fit


def priors_for(settings: Settings, vectors: Vectors | None) -> dict[str, float | str]:
    return {"word": _WORD_PRIOR_WITH_MEANING} | settings.priors if vectors else settings.priors


def _least_likeness(corpus: Corpus, vectors: Vectors, estimates: Estimates) -> np.ndarray:
    """The usual bar, or a lower one where that would leave over 30% of the fitted posts without a topic."""
    rows = rows_where(corpus.status == Status.FITTED.value)
    rows = rows[:: max(1, len(rows) // _POSTS_TO_SET_THE_BAR)]
    inference = Inference("stbtm", estimates, corpus.sizes, vectors.words)
    likeness = inference.best_topics(corpus.observations.take(rows), vectors.own.take(rows)).likeness
    usual = LEAST_LIKENESS if vectors.is_whole else LEAST_ESTIMATED_LIKENESS
    return np.full(1, min(usual, np.quantile(likeness, _MOST_WITHOUT_A_TOPIC)), np.float32)


def _best_topics(inference: Inference, tokens: Tokens, *columns: Any) -> tuple[np.ndarray, np.ndarray]:
    author, place, period, behavior, *own = columns
    found = inference.best_topics(Observations(tokens, author, place, period, behavior), *own)
    return np.where(found.fits, found.topic, np.int16(-1)), np.where(
        found.fits, found.probability, np.float32("nan")
    )
