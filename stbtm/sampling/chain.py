"""All that the sweep loop knows between two sweeps, but for the assignments."""

from dataclasses import dataclass, field

import numpy as np

from stbtm.sampling.priors import Priors


@dataclass
class Chain:
    priors: Priors
    sweep: int  # negative: starting sweeps to go; otherwise the sweeps done
    last_sweep: int | None  # None until convergence sets it
    seconds: float = 0.0
    trace: list[tuple[int, float]] = field(default_factory=list)
    samples: int = 0
    sums: list[np.ndarray] = field(default_factory=list)  # of the samples' estimates
