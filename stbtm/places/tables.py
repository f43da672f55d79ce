"""What is said where."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from stbtm.errors import InputError
from stbtm.model.cache import cached
from stbtm.model.selection import Selection
from stbtm.model.settings import check_choice

ESTIMATES = ("voices", "posts", "theta")
STANDS_OUT = 1.25  # the least lift that is worth a mention
# A place with this many authors is shown halfway between its own mix and the overall one.
_AUTHORS_OF_PRIOR = 10
_TINY = 1e-9


class PlaceMix(NamedTuple):
    """Topics run along the last axis, in the order of `topic_ids`."""

    shares: np.ndarray  # a row a place
    overall: np.ndarray


def place_topics(model: Selection, estimate: str = "voices") -> pd.DataFrame:
    """One row a place and topic: `place, name, lat, lon, posts, authors, topic, label, share, lift`.

    `estimate="voices"` gives each author of a place one vote, split among the topics of their posts there, and
    `"posts"` gives each post one. Both are shrunk toward the overall share where a place has few authors.
    `"theta"` is θ_l, which describes only the posts that the place itself drove.
    """
    shares, overall = place_mix(model, estimate)
    pairs = place_sizes(model).merge(model.labelled(), how="cross")
    return pairs.assign(share=shares.ravel(), lift=(shares / overall).ravel())


def leading_places(model: Selection, estimate: str = "voices") -> pd.DataFrame:
    """Each place's row of `place_topics` for its leading topic, without the label.

    That is the topic that most exceeds its overall share, among those that stand out if any does.
    The largest share would give nearly every place to the largest topic.
    """
    shares, overall = place_mix(model, estimate)
    leading = (shares - overall + (shares >= STANDS_OUT * overall)).argmax(axis=1)
    share = shares[np.arange(len(shares)), leading]
    return place_sizes(model).assign(
        topic=model.topic_ids[leading], share=share, lift=share / overall[leading]
    )


def topic_places(model: Selection, topic: int, estimate: str = "voices") -> pd.DataFrame:
    """One topic's rows of `place_topics`, without the label."""
    column = model.topic_ids.tolist().index(model.check_topic(topic))
    shares, overall = place_mix(model, estimate)
    share = shares[:, column]
    return place_sizes(model).assign(topic=topic, share=share, lift=share / overall[column])


def place_mix(model: Selection, estimate: str) -> PlaceMix:
    check_choice("estimate", estimate, ESTIMATES)
    return {"voices": _mix_of_voices, "posts": _mix_of_posts, "theta": _mix_of_theta}[estimate](model)


@cached
def place_sizes(model: Selection) -> pd.DataFrame:
    """`place, name, lat, lon, posts, authors`, counting the posts that have a topic."""
    places = model.fit.corpus.places
    return places.table.assign(
        posts=np.bincount(places.of_post[placed_posts(model)], minlength=len(places.table)),
        authors=distinct_authors(model, places.of_post, len(places.table)),
    )


def placed_posts(model: Selection) -> np.ndarray:
    """The rows of the posts that have a place and a topic."""
    return np.flatnonzero((model.fit.corpus.places.of_post >= 0) & (model.post_topic >= 0))


def local_voices(model: Selection, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An author counts once in each place. For these posts: each one's voice, and each voice's place."""
    corpus = model.fit.corpus
    places = max(len(corpus.places.table), 1)
    voice, pairs = pd.factorize(
        corpus.author_group[rows].astype(np.int64) * places + corpus.places.of_post[rows]
    )
    return voice, pairs % places


def distinct_authors(model: Selection, group_of_post: np.ndarray, groups: int) -> np.ndarray:
    """In each group, the authors of posts that have a topic."""
    rows = (group_of_post >= 0) & (model.post_topic >= 0)
    pairs = pd.unique(model.fit.corpus.author_group[rows].astype(np.int64) * groups + group_of_post[rows])
    return np.bincount(pairs % max(groups, 1), minlength=groups)


def _normalised(weights: np.ndarray) -> np.ndarray:
    weights = weights.astype(float) + _TINY
    return weights / weights.sum(axis=-1, keepdims=True)


@cached
def _mix_of_voices(model: Selection) -> PlaceMix:
    rows, ids = placed_posts(model), model.topic_ids
    voice, place_of_voice = local_voices(model, rows)
    column = pd.Index(ids).get_indexer(model.post_topic[rows])
    parts = (1 / np.bincount(voice)[voice], (voice, column))
    votes = sparse.csr_array(parts, shape=(len(place_of_voice), len(ids))).tocoo()
    overall = _normalised(np.bincount(votes.col, votes.data, len(ids)))

    size = len(model.fit.corpus.places.table) * len(ids)
    cell = place_of_voice[votes.row] * len(ids) + votes.col
    first, second = (each.reshape(-1, len(ids)) for each in _two_largest(cell, votes.data, size))
    # Shrinking alone would still let one vote multiply a rare topic's share, so a vote needs a seconder.
    unseconded = np.maximum(first - np.maximum(second, overall), 0)
    counted = np.bincount(cell, votes.data, size).reshape(-1, len(ids)) - unseconded
    prior = _AUTHORS_OF_PRIOR + unseconded.sum(axis=1, keepdims=True)
    return PlaceMix(_normalised(counted + prior * overall), overall)


def _two_largest(group: np.ndarray, values: np.ndarray, groups: int) -> tuple[np.ndarray, np.ndarray]:
    first, second = np.zeros(groups), np.zeros(groups)
    np.maximum.at(first, group, values)
    is_first = values == first[group]
    np.maximum.at(second, group[~is_first], values[~is_first])
    return first, np.where(np.bincount(group[is_first], minlength=groups) > 1, first, second)


@cached
def _mix_of_posts(model: Selection) -> PlaceMix:
    places = model.fit.corpus.places
    counts = model.count_by_topic(places.of_post, len(places.table))[:, model.topic_ids]
    overall = _normalised(counts.sum(axis=0))
    authors = place_sizes(model)["authors"].to_numpy()[:, None]
    return PlaceMix(_normalised(authors * _normalised(counts) + _AUTHORS_OF_PRIOR * overall), overall)


@cached
def _mix_of_theta(model: Selection) -> PlaceMix:
    if model.settings.kind != "stbtm":
        raise InputError(f'A model of kind "{model.settings.kind}" has no θ_l. Use estimate="voices".')
    shares = _normalised(model.estimates.place_topic[:, model.topic_ids])
    return PlaceMix(shares, _normalised(place_sizes(model)["posts"].to_numpy() @ shares))
