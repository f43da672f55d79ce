"""How two groups of posts differ in their topics."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stbtm.corpus.grouping import largest
from stbtm.errors import InputError
from stbtm.model.filters import Filter, own_columns
from stbtm.model.posts import Posts
from stbtm.model.selection import Selection
from stbtm.model.settings import check_choice
from stbtm.roles import Role, with_roles
from stbtm.topics.posts import most_typical, narrowed, show_posts

Group = Filter | Mapping[str, Any]
Members = list[tuple[Posts, Posts]]  # for each group, all its posts, and those that are counted

ALL_AUTHORS, IN_BOTH, DIFFERENT_AUTHORS = "all authors", "authors in both", "different authors"
LEAST_AUTHORS = 5  # fewer give no interval
_RESAMPLES = 1_000
_BUNDLES = 1_000


def compare(
    model: Selection, first: Group, second: Group | None = None, seed: int = 0, authors: str = "auto"
) -> pd.DataFrame:
    """How two groups of posts differ in their topics.

    Parameters
    ----------
    first, second
        Mappings of what `where` takes, such as `{"columns": {"party": "Green"}}` or `{"search": "storm*"}`.
        Without a second, it is all other posts.
    seed
        Of the resampling.
    authors
        With "auto", where the groups are two periods and over half of either's posts are by authors who are absent
        from the other, only the authors of both are compared. "all" always compares everyone.

    Returns
    -------
    A row for each topic: `topic, label`, its share of the posts with a topic in the `first` and the `second`
    group, and their `difference`. `low` and `high` bound its 95% interval, from resampling authors with all their
    posts. `first_posts` are the group's posts on the topic, `first_authors` its authors of posts with a topic, and
    `first_all_posts` its posts with a topic or without; likewise `second_`. `compared` is "all authors",
    "authors in both", or "different authors" where they changed much and all were compared even so.
    `first_authors_left_out` and `second_authors_left_out` are in no other column. A shared model has no authors or
    intervals.

    Example
    -------
    >>> model.compare({"behaviors": "reply"})
    """
    check_choice("authors", authors, ("auto", "all"))
    whole = group_members(model, first, second)
    compared, members = _comparable(model, first, second, whole, authors)
    everything, groups = zip(*members, strict=True)
    writers = [np.flatnonzero(np.bincount(group.author_group)) for group in groups]
    either, random = np.flatnonzero(np.bincount(np.concatenate(writers))), np.random.default_rng(seed)
    # Random bundles of authors are as independent as authors are, and far fewer to resample.
    bundles, bundle = min(len(either), _BUNDLES), np.zeros(either[-1] + 1, np.int32)
    bundle[random.permutation(either)] = np.arange(len(either)) % bundles
    counts = [
        group.count_by_topic(bundle[group.author_group], bundles)[:, model.topic_ids] for group in groups
    ]

    posts = [count.sum(axis=0) for count in counts]
    shares = [each / each.sum() for each in posts]
    sizes = [np.nan if model.is_shared else len(each) for each in writers]
    low, high = _interval(counts, random) if min(sizes) >= LEAST_AUTHORS else (np.nan, np.nan)
    table = model.labelled().assign(
        first=shares[0], second=shares[1], difference=shares[0] - shares[1], low=low, high=high
    )
    left_out = [_writes(model, counted).sum() - size for (_, counted), size in zip(whole, sizes, strict=True)]
    columns = {
        "posts": posts,
        "authors": sizes,
        "all_posts": [*map(len, everything)],
        "authors_left_out": left_out,
    }
    for name, values in columns.items():
        table[f"first_{name}"], table[f"second_{name}"] = values
    table = table.sort_values("difference", ascending=False, kind="stable", ignore_index=True)
    return with_roles(table.assign(compared=compared), compared=Role.PLAIN)


def compared_posts(
    model: Selection, first: Group, second: Group | None, topic: int, n: int
) -> list[pd.DataFrame]:
    """A topic's typical posts in each of the two groups."""
    _, members = _comparable(model, first, second, group_members(model, first, second), "auto")
    groups = (narrowed(model, counted, topic) for _, counted in members)
    return [show_posts(model, most_typical(model, posts, n)) for posts in groups]


