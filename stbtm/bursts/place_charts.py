"""Where a burst was written."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from stbtm.charts.colors import topic_color
from stbtm.charts.escaping import plotly_text
from stbtm.charts.layout import share_bars
from stbtm.charts.wording import counted, shorten

_BARS = 8


def painted_by_authors(places: pd.DataFrame, topic: int) -> pd.DataFrame:
    """The rows of `burst_places`, ready for `place_map`. Fainter places have fewer of the burst's authors."""
    tooltips = [
        f"{place.name}\n{counted(place.posts, 'post')} by {counted(place.authors, 'author')}\n"
        f"{place.lift:.1f}× its usual share of authors"
        for place in places.itertuples()
    ]
    opacity = 0.15 + 0.85 * np.sqrt(places["authors"] / places["authors"].max())
    return places.assign(color=topic_color(topic), opacity=opacity, tooltip=tooltips)


def busiest_places(places: pd.DataFrame, topic: int) -> go.Figure:
    """The rows of `burst_places` as bars, for places without coordinates."""
    top = places.head(_BARS)
    names = [plotly_text(shorten(name, 30)) for name in top["name"]]
    texts = [counted(authors, "author") for authors in top["authors"]]
    return share_bars(names, top["authors"].tolist(), texts, [topic_color(topic)] * len(top))
