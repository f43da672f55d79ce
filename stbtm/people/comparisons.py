"""Authors side by side: Qiu's Figure 1 and Table 1, and each topic's leading authors."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from stbtm.corpus.grouping import largest
from stbtm.corpus.periods import assign_periods, moment
from stbtm.errors import InputError, advice
from stbtm.model.posts import Posts
from stbtm.model.selection import Selection
from stbtm.model.settings import check_whole
from stbtm.people.tables import author_id, author_table, count_authors, count_behaviors
from stbtm.topics.posts import narrowed

# Rankings add this many ordinary posts to each author's, so that a few posts cannot lead by chance.
_PRIOR_POSTS = 10
_SEE_PERIODS = advice("timeline() lists them.", command="Choose another time.", page="Choose another time.")


def similar_authors(
    model: Selection,
    user: str,
    top: int = 10,
    place: str | None = None,
    time: Any = None,
    min_posts: int = 3,
    min_similarity: float = 0.8,
) -> pd.DataFrame:
    """An author, and then those who share their interests and differ most in behavior.

    Parameters
    ----------
    user
        The author's handle.
    top
        The most others to give.
    place, time
        Where given, only posts from that place, or from the period that holds that time.
    min_posts, min_similarity
        The least that the others must have.

    Returns
    -------
    `user`, their counted `posts`, each behavior's share of those, `similarity` (the cosine of topic shares),
    `difference` (the part of their posts that would have to change behavior) and `all_posts`.

    Example
    -------
    >>> model.similar_authors(model.authors()["user"][0], top=3)
    """
    own, within = author_id(model, user), _within(model, model.counted, place, time)
    counts = count_behaviors(model, within)
    posts = counts.sum(axis=1)
    if posts[own] == 0:
        raise InputError(
            "This author has no counted post there and then. Choose another author, place or time."
        )
    others = np.flatnonzero(posts >= check_whole("min_posts", min_posts, 1))
    ids = np.append(own, others[others != own])
    topics = _topic_counts(model, within, ids).astype(float)
    length = np.linalg.norm(topics, axis=1)
    similarity = np.minimum(topics @ topics[0] / (length * length[0]), 1)
    shares = counts[ids] / posts[ids, None]
    difference = np.abs(shares - shares[0]).sum(axis=1) / 2
    alike = 1 + np.flatnonzero(similarity[1:] >= min_similarity)
    sure_difference = difference * posts[ids] / (posts[ids] + _PRIOR_POSTS)
    best = np.append(0, alike[largest(sure_difference[alike], check_whole("top", top, 1))])
    written = count_authors(model, _within(model, model.posts, place, time))
    return author_table(model, ids[best], counts).assign(
        similarity=similarity[best], difference=difference[best], all_posts=written[ids[best]]
    )


def topic_mixes(
    model: Selection, users: Sequence[str], place: str | None = None, time: Any = None
) -> pd.DataFrame:
    """`topic, label, user, share`, for each topic that these users write about. Those who are no authors have none."""
    ids = model.fit.corpus.author_names.get_indexer(list(users))
    ids = ids[ids >= 0]
    counts = _topic_counts(model, _within(model, model.counted, place, time), ids)
    row, topic = np.nonzero(counts)
    share = counts[row, topic] / counts.sum(axis=1)[row]
    return model.labelled(topic).assign(user=model.fit.corpus.author_names[ids[row]], share=share)


def behavior_authors(model: Selection, behavior: str, top: int = 10) -> pd.DataFrame:
    """The authors most given to one behavior.

    Parameters
    ----------
    behavior
        Such as "reply".
    top
        The most authors to give.

    Returns
    -------
    `user`, their counted `posts`, each behavior's share of those, and `all_posts`.

    Example
    -------
    >>> model.behavior_authors("reply", top=5)
    """
    counts = count_behaviors(model, model.counted)
    own, posts = counts[:, model.fit.corpus.behavior_id(behavior)], counts.sum(axis=1)
    share = (own + _PRIOR_POSTS * own.sum() / max(posts.sum(), 1)) / (posts + _PRIOR_POSTS)
    best = largest(np.where(own > 0, share, 0), check_whole("top", top, 1))
    best = best[own[best] > 0]
    return author_table(model, best, counts).assign(all_posts=count_authors(model, model.posts)[best])


def topic_authors(model: Selection, topic: int, top: int = 10) -> pd.DataFrame:
    """The authors who post most on a topic.

    Parameters
    ----------
    topic
        A topic's id.
    top
        The most authors to give.

    Returns
    -------
    `user`, their `posts` on it, each behavior's share of those, and their share `of_topic`.

    Example
    -------
    >>> model.topic_authors(0, top=5)
    """
    on_topic = narrowed(model, model.counted, topic)
    counts = count_behaviors(model, on_topic)
    posts = counts.sum(axis=1)
    best = largest(posts, check_whole("top", top, 1))
    best = best[posts[best] > 0]
    return author_table(model, best, counts).assign(of_topic=posts[best] / len(on_topic))


def _topic_counts(model: Selection, posts: Posts, ids: np.ndarray) -> np.ndarray:
    row_of_author = np.full(len(model.fit.corpus.author_names) + 1, -1)  # the last is that of author -1
    row_of_author[ids] = np.arange(len(ids))
    return posts.count_by_topic(row_of_author[posts.author], len(ids))


def _within(model: Selection, posts: Posts, place: str | None, time: Any) -> Posts:
    posts, periods = narrowed(model, posts, place=place), model.fit.corpus.periods
    if time is None:
        return posts
    period = int(assign_periods(periods, pd.Series([moment(time, periods.timezone)]))[0])
    if period < 0:
        raise InputError(f"No period of the model holds {time}. {_SEE_PERIODS}")
    return posts.where(posts.period == period)