class Groupings(NamedTuple):
    """What the posts with a topic can be grouped by. Places and behaviors come commonest first."""

    periods: pd.DataFrame  # start, end: indexed by the period's position in the model. The last has no end
    places: pd.DataFrame  # place, name
    behaviors: pd.DataFrame  # behavior
    columns: pd.DataFrame  # column: the user's own


def groupings(model: Selection) -> Groupings:
    corpus, posts, earliest = model.fit.corpus, model.counted, model.span()[0]

    def commonest(table: pd.DataFrame, of_post: np.ndarray) -> pd.DataFrame:
        sizes = np.bincount(of_post + 1)[1:]
        return table.iloc[largest(sizes, int(np.count_nonzero(sizes)))]

    starts = pd.Series(corpus.periods.starts)
    periods = pd.DataFrame({"start": starts, "end": starts.shift(-1) - pd.Timedelta(1, "us")})
    if earliest:  # a filter may begin in the middle of a week
        periods["start"] = starts.clip(earliest.tz_convert(corpus.periods.timezone))
    return Groupings(
        commonest(periods, posts.period).sort_index(),
        commonest(corpus.places.table[["place", "name"]], posts.place),
        commonest(pd.DataFrame({"behavior": corpus.behaviors}), posts.behavior),
        with_roles(pd.DataFrame({"column": own_columns(model.fit)}, dtype="str"), column=Role.UNKNOWN),
    )


def group_members(model: Selection, first: Group, second: Group | None) -> Members:
    given = [Filter.of(group) for group in (first, second) if group is not None]
    passing = [model.unfiltered().filtered(group).posts.spread() for group in given]
    members = []
    for name, passes in zip(("first", "second"), [*passing, ~passing[0]], strict=False):
        posts, counted = (each.where(each.of(passes)) for each in (model.posts, model.counted))
        if len(counted) == 0:
            raise InputError(f"The {name} group has no post with a topic. Choose other groups.")
        members.append((posts, counted))
    return members


def _comparable(
    model: Selection, first: Group, second: Group | None, members: Members, authors: str
) -> tuple[str, Members]:
    """Between periods, a change in who was collected would pass for a change in what people write about."""
    given = [Filter.of(group) for group in (first, second) if group is not None]
    are_periods = all(group._replace(start=None, end=None) == Filter() for group in given)
    if not are_periods or model.is_shared or not model.has_authors:
        return ALL_AUTHORS, members
    in_both = np.logical_and(*(_writes(model, counted) for _, counted in members))
    if all(in_both[counted.author_group].mean() >= 0.5 for _, counted in members):
        return ALL_AUTHORS, members
    if authors == "all" or in_both.sum() < LEAST_AUTHORS:
        return DIFFERENT_AUTHORS, members
    return IN_BOTH, [
        (posts.where(in_both[posts.author_group]), counted.where(in_both[counted.author_group]))
        for posts, counted in members
    ]


def _writes(model: Selection, posts: Posts) -> np.ndarray:
    """For each author of the model, whether any of these posts is theirs."""
    return np.bincount(posts.author_group, minlength=model.fit.corpus.author_group.max() + 1) > 0


def _interval(counts: list[np.ndarray], random: np.random.Generator) -> np.ndarray:
    """One draw serves both groups, because an author may write in both."""
    bundles = len(counts[0])
    draws = random.integers(bundles, size=(_RESAMPLES, bundles)) + bundles * np.arange(_RESAMPLES)[:, None]
    times_drawn = np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape).astype(float)
    first, second = (times_drawn @ count.astype(float) for count in counts)
    usable = first.any(axis=1) & second.any(axis=1)
    first, second = (posts[usable] / posts[usable].sum(axis=1, keepdims=True) for posts in (first, second))
    return np.quantile(first - second, [0.025, 0.975], axis=0)
