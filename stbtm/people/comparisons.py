"""Authors side by side: Qiu's Figure 1 and Table 1, and each topic's leading authors."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from stbtm.corpus.grouping import largest
from stbtm.corpus.periods import assign_periods, moment
from stbtm.errors import InputError
from stbtm.model.selection import Selection
from stbtm.model.settings import check_whole
from stbtm.people.tables import author_id, author_table, count_behaviors, counted_authors

# Rankings add this many ordinary posts to each author's, so that a few posts cannot lead by chance.
_PRIOR_POSTS = 10


def similar_authors(
    model: Selection,
    user: str,
    top: int = 10,
    place: str | None = None,
    time: Any = None,
    min_posts: int = 3,
    min_similarity: float = 0.8,
) -> pd.DataFrame:
    """The user, and then those who share their interests and differ most in behavior.

    `user, posts`, each behavior's share, `similarity` (the cosine of topic shares) and `difference` (the part of
    their posts that would have to change behavior). `place`, and the period that holds `time`, narrow the posts.
    """
    of_post, own = _authors_within(model, place, time), author_id(model, user)
    counts = count_behaviors(model, of_post)
    posts = counts.sum(axis=1)
    if posts[own] == 0:
        raise InputError(
            f"{user} has no post with a topic there and then. Choose another author, place or time."
        )
    others = np.flatnonzero(posts >= check_whole("min_posts", min_posts, 1))
    ids = np.append(own, others[others != own])
    topics = _topic_counts(model, of_post, ids).astype(float)
    length = np.linalg.norm(topics, axis=1)
    similarity = np.minimum(topics @ topics[0] / (length * length[0]), 1)
    shares = counts[ids] / posts[ids, None]
    difference = np.abs(shares - shares[0]).sum(axis=1) / 2
    alike = 1 + np.flatnonzero(similarity[1:] >= min_similarity)
    sure_difference = difference * posts[ids] / (posts[ids] + _PRIOR_POSTS)
    best = np.append(0, alike[largest(sure_difference[alike], check_whole("top", top, 1))])
    return author_table(model, ids[best], counts).assign(
        similarity=similarity[best], difference=difference[best]
    )


def topic_mixes(
    model: Selection, users: Sequence[str], place: str | None = None, time: Any = None
) -> pd.DataFrame:
    """`topic, label, user, share`, for each topic that these users write about. Those who are no authors have none."""
    ids = model.fit.corpus.author_names.get_indexer(list(users))
    ids = ids[ids >= 0]
    counts = _topic_counts(model, _authors_within(model, place, time), ids)
    row, topic = np.nonzero(counts)
    share = counts[row, topic] / counts.sum(axis=1)[row]
    return model.labelled(topic).assign(user=model.fit.corpus.author_names[ids[row]], share=share)


def behavior_authors(model: Selection, behavior: str, top: int = 10) -> pd.DataFrame:
    """Those most given to one behavior: `user, posts` and each behavior's share."""
    counts = count_behaviors(model, counted_authors(model))
    own, posts = counts[:, model.fit.corpus.behavior_id(behavior)], counts.sum(axis=1)
    share = (own + _PRIOR_POSTS * own.sum() / max(posts.sum(), 1)) / (posts + _PRIOR_POSTS)
    best = largest(np.where(own > 0, share, 0), check_whole("top", top, 1))
    return author_table(model, best[own[best] > 0], counts)


def topic_authors(model: Selection, topic: int, top: int = 10) -> pd.DataFrame:
    """Those who post most on a topic: `user`, their `posts` on it, each behavior's share of these, and `of_topic`."""
    on_topic = model.post_topic == model.check_topic(topic)
    counts = count_behaviors(model, np.where(on_topic, counted_authors(model), -1))
    posts = counts.sum(axis=1)
    best = largest(posts, check_whole("top", top, 1))
    best = best[posts[best] > 0]
    return author_table(model, best, counts).assign(of_topic=posts[best] / max(on_topic.sum(), 1))


def _topic_counts(model: Selection, author_of_post: np.ndarray, ids: np.ndarray) -> np.ndarray:
    row_of_author = np.full(len(model.fit.corpus.author_names) + 1, -1)  # the last is that of author -1
    row_of_author[ids] = np.arange(len(ids))
    return model.count_by_topic(row_of_author[author_of_post], len(ids))


def _authors_within(model: Selection, place: str | None, time: Any) -> np.ndarray:
    of_post = counted_authors(model)
    if place is not None:
        of_post[model.fit.corpus.places.of_post != model.fit.corpus.place_id(place)] = -1
    if time is not None:
        of_post[model.fit.corpus.periods.of_post != _period_of(model, time)] = -1
    return of_post


def _period_of(model: Selection, time: Any) -> int:
    periods = model.fit.corpus.periods
    period = int(assign_periods(periods, pd.Series([moment(time, periods.timezone)]))[0])
    if period < 0:
        raise InputError(f"No period of the model holds {time}. timeline() lists them.")
    return period
