"""Several topics and themes on one timeline, whole or by group."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import count

import numpy as np
import pandas as pd

from stbtm.bursts.figures import gaps_in, measure_title, periods_of, time_title
from stbtm.charts.captions import sample_size, subject
from stbtm.charts.colors import topic_color
from stbtm.charts.drawing import Drawing, Source, figure
from stbtm.charts.lines import banded_lines
from stbtm.charts.wording import counted, topic_name
from stbtm.comparing.groups import BUILT_IN, as_list
from stbtm.comparing.share_plans import LEAST_AUTHORS, LEAST_POSTS
from stbtm.comparing.shares import shares
from stbtm.errors import InputError
from stbtm.model.settings import check_choice
from stbtm.roles import Role, with_roles
from stbtm.themes.as_topic import THEME
from stbtm.topics.tables import topic_table

MOST_LINES = 12
_LARGEST = 4


@figure
def timeline(
    source: Source,
    topics: int | str | Sequence[int | str] | None = None,
    by: str | None = None,
    period: str | None = None,
    measure: str = "share",
    events: Mapping[str, str] | None = None,
) -> Drawing:
    """Topics and themes on one timeline, with 95% bands and marked events.

    Parameters
    ----------
    topics
        A topic's id, a theme's name, or a list of them. By default the four largest topics, or with `by` the largest.
    by
        A grouping of `shares()`, such as "behavior" or a column of your own, for a line for each group.
        A figure holds at most 12 lines, and no group's share of under 30 posts or 5 authors.
    period
        "hour", "day", "week" or "month". By default, the model's own.
    measure
        "share" of the period's counted posts, or "posts", which has no bands.
    events
        Dates to mark, with their names: `{"2012-10-29": "landfall"}`. Those off the timeline are not drawn.

    Example
    -------
    >>> model.plot.timeline([0, 1], period="week", events={"2025-01-15": "launch"})
    >>> model.plot.timeline(0, by="behavior", period="week")
    """
    check_choice("measure", measure, ("posts", "share"))
    period, periods = period or source.info["period"], periods_of(source, period, measure)
    if topics is None:
        topics = source.ask(topic_table).nlargest(1 if by else _LARGEST, "posts")["topic"].tolist()
    if not (keys := list(dict.fromkeys(as_list(topics)))):
        raise InputError("No topic or theme is named. Give a topic's id or a theme's name.")
    views = [(source.as_topic(key), THEME) if isinstance(key, str) else (source, key) for key in keys]
    title = _title(views, by)
    names = [view.labels[at] if view.theme else topic_name(at, view.labels[at]) for view, at in views]
    # Masking may give two themes one name.
    names = [f"{name} ({at + 1})" if names.count(name) > 1 else name for at, name in enumerate(names)]
    if by:
        table, lines = _by_group(source, keys, names, by, periods, period)
    else:
        table, lines = _whole(views, names, period, measure)
    colors, is_share = None if by else _colors(keys, names), measure == "share"
    is_known = table["coverage"] != "gap"
    # The band of a tiny group would cover the whole figure.
    is_thin = (
        is_known
        & ((table["total"] < LEAST_POSTS) | (table["authors"] < LEAST_AUTHORS))
        & bool(by and is_share)
    )
    drawn = table[["time", "low", "high"]].assign(y=table[measure].where(is_known & ~is_thin), line=lines)
    drawn = drawn[drawn.groupby("line")["y"].transform("count") > 0]
    if drawn.empty:
        raise InputError(
            f"There are too few posts per {period} to draw. Choose a longer period, or a wider filter."
        )
    if (needed := drawn["line"].nunique()) > MOST_LINES:
        raise InputError(
            f"That makes {needed:,} lines, and at most {MOST_LINES} can be told apart. "
            "Choose fewer topics, or a grouping with fewer groups."
        )
    low, high = ("low", "high") if is_share else (None, None)
    chart = banded_lines(
        drawn, "time", "y", "line", low, high, colors, events, tickformat="~%" if is_share else ","
    )
    notes = [
        f"A share is of {'each group' if by else 'the period'}'s counted posts. " * is_share,
        "Bands are 95% intervals that respect authors. " * (is_share and not source.is_shared),
        "A theme also counts posts without a topic. " * any(view.theme for view, _ in views),
        "Some periods were only partly collected. " * (not is_share and "partial" in set(table["coverage"])),
        f"No share is drawn for under {LEAST_POSTS} posts or {LEAST_AUTHORS} authors. " * bool(is_thin.any()),
        gaps_in(table),
        sample_size(source),
    ]
    return Drawing(
        chart, table, title, "".join(notes), time_title(source), measure_title(source, period, measure)
    )


def _whole(
    views: Sequence[tuple[Source, int]], names: Sequence[str], period: str, measure: str
) -> tuple[pd.DataFrame, pd.Series]:
    """The rows of `timeline()`, and each one's line."""
    parts = []
    for view, topic in views:
        periods = periods_of(view, period, measure)
        rows = periods[periods["topic"] == topic]
        parts.append(rows.assign(topic=rows["label"]) if view.theme else rows)
    table = pd.concat(parts, ignore_index=True)
    if any(view.theme for view, _ in views):
        table = with_roles(table, topic=Role.LABEL, coverage=Role.PLAIN)
    return table, pd.Series(names).repeat([len(part) for part in parts]).reset_index(drop=True)


