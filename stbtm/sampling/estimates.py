"""What the sampler finds."""

from typing import NamedTuple

import numpy as np

from stbtm.sampling.priors import Priors

CONCENTRATION = 40.0  # κ, of the posts' vectors around their topic's direction


class Estimates(NamedTuple):
    """In each `*_topic` table the topics run along the last axis."""

    word_topic: np.ndarray  # φ: each column sums to 1
    behavior_topic: np.ndarray  # ψ: each column sums to 1
    user_topic: np.ndarray  # θ_u: the last row is the stand-in for posts without an author
    place_topic: np.ndarray  # θ_l
    time_topic: np.ndarray  # θ_t
    source_topic: np.ndarray  # the posts of each topic that each source drew
    background: np.ndarray  # φ′
    word_switch: np.ndarray  # the chances that a word is background, and topical
    source_switch: np.ndarray  # π, by pattern of available sources
    meaning_topic: np.ndarray  # the sum of each topic's vectors; without rows where words alone were fitted
    least_likeness: np.ndarray  # one number: a post that is less like its topic gets none

    @property
    def topics(self) -> int:
        return self.word_topic.shape[1]

    def with_topics(self, order: np.ndarray) -> "Estimates":
        tables = {name: table for name, table in self._asdict().items() if name.endswith("_topic")}
        return self._replace(**{name: table.take(order, axis=1) for name, table in tables.items()})


class Run(NamedTuple):
    """How the sampling went."""

    sweeps: int
    samples: int
    converged: bool
    shards: int
    tokens: int
    seconds: float
    priors: Priors  # as they stood at the end
    trace: list[tuple[int, float]]  # sweep, and log-likelihood per word


def without_meaning(topics: int) -> dict[str, np.ndarray]:
    return {"meaning_topic": np.zeros((0, topics), np.float32), "least_likeness": np.zeros(1, np.float32)}
