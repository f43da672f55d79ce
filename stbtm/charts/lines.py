"""Lines with bands, named at their ends, and the events marked on them."""

from collections.abc import Hashable, Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from stbtm.charts.colors import FAINT, NEUTRAL, topic_color
from stbtm.charts.escaping import plotly_text
from stbtm.charts.layout import LETTER_WIDTH, LINE_HEIGHT, blank_figure, wrap
from stbtm.errors import CallError, InputError

_DASHES = (
    "solid",
    "7px,3px",
    "2px,3px",
    "9px,3px,2px,3px",
    "14px,4px",
    "4px,6px",
    "9px,3px,2px,3px,2px,3px",
    "1px,6px",
)
_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "x", "triangle-down")
_MOST_DOTS = 16  # on a line; more would hide its dashes
_NAME_LETTERS = 22
_LEADER, _KEY = 10, 24  # pixels from a line's end to the sample of its dashes, and of that sample
_AXIS_HEIGHT = 60
_EVENT_ROWS = 3


def banded_lines(
    table: pd.DataFrame,
    x: str,
    y: str,
    series: str | None = None,
    low: str | None = "low",
    high: str | None = "high",
    colors: Mapping[Any, str] | None = None,
    events: Mapping[str, str] | None = None,
    *,
    tickformat: str = "~%",
    height: int = 380,
) -> go.Figure:
    """A line for each value of `series`, in the table's order. `x` holds times, numbers or names in order.

    A line breaks where its `y` or its row is missing. `events` is as {"2012-10-29": "landfall"}, and needs times.
    """
    figure, steps = blank_figure(height), table[x].drop_duplicates()
    if timed := pd.api.types.is_datetime64_any_dtype(steps):
        steps = steps.sort_values()
        along = wall_clock(steps).to_numpy()
        figure.update_xaxes(type="date")
    elif pd.api.types.is_numeric_dtype(steps):
        steps = steps.sort_values()
        along = steps.to_numpy()
    else:
        along = np.arange(len(steps))
        figure.update_xaxes(tickvals=along, ticktext=[wrap(str(step), 16) for step in steps])
    lines = list(table.groupby(series, sort=False)) if series else [("", table)]
    bands, ends = [], []
    for number, (name, rows) in enumerate(lines):
        rows = rows.set_index(x).reindex(steps)
        values, color = rows[y].to_numpy(float), (colors or {}).get(name, topic_color(number))
        known = ~np.isnan(values)
        if low and high:
            bands.append(band(along, rows[low].where(known), rows[high].where(known), color))
        figure.add_trace(
            _line(along, values, name, number, color, "%{y:.1%}" if "%" in tickformat else "%{y:,}")
        )
        if series and known.any():
            ends.append((values[known][-1], wrap(str(name), _NAME_LETTERS), number, color))
    figure.add_traces(bands)
    figure.data = figure.data[len(lines) :] + figure.data[: len(lines)]  # bands lie under all lines
    drawn = table.loc[table[y].notna(), [y, low, high] if low and high else [y]].to_numpy(float)
    bottom, top = np.nanmin(drawn, initial=0), np.nanmax(drawn, initial=0)
    top += 0.05 * (top - bottom) or 1
    figure.update_xaxes(automargin=True, showgrid=False, ticks="outside", tickcolor=NEUTRAL)
    figure.update_yaxes(range=[bottom, top], tickformat=tickformat, automargin=True, gridcolor=FAINT)
    figure.update_yaxes(zeroline=True, zerolinecolor=NEUTRAL, zerolinewidth=1)
    figure.update_layout(margin={"t": 8, "r": 16})
    if events and not timed:
        raise InputError("Events can be marked only on a chart over time.")
    if events and len(along):
        mark_events(figure, events, along)
    if timed and len(along) > 1:  # or plotly would leave a gap between the lines and their names
        last = max([along[-1], *(np.datetime64(shape.x0) for shape in figure.layout.shapes)])
        edge = (last - along[0]) / 100
        figure.update_xaxes(range=[pd.Timestamp(along[0] - edge), pd.Timestamp(last + edge)])
    if ends:
        _name_ends(figure, ends)
    return figure


def band(along: np.ndarray, low: pd.Series, high: pd.Series, color: str) -> go.Scatter:
    """One outline for each run of known values, as a fill between two lines would bridge the gaps."""
    known = np.flatnonzero(low.notna() & high.notna())
    steps = pd.Index(along)
    x: list[Any] = []
    y: list[Any] = []
    for run in np.split(known, np.flatnonzero(np.diff(known) > 1) + 1):
        x += [*steps[run], *steps[run[::-1]], None]
        y += [*low.iloc[run], *high.iloc[run[::-1]], None]
    return go.Scatter(
        x=x,
        y=y,
        mode="lines",
        line={"color": color, "width": 1},  # so that a lone value's interval shows
        fill="toself",
        fillcolor=color,
        opacity=0.2,
        hoverinfo="skip",
        showlegend=False,
    )


