"""The numbers that a chart draws, read back from the figure."""

import html
import re
from typing import Any

import pandas as pd
import plotly.graph_objects as go


def figure_data(figure: go.Figure) -> pd.DataFrame:
    """A row for each drawn point: `series, x, y, text, detail`. Numbered rows and columns get their names."""
    tables = []
    for number, trace in enumerate(figure.data):
        fields = {"x": "x", "y": "y", "text": "text", "detail": "hovertext"}
        given: dict[str, Any] = {name: getattr(trace, field, ()) for name, field in fields.items()}
        table = pd.DataFrame(
            {
                name: pd.Series(list(values))
                for name, values in given.items()
                if pd.api.types.is_list_like(values)
            }
        )
        for name in table.columns.intersection(["x", "y"]):
            axis = figure.layout[f"{name}axis"]
            if axis.ticktext is not None and table[name].isin(axis.tickvals).all():
                table[name] = table[name].map(dict(zip(axis.tickvals, axis.ticktext, strict=True)))
        table.insert(0, "series", trace.name or str(number))
        tables.append(table.map(_plain))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame({"series": []})


def _plain(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return html.unescape(re.sub(r"<span[^>]*>●</span>|<[^>]*>", "", value.replace("<br>", "; "))).strip()
