"""A drawing as it stands alone on paper."""

import plotly.graph_objects as go

from stbtm.charts.drawing import Drawing, Map
from stbtm.charts.escaping import plotly_text
from stbtm.charts.flat_map import flat_map


def for_paper(drawing: Drawing) -> go.Figure:
    chart = drawing.chart
    figure = flat_map(chart.places) if isinstance(chart, Map) else go.Figure(chart)
    return figure.update_layout(
        template="plotly_white",
        title={"text": plotly_text(drawing.title), "subtitle": {"text": plotly_text(drawing.note)}},
        margin_t=(figure.layout.margin.t or 0) + 70,
        xaxis_title=plotly_text(drawing.x_title),
        yaxis_title=plotly_text(drawing.y_title),
    )