def _by_group(
    source: Source, keys: list[int | str], names: Sequence[str], by: str, periods: pd.DataFrame, period: str
) -> tuple[pd.DataFrame, pd.Series]:
    """The rows of `shares()`, with each period's coverage, and each one's line."""
    if by in ("time", "coverage"):
        raise InputError(
            f"A timeline has a column {by!r} of its own. Draw the figure of shares for this grouping."
        )
    unit = period + BUILT_IN  # a column of the user's own may be called "month"
    table = source.ask(shares, [by, unit], keys).rename(columns={unit: "time"})
    coverage = periods.drop_duplicates("time").set_index("time")["coverage"]
    table = with_roles(table.assign(coverage=coverage.reindex(table["time"]).array), coverage=Role.PLAIN)
    if table.empty:
        raise InputError(f"No post has both a time and a {by}. Widen the filter.")
    times = table["time"].nunique()
    subjects, groups, _ = np.indices((len(keys), len(table) // len(keys) // times, times)).reshape(3, -1)
    shown = _group_names(table, groups)
    return table, pd.Series(
        [
            shown[group] + f": {names[at]}" * (len(keys) > 1)
            for at, group in zip(subjects, groups, strict=True)
        ]
    )


def _group_names(table: pd.DataFrame, groups: np.ndarray) -> list[str]:
    """The policy masks the values of a user's own column when it presents, and drops them when it publishes."""
    first = table.iloc[np.unique(groups, return_index=True)[1], 0]
    if first.name == "time" or first.duplicated().any():
        return [f"group {number}" for number in range(1, len(first) + 1)]
    return [*map(str, first)]


def _colors(keys: Sequence[int | str], names: Sequence[str]) -> dict[str, str]:
    """A topic keeps its colour, and a theme takes one that no topic here has."""
    free = (each for each in count() if each not in keys)
    return {
        name: topic_color(next(free) if isinstance(key, str) else key)
        for key, name in zip(keys, names, strict=True)
    }


def _title(views: Sequence[tuple[Source, int]], by: str | None) -> str:
    subjects = [subject(*view) for view in views]
    kinds = Counter("theme" if view.theme else "topic" for view, _ in views)
    several = " and ".join(counted(number, kind) for kind, number in kinds.items())
    what = f"The timeline of {subjects[0] if len(views) == 1 else several}"
    return f"{what}, by {by.removesuffix(BUILT_IN)}" if by else what
