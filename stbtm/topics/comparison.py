"""How two groups of posts differ in their topics."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from stbtm.errors import InputError
from stbtm.model.filters import Filter
from stbtm.model.selection import Selection
from stbtm.topics.posts import most_typical, show_posts

Group = Filter | Mapping[str, Any]

LEAST_AUTHORS = 5  # fewer give no interval
_RESAMPLES = 1_000
_BUNDLES = 1_000


def compare(model: Selection, first: Group, second: Group | None = None, seed: int = 0) -> pd.DataFrame:
    """Each topic's share in two groups: `topic, label, first, second, difference, low, high`, and their sizes.

    A group is a mapping of what `where` takes, such as `{"columns": {"party": "Green"}}`. Without a second, it
    is all other posts. `low` and `high` bound a 95% interval from resampling authors with all their posts.
    """
    groups = _members(model, first, second)
    voice, ids = model.fit.corpus.author_group, model.topic_ids
    active = [np.bincount(voice[group], minlength=voice.max() + 1) > 0 for group in groups]
    random = np.random.default_rng(seed)
    # Random bundles of authors are as independent as authors are, and far fewer to resample.
    authors = np.flatnonzero(active[0] | active[1])
    bundles = min(len(authors), _BUNDLES)
    bundle = np.zeros(len(active[0]), np.int32)
    bundle[random.permutation(authors)] = np.arange(len(authors)) % bundles
    counts = [model.count_by_topic(np.where(group, bundle[voice], -1), bundles)[:, ids] for group in groups]

    posts = [count.sum(axis=0) for count in counts]
    shares = [each / each.sum() for each in posts]
    sizes = [int(each.sum()) for each in active]
    low, high = _interval(counts, random) if min(sizes) >= LEAST_AUTHORS else (np.nan, np.nan)
    table = model.labelled(ids).assign(
        first=shares[0],
        second=shares[1],
        difference=shares[0] - shares[1],
        low=low,
        high=high,
        first_posts=posts[0],
        second_posts=posts[1],
        first_authors=sizes[0],
        second_authors=sizes[1],
    )
    return table.sort_values("difference", ascending=False, kind="stable", ignore_index=True)


def compared_posts(
    model: Selection, first: Group, second: Group | None, topic: int, n: int
) -> list[pd.DataFrame]:
    """A topic's typical posts in each of the two groups."""
    on_topic = model.post_topic == model.check_topic(topic)
    return [
        show_posts(model, most_typical(model, np.flatnonzero(group & on_topic), n))
        for group in _members(model, first, second)
    ]


def _members(model: Selection, first: Group, second: Group | None) -> list[np.ndarray]:
    def passing(group: Group) -> np.ndarray:
        return select(model, group if isinstance(group, Filter) else named_filter(group))

    in_first, counted = passing(first), model.post_topic >= 0
    groups = [in_first & counted, (~in_first if second is None else passing(second)) & counted]
    for name, group in zip(("first", "second"), groups, strict=True):
        if not group.any():
            raise InputError(f"The {name} group has no post with a topic. Choose other groups.")
    return groups


def _interval(counts: list[np.ndarray], random: np.random.Generator) -> np.ndarray:
    """One draw serves both groups, because an author may write in both."""
    bundles = len(counts[0])
    draws = random.integers(bundles, size=(_RESAMPLES, bundles)) + bundles * np.arange(_RESAMPLES)[:, None]
    times_drawn = np.bincount(draws.ravel(), minlength=draws.size).reshape(draws.shape).astype(float)
    first, second = (times_drawn @ count.astype(float) for count in counts)
    usable = first.any(axis=1) & second.any(axis=1)
    first, second = (posts[usable] / posts[usable].sum(axis=1, keepdims=True) for posts in (first, second))
    return np.quantile(first - second, [0.025, 0.975], axis=0)
