"""The topics' sizes and likenesses, and which post has which."""

import warnings

import numpy as np
import pandas as pd

from stbtm.corpus.own_places import without_place_words
from stbtm.corpus.repeats import REASONS, Status
from stbtm.meaning.embedding import new_vectors
from stbtm.model.executor import one_blas_thread
from stbtm.model.labels import CANDIDATES, listed_words, mixed_topics
from stbtm.model.matching import unit_roots
from stbtm.model.selection import WORDS_SHOWN, Selection, leading_words
from stbtm.roles import Role, with_roles

_REASONS = [*REASONS.values(), "its topic is hidden", "outside the filter", "fits no topic"]
_HIDDEN, _FILTERED_OUT, _FITS_NONE = range(len(Status), len(Status) + 3)
_LAYOUT_STEPS = 200


def topic_table(model: Selection) -> pd.DataFrame:
    """The topics, with their sizes and words.

    Returns
    -------
    A row for each topic: `topic, label, posts, share, words, mixed`. A share is of the counted posts,
    and is missing where there are none. Many posts of a `mixed` topic are not about what its label says.

    Example
    -------
    >>> model.topics()
    """
    posts = model.topic_posts[model.topic_ids]
    leading = leading_words(model.unfiltered(), CANDIDATES).values()
    return model.labelled().assign(
        posts=posts,
        share=posts / (posts.sum() or np.nan),
        words=[listed_words(model.fit, words)[:WORDS_SHOWN] for words in leading],
        mixed=mixed_topics(model.fit, model.edits.into)[model.topic_ids],
    )


def count_posts(model: Selection) -> int:
    """With a topic or without."""
    return len(model.posts)


def topic_map(model: Selection) -> pd.DataFrame:
    """The topics placed on a plane, near those that use the same words. The axes have no meaning.

    Returns
    -------
    `topics()` with `x, y`, and each topic's `nearest` other topic and its `similarity`, from 0 to 1.

    Example
    -------
    >>> model.topic_map()
    """
    roots = unit_roots(model, np.arange(model.fit.corpus.vocabulary.size))
    with one_blas_thread():  # on a busy machine, threads wait for each other for seconds
        similarity = (roots.T @ roots).astype(float)
        np.fill_diagonal(similarity, 0)
        x, y = _lay_out(similarity).T
    nearest = model.topic_ids[(similarity - np.eye(len(similarity))).argmax(axis=1)]
    return topic_table(model).assign(x=x, y=y, nearest=nearest, similarity=similarity.max(axis=1))


def _lay_out(similarity: np.ndarray) -> np.ndarray:
    """Sammon's mapping of the similarities' ranks. Their values are so alike that they would draw a ring."""
    size = len(similarity)
    if size < 3:
        return np.column_stack([np.arange(size, dtype=float), np.zeros(size)])
    pairs = np.triu_indices(size, 1)
    wanted = np.zeros((size, size))
    wanted[pairs] = np.sqrt(pd.Series(-similarity[pairs]).rank(pct=True))
    wanted += wanted.T
    centring = np.eye(size) - 1 / size
    values, vectors = np.linalg.eigh(-centring @ wanted**2 @ centring / 2)
    points = vectors[:, [-1, -2]] * np.sqrt(np.abs(values[[-1, -2]]))
    weights = np.divide(1, wanted, out=np.zeros_like(wanted), where=wanted > 0)
    inverse = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights, hermitian=True, rcond=1e-10)
    for _ in range(_LAYOUT_STEPS):
        offsets = points[:, None] - points
        distances = np.maximum(np.linalg.norm(offsets, axis=2, keepdims=True), 1e-9)
        points = inverse @ (offsets / distances).sum(axis=1)
    return points


def post_topics(model: Selection) -> pd.DataFrame:
    """Each post's topic.

    Returns
    -------
    A row for each input post, in order and also under a filter: `topic, probability, set_aside, counted`.
    `set_aside` says why the post took no part in fitting, or why it has no topic. Shares are made of the `counted`
    posts, so by default a repeat has a topic and is not counted.

    Example
    -------
    >>> model.post_topics()["topic"].value_counts()
    """
    every = model.unfiltered().posts
    chosen = model.posts.spread()
    status = np.where(chosen, _reasons(every.status, model.fit.has_topic, every.has_topic), _FILTERED_OUT)
    return _assignments(
        every.topic, every.probability, every.has_topic & chosen, status, model.counted.spread()
    )


def transform(model: Selection, posts: pd.DataFrame, embeddings: np.ndarray | None = None) -> pd.DataFrame:
    fit, own = model.fit, None
    if not fit.settings.corpus.keep_place_names:
        posts = posts.assign(text=without_place_words(posts, fit.corpus.vocabulary.segmenter))
    if fit.vectors:
        own, note = new_vectors(fit.vectors, posts["text"], embeddings)
        if note:
            warnings.warn(note, stacklevel=3)
    found = fit.inference.best_topics(fit.corpus.encode(posts), own, model.edits.into)
    status, topic = np.where(found.is_readable, Status.FITTED, Status.NO_WORDS), model.edits.into[found.topic]
    has_topic = found.fits & ~np.isin(topic, model.edits.hidden)
    reasons = _reasons(status, found.fits, has_topic)
    return _assignments(topic, found.probability, has_topic, reasons, counted=has_topic)


def _reasons(status: np.ndarray, fits: np.ndarray, has_topic: np.ndarray) -> np.ndarray:
    return np.where(
        has_topic | (status == Status.NO_WORDS.value), status, np.where(fits, _HIDDEN, _FITS_NONE)
    )


def _assignments(
    topic: np.ndarray, probability: np.ndarray, has_topic: np.ndarray, status: np.ndarray, counted: np.ndarray
) -> pd.DataFrame:
    table = {
        "topic": pd.arrays.IntegerArray(topic.astype(np.int64), ~has_topic),
        "probability": np.where(has_topic, probability.astype(float), np.nan),
        "set_aside": pd.Categorical.from_codes(status - 1, _REASONS),
        "counted": counted,
    }
    return with_roles(pd.DataFrame(table), set_aside=Role.PLAIN)
