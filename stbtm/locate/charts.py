"""The likeliest places for one text, on the map and as bars."""

import pandas as pd
import plotly.graph_objects as go

from stbtm.charts.escaping import plotly_text
from stbtm.charts.layout import share_bars
from stbtm.charts.wording import counted, percent, shorten

LIKELY_COLOR, COVERED_COLOR, TRUE_COLOR = "#e76300", "#8a94a3", "#1f7ae0"


def painted_answer(area: pd.DataFrame, ranked: pd.DataFrame, true_place: pd.DataFrame) -> pd.DataFrame:
    """The covered `area` in grey, the `ranked` places by probability, and the true place if it is known."""
    layers = [
        true_place.assign(color=TRUE_COLOR, opacity=1.0, tooltip=true_place["name"] + ": the true place"),
        ranked.assign(
            color=LIKELY_COLOR,
            opacity=0.25 + 0.75 * ranked["probability"] / ranked["probability"].max(),
            tooltip=[f"{row.rank}. {row.name}: {percent(row.probability)}" for row in ranked.itertuples()],
        ),
        area.assign(
            color=COVERED_COLOR,
            opacity=0.25,
            tooltip=[f"{row.name} ({counted(row.posts, 'post')})" for row in area.itertuples()],
        ),
    ]
    painted = pd.concat([layer for layer in layers if len(layer)], ignore_index=True).drop_duplicates("place")
    return painted.assign(posts=painted["place"].map(area.set_index("place")["posts"]))


def ranked_place_chart(ranked: pd.DataFrame, color: str = LIKELY_COLOR) -> go.Figure:
    """`Model.locate()` for one text, as a list with bars. A click gives [place]."""
    figure = share_bars(
        [plotly_text(shorten(f"{row.rank}. {row.name}", 24)) + " " for row in ranked.itertuples()],
        ranked["probability"].tolist(),
        [plotly_text(percent(probability)) for probability in ranked["probability"]],
        [color] * len(ranked),
    )
    figure.update_xaxes(range=[0, ranked["probability"].max() * 1.5])
    return figure.update_traces(customdata=[[place] for place in ranked["place"].tolist()])
