"""When the sampler keeps a sample, and when it stops."""

from typing import NamedTuple

import numpy as np

CHECK_EVERY = 10  # sweeps between looks at the likelihood and steps of the priors
LONGEST_BURN_IN = 950
_CHECKS_COMPARED = 5
_SETTLED_GAIN = 3e-4


class Schedule(NamedTuple):
    sweeps: int | None = None  # None stops at convergence
    samples: int = 10
    thinning: int = 5
    random_start: bool = False  # as the papers do, in place of start.py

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
