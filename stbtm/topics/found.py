"""When and where the posts that a search finds were written."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from stbtm.charts.layout import blank_figure
from stbtm.charts.wording import counted, percent
from stbtm.model.posts import Posts
from stbtm.model.search import matches
from stbtm.model.selection import Selection
from stbtm.topics.periods import periods_within

FOUND_COLOR = "#6b7fa8"  # no topic's


def found_timeline(model: Selection, words: str) -> pd.DataFrame:
    """`time, posts, total, share` for each period within the filter's dates. `total` is all its counted posts."""
    periods = model.fit.corpus.periods
    posts, total = (
        np.bincount(each.period + 1, minlength=len(periods.starts) + 1)[1:]
        for each in (_found(model, words), model.counted)
    )
    table = pd.DataFrame({"time": periods.starts, "posts": posts, "total": total})
    table["share"] = posts / np.where(total > 0, total, np.nan)
    return table[periods_within(model, periods)[0]].reset_index(drop=True)


def found_places(model: Selection, words: str) -> pd.DataFrame:
    """`place, name, lat, lon, posts, total, share` for each place with a post found, most posts first."""
    places = model.fit.corpus.places.table[["place", "name", "lat", "lon"]]
    posts, total = (
        np.bincount(each.place + 1, minlength=len(places) + 1)[1:]
        for each in (_found(model, words), model.counted)
    )
    table = places.assign(posts=posts, total=total, share=posts / np.maximum(total, 1))[posts > 0]
    return table.sort_values("posts", ascending=False, kind="stable", ignore_index=True)


def _found(model: Selection, words: str) -> Posts:
    return model.counted.where(model.counted.of(matches(model.fit, words)))


def found_timeline_chart(periods: pd.DataFrame) -> go.Figure:
    figure = blank_figure(170).add_bar(
        x=periods["time"].dt.tz_localize(None),
        y=periods["posts"],
        marker={"color": FOUND_COLOR, "line_width": 0},
        customdata=periods["total"],
        hovertemplate="%{x}<br>%{y:,} of %{customdata:,} counted posts<extra></extra>",
    )
    return figure.update_layout(
        xaxis_automargin=True, yaxis={"automargin": True, "title_text": "posts", "title_font_size": 12}
    )


def painted_by_posts(places: pd.DataFrame) -> pd.DataFrame:
    """The rows of `found_places`, ready for `place_map`. Fainter places have fewer posts."""
    tooltips = [
        f"{place.name}\n{counted(place.posts, 'post')} found, {percent(place.share)} of those counted there"
        for place in places.itertuples()
    ]
    opacity = 0.25 + 0.75 * np.sqrt(places["posts"] / places["posts"].max())
    return places.assign(color=FOUND_COLOR, opacity=opacity, tooltip=tooltips)
