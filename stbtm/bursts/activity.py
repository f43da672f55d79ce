"""Who was active in each period, and which periods the collection covers."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from stbtm.corpus.corpus import Corpus
from stbtm.corpus.grouping import number_keys
from stbtm.corpus.periods import LONG_GAP, UNIT_SECONDS, Periods

_SLOTS = 24
_LONG_SILENCE = 0.25  # of a usual period's posts
_TRICKLE = 0.25  # of the posts of nearby periods
_BY_CHANCE = 0.001


class Visits(NamedTuple):
    """A visit is one author's posts in one period. They are in order of author, and then of period."""

    of_post: np.ndarray  # -1 for a post that was left out
    author_group: np.ndarray
    period: np.ndarray


def find_visits(author_group: np.ndarray, periods: Periods, counted: np.ndarray) -> Visits:
    """The visits of the posts that `counted` marks and that have a period."""
    count = max(len(periods.starts), 1)
    rows = counted & (periods.of_post >= 0)
    keys, visit = number_keys(author_group[rows].astype(np.int64) * count + periods.of_post[rows])
    of_post = np.full(len(author_group), -1, np.int32)
    of_post[rows] = visit
    return Visits(of_post, *np.divmod(keys, count))


def coverage(corpus: Corpus, periods: Periods) -> np.ndarray:
    """For each period "gap" (no post), "partial" (silent for a stretch that is usually busy) or "whole"."""
    count, rows = len(periods.starts), periods.of_post >= 0
    if count == 0:
        return np.array([], str)
    period = periods.of_post[rows].astype(np.int64)
    elapsed = corpus.time[rows] - periods.starts.tz_convert(None).to_numpy()[period]
    slot = np.minimum(elapsed // np.timedelta64(UNIT_SECONDS[periods.unit] // _SLOTS, "s"), _SLOTS - 1)
    posts = np.bincount(period * _SLOTS + slot, minlength=count * _SLOTS).reshape(count, _SLOTS)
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
