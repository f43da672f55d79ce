"""Qiu's nearest-neighbour rules: equations 3.4 to 3.6, and Algorithm 1."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

_CELLS_AT_ONCE = 500_000


class Nearest(NamedTuple):
    """For each of some users, their nearest followees, nearest first. One to spare lets a followee be left out.

    Here and below, arrays may have a leading axis that holds several such groups of one size.
    """

    followees: np.ndarray
    distances: np.ndarray  # 1 - cosine; infinite where there are too few

    def mean_distance(self, neighbours: int, without: int = -1) -> np.ndarray:
        """Equation 3.4, over as many neighbours as there are if there are fewer."""
        usable = (self.followees != without) & np.isfinite(self.distances)
        usable &= usable.cumsum(axis=-1) <= neighbours
        return np.where(usable, self.distances, 0).sum(axis=-1) / np.maximum(usable.sum(axis=-1), 1)


def unit_space(user_topic: np.ndarray) -> np.ndarray:
    return user_topic / np.linalg.norm(user_topic, axis=1, keepdims=True)


def nearest_followees(
    space: np.ndarray, users: np.ndarray, followees: np.ndarray, neighbours: int
) -> Nearest:
    """A followee is not its own neighbour."""
    kept, step = min(neighbours + 1, followees.shape[-1]), max(1, _CELLS_AT_ONCE // followees.size)
    found, apart = (
        np.empty((*users.shape, kept), followees.dtype),
        np.empty((*users.shape, kept), space.dtype),
    )
    followed = space[followees].swapaxes(-1, -2)
    for start in range(0, users.shape[-1], step):
        rows = slice(start, start + step)
        distances = np.maximum(1 - space[users[..., rows]] @ followed, 0)
        distances[users[..., rows, None] == followees[..., None, :]] = np.inf
        for rank in range(kept):  # for a few neighbours, far quicker than partitioning
            closest = distances.argmin(axis=-1, keepdims=True)
            found[..., rows, rank] = np.take_along_axis(followees, closest[..., 0], -1)
            apart[..., rows, rank] = np.take_along_axis(distances, closest, -1)[..., 0]
            np.put_along_axis(distances, closest, np.inf, -1)
    return Nearest(found, apart)


def set_distance(among: Nearest, followees: np.ndarray, neighbours: int, without: int = -1) -> np.ndarray:
    """Equation 3.5, from `nearest_followees` of the followees themselves. NaN for K or fewer followees."""
    members = followees != without
    total = (among.mean_distance(neighbours, without) * members).sum(axis=-1)
    return np.where(members.sum(axis=-1) > neighbours, total, np.nan)


def set_distances(space: np.ndarray, followed: sparse.csr_array, neighbours: int) -> np.ndarray:
    """`set_distance` for each row of followees. Rows of one length are done together."""
    sizes, distances = np.diff(followed.indptr), np.full(followed.shape[0], np.nan)
    for size in np.unique(sizes[sizes > neighbours]):
        followees = followed[sizes == size].indices.reshape(-1, size)
        among = nearest_followees(space, followees, followees, neighbours)
        distances[sizes == size] = set_distance(among, followees, neighbours)
    return distances


def behavior_index(in_topic_space: np.ndarray, in_behavior_space: np.ndarray) -> np.ndarray:
    """Equation 3.6. Where it is NaN, the user counts as topic-driven."""
    return in_topic_space / np.where(in_behavior_space > 0, in_behavior_space, np.nan)
