"""The figures of shares and means by group."""

from collections.abc import Mapping, Sequence
from itertools import count, product
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from stbtm.charts.colors import topic_color
from stbtm.charts.drawing import Drawing, Map, Source, figure
from stbtm.charts.lines import banded_lines
from stbtm.charts.wording import counted, period_name, posts_by, topic_name
from stbtm.comparing.groups import BUILT_IN, Cuts, as_list
from stbtm.comparing.share_charts import dots, filled_map, heat_map, written
from stbtm.comparing.share_plans import Chart, Plan, plan
from stbtm.corpus.place_names import number_repeats
from stbtm.errors import InputError

Events = Mapping[str, str] | None

_GROUP_COLORS = [topic_color(number) for number in (0, 2, 3, 5)]  # dark enough for a thin line


@figure
def shares(
    source: Source,
    by: str | Sequence[str],
    of: Any = None,
    cuts: Cuts = None,
    chart: str = "auto",
    events: Events = None,
) -> Drawing:
    """The share of topics or themes in each group of posts.

    Parameters
    ----------
    by, of, cuts
        As in `shares`. Where not all find room, it draws the topics that differ most and the groups with most posts.
    chart
        "lines", "dots", "heatmap" or "map". By default, the one that fits.
    events
        To mark on an axis of time, as in `{"2012-10-29": "landfall"}`.

    Example
    -------
    >>> model.plot.shares(["behavior", "week"], of=0)
    """
    return _drawing(source, source.ask(plan, None, as_list(by), of, cuts, chart), events)


@figure
def means(
    source: Source,
    column: str,
    by: str | Sequence[str] = (),
    of: Any = None,
    cuts: Cuts = None,
    chart: str = "auto",
    events: Events = None,
) -> Drawing:
    """The mean of a numeric column, by topic or theme and by group.

    Parameters
    ----------
    column, by, of, cuts
        As in `means`.
    chart, events
        As in `plot.shares`.

    Example
    -------
    >>> activity = model.authors()[["user", "posts"]].rename(columns={"posts": "activity"})
    >>> model.with_authors(activity).plot.means("activity")
    """
    return _drawing(source, source.ask(plan, str(column), as_list(by), of, cuts, chart), events)


def _drawing(source: Source, planned: Plan, events: Events) -> Drawing:
    ways = [name.removesuffix(BUILT_IN) for name in planned.headings]
    names, times = _names(planned, ways)
    is_share, column = not planned.column, "".join(planned.column)
    measure = "Share of posts (%)" if is_share else f"Mean of {column}"
    chart = _chart(planned, names, times, measure, source.dark, events)

    label = f"“{planned.table['label'].iloc[0]}”"
    if len(planned.topics) == 1:
        title = f"{'Share of' if is_share else f'Mean of {column} in'} posts on {label}" + "," * bool(ways)
    else:
        noun = "theme" if max(planned.topics) < 0 else "topic"
        title = f"Each {noun}'s share of posts" if is_share else f"Mean of {column} for each {noun}"
    title += f" by {' and '.join(ways)}" if ways else ""

    along = ""
    if planned.across and times is not None:
        along = f"{ways[planned.across - 1].capitalize()} ({source.info['timezone']})"
    elif planned.across:
        along = ways[planned.across - 1].capitalize()
    x_title, y_title = {
        Chart.LINES: (along, measure),
        Chart.DOTS: (measure, ""),
        Chart.HEAT_MAP: (along, ""),
        Chart.MAP: ("", ""),
    }[planned.chart]
    return Drawing(chart, planned.table, title, _note(planned, names, ways), x_title, y_title)


def _names(planned: Plan, ways: list[str]) -> tuple[list[list[str]], pd.Series | None]:
    """For each dimension by position, and the times if they run across the chart."""
    table, cells, times = planned.table, planned.cells, None
    labels = table["label"][~cells["0"].duplicated()]
    names = [
        [
            name if topic < 0 else topic_name(topic, name)
            for topic, name in zip(planned.topics, labels, strict=True)
        ]
    ]
    # The policy drops the user's own columns where it publishes, and gives all their values one mask in presenting.
    left = list(table.columns[: list(table.columns).index("topic")])
    has_all = len(left) == len(ways)
    for dimension, (way, is_own) in enumerate(zip(ways, planned.are_own, strict=True), 1):
        first = ~cells[str(dimension)].duplicated()
        values = table[left.pop(0)][first] if has_all or not is_own else None
        if values is None or (is_own and values.duplicated().any()):
            names.append([f"{way}: group {number}" for number in range(1, first.sum() + 1)])
        elif pd.api.types.is_datetime64_any_dtype(values):
            names.append([str(time.year) if way == "year" else period_name(time, way) for time in values])
            times = values if dimension == planned.across else times
        else:
            names.append([*map(str, values)])
    return names, times


