"""Topics over time."""

import numpy as np
import pandas as pd
from scipy import sparse

from stbtm.bursts.activity import Visits, coverage, find_visits
from stbtm.corpus.periods import UNIT_SECONDS, Periods, build_periods
from stbtm.corpus.tokens import sum_rows
from stbtm.errors import InputError
from stbtm.model.cache import cached
from stbtm.model.selection import Selection
from stbtm.model.settings import check_choice

_Z_OF_95_PERCENT = 1.96
_MOST_DRAWN = 5_000


def timeline(
    model: Selection, topic: int | None = None, period: str | None = None, estimate: str = "posts"
) -> pd.DataFrame:
    """One row a topic and period: `topic, label, time, total, authors, coverage, posts, share, low, high`.

    `period` is "hour", "day" or "week"; by default the model's own. `total` and `authors` count all topics.
    `coverage` is "whole", "partial" or "gap". `low` and `high` bound the share's 95% interval, and an empty
    period has none of the three. `estimate="theta"` makes the share θ_t, which has no interval.
    """
    check_choice("estimate", estimate, ("posts", "theta"))
    ids = model.topic_ids if topic is None else np.array([model.check_topic(topic)])
    if period is not None:
        check_choice("period", period, tuple(UNIT_SECONDS))
    own = model.fit.corpus.periods.unit
    unit = period if period and model.has_times else own
    if estimate == "theta" and (model.settings.kind != "stbtm" or unit != own):
        raise InputError(
            'Only a model of kind "stbtm" has θ_t, and only for its own period. Use estimate="posts".'
        )
    overall, by_topic = _count_periods(model, unit)
    if estimate == "theta":
        share = np.where(overall[["total"]] > 0, model.estimates.time_topic[: len(overall)], np.nan)
        unknown = np.full(share.shape, np.nan)
        by_topic = by_topic | {"share": share, "low": unknown, "high": unknown}
    table = model.labelled(ids).merge(overall, how="cross")
    return table.assign(**{name: values[:, ids].T.ravel() for name, values in by_topic.items()})


@cached
def _count_periods(model: Selection, unit: str) -> tuple[pd.DataFrame, dict[str, np.ndarray]]:
    """A row for each period, and tables of periods by topics."""
    periods = _periods(model, unit)
    counts = model.count_by_topic(periods.of_post, len(periods.starts))
    visits = find_visits(model.fit.corpus.author_group, periods, model.post_topic >= 0)
    totals = counts.sum(axis=1, keepdims=True)
    share = counts / np.where(totals > 0, totals, np.nan)
    low, high = _wilson(share, _effective_posts(model, visits, share, totals))
    overall = {
        "time": periods.starts,
        "total": totals[:, 0],
        "authors": np.bincount(visits.period, minlength=len(totals)),
        "coverage": coverage(model.fit.corpus, periods),
    }
    return pd.DataFrame(overall), {"posts": counts, "share": share, "low": low, "high": high}


def periods_offered(model: Selection) -> list[str]:
    """The model's own period, and the others of which its span holds enough to draw, but not too many."""
    own, has_clocks = model.fit.corpus.periods, not model.fit.corpus.date_only.any()
    seconds = len(own.starts) * UNIT_SECONDS[own.unit]
    return [
        unit
        for unit, length in UNIT_SECONDS.items()
        if unit == own.unit or (2 <= seconds / length <= _MOST_DRAWN and (has_clocks or unit != "hour"))
    ]


def _periods(model: Selection, unit: str) -> Periods:
    own = model.fit.corpus.periods
    if unit == own.unit:
        return own
    times = pd.Series(model.fit.corpus.time).dt.tz_localize("UTC").where(own.of_post >= 0)
    return build_periods(times, unit, own.timezone, bool(model.fit.corpus.date_only.any()))


def _effective_posts(model: Selection, visits: Visits, share: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """How many independent posts would be as sure of a share: one author's posts tend to share a topic."""
    rows = visits.of_post >= 0
    cells = (visits.of_post[rows], model.post_topic[rows])
    on_topic = sparse.csr_array((np.ones(len(cells[0])), cells), shape=(len(visits.period), share.shape[1]))
    posts = on_topic.sum(axis=1)

    def by_period(table: sparse.sparray) -> np.ndarray:
        return sum_rows(table.tocsr(), visits.period, len(totals)).toarray()

    # Σ over authors of (posts on the topic − share · posts)², multiplied out to stay sparse.
    spread = by_period(on_topic * on_topic) - 2 * share * by_period(on_topic * posts[:, None])
    spread += share**2 * np.bincount(visits.period, posts**2, len(totals))[:, None]
    independent = np.maximum(totals * share * (1 - share), 1e-6)
    return totals * independent / np.maximum(spread, independent)


def _wilson(share: np.ndarray, size: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    pull = _Z_OF_95_PERCENT**2 / size
    middle = (share + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return np.clip(middle - reach, 0, share), np.clip(middle + reach, share, 1)
