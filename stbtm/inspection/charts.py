"""The pictures of a source of posts before fitting."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from stbtm.charts.drawing import Legend
from stbtm.charts.layout import blank_figure, name_tick, share_bars
from stbtm.charts.wording import counted, percent

_COLOR = "#3f90da"


def volume_chart(over_time: pd.DataFrame) -> go.Figure:
    figure = blank_figure(220)
    figure.add_bar(x=over_time["time"].dt.tz_localize(None), y=over_time["posts"], marker_color=_COLOR)
    return figure.update_yaxes(title="posts", automargin=True).update_xaxes(automargin=True)


def count_bars(names: pd.Series, table: pd.DataFrame) -> go.Figure:
    """`table` has `posts, share`."""
    texts = [f"{percent(row.share)} · {row.posts:,}" for row in table.itertuples()]
    return share_bars([name_tick(name, 40) for name in names], table["share"], texts, _COLOR)


def painted_by_volume(places: pd.DataFrame) -> pd.DataFrame:
    return places.assign(
        color=_COLOR,
        opacity=_opacity(places["posts"], places["posts"].max()),
        tooltip=[f"{row.name}: {counted(row.posts, 'post')}" for row in places.itertuples()],
    )


def volume_legend(most: int) -> Legend:
    """Some shades of `painted_by_volume`."""
    counts = [10**power for power in range(len(str(most)))]
    return Legend(
        "Posts", [f"{count:,}" for count in counts], [(_COLOR, _opacity(count, most)) for count in counts]
    )


def _opacity(posts: Any, most: int) -> Any:
    return 0.15 + 0.85 * np.log1p(posts) / np.log1p(most)