def _chart(
    planned: Plan, names: list[list[str]], times: pd.Series | None, measure: str, dark: bool, events: Events
) -> go.Figure | Map:
    table, across, is_share = planned.table, planned.across, not planned.column
    if events and (times is None or planned.chart is Chart.DOTS):
        raise InputError("Events need an axis of time. Choose lines or a heat map by day, week or month.")
    down = [axis for axis in range(len(names)) if axis != across]
    named = [axis for axis in down if len(names[axis]) > 1] or down[-1:]
    rows = [": ".join(parts) for parts in product(*(names[axis] for axis in named))]
    columns = [""] if across is None else names[across]
    cells = pd.DataFrame(
        {
            "row": np.ravel_multi_index(
                [planned.cells[str(axis)] for axis in named], [len(names[axis]) for axis in named]
            ),
            "column": 0 if across is None else planned.cells[str(across)],
            "value": table["share" if is_share else "mean"].where(planned.cells["is_drawn"]),
            "posts": planned.cells["weight"],
        }
    ).join(table[["low", "high", "authors"]])
    free = (topic for topic in count() if topic not in planned.topics)
    subject_colors = [topic_color(next(free) if topic < 0 else topic) for topic in planned.topics]

    if planned.chart is Chart.LINES:
        steps = pd.Index(_distinct(columns) if times is None else times)
        rows = _distinct(rows)
        lines = cells.assign(x=steps[cells["column"]], line=np.array(rows)[cells["row"]])
        colors = dict(zip(rows, subject_colors, strict=True)) if named == [0] else None
        tickformat = "~%" if is_share else ",~g"
        return banded_lines(lines, "x", "value", "line", colors=colors, events=events, tickformat=tickformat)

    cells = cells[planned.cells["is_drawn"]]
    cells["tooltip"] = [_tooltip(cell, rows, columns, is_share) for cell in cells.itertuples()]
    if planned.places is not None:
        return filled_map(cells, planned.places, measure.removesuffix(" (%)"), is_share, dark)
    if planned.chart is Chart.HEAT_MAP:
        return heat_map(cells, rows, columns, times, is_share, dark, events)
    is_of_subjects = across == 0 or (across is None and len(subject_colors) == 1)
    return dots(cells, rows, columns, subject_colors if is_of_subjects else _GROUP_COLORS, is_share)


def _distinct(names: list[str]) -> list[str]:
    return number_repeats(pd.Series(names, dtype="str")).tolist()


def _tooltip(cell: Any, rows: list[str], columns: list[str], is_share: bool) -> str:
    value, low, high = (written(each, is_share) for each in (cell.value, cell.low, cell.high))
    interval = "" if np.isnan(cell.low) else f" ({low} to {high})"
    lines = rows[cell.row], columns[cell.column], value + interval, f"of {posts_by(cell.posts, cell.authors)}"
    return "\n".join(filter(None, lines))


def _note(planned: Plan, names: list[list[str]], ways: list[str]) -> str:
    n, chart = posts_by(planned.posts, planned.authors), planned.chart
    if planned.column:
        sentences = [f"Means are of {n}."]
    elif min(planned.topics) >= 0:
        sentences = [f"Shares are of each group's posts with a topic: {n} in all."]
    else:
        topics = ", a topic's of those with a topic" if max(planned.topics) >= 0 else ""
        sentences = [f"A theme's share is of each group's posts{topics}: {n} in all."]
    if chart in (Chart.LINES, Chart.DOTS) and planned.table["low"].notna().any():
        marks = "Bands" if chart is Chart.LINES else "Lines"
        sentences.append(f"{marks} are 95% intervals, which allow for an author's posts being alike.")
    if (drawn := len(planned.topics)) < planned.subjects:
        number = "one" if drawn == 1 else drawn
        chosen = (
            f"the {number} with the greatest {planned.picked.value}" if planned.picked else f"only {number}"
        )
        sentences.append(f"Of {counted(planned.subjects, 'topic')}, it shows {chosen}.")
    for way, shown, groups in zip(ways, names[1:], planned.headings.values(), strict=True):
        if groups:
            sentences.append(f"Of {groups:,} groups by {way}, it shows the {len(shown):,} with most posts.")
    if planned.least:
        posts, authors = planned.least
        limits = [f"{posts} posts"] * (posts > 1) + [f"{authors} authors"] * (
            posts == 1 or planned.authors > 0
        )
        sentences.append(f"No value is drawn for under {' or '.join(limits)}.")
    return " ".join(sentences)
