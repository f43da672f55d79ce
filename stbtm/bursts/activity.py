"""The periods of each time scale, who was active in them, and which of them the collection covers."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from stbtm.corpus.corpus import Corpus
from stbtm.corpus.grouping import number_keys
from stbtm.corpus.periods import LONG_GAP, MOST_PERIODS, UNIT_SECONDS, Periods, build_periods
from stbtm.model.cache import cached
from stbtm.model.fit import Fit
from stbtm.model.intervals import cell_sums
from stbtm.model.posts import Posts

_SLOTS = 24
_QUARTER_HOUR = 900
_POSTS_AT_ONCE = 250_000  # so that counting stays within the processor's cache
_LONG_SILENCE = 0.25  # of a usual period's posts
_TRICKLE = 0.25  # of the posts of nearby periods
_BY_CHANCE = 0.001


class AuthorPeriods(NamedTuple):
    """Each pair of an author and a period in which they posted, in order of author and then of period."""

    of_post: np.ndarray  # -1 for a post without a period
    author_group: np.ndarray
    period: np.ndarray


@cached
def periods_by(fit: Fit, unit: str) -> Periods:
    """The fit's posts by any unit of time."""
    own = fit.corpus.periods
    if unit == own.unit:
        return own
    # All times within a quarter of an hour share their period, except on the odd clocks of the distant past.
    step = np.gcd.reduce(own.starts.as_unit("s").asi8, initial=_QUARTER_HOUR)
    if (
        len(own.starts)
        and (own.starts[-1] - own.starts[0]).total_seconds() > MOST_PERIODS * UNIT_SECONDS[unit]
    ):
        step = 1  # whether there are too many periods then depends on where most posts lie
    times, of_post = _distinct_times(fit, int(step))
    periods = build_periods(times, unit, own.timezone, bool(fit.corpus.date_only.any()))
    return replace(periods, of_post=periods.of_post[of_post])


@cached
def _distinct_times(fit: Fit, step: int) -> tuple[pd.Series, np.ndarray]:
    """Rounded down to so many seconds, and each post's position among them. It is NaT for one without a period."""
    steps = fit.corpus.time.astype("datetime64[us]", copy=False).view(np.int64) // (step * 10**6)
    dated = fit.corpus.periods.of_post >= 0
    before = steps.min(where=dated, initial=steps.max(initial=0)) - 1
    steps -= before
    steps *= dated
    distinct, of_post = number_keys(steps)
    times = pd.Series(pd.to_datetime((distinct + before) * step, unit="s", utc=True))
    return times.where(distinct > 0), of_post


def units_spanned(fit: Fit, least: int, most: int) -> list[str]:
    """The model's own unit, and those of which its span holds so many, shortest first. Hours need clocks."""
    own, has_clocks = fit.corpus.periods, not fit.corpus.date_only.any()
    seconds = len(own.starts) * UNIT_SECONDS[own.unit]
    return [
        unit
        for unit, length in UNIT_SECONDS.items()
        if unit == own.unit or (least <= seconds / length <= most and (has_clocks or unit != "hour"))
    ]


def author_periods(posts: Posts, periods: Periods) -> AuthorPeriods:
    count, period = max(len(periods.starts), 1), posts.of(periods.of_post)
    dated, of_post = period >= 0, np.full(len(posts), -1, np.int32)
    keys, of_post[dated] = number_keys(posts.author_group[dated].astype(np.int64) * count + period[dated])
    return AuthorPeriods(of_post, *np.divmod(keys, count))


def coverage(corpus: Corpus, periods: Periods) -> np.ndarray:
    """For each period "gap" (no post), "partial" (silent for a stretch that is usually busy) or "whole".

    It describes the collection, so no filter changes it: a day on which one town was silent is no gap.
    """
    count, rows = len(periods.starts), periods.of_post >= 0
    if count == 0:
        return np.array([], str)
    starts = periods.starts.tz_convert(None).to_numpy()
    width = np.timedelta64(UNIT_SECONDS[periods.unit] // _SLOTS, "s")
    posts = np.zeros((count, _SLOTS), np.int64)
    for some in (slice(start, start + _POSTS_AT_ONCE) for start in range(0, len(rows), _POSTS_AT_ONCE)):
        period = periods.of_post[some][rows[some]]
        slot = np.minimum((corpus.time[some][rows[some]] - starts[period]) // width, _SLOTS - 1)
        posts += cell_sums(period * _SLOTS + slot, None, posts.shape)
    totals = posts.sum(axis=1)
    # Each period has one vote on the usual rhythm, so that one evening's flood does not set it.
    usual = (posts / np.maximum(totals, 1)[:, None]).sum(axis=0) / np.count_nonzero(totals)

    silence, longest = np.zeros(count), np.zeros(count)
    for share, heard in zip(usual, posts.T, strict=True):
        silence = np.where(heard > 0, 0, silence + share)
        longest = np.maximum(longest, silence)
    cut_short = (longest > _LONG_SILENCE) & ((1 - longest) ** totals < _BY_CHANCE)
    if periods.unit == "day":  # a post without a clock may fall in any silence
        cut_short[periods.of_post[rows & corpus.date_only]] = False
    # A long gap ends one stretch of the collection and begins another.
    active = np.flatnonzero(totals)
    nearby, at_an_end = np.zeros(count), np.zeros(count, bool)
    for stretch in np.split(active, np.flatnonzero(np.diff(active) > LONG_GAP) + 1):
        span = slice(stretch[0], stretch[-1] + 1)
        nearby[span] = pd.Series(totals[span]).rolling(15, center=True, min_periods=1).median()
        at_an_end[stretch[[0, -1]]] = True
    # A period that is silent until something happens, and then busier than most, has lost nothing.
    partial = (cut_short & (at_an_end | (totals < nearby))) | (at_an_end & (totals < _TRICKLE * nearby))
    return np.select([totals == 0, partial], ["gap", "partial"], "whole")
