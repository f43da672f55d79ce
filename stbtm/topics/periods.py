"""The periods that a filter leaves, for every table of topics over time."""

import numpy as np
import pandas as pd

from stbtm.corpus.periods import Periods, period_bounds
from stbtm.model.selection import Selection


def periods_within(model: Selection, periods: Periods) -> tuple[np.ndarray, np.ndarray]:
    """Which periods the filters' dates reach into, and which they do not hold whole."""
    starts, (first, last) = periods.starts, model.span()
    within, cut_short = np.ones(len(starts), bool), np.zeros(len(starts), bool)
    if len(starts):
        ends = period_bounds(starts, periods.unit)[1:]
        if first:
            within, cut_short = ends > first, starts < first
        if last:
            within, cut_short = within & (starts <= last), cut_short | (ends > last + pd.Timedelta(1, "s"))
    return within, cut_short
