"""Posts as the models see them."""

from typing import NamedTuple

import numpy as np

from stbtm.corpus.tokens import Tokens


class Observations(NamedTuple):
    """One entry a post in each array; -1 where the post lacks it, or where the model does not know it."""

    tokens: Tokens
    author: np.ndarray
    place: np.ndarray
    period: np.ndarray
    behavior: np.ndarray

    def take(self, rows: np.ndarray) -> "Observations":
        return Observations(self.tokens.take(rows), *(column[rows] for column in self[1:]))


class Sizes(NamedTuple):
    """How many there are of each thing in `Observations`."""

    words: int
    authors: int
    places: int
    periods: int
    behaviors: int
