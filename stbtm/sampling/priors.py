"""The Dirichlet priors, and learning them."""

from collections.abc import Mapping
from numbers import Real
from typing import NamedTuple

import numpy as np
from scipy.special import digamma, gammaln

from stbtm.errors import InputError

LEARN = "learn"
# Within these the kernels' float32 arithmetic neither overflows nor underflows.
SMALLEST, LARGEST = 1e-4, 1e3
_LARGEST_SWITCH_PRIOR = 1e11
_SWITCH_PRIORS = ("source", "switch")
# Far above the number of posts; a weak γ lets the authors take every post from the places and periods.
_SOURCE_PRIOR_PER_POST = 10
_FIXED_POINT_STEPS = 5


class Priors(NamedTuple):
    user: float = 0.1  # α_u
    place: float = 0.1  # α_l
    time: float = 0.1  # α_t
    source: float = 10.0  # γ
    word: float = 0.01  # β
    background: float = 0.1  # β′
    switch: float = 10.0  # ρ
    behavior: float = 0.01  # η


def check_priors(chosen: Mapping[str, float | str]) -> None:
    for name, value in chosen.items():
        if name not in Priors._fields:
            raise InputError(
                f"There is no prior called {name!r}. The priors are {', '.join(Priors._fields)}."
            )
        largest = _LARGEST_SWITCH_PRIOR if name in _SWITCH_PRIORS else LARGEST
        learnable = name not in _SWITCH_PRIORS
        if not (
            (learnable and value == LEARN)
            or (isinstance(value, Real) and SMALLEST <= float(value) <= largest)
        ):
            raise InputError(
                f"The prior {name!r} is {value!r}. Give a number from {SMALLEST:g} to {largest:g}"
                + (f", or {LEARN!r}." if learnable else ".")
            )


def starting_priors(chosen: Mapping[str, float | str], posts: int) -> tuple[Priors, list[str]]:
    """The priors of the first sweep, and the names of those to be learned."""
    settled = {
        "user": LEARN,
        "place": LEARN,
        "time": LEARN,
        "source": _SOURCE_PRIOR_PER_POST * posts,
        **chosen,
    }
    fixed = {name: float(value) for name, value in settled.items() if value != LEARN}  # type: ignore[arg-type]
    return Priors(**fixed), [name for name in settled if name not in fixed]


class Tally(NamedTuple):
    """All that a symmetric Dirichlet prior needs to know of the counts drawn from it."""

    outcomes: int
    counts: np.ndarray  # the distinct counts above 0
    repeats: np.ndarray  # how many cells hold each
    totals: np.ndarray  # of the distributions that were drawn from at all

    def log_likelihood(self, prior: float) -> float:
        cells = self.repeats @ (gammaln(self.counts + prior) - gammaln(prior))
        mass = self.outcomes * prior
        return float(cells - (gammaln(self.totals + mass) - gammaln(mass)).sum())

    def improve(self, prior: float) -> float:
        """A few steps of Minka's fixed point toward the prior that makes these counts likeliest."""
        if len(self.totals) == 0:
            return prior
        for _ in range(_FIXED_POINT_STEPS):
            mass = self.outcomes * prior
            rise = self.repeats @ (digamma(self.counts + prior) - digamma(prior))
            fall = self.outcomes * (digamma(self.totals + mass) - digamma(mass)).sum()
            prior = min(max(prior * float(rise / fall), SMALLEST), LARGEST)
        return prior
