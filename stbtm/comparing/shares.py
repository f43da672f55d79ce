"""Shares of topics and themes, and means of a numeric column, by one or two groupings."""

from collections.abc import Callable, Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stbtm.comparing.groups import Cuts, Groups, as_list, built_in, group_by, subject_keys
from stbtm.errors import InputError, advice
from stbtm.model.filters import own_numbers
from stbtm.model.intervals import Authors, cell_sums, mean_interval, topic_shares
from stbtm.model.posts import Posts
from stbtm.model.selection import Selection
from stbtm.roles import Role, with_roles
from stbtm.themes.checks import population
from stbtm.themes.theme import theme_of

MOST_ROWS = 1_000_000
_RESULTS = ("topic", "label", "posts", "total", "authors", "share", "mean", "low", "high")
_SAY_BY = advice(
    'Say what to group the posts by, as in by="month". topics() has the overall shares.',
    command="Say what to group the posts by, as in --by month. stbtm topics has the overall shares.",
    page="Choose what to group the posts by.",
)
_BY_PHASE = advice(
    'Add by="phase", or leave them out.',
    command="Add --by phase, or leave them out.",
    page="Group the posts by “Stretches of time”.",
)


class Cells(NamedTuple):
    """Posts, each in a group and on a topic. A theme is a topic beside the rest."""

    posts: Posts
    group: np.ndarray
    topic: np.ndarray
    shape: tuple[int, int]  # groups by topics


class Tabulated(NamedTuple):
    """`table` runs through the subjects, within each through the first grouping, and within that the second."""

    table: pd.DataFrame
    groupings: list[Groups]  # of `posts`
    posts: Posts  # those that it is made of


Measure = Callable[[Cells], dict[str, np.ndarray]]


def shares(model: Selection, by: str | Sequence[str], of: Any = None, cuts: Cuts = None) -> pd.DataFrame:
    """The share of each topic or theme in each group of posts.

    Parameters
    ----------
    by
        One or two of "hour", "day", "week", "month", "year", "phase", "place", "city", "state", "country",
        "behavior" and your own columns. A numeric column with over 12 values is put in round bins. Your own
        column wins its name: ours is then "state (built-in)", for example.
    of
        A topic's id, a theme's name, or a list of them. By default, every topic.
    cuts
        For "phase": the dates on which a new one begins, or `{name: start}`, where the first may be None.

    Returns
    -------
    A column for each of `by`, and `topic, label, posts, total, authors, share, low, high`. `total` and `authors`
    count the group's counted posts, which for a theme need no topic. `share` is `posts / total`, uncorrected by
    checks; a group without posts has none. `low` and `high` bound its 95% interval, which allows for an author's
    posts being alike. A group of one author and a shared copy have none. Posts in no group are left out.
    Your own column "label" is headed "label (column)", and likewise for the other names.

    Example
    -------
    >>> model.shares(by=["behavior", "week"], of=0)
    >>> model.shares("phase", cuts={"Before": None, "After": "2025-01-15"})
    """
    return tabulate_shares(model, by, of, cuts).table


def means(
    model: Selection, column: str, by: str | Sequence[str] = (), of: Any = None, cuts: Cuts = None
) -> pd.DataFrame:
    """The mean of a numeric column, such as likes or a sentiment score, by topic or theme and by group.

    Parameters
    ----------
    column
        One of your own, of the file or of the table of authors. Blank cells are left out.
    by, of, cuts
        As in `shares`, but `by` may be empty.

    Returns
    -------
    A column for each of `by`, and `topic, label, posts, authors, mean, low, high`. `posts` and `authors` count the
    counted posts that have a number. `low` and `high` bound the 95% interval, which allows for an author's posts
    being alike. There is none for one author, or where all values are equal.

    Example
    -------
    >>> activity = model.authors()[["user", "posts"]].rename(columns={"posts": "activity"})
    >>> model.with_authors(activity).means("activity", by="behavior")
    """
    return tabulate_means(model, column, by, of, cuts).table


def tabulate_shares(model: Selection, by: str | Sequence[str], of: Any, cuts: Cuts) -> Tabulated:
    if not as_list(by):
        raise InputError(_SAY_BY)
    return _tabulate(model, as_list(by), of, cuts, lambda cells: _shares(cells, model.is_shared))


def tabulate_means(model: Selection, column: str, by: str | Sequence[str], of: Any, cuts: Cuts) -> Tabulated:
    numbers = own_numbers(model.fit, column)
    if numbers is None:
        raise InputError(
            f"The column {column!r} holds text, ids or codes, so it has no mean. Choose one of numbers alone."
        )
    return _tabulate(model, as_list(by), of, cuts, lambda cells: _means(cells, numbers), ~np.isnan(numbers))


def headings(by: Sequence[str]) -> list[str]:
    """Of the groupings' columns in a table."""
    return [f"{name} (column)" if name in _RESULTS else name for name in by]


