"""Qiu's nearest-neighbour rules: equations 3.4 to 3.6, and Algorithm 1."""

from typing import NamedTuple

import numpy as np

_CELLS_AT_ONCE = 5_000_000


class Nearest(NamedTuple):
    """For each of some users, their nearest followees, nearest first. One to spare lets a followee be left out."""

    followees: np.ndarray
    distances: np.ndarray  # 1 - cosine; infinite where there are too few

    def mean_distance(self, neighbours: int, without: int = -1) -> np.ndarray:
        """Equation 3.4, over as many neighbours as there are if there are fewer."""
        usable = (self.followees != without) & np.isfinite(self.distances)
        usable &= usable.cumsum(axis=1) <= neighbours
        return np.where(usable, self.distances, 0).sum(axis=1) / np.maximum(usable.sum(axis=1), 1)


def unit_space(user_topic: np.ndarray) -> np.ndarray:
    return user_topic / np.linalg.norm(user_topic, axis=1, keepdims=True)


def nearest_followees(
    space: np.ndarray, users: np.ndarray, followees: np.ndarray, neighbours: int
) -> Nearest:
    """A followee is not its own neighbour."""
    kept, step, parts = min(neighbours + 1, len(followees)), max(1, _CELLS_AT_ONCE // len(followees)), []
    for start in range(0, max(len(users), 1), step):
        some = users[start : start + step]
        distances = np.where(
            some[:, None] == followees, np.inf, np.maximum(1 - space[some] @ space[followees].T, 0)
        )
        closest = np.argpartition(distances, kept - 1, axis=1)[:, :kept]
        closest = np.take_along_axis(closest, np.take_along_axis(distances, closest, 1).argsort(axis=1), 1)
        parts.append((followees[closest], np.take_along_axis(distances, closest, 1)))
    return Nearest(*map(np.concatenate, zip(*parts, strict=True)))


def set_distance(among: Nearest, followees: np.ndarray, neighbours: int, without: int = -1) -> float:
    """Equation 3.5, from `nearest_followees` of the followees themselves. NaN for K or fewer followees."""
    members = followees != without
    return (
        float(among.mean_distance(neighbours, without)[members].sum())
        if members.sum() > neighbours
        else np.nan
    )


def behavior_index(in_topic_space: float, in_behavior_space: float) -> float:
    """Equation 3.6. Where it is NaN, the user counts as topic-driven."""
    return in_topic_space / in_behavior_space if in_behavior_space > 0 else np.nan
