"""Where some posts were written: a map whose places are the stronger the more they have, or else bars."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from stbtm.charts.drawing import Legend, Map
from stbtm.charts.layout import name_tick, share_bars
from stbtm.charts.maps import MOST_PLACES
from stbtm.charts.wording import counted

_BARS = 8
_FAINTEST = 0.2


def amounts_by_place(
    places: pd.DataFrame, noun: str, color: str, tooltips: Sequence[str], weights: str
) -> tuple[Map | go.Figure, str]:
    """The chart, and what it leaves out. `places` come busiest first, and `noun` is "post" or "author"."""
    column = f"{noun}s"
    located = places.assign(tooltip=tooltips).dropna(subset="lat").head(MOST_PLACES)
    drawn = located if len(located) else places.head(_BARS)
    left_out = f" {len(drawn):,} of {len(places):,} places are drawn." * (len(drawn) < len(places))
    if located.empty:
        ticks = [name_tick(name, 32) for name in drawn["name"]]
        texts = [counted(amount, noun) for amount in drawn[column]]
        return share_bars(ticks, drawn[column], texts, color), left_out
    most = located[column].max()
    steps = np.unique(np.ceil(most * np.array([0.01, 0.25, 1])).astype(int))
    paints = [(color, float(opacity)) for opacity in _opacity(steps / most)]
    painted = located.assign(color=color, opacity=_opacity(located[column].to_numpy() / most))
    legend = Legend(column.capitalize(), [f"{step:,}" for step in steps], paints)
    return Map(painted, legend, {"weights": located[weights]}), left_out


def _opacity(part: np.ndarray) -> np.ndarray:
    return _FAINTEST + (1 - _FAINTEST) * np.sqrt(part)