def event_times(events: Mapping[str, str]) -> list[tuple[pd.Timestamp, str]]:
    """In order of time, on the clock of the chart."""
    if not isinstance(events, Mapping):
        raise CallError('Give events as dates with names, such as {"2012-10-29": "landfall"}.')
    times = [pd.to_datetime(str(when), format="ISO8601", errors="coerce") for when in events]
    for when, time in zip(events, times, strict=True):
        if pd.isna(time):
            raise InputError(f"“{when}” is not a date. Write it as 2012-10-29 or 2012-10-29 20:00.")
        if time.tz:
            raise InputError(f"Write “{when}” without a time zone: events are in the model's own.")
    return sorted(zip(times, map(str, events.values()), strict=True))


def mark_events(figure: go.Figure, events: Mapping[str, str], times: np.ndarray) -> None:
    """A rule and a name for each event in the periods that start at `times`. Close names take turns in rows."""
    first, last = times.min(), times.max() + max(np.diff(times), default=np.timedelta64(1, "h"))
    within = [(time, name) for time, name in event_times(events) if first <= time <= last]
    rows = min(len(within), _EVENT_ROWS)
    for (time, name), row in zip(within, cycle(reversed(range(rows)))):
        late = time - first > 0.7 * (last - first)
        figure.add_shape(
            type="line", x0=time, x1=time, y0=0, y1=1, yref="paper", line={"color": NEUTRAL, "width": 1}
        )
        # The rule goes on above the plot, as the pole of its name.
        pole = {"x": time, "y": 1, "yref": "paper", "ax": 0, "ay": -LINE_HEIGHT * (row + 1)}
        figure.add_annotation(pole, text="", arrowcolor=NEUTRAL, arrowwidth=1, arrowhead=0)
        figure.add_annotation(
            pole,
            text=f"<i>{plotly_text(name)}</i>",
            showarrow=False,
            xanchor="right" if late else "left",
            yanchor="bottom",
            yshift=LINE_HEIGHT * row,
            font_size=12,
        )
    figure.layout.margin.t = (figure.layout.margin.t or 0) + LINE_HEIGHT * rows


def stands_alone(known: np.ndarray) -> np.ndarray:
    """A value between two gaps needs a dot, as no line reaches it."""
    padded = np.pad(known, 1)
    return known & ~padded[:-2] & ~padded[2:]


def wall_clock(times: pd.Series) -> pd.Series:
    """Plotly knows no time zones, so it is given the local clock's reading."""
    return times.dt.tz_localize(None)


def _line(
    along: np.ndarray, values: np.ndarray, name: Hashable, number: int, color: str, said: str
) -> go.Scatter:
    dotted = stands_alone(~np.isnan(values)) | (len(along) <= _MOST_DOTS)
    return go.Scatter(
        x=along,
        y=values,
        name=plotly_text(name),
        mode="lines+markers",
        line=_stroke(number, color),
        marker={
            "size": 7 * dotted,
            "symbol": _SYMBOLS[number % len(_SYMBOLS)],
            "opacity": 1,
            "line_width": 0,
        },
        cliponaxis=False,
        hovertemplate=f"<b>%{{fullData.name}}</b><br>%{{x}}: {said}<extra></extra>",
    )


def _stroke(number: int, color: str) -> dict[str, Any]:
    return {"color": color, "width": 2.2, "dash": _DASHES[number % len(_DASHES)]}


def _name_ends(figure: go.Figure, ends: Sequence[tuple[float, str, int, str]]) -> None:
    """Names stand in the right margin, moved apart where they would overlap. The figure grows if they need it."""
    ends = sorted(ends)
    lines = [name.split("<br>") for _, name, *_ in ends]
    heights = np.array([LINE_HEIGHT * len(each) + 3 for each in lines])
    frame = figure.layout.margin.t + _AXIS_HEIGHT
    room = max(figure.layout.height - frame, int(heights.sum()))
    bottom, top = figure.layout.yaxis.range
    scale = room / (top - bottom)
    below = np.cumsum(heights) - heights / 2
    wanted = np.array([value - bottom for value, *_ in ends]) * scale
    places = below + np.minimum(np.maximum.accumulate(np.maximum(wanted - below, 0)), room - heights.sum())
    for (value, name, number, color), place in zip(ends, places, strict=True):
        moved = bottom + place / scale
        at = {"xref": "paper", "x": 1}
        leader = {"y": value, "ax": _LEADER, "ay": moved, "ayref": "y", "arrowhead": 0, "arrowwidth": 0.6}
        figure.add_annotation(at | leader, text="", arrowcolor=NEUTRAL)
        sample = {
            "xsizemode": "pixel",
            "xanchor": 1,
            "x0": _LEADER,
            "x1": _LEADER + _KEY,
            "y0": moved,
            "y1": moved,
        }
        figure.add_shape(sample, type="line", xref="paper", line=_stroke(number, color))
        figure.add_annotation(
            at,
            y=moved,
            text=name,
            showarrow=False,
            xanchor="left",
            xshift=_LEADER + _KEY + 2,
            align="left",
            font_size=12,
        )
    widest = min(max(len(line) for each in lines for line in each), _NAME_LETTERS)
    figure.update_layout(height=room + frame, margin_r=_LEADER + _KEY + 8 + LETTER_WIDTH * widest)
