"""The groups of repeated posts: templates, copied texts and campaigns. They are listed under either counting."""

from numbers import Integral

import numpy as np
import pandas as pd

from stbtm.corpus.grouping import largest
from stbtm.errors import InputError, advice
from stbtm.model.cache import cached
from stbtm.model.posts import Posts
from stbtm.model.repeats import is_automated, repeat_groups
from stbtm.model.selection import Selection
from stbtm.model.settings import check_whole
from stbtm.topics.periods import periods_within
from stbtm.topics.posts import at_random, show_posts

_SEE_REPEATS = advice("repeats() lists them.", command="stbtm repeats lists them.", page="Choose another.")


def repeats(model: Selection, top: int | None = None) -> pd.DataFrame:
    """The groups of repeated posts, the largest first: one account's template, a copied text, or a campaign.

    Retweets are in no group. A filter cuts a group to the posts that pass, and the group keeps its id.

    Parameters
    ----------
    top
        The most groups to give.

    Returns
    -------
    `group, text, posts, authors, start, end, counted`. `text` is that of the earliest post, `authors` counts every
    account by itself, and `counted` is how many of the posts count toward shares.

    Example
    -------
    >>> model.repeats(top=5)
    """
    groups, zone = _groups(model), model.fit.corpus.periods.timezone
    groups = groups.iloc[: None if top is None else check_whole("top", top, 1)]
    texts = model.fit.store.take(groups["row"].to_numpy(), ["text"])["text"]
    times = {name: groups[name].dt.tz_localize("UTC").dt.tz_convert(zone) for name in ("start", "end")}
    table = groups.assign(text=texts.array, **times)
    return table[["group", "text", "posts", "authors", "start", "end", "counted"]]


def repeat_totals(model: Selection) -> dict[str, int]:
    """How many `groups` there are, their `posts`, and how many of those are `counted`."""
    groups = _groups(model)
    return {
        "groups": len(groups),
        "posts": int(groups["posts"].sum()),
        "counted": int(groups["counted"].sum()),
    }


def repeat_timeline(model: Selection, group: int) -> pd.DataFrame:
    """When a group of repeated posts was written.

    Parameters
    ----------
    group
        Its id in `repeats()`.

    Returns
    -------
    `time, posts`, for each of the model's periods within the filter's dates.

    Example
    -------
    >>> model.repeat_timeline(model.repeats()["group"][0])
    """
    periods = model.fit.corpus.periods
    posts = np.bincount(_of_group(model, group).period + 1, minlength=len(periods.starts) + 1)[1:]
    table = pd.DataFrame({"time": periods.starts, "posts": posts})
    return table[periods_within(model, periods)[0]].reset_index(drop=True)


def repeat_authors(model: Selection, group: int) -> pd.DataFrame:
    """The accounts that wrote a group of repeated posts, the busiest first.

    Parameters
    ----------
    group
        Its id in `repeats()`.

    Returns
    -------
    `user`, their `posts` in the group, and `automated`, as in `authors()`.

    Example
    -------
    >>> model.repeat_authors(model.repeats()["group"][0])
    """
    author = _of_group(model, group).author
    ids, posts = np.unique(author[author >= 0], return_counts=True)
    table = {
        "user": model.fit.corpus.author_names[ids],
        "posts": posts,
        "automated": is_automated(model.fit)[ids],
    }
    return pd.DataFrame(table).iloc[largest(posts, len(posts))].reset_index(drop=True)


def repeat_posts(model: Selection, group: int, n: int = 10) -> pd.DataFrame:
    """Random posts of a group of repeated posts, no two with the same words.

    Parameters
    ----------
    group
        Its id in `repeats()`.
    n
        The most posts to give.

    Returns
    -------
    The columns of `typical_posts`.

    Example
    -------
    >>> model.repeat_posts(model.repeats()["group"][0], n=3)
    """
    return show_posts(model, at_random(_of_group(model, group), check_whole("n", n, 1)))


def _of_group(model: Selection, group: int) -> Posts:
    groups = repeat_groups(model.fit)
    if not isinstance(group, Integral) or not 0 <= group <= groups.max():
        raise InputError(f"The model has no group of repeats {group!r}. {_SEE_REPEATS}")
    return model.posts.where(model.posts.of(groups) == group)


@cached
def _groups(model: Selection) -> pd.DataFrame:
    """With the `row` of each group's earliest post. A text is read only for the groups that are shown."""
    groups = repeat_groups(model.fit)
    posts = model.posts.where(model.posts.of(groups) >= 0)
    posts = posts.where(np.argsort(posts.time, kind="stable"))
    table = pd.DataFrame(
        {
            "group": posts.of(groups).astype(np.int64),
            "row": posts.rows,
            "author": np.where(posts.author >= 0, posts.author, np.nan),
            "time": posts.time,
            "counted": posts.of(model.counted.spread()),
        }
    )
    summed = table.groupby("group", as_index=False).agg(
        row=("row", "first"),
        posts=("row", "size"),
        authors=("author", "nunique"),
        start=("time", "min"),
        end=("time", "max"),
        counted=("counted", "sum"),
    )
    return summed.sort_values("posts", ascending=False, kind="stable", ignore_index=True)
