"""The figures of topics over time, and of their bursts."""

from collections.abc import Mapping

import pandas as pd

from stbtm.bursts import tables
from stbtm.bursts.charts import all_timelines, one_timeline
from stbtm.bursts.timeline import timeline
from stbtm.charts.amounts import amounts_by_place
from stbtm.charts.captions import require_times, sample_size, subject
from stbtm.charts.colors import topic_color
from stbtm.charts.drawing import Drawing, Source, figure
from stbtm.charts.wording import period_name, posts_by
from stbtm.errors import InputError, advice
from stbtm.model.settings import check_choice

_DIAMONDS = "A diamond is a burst: far more authors used some words than their recent posts would predict. "
_USE_SHARES = advice(
    'Use measure="share".', command='Use the measure "share".', page="Show its share instead."
)


@figure
def bursts(source: Source, period: str | None = None, measure: str = "posts") -> Drawing:
    """Every topic over time, scaled to its own peak, with its bursts.

    Parameters
    ----------
    period
        "hour", "day", "week" or "month". By default, the model's own.
    measure
        "posts", "share" of the period's counted posts, or "theta" for the fit's θ_t.

    Example
    -------
    >>> model.plot.bursts(period="week", measure="share")
    """
    table, found = periods_of(source, period, measure), source.ask(tables.bursts, "score")
    chart = all_timelines(table, found, source.labels, column_of(measure))
    note = (
        f"{measure_title(source, period, measure)}, with each line scaled to its own peak. "
        f"{_DIAMONDS * bool(len(found))}{gaps_in(table)}{sample_size(source)}"
    )
    return Drawing(chart, table, "When each topic was written about", note, time_title(source))


@figure
def topic_timeline(
    source: Source,
    topic: int = 0,
    period: str | None = None,
    measure: str = "posts",
    bursts: bool = False,
    events: Mapping[str, str] | None = None,
) -> Drawing:
    """One topic over time, above how many authors wrote at all.

    Parameters
    ----------
    topic
        A topic's id or a theme's name.
    period
        "hour", "day", "week" or "month". By default, the model's own.
    measure
        "posts", "share" of the period's counted posts, or "theta" for the fit's θ_t.
    bursts
        Whether to mark its bursts. Finding them takes seconds in a large model.
    events
        Dates to mark, with their names: `{"2012-10-29": "landfall"}`.

    Example
    -------
    >>> model.plot.topic_timeline(0, measure="share", bursts=True)
    """
    title, periods = f"The timeline of {subject(source, topic)}", periods_of(source, period, measure)
    table = periods[periods["topic"] == topic].reset_index(drop=True)  # all topics cost as much as one
    found = source.ask(tables.bursts, "score").query("topic == @topic") if bursts else pd.DataFrame()
    notes = [
        "The band is a 95% interval, which allows for authors who post often. "
        * (measure == "share" and not source.is_shared),
        _DIAMONDS * bool(len(found)),
        "An open circle is a period that was only partly collected. " * ("partial" in set(table["coverage"])),
        gaps_in(table),
        f"The grey bars count all topics. {sample_size(source)}",
    ]
    chart = one_timeline(table, found, topic, column_of(measure), events)
    return Drawing(
        chart, table, title, "".join(notes), time_title(source), measure_title(source, period, measure)
    )


@figure
def burst_places(source: Source, burst: int = 0) -> Drawing:
    """Where a burst was written: a map, or bars if the places have no coordinates.

    Parameters
    ----------
    burst
        Its id in `bursts()`.

    Example
    -------
    >>> model.plot.burst_places(0)
    """
    table = source.ask(tables.burst_places, burst)
    row = source.ask(tables.bursts, "score").set_index("burst").to_dict("index")[burst]
    tooltips = [
        f"{place.name}\n{posts_by(place.posts, place.authors)}\n{place.lift:.1f}× its usual share of authors"
        for place in table.itertuples()
    ]
    chart, left_out = amounts_by_place(table, "author", topic_color(row["topic"]), tooltips, weights="share")
    note = (
        f"At its peak: {period_name(row['peak'], row['period'])}. n = {posts_by(row['posts'], row['authors'])}. "
        f"Of those posts, {table['posts'].sum():,} have a place.{left_out}"
    )
    return Drawing(chart, table, f"Where the burst “{', '.join(row['words'][:4])}” was written", note)


def periods_of(source: Source, period: str | None, measure: str) -> pd.DataFrame:
    """`timeline()`, if there is anything to draw."""
    check_choice("measure", measure, ("posts", "share", "theta"))
    require_times(source)
    if measure == "theta" and source.theme:
        raise InputError(f"A theme was not fitted, so the model has no estimate of it (θ). {_USE_SHARES}")
    estimate = "theta" if measure == "theta" else "posts"
    table = source.ask(timeline, period=period or source.info["period"], estimate=estimate)
    if table.empty:
        raise InputError("No period lies within the filter's dates. Widen the filter.")
    return table


def column_of(measure: str) -> str:
    return "posts" if measure == "posts" else "share"


def measure_title(source: Source, period: str | None, measure: str) -> str:
    titles = {
        "posts": "Posts per {}",
        "share": "Share of posts per {} (%)",
        "theta": "The model's estimate (θ) per {} (%)",
    }
    return titles[measure].format(period or source.info["period"])


def time_title(source: Source) -> str:
    return f"Time ({source.info['timezone']})"


def gaps_in(periods: pd.DataFrame) -> str:
    return "A break in a line is a gap in the collection. " * ("gap" in set(periods["coverage"]))
