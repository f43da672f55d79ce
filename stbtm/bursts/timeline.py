"""Topics over time."""

import numpy as np
import pandas as pd

from stbtm.bursts.activity import coverage, periods_by, units_spanned
from stbtm.corpus.periods import UNIT_SECONDS
from stbtm.errors import InputError, advice
from stbtm.model.cache import cached
from stbtm.model.intervals import topic_shares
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
    shape = len(periods.starts), model.edits.topics
    counts, share, low, high, sizes = topic_shares(
        posts.of(periods.of_post), posts.author_group, posts.topic, shape
    )
    if model.is_shared:
        low = high = share * np.nan
    covered, (within, cut_short) = coverage(model.fit.corpus, periods), periods_within(model, periods)
    overall = {
        "time": periods.starts,
        "total": counts.sum(axis=1),
        "authors": np.nan if model.is_shared else sizes.authors[:, 0].astype(np.int64),
        "coverage": np.where(cut_short & (covered == "whole"), "partial", covered),
        "all_posts": np.bincount(model.posts.of(periods.of_post) + 1, minlength=len(counts) + 1)[1:],
    }
    by_topic = {"posts": counts, "share": share, "low": low, "high": high}
    return pd.DataFrame(overall)[within], {name: values[within] for name, values in by_topic.items()}


def periods_offered(model: Selection) -> dict[str, int]:
    """The seconds of the model's own period, and of those of which its span holds enough, but not too many."""
    units = [model.fit.corpus.periods.unit] if model.is_shared else units_spanned(model.fit, 2, _MOST_DRAWN)
    return {unit: UNIT_SECONDS[unit] for unit in units}
