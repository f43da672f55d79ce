"""95% intervals of shares and means, where one author's posts tend to be alike.

A cell is a group's posts on a topic. Its design effect is how many of its posts are worth one independent post. It is
taken from the spread between the cell's authors (the cluster-robust estimate). Few authors or a rare topic can hide
that spread, so it is never less than the likeness of an author's posts in all groups together implies.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit


class Authors(NamedTuple):
    """For each cell, sums over its authors of their numbers of posts, to the powers 0 to 3."""

    authors: np.ndarray
    posts: np.ndarray
    squares: np.ndarray
    cubes: np.ndarray

    @classmethod
    def of(cls, cell: np.ndarray, posts: np.ndarray, shape: tuple[int, int]) -> "Authors":
        """From the cell and the posts of each pair of an author and a cell."""
        posts = posts.astype(float)
        squares = posts * posts
        return cls(
            *(cell_sums(cell, each, shape).astype(float) for each in (None, posts, squares, squares * posts))
        )


class Shares(NamedTuple):
    """Tables of groups by topics. `sizes` has one column."""

    posts: np.ndarray
    share: np.ndarray  # NaN in a group without posts
    low: np.ndarray
    high: np.ndarray
    sizes: Authors


def topic_shares(group: np.ndarray, author: np.ndarray, topic: np.ndarray, shape: tuple[int, int]) -> Shares:
    """From each post's group, author and topic. Posts of group -1 are left out."""
    # Sorting one packed number is several times quicker than numbering the pairs.
    topic_bits, author_bits = shape[1].bit_length(), int(author.max(initial=0)).bit_length()
    keys = group.astype(np.int64)
    for bits, part in ((author_bits, author), (topic_bits, topic)):
        keys <<= bits
        keys |= part
    keys.sort()
    keys = keys[np.searchsorted(keys, 0) :]
    writers, written = _runs(keys >> topic_bits)  # an author within a group
    sizes = Authors.of(writers >> author_bits, written, (shape[0], 1))
    # Each post stands for its author's posts in the group, and for those of them on its topic.
    cell = (keys >> (author_bits + topic_bits)) * shape[1] + (keys & ((1 << topic_bits) - 1))
    posts, on_topic = cell_sums(cell, None, shape), _runs(keys)[1]
    squares, products = (
        cell_sums(cell, each.astype(float).repeat(each), shape) for each in (on_topic, written)
    )
    share = posts / np.where(sizes.posts > 0, sizes.posts, np.nan)
    # Σ over authors of (posts on the topic − share · posts)², multiplied out to skip those with none on it.
    spread = squares - 2 * share * products + share**2 * sizes.squares
    return Shares(posts, share, *share_interval(share, spread, sizes), sizes)


def cell_sums(cell: np.ndarray, values: np.ndarray | None, shape: tuple[int, int]) -> np.ndarray:
    return np.bincount(cell, values, shape[0] * shape[1]).reshape(shape)


def _runs(ordered: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct values, and how often each occurs."""
    begins = np.ones(len(ordered) + 1, bool)
    np.not_equal(ordered[1:], ordered[:-1], out=begins[1:-1])
    bounds = np.flatnonzero(begins)
    return ordered[bounds[:-1]], np.diff(bounds)


def share_interval(share: np.ndarray, spread: np.ndarray, sizes: Authors) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's, for groups by topics. `spread` sums each author's squared sum of residuals."""
    variance = share * (1 - share) * sizes.posts / np.maximum(sizes.posts - 1, 1)
    pull = _critical(sizes) ** 2 / _effective_posts(variance, spread, sizes)
    middle = (share + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return np.clip(middle - reach, 0, share), np.clip(middle + reach, share, 1)


def mean_interval(
    mean: np.ndarray, variance: np.ndarray, spread: np.ndarray, cubed: np.ndarray, sizes: Authors
) -> tuple[np.ndarray, np.ndarray]:
    """Student's, widened on the side of a long tail by Hall's (1992) transformation. `cubed` is as `spread`, cubed.

    Where all of a cell's values are equal, they say nothing of how far others may lie.
    """
    error = np.sqrt(np.where(variance > 0, variance, np.nan) / _effective_posts(variance, spread, sizes))
    skew, critical = (
        np.divide(cubed, spread**1.5, out=np.zeros(mean.shape), where=spread > 0),
        _critical(sizes),
    )

    def reach(skew: np.ndarray) -> np.ndarray:
        pull = critical + skew / 6
        root = np.cbrt(1 - skew * pull)
        return error * np.maximum(critical, 3 * pull / (1 + root + root**2))

    return mean - reach(-skew), mean + reach(skew)


def _critical(sizes: Authors) -> np.ndarray:
    distinct, position = np.unique(sizes.authors, return_inverse=True)
    return stdtrit(np.maximum(distinct - 1, 1), 0.975)[position]


def _effective_posts(variance: np.ndarray, spread: np.ndarray, sizes: Authors) -> np.ndarray:
    """How many independent posts would be as sure. One author alone does not tell."""
    posts = np.where(sizes.authors > 1, sizes.posts, np.nan)
    # Where an author's posts correlate by r, the spread is expected to be variance × (alone + r × together).
    alone = posts - sizes.squares / posts
    together = sizes.squares - 2 * sizes.cubes / posts + (sizes.squares / posts) ** 2 - alone
    excess, scale = (np.nansum(each, axis=0) for each in (spread - variance * alone, variance * together))
    likeness = np.divide(excess, scale, out=np.ones(len(scale)), where=scale > 1e-9).clip(0, 1)
    expected = variance * (alone + likeness * together)
    surprise = np.divide(spread, expected, out=np.ones(expected.shape), where=expected > 0)
    design_effect = (1 + likeness * (sizes.squares / posts - 1)) * np.maximum(surprise, 1)
    return posts / design_effect