def _tabulate(
    model: Selection, by: list[str], of: Any, cuts: Cuts, measure: Measure, usable: np.ndarray | None = None
) -> Tabulated:
    meant = [built_in(model, name) for name in by]
    if len(by) > 2 or len(set(headings(by))) < len(by):
        raise InputError(f"The posts cannot be grouped by {by!r}. Give one grouping, or two different ones.")
    if as_list(cuts) and "phase" not in meant:
        raise InputError(f"Cuts divide time into phases. {_BY_PHASE}")
    keys = subject_keys(model, of)
    themes = [key for key in keys if isinstance(key, str)]
    posts = population(model, themes[0]) if themes else model.counted
    groupings = [group_by(model, name, cuts, posts) for name in by]
    sizes = [len(each.values) for each in groupings]
    if (groups := prod(sizes)) * len(keys) > MOST_ROWS:
        raise InputError(
            f"That makes {groups:,} groups and {groups * len(keys):,} rows, and a table holds at most "
            f"{MOST_ROWS:,}. Choose fewer topics, longer periods or larger regions, or filter the posts."
        )

    group, kept = (
        np.zeros(len(posts), np.int64),
        np.ones(len(posts), bool) if usable is None else posts.of(usable),
    )
    for each in groupings:
        group, kept = group * len(each.values) + each.codes, kept & (each.codes >= 0)
    posts, group = posts.where(kept), group[kept]
    groupings = [each._replace(codes=each.codes[kept]) for each in groupings]

    measured: dict[int | str, dict[str, np.ndarray]] = {}
    if ids := [key for key in keys if not isinstance(key, str)]:
        column = np.full(model.topic_ids.max() + 1, len(ids))  # the last is for all that were not asked for
        column[ids] = np.arange(len(ids))
        counted = posts.where(posts.has_topic)
        found = measure(Cells(counted, group[posts.has_topic], column[counted.topic], (groups, len(ids) + 1)))
        measured |= {key: {name: each[:, column[key]] for name, each in found.items()} for key in ids}
    for theme in themes:
        is_member = posts.of(theme_of(model, theme).members(model.fit))
        found = measure(Cells(posts, group, is_member.astype(np.int64), (groups, 2)))
        measured[theme] = {name: each[:, 1] for name, each in found.items()}

    subject, *positions = np.indices((len(keys), *sizes)).reshape(len(sizes) + 1, -1)
    labels = [key if isinstance(key, str) else model.labels[key] for key in keys]
    table = pd.DataFrame(
        {name: each.values[at] for name, each, at in zip(headings(by), groupings, positions, strict=True)}
        | {"topic": pd.Index(keys)[subject], "label": pd.Index(labels, dtype="str")[subject]}
        | {name: np.concatenate([measured[key][name] for key in keys]) for name in found}
    )
    roles = {name: each.role for name, each in zip(headings(by), groupings, strict=True)}
    return Tabulated(with_roles(table, **roles, topic=Role.LABEL if themes else Role.PLAIN), groupings, posts)


def _pairs(cell: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each post's pair of those two numbers, and each pair's two."""
    width = int(other.max(initial=0)) + 1
    pair, keys = pd.factorize(cell.astype(np.int64) * width + other)
    return pair, *np.divmod(keys, width)


def _shares(cells: Cells, is_shared: bool) -> dict[str, np.ndarray]:
    shape = cells.shape
    posts, share, low, high, sizes = topic_shares(cells.group, cells.posts.author_group, cells.topic, shape)
    table = {
        "posts": posts,
        "total": np.broadcast_to(sizes.posts.astype(np.int64), shape),
        "authors": np.broadcast_to(sizes.authors.astype(np.int64), shape),
        "share": share,
        "low": low,
        "high": high,
    }
    return table | dict.fromkeys(("authors", "low", "high") if is_shared else (), np.full(shape, np.nan))


def _means(cells: Cells, numbers: np.ndarray) -> dict[str, np.ndarray]:
    shape, values = cells.shape, cells.posts.of(numbers)
    cell = cells.group * shape[1] + cells.topic
    writer, of_writer, _ = _pairs(cell, cells.posts.author_group)
    sizes = Authors.of(of_writer, np.bincount(writer), shape)
    mean = cell_sums(cell, values, shape) / np.where(sizes.posts > 0, sizes.posts, np.nan)
    residuals = values - mean.ravel()[cell]
    residuals[np.abs(residuals) < 1e-10 * np.abs(values)] = 0  # equal values must show no variance
    variance = cell_sums(cell, residuals**2, shape) / np.maximum(sizes.posts - 1, 1)
    of_author = np.bincount(writer, residuals)
    spread, cubed = (cell_sums(of_writer, each, shape) for each in (of_author**2, of_author**2 * of_author))
    low, high = mean_interval(mean, variance, spread, cubed, sizes)
    return {
        "posts": sizes.posts.astype(np.int64),
        "authors": sizes.authors.astype(np.int64),
        "mean": mean,
        "low": np.maximum(low, 0) if np.nanmin(numbers) >= 0 else low,
        "high": high,
    }
