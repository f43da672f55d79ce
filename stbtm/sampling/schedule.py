"""Where the sampler starts, when it keeps a sample, and when it stops.

A post's words hold it in its topic, so from a random start Gibbs sampling neither parts two subjects that share
a topic nor joins two topics that share a subject. A short run with spare topics gives each subject room, and
the most alike of its topics are then joined.
"""

from typing import NamedTuple

import numpy as np

from stbtm.sampling.priors import Priors

CHECK_EVERY = 10  # sweeps between looks at the likelihood and steps of the priors
LONGEST_BURN_IN = 950
_CHECKS_COMPARED = 5
_SETTLED_GAIN = 3e-4

STARTING_SWEEPS = 20
_STARTING_WORD_PRIOR = 0.1  # lets posts move more freely than the usual 0.01
_MOST_SPARE_TOPICS = 60
_SPARE_PER_TOPIC = 2


class Schedule(NamedTuple):
    sweeps: int | None = None  # None stops at convergence
    samples: int = 10
    thinning: int = 5
    random_start: bool = False  # as the papers do, in place of the run with spare topics

    def keeps(self, sweep: int, last_sweep: int) -> bool:
        """The samples end with the last sweep, and none comes from the first two fifths of the run."""
        steps, rest = divmod(last_sweep - sweep, self.thinning)
        return rest == 0 and steps < self.samples and (steps == 0 or sweep > last_sweep * 0.4)


def has_converged(trace: list[tuple[int, float]]) -> bool:
    """Whether the last 50 sweeps were, on average, hardly likelier than the 50 before them."""
    if len(trace) < 2 * _CHECKS_COMPARED:
        return False
    recent = np.array([value for _, value in trace[-2 * _CHECKS_COMPARED :]])
    before, after = recent.reshape(2, -1).mean(axis=1)
    return bool(after - before <= _SETTLED_GAIN * abs(before))


def with_spare_topics(topics: int) -> int:
    return topics + min(_SPARE_PER_TOPIC * topics, _MOST_SPARE_TOPICS)


def loosened(priors: Priors) -> Priors:
    return priors._replace(word=max(priors.word, _STARTING_WORD_PRIOR))


def join_topics(word_counts: np.ndarray, topics: int) -> np.ndarray:
    """The new id of each topic, after joining them down to that many.

    This is Ward's method on the square roots of the word distributions, which at each step roughly gives up the
    least likelihood.
    """
    sizes = word_counts.sum(axis=0, dtype=float) + 1e-9
    roots = np.sqrt(word_counts / sizes.astype(np.float32), dtype=np.float32)
    costs = (1 - (roots.T @ roots).astype(float)) * np.outer(sizes, sizes) / np.add.outer(sizes, sizes)
    np.fill_diagonal(costs, np.inf)
    joined_to = np.arange(len(sizes))
    for _ in range(len(sizes) - topics):
        kept, gone = np.unravel_index(costs.argmin(), costs.shape)
        weighted = (sizes + sizes[kept]) * costs[kept] + (sizes + sizes[gone]) * costs[gone]
        costs[kept] = costs[:, kept] = (weighted - sizes * costs[kept, gone]) / (
            sizes + sizes[kept] + sizes[gone]
        )
        costs[gone] = costs[:, gone] = np.inf
        sizes[kept] += sizes[gone]
        joined_to[joined_to == gone] = kept
    return np.unique(joined_to, return_inverse=True)[1]
