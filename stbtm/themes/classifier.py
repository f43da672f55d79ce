"""How likely each post is to be about a theme."""

import numpy as np

from stbtm.model.cache import cached
from stbtm.model.fit import Fit
from stbtm.model.search import matches


@cached
def theme_probability(
    fit: Fit, description: str | None, search: str | None, labels: tuple[tuple[int, bool], ...]
) -> np.ndarray:
    """For each input post."""
    probability = matches(fit, search or description or "").astype(np.float32)
    for row, label in labels:
        probability[row] = label
    return probability
