"""What a uniform sample of labels says of a classifier, and of the share that it counts.

The estimate is post-stratified: the rate of yes among the labelled members stands for all members, and the rate
among the labelled others for all others. Intervals invert the score test, as Wilson's does, so they keep their
width where the sample holds no error or no yes.
"""

from bisect import bisect_left
from math import exp, hypot, nan, sqrt
from typing import NamedTuple

import scipy

_CRITICAL = 1.959964**2  # for 95%
_MOST_LOG_PULL = 20.0


class Estimate(NamedTuple):
    value: float = nan
    low: float = nan
    high: float = nan


class Estimates(NamedTuple):
    precision: Estimate
    recall: Estimate
    share: Estimate


class Stratum(NamedTuple):
    """The posts that the classifier takes for members, or the others. A forecast has fractions of labels."""

    posts: int
    labelled: float
    yes: float

    @property
    def estimated(self) -> float:
        """How many of its posts are about the subject."""
        return self.posts * (self.yes / self.labelled) if self.labelled else 0.0

    def pulled(self, pull: float) -> float:
        """The likeliest such number, if each post costs `pull` in log-likelihood: a Lagrange multiplier."""
        if pull < 0:
            return self.posts - self._replace(yes=self.labelled - self.yes).pulled(-pull)
        if not self.yes:
            return 0.0
        unlabelled = (self.posts - self.labelled) / max(self.posts - 1, 1)  # the finite population correction
        rate, tilt = self.yes / self.labelled, pull * self.posts * unlabelled / self.labelled
        return self.posts * 2 * rate / (1 + tilt + sqrt((1 - tilt) ** 2 + 4 * tilt * (1 - rate)))

    def labelled_further(self, part: float) -> "Stratum":
        """As it may be after that part of its other posts. Half a yes and half a no allow for errors not yet seen."""
        more = part * (self.posts - self.labelled)
        return Stratum(
            self.posts, self.labelled + more, self.yes + more * (self.yes + 0.5) / (self.labelled + 1)
        )


class Tally(NamedTuple):
    members: Stratum
    others: Stratum
    taught: int = 0  # posts in neither stratum, whose labels are known
    taught_yes: int = 0

    @property
    def posts(self) -> int:
        return self.members.posts + self.others.posts + self.taught

    @property
    def labelled(self) -> int:
        return round(self.members.labelled + self.others.labelled)

    @property
    def unlabelled(self) -> int:
        return self.posts - self.taught - self.labelled

    @property
    def uncorrected(self) -> float:
        return (self.members.posts + self.taught_yes) / self.posts if self.posts else nan


def estimates(tally: Tally) -> Estimates:
    """Precision and recall leave out the posts that taught, of which the classifier was told."""
    members, others = tally.members, tally.others
    found, missed = (Estimate(each.estimated, *_bounds(each)) for each in (members, others))
    precision = Estimate(*(each / members.posts for each in found)) if members.labelled else Estimate()
    is_seen = all(each.labelled or not each.posts for each in (members, others))
    recall = _recall(found, missed) if is_seen and found.value + missed.value else Estimate()
    return Estimates(precision, recall, share_of(tally))


def share_of(tally: Tally) -> Estimate:
    """Where a stratum has no label, the classifier's word stands, and the interval allows for anything."""
    members, others = tally.members, tally.others
    if not tally.labelled:
        return Estimate(tally.uncorrected)
    posts = (members.estimated if members.labelled else members.posts) + others.estimated
    low, high = _bounds(members, others)
    return Estimate(
        *((each + tally.taught_yes) / tally.posts for each in (posts, min(low, posts), max(high, posts)))
    )


def labels_for_width(tally: Tally, width: float) -> int:
    """How many more of the tally's posts to label."""

    def suffice(more: int) -> bool:
        members, others = (each.labelled_further(more / tally.unlabelled) for each in tally[:2])
        _, low, high = share_of(tally._replace(members=members, others=others))
        return high - low <= width

    return (
        0 if not tally.unlabelled or suffice(0) else bisect_left(range(tally.unlabelled), True, key=suffice)
    )


def _bounds(*strata: Stratum) -> tuple[float, float]:
    """The fewest and the most posts about the subject that the score test does not reject."""
    seen = [each for each in strata if each.labelled]
    estimated = sum(each.estimated for each in seen)

    def bound(sign: int) -> float:
        def posts(log_pull: float) -> float:
            return sum(each.pulled(sign * exp(log_pull)) for each in seen)

        def excess(log_pull: float) -> float:
            return sign * exp(log_pull) * (estimated - posts(log_pull)) - _CRITICAL

        if abs(estimated - posts(_MOST_LOG_PULL)) < 1e-3:  # it is known, or can go no further this way
            return estimated
        return posts(scipy.optimize.brentq(excess, -_MOST_LOG_PULL, _MOST_LOG_PULL, xtol=1e-8))

    return bound(1), bound(-1) + sum(each.posts for each in strata if not each.labelled)


def _recall(found: Estimate, missed: Estimate) -> Estimate:
    """The recalls r at which (1 - r) × found - r × missed may be 0, by the two counts' own intervals."""

    def bound(sign: int, found_margin: float, missed_margin: float) -> float:
        def difference(recall: float) -> float:
            margin = hypot((1 - recall) * found_margin, recall * missed_margin)
            return (1 - recall) * found.value - recall * missed.value + sign * margin

        return scipy.optimize.brentq(difference, 0, 1)

    value = found.value / (found.value + missed.value)
    low = bound(-1, found.value - found.low, missed.high - missed.value)
    high = bound(1, found.high - found.value, missed.value - missed.low)
    return Estimate(value, min(low, value), max(high, value))
