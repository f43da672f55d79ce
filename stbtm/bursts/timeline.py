"""Topics over time."""

import numpy as np
import pandas as pd
from scipy import sparse

from stbtm.bursts.activity import AuthorPeriods, author_periods, coverage, periods_by, units_spanned
from stbtm.corpus.periods import UNIT_SECONDS
from stbtm.corpus.tokens import sum_rows
from stbtm.errors import InputError, advice
from stbtm.model.cache import cached
from stbtm.model.intervals import Authors, share_interval
from stbtm.model.posts import Posts
from stbtm.model.selection import Selection
from stbtm.model.settings import check_choice
from stbtm.roles import Role, with_roles
from stbtm.topics.periods import periods_within

_MOST_DRAWN = 5_000
_COUNT_POSTS = advice(
    'Use estimate="posts".', command='Use the estimate "posts".', page="Count the posts instead."
)


def timeline(
    model: Selection, topic: int | None = None, period: str | None = None, estimate: str = "posts"
) -> pd.DataFrame:
    """Each topic's posts and share in each period within the filter's dates.

    Parameters
    ----------
    topic
        A topic's id. By default, every topic.
    period
        "hour", "day", "week" or "month". By default, the model's own.
    estimate
        "theta" makes the share the fit's θ_t, which has no interval and which no filter changes.

    Returns
    -------
    `topic, label, time, total, authors, coverage, all_posts, posts, share, low, high`. `total` and `authors`
    count the period's counted posts, and `all_posts` the others too. `share` is `posts / total`,
    and `low` and `high` bound its 95% interval; an empty period has none of the three. `coverage` is "whole",
    "partial" or "gap". A shared copy knows no authors, and so has no intervals.

    Example
    -------
    >>> model.timeline(topic=0, period="week")
    """
    check_choice("estimate", estimate, ("posts", "theta"))
    ids = model.topic_ids if topic is None else np.array([model.check_topic(topic)])
    if period is not None:
        check_choice("period", period, tuple(UNIT_SECONDS))
    own = model.fit.corpus.periods.unit
    unit = period if period and model.has_times else own
    if estimate == "theta" and (model.settings.kind != "stbtm" or unit != own):
        raise InputError(
            f"Only a space-time model has an estimate over time (θ_t), and only for its own period. {_COUNT_POSTS}"
        )
    # A week may lie in two months.
    if model.is_shared and unit != own and (UNIT_SECONDS[unit] < UNIT_SECONDS[own] or own == "week"):
        raise InputError(
            f"This shared copy knows only the {own} of each post. Open the whole model for {unit}s."
        )
    overall, by_topic = _count_periods(model, unit)
    if estimate == "theta":
        share = np.where(overall[["total"]] > 0, model.estimates.time_topic[overall.index], np.nan)
        by_topic = by_topic | {"share": share, "low": share * np.nan, "high": share * np.nan}
    table = model.labelled(ids).merge(overall, how="cross")
    table = table.assign(**{name: values[:, ids].T.ravel() for name, values in by_topic.items()})
    return with_roles(table, coverage=Role.PLAIN)


@cached
def _count_periods(model: Selection, unit: str) -> tuple[pd.DataFrame, dict[str, np.ndarray]]:
    """A row for each period within the dates, and tables of those periods by topics."""
    periods, posts = periods_by(model.fit, unit), model.counted
    counts = posts.count_by_topic(posts.of(periods.of_post), len(periods.starts))
    active, totals = author_periods(posts, periods), counts.sum(axis=1, keepdims=True)
    share = counts / np.where(totals > 0, totals, np.nan)
    low, high = (share * np.nan,) * 2 if model.is_shared else _interval(posts, active, share)
    covered, (within, cut_short) = coverage(model.fit.corpus, periods), periods_within(model, periods)
    overall = {
        "time": periods.starts,
        "total": totals[:, 0],
        "authors": np.nan if model.is_shared else np.bincount(active.period, minlength=len(totals)),
        "coverage": np.where(cut_short & (covered == "whole"), "partial", covered),
        "all_posts": np.bincount(model.posts.of(periods.of_post) + 1, minlength=len(totals) + 1)[1:],
    }
    by_topic = {"posts": counts, "share": share, "low": low, "high": high}
    return pd.DataFrame(overall)[within], {name: values[within] for name, values in by_topic.items()}


def periods_offered(model: Selection) -> dict[str, int]:
    """The seconds of the model's own period, and of those of which its span holds enough, but not too many."""
    units = [model.fit.corpus.periods.unit] if model.is_shared else units_spanned(model.fit, 2, _MOST_DRAWN)
    return {unit: UNIT_SECONDS[unit] for unit in units}


def _interval(counted: Posts, active: AuthorPeriods, share: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    rows = active.of_post >= 0
    cells = (active.of_post[rows], counted.topic[rows])
    on_topic = sparse.csr_array((np.ones(len(cells[0])), cells), shape=(len(active.period), share.shape[1]))
    posts = on_topic.sum(axis=1)

    def by_period(table: sparse.sparray) -> np.ndarray:
        return sum_rows(table.tocsr(), active.period, len(share)).toarray()

    # Σ over authors of (posts on the topic − share · posts)², multiplied out to stay sparse.
    spread = by_period(on_topic * on_topic) - 2 * share * by_period(on_topic * posts[:, None])
    sizes = Authors.of(active.period, posts, (len(share), 1))
    return share_interval(share, spread + share**2 * sizes.squares, sizes)
