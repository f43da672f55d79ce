"""The themes as a list, and a theme's size as it is taught."""

from collections.abc import Iterable
from hashlib import blake2b

import pandas as pd
import plotly.graph_objects as go

from stbtm.charts.colors import NEUTRAL, topic_color
from stbtm.charts.layout import blank_figure, name_tick, share_bars
from stbtm.charts.wording import counted, percent
from stbtm.themes.as_topic import THEME

_AS_LETTERS = str.maketrans("0123456789", "ghijklmnop")  # a run of digits is masked as a phone number


def theme_id(name: str) -> str:
    """For clicks, links and keys, which must not spell out what presenting masks."""
    return "t" + blake2b(name.encode(), digest_size=6).hexdigest().translate(_AS_LETTERS)


def theme_overview(themes: pd.DataFrame, marked: int | None, ids: Iterable[str]) -> go.Figure:
    """A bar for each of `themes()`. A click gives [id]."""
    texts = [
        f"{counted(row.posts, 'post')} · "
        + (f"corrected share {percent(row.share)}" if pd.notna(row.low) else "unchecked")
        for row in themes.itertuples()
    ]
    ticks = [name_tick(name, 32) for name in themes["theme"]]
    colors = [topic_color(THEME) if marked in (row, None) else NEUTRAL for row in range(len(themes))]
    return share_bars(ticks, themes["posts"], texts, colors, ids=ids)


def size_chart(sizes: pd.DataFrame) -> go.Figure:
    """`labels, posts`: how many posts a theme held after so many labels."""
    figure = blank_figure(170).add_scatter(
        x=sizes["labels"],
        y=sizes["posts"],
        mode="lines+markers",
        line={"color": topic_color(THEME), "width": 2},
        marker_size=4,
        hovertemplate="%{y:,} posts at label %{x}<extra></extra>",
    )
    axis = {"automargin": True, "title_font_size": 12, "tickformat": ",d"}
    return figure.update_layout(
        xaxis=axis | {"title_text": "labels", "dtick": 1 + len(sizes) // 8},
        yaxis=axis | {"title_text": "posts", "rangemode": "tozero"},
    )
