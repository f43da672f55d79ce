"""One author: what they write about, how, when and where. Only posts that have a topic count."""

import numpy as np
import pandas as pd

from stbtm.corpus.corpus import as_handle
from stbtm.corpus.grouping import largest
from stbtm.errors import InputError
from stbtm.model.selection import Selection
from stbtm.model.settings import check_whole
from stbtm.topics.posts import show_posts

_MOST_STEPS = 40


def authors(model: Selection, search: str = "", top: int | None = None) -> pd.DataFrame:
    """`user, posts` and each behavior's share, for the handles that hold `search`.

    An exact match comes first, and then those who post most.
    """
    counts = count_behaviors(model, counted_authors(model))
    names, wanted = model.fit.corpus.author_names, as_handle(search)
    found = np.flatnonzero(names.str.contains(wanted, regex=False))
    rank = np.where(names[found] == wanted, np.inf, counts[found].sum(axis=1))
    return author_table(
        model, found[largest(rank, len(found) if top is None else check_whole("top", top, 1))], counts
    )


def author_topics(model: Selection, user: str) -> pd.DataFrame:
    """`topic, label, posts, share, overall`, largest first. `overall` is the topic's share of everybody's posts."""
    ids = model.topic_ids
    posts = np.bincount(model.post_topic[_rows_of(model, user)], minlength=len(model.topic_posts))[ids]
    table = model.labelled(ids).assign(
        posts=posts,
        share=posts / max(posts.sum(), 1),
        overall=model.topic_posts[ids] / max(model.topic_posts.sum(), 1),
    )
    return table[posts > 0].sort_values("posts", ascending=False, kind="stable", ignore_index=True)


def author_behaviors(model: Selection, user: str) -> pd.DataFrame:
    """`behavior, posts, share, overall`."""
    corpus = model.fit.corpus
    posts = np.bincount(corpus.behavior[_rows_of(model, user)], minlength=len(corpus.behaviors))
    everybody = np.bincount(corpus.behavior[model.post_topic >= 0], minlength=len(posts))
    shares = {"share": posts / max(posts.sum(), 1), "overall": everybody / max(everybody.sum(), 1)}
    return pd.DataFrame({"behavior": corpus.behaviors, "posts": posts, **shares})


def author_timeline(model: Selection, user: str, periods: int | None = None) -> pd.DataFrame:
    """`topic, label, time, periods, posts`, for each step of time and topic in which the author posted.

    A step starts at `time` and lasts `periods` of the model's periods: by default, enough to make 40 steps at most.
    """
    starts, of_post = model.fit.corpus.periods.starts, model.fit.corpus.periods.of_post
    step = max(1, -(-len(starts) // _MOST_STEPS)) if periods is None else check_whole("periods", periods, 1)
    rows = _rows_of(model, user)
    rows = rows[of_post[rows] >= 0]
    cells = np.column_stack([of_post[rows] // step * step, model.post_topic[rows]])
    cells, posts = np.unique(cells, axis=0, return_counts=True)
    return model.labelled(cells[:, 1]).assign(time=starts[cells[:, 0]], periods=step, posts=posts)


def author_places(model: Selection, user: str) -> pd.DataFrame:
    """`place, name, posts, share`, largest first. The share is of the author's posts that have a place."""
    places = model.fit.corpus.places
    of_post = places.of_post[_rows_of(model, user)]
    visited, posts = np.unique(of_post[of_post >= 0], return_counts=True)
    table = places.table.iloc[visited][["place", "name"]].assign(
        posts=posts, share=posts / max(posts.sum(), 1)
    )
    return table.sort_values("posts", ascending=False, kind="stable", ignore_index=True)


def author_posts(
    model: Selection, user: str, n: int = 20, topic: int | None = None, behavior: str | None = None
) -> pd.DataFrame:
    """The author's latest posts, with the columns of `typical_posts`."""
    rows = _rows_of(model, user)
    if topic is not None:
        rows = rows[model.post_topic[rows] == model.check_topic(topic)]
    if behavior is not None:
        rows = rows[model.fit.corpus.behavior[rows] == model.fit.corpus.behavior_id(behavior)]
    by_time = np.argsort(
        model.fit.corpus.time[rows].view(np.int64), kind="stable"
    )  # a missing time is the least
    return show_posts(model, rows[by_time[::-1][: check_whole("n", n, 1)]])


def author_id(model: Selection, user: str) -> int:
    names = model.fit.corpus.author_names
    if as_handle(user) not in names:
        raise InputError(f"The model has no author {user!r}. authors() lists and searches them.")
    return names.get_loc(as_handle(user))


def require_authors(model: Selection) -> None:
    if not model.has_authors:
        raise InputError("This model has no authors. Fit posts that have a column of them.")


def counted_authors(model: Selection) -> np.ndarray:
    """Each post's author, or -1 where the post is left out."""
    require_authors(model)
    return np.where(model.post_topic >= 0, model.fit.corpus.author, -1)


def count_behaviors(model: Selection, author_of_post: np.ndarray) -> np.ndarray:
    """Posts, as authors by behaviors."""
    corpus, columns = model.fit.corpus, len(model.fit.corpus.behaviors)
    cells = (author_of_post.astype(np.int64) + 1) * columns + corpus.behavior
    return np.bincount(cells, minlength=(len(corpus.author_names) + 1) * columns).reshape(-1, columns)[1:]


def author_table(model: Selection, ids: np.ndarray, behavior_counts: np.ndarray) -> pd.DataFrame:
    posts = behavior_counts[ids].sum(axis=1)
    shares = dict(zip(model.fit.corpus.behaviors, behavior_counts[ids].T / np.maximum(posts, 1), strict=True))
    return pd.DataFrame({"user": model.fit.corpus.author_names[ids], "posts": posts, **shares})


def _rows_of(model: Selection, user: str) -> np.ndarray:
    return np.flatnonzero(counted_authors(model) == author_id(model, user))
