"""The likeliest places for one text, on the map and as bars."""

import pandas as pd
import plotly.graph_objects as go

from stbtm.charts.drawing import Legend
from stbtm.charts.layout import name_tick, share_bars
from stbtm.charts.wording import counted, percent

LIKELY_COLOR, COVERED_COLOR, TRUE_COLOR, OUTSIDE_COLOR = "#e76300", "#8a94a3", "#1f7ae0", "#832db6"
_KINDS = {
    "likely": (LIKELY_COLOR, 1.0),
    "where it was written": (TRUE_COLOR, 1.0),
    "other places that it knows": (COVERED_COLOR, 0.25),
    "named, but outside the model's area": (OUTSIDE_COLOR, 1.0),
}


def painted_answer(area: pd.DataFrame, ranked: pd.DataFrame, true_place: pd.DataFrame) -> pd.DataFrame:
    """The covered `area` in grey, the `ranked` places by probability, and the true place if it is known."""
    layers = [
        true_place.assign(color=TRUE_COLOR, opacity=1.0, tooltip=true_place["name"] + ": the true place"),
        ranked.assign(
            color=LIKELY_COLOR,
            opacity=0.35 + 0.65 * ranked["probability"] / ranked["probability"].max(),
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


def answer_legend(painted: pd.DataFrame) -> Legend:
    colors = set(painted["color"])
    kinds = {name: paint for name, paint in _KINDS.items() if paint[0] in colors}
    return Legend("Places", list(kinds), list(kinds.values()))


def ranked_place_chart(ranked: pd.DataFrame, color: str) -> go.Figure:
    """`Model.locate()` for one text, as a list with bars. A click gives [place]."""
    ticks = [name_tick(f"{row.rank}. {row.name}", 30) for row in ranked.itertuples()]
    chances = ranked["probability"]
    return share_bars(ticks, chances, map(percent, chances), color, ids=ranked["place"])
