"""What a random sample of labels says of a classifier, and of the share that it counts.

The estimate is post-stratified: it takes the rate of yes among the labelled members for all members, and the
rate among the labelled others for all others. Intervals are Jeffreys's, for a finite number of posts.
"""

from typing import NamedTuple

import numpy as np

_DRAWS = 20_000


class Estimate(NamedTuple):
    value: float
    low: float = np.nan
    high: float = np.nan


class Stratum(NamedTuple):
    """The posts that the classifier takes for members, or the others."""

    posts: int
    labelled: int
    yes: int

    def expected(self, unlabelled_rate: float) -> float:
        return self.posts * (self.yes / self.labelled if self.labelled else unlabelled_rate)

    def draws(self, random: np.random.Generator) -> np.ndarray:
        rate = random.beta(self.yes + 0.5, self.labelled - self.yes + 0.5, _DRAWS)
        return self.yes + random.binomial(self.posts - self.labelled, rate)


class Tally(NamedTuple):
    members: Stratum
    others: Stratum
    taught: int = 0  # posts in neither stratum, whose labels are known
    taught_yes: int = 0

    @property
    def posts(self) -> int:
        return self.members.posts + self.others.posts + self.taught

    @property
    def uncorrected(self) -> float:
        return (self.members.posts + self.taught_yes) / self.posts if self.posts else np.nan

    @property
    def labelled(self) -> int:
        return self.members.labelled + self.others.labelled


class Estimates(NamedTuple):
    precision: Estimate
    recall: Estimate
    share: Estimate


def estimates(tally: Tally) -> Estimates:
    found, missed = tally.members.expected(1), tally.others.expected(0)
    unknown = Estimate(np.nan)
    if not tally.labelled:
        return Estimates(
            unknown, unknown, Estimate((found + tally.taught_yes) / tally.posts) if tally.posts else unknown
        )
    random = np.random.default_rng(0)
    founds, misseds = tally.members.draws(random), tally.others.draws(random)

    def around(value: float, draws: np.ndarray) -> Estimate:
        low, high = np.quantile(draws, [0.025, 0.975])
        return Estimate(value, min(float(low), value), max(float(high), value))

    share = around(
        (found + missed + tally.taught_yes) / tally.posts, (founds + misseds + tally.taught_yes) / tally.posts
    )
    if not tally.members.labelled:
        return Estimates(unknown, unknown, share)
    precision = around(found / tally.members.posts, founds / tally.members.posts)
    recall = (
        around(found / (found + missed), founds / np.maximum(founds + misseds, 1))
        if found + missed
        else unknown
    )
    return Estimates(precision, recall, share)


def labels_for_width(tally: Tally, width: float) -> int:
    _, low, high = estimates(tally).share
    return (
        max(0, round(tally.labelled * ((high - low) / width) ** 2) - tally.labelled)
        if tally.labelled
        else round(1 / width**2)
    )
