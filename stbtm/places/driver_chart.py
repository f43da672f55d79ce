"""Whether people, places or time drive each topic."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from stbtm.charts.colors import NEUTRAL, topic_color
from stbtm.charts.layout import row_targets, topic_rows


def driver_chart(table: pd.DataFrame, drivers: Sequence[str], labels: Mapping[int, str]) -> go.Figure:
    """`topic_drivers()` as a column of bars a driver, which grow from 1×. A click gives [topic]."""
    ids = table["topic"].tolist()
    figure = topic_rows(ids, labels, header=28)
    reach = max(float((table[list(drivers)] - 1).abs().to_numpy().max()), 0.5)
    for column, driver in enumerate(drivers):
        middle = (column + 0.5) / len(drivers)
        figure.add_bar(
            x=(table[driver] - 1) / reach * 0.3 / len(drivers),
            base=middle,
            y=list(range(len(ids))),
            orientation="h",
            width=0.6,
            marker_color=np.where(table[driver] > 1, [topic_color(topic) for topic in ids], NEUTRAL),
            text=[f"{ratio:.1f}×" for ratio in table[driver]],
            textposition="outside",
            textfont_size=12,
            constraintext="none",
            hoverinfo="skip",
        )
        figure.add_shape(
            type="line", x0=middle, x1=middle, y0=0, y1=1, yref="paper", line={"color": NEUTRAL, "width": 1}
        )
        figure.add_annotation(
            x=middle, y=1, yref="paper", yanchor="bottom", text=driver.capitalize(), showarrow=False
        )
    hover = [
        ", ".join(f"{driver} {row[driver]:.2f}×" for driver in drivers) for row in table.to_dict("records")
    ]
    return figure.add_trace(row_targets(ids, hover)).update_xaxes(visible=False, range=[0, 1])
