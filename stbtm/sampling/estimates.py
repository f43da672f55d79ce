"""What the sampler finds."""

from typing import NamedTuple

import numpy as np

from stbtm.sampling.priors import Priors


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
