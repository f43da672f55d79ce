"""How each topic is posted."""

from collections.abc import Mapping, Sequence

import pandas as pd
import plotly.graph_objects as go

from stbtm.charts.colors import behavior_color
from stbtm.charts.escaping import plotly_text
from stbtm.charts.layout import topic_rows


def behavior_chart(
    table: pd.DataFrame, behaviors: Sequence[str], labels: Mapping[int, str], chosen: int | None = None
) -> go.Figure:
    """`Model.behaviors()` as stacked bars with the entropy beside them. A click gives [topic, behavior]."""
    ids = table["topic"].tolist()
    rows = list(range(len(ids)))
    figure = topic_rows(ids, labels, chosen, header=28)
    for behavior in behaviors:
        figure.add_bar(
            x=table[behavior],
            y=rows,
            orientation="h",
            width=0.72,
            name=plotly_text(behavior),
            marker_color=behavior_color(behavior),
            text=[f"{share:.0%}" if share >= 0.08 else "" for share in table[behavior]],
            textposition="inside",
            insidetextanchor="middle",
            textangle=0,
            textfont={"size": 12, "color": "#0b0f14"},
            customdata=[[topic, behavior] for topic in ids],
            hovertemplate="%{fullData.name}: %{x:.1%}<extra></extra>",
        )
    entropy_at = 1.08
    figure.add_scatter(
        x=[entropy_at] * len(ids),
        y=rows,
        mode="text",
        text=[f"{value:.2f}" for value in table["entropy"]],
        hoverinfo="skip",
        showlegend=False,
    )
    figure.add_annotation(
        x=entropy_at, y=1, yref="paper", yanchor="bottom", yshift=4, text="entropy", showarrow=False
    )
    figure.update_xaxes(visible=False, range=[0, 1.16])
    legend = {
        "orientation": "h",
        "x": 0,
        "y": 1,
        "yanchor": "bottom",
        "traceorder": "normal",
        "itemclick": False,
        "itemdoubleclick": False,
    }
    return figure.update_layout(barmode="stack", showlegend=True, legend=legend)
