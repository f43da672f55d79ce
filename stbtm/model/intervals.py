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
        sums = (np.bincount(cell, posts.astype(float) ** power, shape[0] * shape[1]) for power in range(4))
        return cls(*(each.reshape(shape) for each in sums))


def share_interval(share: np.ndarray, spread: np.ndarray, sizes: Authors) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's, for groups by topics. `spread` sums each author's squared sum of residuals."""
    variance = share * (1 - share) * sizes.posts / np.maximum(sizes.posts - 1, 1)
    pull = _squared_reach(variance, spread, sizes)
    middle = (share + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return np.clip(middle - reach, 0, share), np.clip(middle + reach, share, 1)


def mean_interval(
    mean: np.ndarray, variance: np.ndarray, spread: np.ndarray, sizes: Authors
) -> tuple[np.ndarray, np.ndarray]:
    """Student's. Where all of a cell's values are equal, they say nothing of how far others may lie."""
    reach = np.sqrt(np.where(variance > 0, variance, np.nan) * _squared_reach(variance, spread, sizes))
    return mean - reach, mean + reach


def _squared_reach(variance: np.ndarray, spread: np.ndarray, sizes: Authors) -> np.ndarray:
    """Student's t squared, over the effective number of posts. One author alone gives none."""
    posts = np.where(sizes.authors > 1, sizes.posts, np.nan)
    # Where an author's posts correlate by r, the spread is expected to be variance × (alone + r × together).
    alone = posts - sizes.squares / posts
    together = sizes.squares - 2 * sizes.cubes / posts + (sizes.squares / posts) ** 2 - alone
    excess, scale = (np.nansum(each, axis=0) for each in (spread - variance * alone, variance * together))
    likeness = np.divide(excess, scale, out=np.ones(len(scale)), where=scale > 1e-9).clip(0, 1)
    expected = variance * (alone + likeness * together)
    surprise = np.divide(spread, expected, out=np.ones(expected.shape), where=expected > 0)
    design_effect = (1 + likeness * (sizes.squares / posts - 1)) * np.maximum(surprise, 1)
    distinct, position = np.unique(sizes.authors, return_inverse=True)
    critical = stdtrit(np.maximum(distinct - 1, 1), 0.975)[position]
    return critical**2 * design_effect / posts
