"""A drawing as it stands alone on paper: at print size, with its words, and legible in greyscale."""

import html
import re
import textwrap
from itertools import cycle
from typing import Any

import numpy as np
import plotly.graph_objects as go
from plotly.colors import hex_to_rgb

from stbtm.charts.colors import CLEAR
from stbtm.charts.drawing import Drawing, Map
from stbtm.charts.escaping import plotly_text
from stbtm.charts.flat_map import flat_map

WIDTH = 720  # pixels at 96 an inch: 190 mm, the full width of a journal's page
PRINT_SCALE = 300 / 96

_EDGE = 12
_TITLE_SIZE, _TEXT_SIZE = 18, 12
_LINE = 1.3  # plotly's, in font sizes
_LETTER = 0.5  # the usual width of one, likewise
_AXIS_ROOM = 22  # for a line of ticks, or a title
_LEGEND_ROW, _LEGEND_KEY = 20, 46
_INK, _GREY, _GRID = "#1a1d21", "#555c66", "#e3e5e8"
_PATTERNS = ("", "/", ".", "\\", "x", "-", "|", "+")
_HATCHING = {"fillmode": "overlay", "fgcolor": _INK, "fgopacity": 0.5, "size": 6}
_PALEST_LINE = 150  # of 255, as a grey
_LOWEST_PLOT = 280  # with a y axis to read; a page squeezes some
_AXIS = {"gridcolor": _GRID, "zerolinecolor": _GREY, "linecolor": _GREY, "automargin": True}
_TEMPLATE = go.layout.Template(layout={"xaxis": _AXIS, "yaxis": _AXIS, "plot_bgcolor": "white"})


def for_paper(drawing: Drawing) -> go.Figure:
    chart = drawing.chart
    figure = flat_map(chart) if isinstance(chart, Map) else go.Figure(chart)
    figure.data = [trace for trace in figure.data if not _is_click_target(trace)]
    figure.update_yaxes(showgrid=False, selector={"gridcolor": CLEAR})
    layout = figure.layout
    layout.template, layout.width, layout.height = _TEMPLATE, WIDTH, layout.height or 400
    # Not in the template, since a page fills what the layout leaves open with its own colours.
    layout.font = {
        "family": "Arial, Helvetica, Liberation Sans, sans-serif",
        "size": _TEXT_SIZE,
        "color": _INK,
    }
    layout.paper_bgcolor, layout.plot_bgcolor = "white", layout.plot_bgcolor or "white"
    for side in "lrtb":
        layout.margin[side] = layout.margin[side] or 0
    if not isinstance(chart, Map):
        _hatch_bars(figure)
        _darken_pale_lines(figure)
    _title_axes(figure, drawing.x_title, drawing.y_title)
    _make_room_on_top(figure)
    _head(figure, drawing.title, " ".join(filter(None, [drawing.note, drawing.scope])))
    _grow(figure, "b", _EDGE)
    layout.margin.l, layout.margin.r = max(layout.margin.l, _EDGE), max(layout.margin.r, _EDGE)
    return figure


def _is_click_target(trace: Any) -> bool:
    if trace.type not in ("bar", "scatter") or trace.text is not None:
        return False
    marker = trace.marker
    is_clear = isinstance(marker.color, str) and marker.color == CLEAR and marker.line.color is None
    has_more = trace.type == "scatter" and trace.mode != "markers"
    return not has_more and (is_clear or str(marker.opacity) == "0" or trace.opacity == 0)


def _hatch_bars(figure: go.Figure) -> None:
    """The parts of stacked bars would be told apart by colour alone."""
    parts = [bars for bars in figure.select_traces({"type": "bar"}) if _rgb(bars.marker.color) is not None]
    if figure.layout.barmode == "stack" and not any(bars.marker.pattern.shape for bars in parts):
        for bars, shape in zip(parts, cycle(_PATTERNS)):
            # Lighter, so that the figures on them can be read.
            bars.marker.color = _hex(0.6 * _rgb(bars.marker.color) + 0.4 * 255)
            bars.marker.pattern, bars.marker.line = (
                _HATCHING | {"shape": shape, "solidity": 0.14 if shape == "." else 0.22},
                {"color": "white", "width": 1},
            )
            bars.textfont.shadow = "0 0 2px white, 0 0 2px white, 0 0 3px white"


def _darken_pale_lines(figure: go.Figure) -> None:
    """Yellow and light blue all but vanish in greyscale."""
    for trace in figure.select_traces({"type": "scatter"}):
        for part in () if trace.fill or trace.line.color is None else (trace.line, trace.marker):
            if (rgb := _rgb(part.color)) is not None and (grey := rgb @ [0.3, 0.59, 0.11]) > _PALEST_LINE:
                part.color = _hex(rgb * _PALEST_LINE / grey)


def _rgb(color: Any) -> Any:
    """None unless it is one opaque colour."""
    return np.array(hex_to_rgb(color)) if isinstance(color, str) and re.fullmatch("#.{6}", color) else None


def _hex(rgb: np.ndarray) -> str:
    return f"#{rgb.astype(np.uint8).tobytes().hex()}"


def _title_axes(figure: go.Figure, x_title: str, y_title: str) -> None:
    layout = figure.layout
    x, y, margin = layout.xaxis, layout.yaxis, layout.margin
    if y_title:
        if y.visible is False:
            y.update(visible=True, showticklabels=False, showgrid=False)
        if y.ticktext is None:
            layout.height = max(layout.height, margin.t + margin.b + _LOWEST_PLOT)
        bottom, top = y.domain or (0, 1)
        lines = _wrapped(y_title, (top - bottom) * (layout.height - margin.t - margin.b), _TEXT_SIZE)
        y.title = {"text": "<br>".join(lines), "font_size": _TEXT_SIZE, "standoff": 8}
        margin.l = max(margin.l, 60)
    lines = _wrapped(x_title, WIDTH - margin.l - margin.r - 2 * _EDGE, _TEXT_SIZE)
    has_panels = len(list(figure.select_xaxes())) > 1
    ticks = 0 if x.visible is False or (x.showticklabels is False and not has_panels) else _AXIS_ROOM
    ticks += 14 * bool(ticks)  # dates take two lines
    if x.side == "top":
        x.ticklabelstandoff = 6
    if lines and (x.visible is False or has_panels):
        # Without ticks, the title stands where the bars start.
        place = {"x": 0.5, "xanchor": "center"} if ticks else {"x": 0, "xanchor": "left"}
        below = 0 if x.side == "top" else ticks
        figure.add_annotation(
            place,
            text="<br>".join(lines),
            xref="paper",
            yref="paper",
            y=0,
            yanchor="top",
            yshift=-below - 2,
            align="left",
            showarrow=False,
        )
        _grow(figure, "b", below + _height(lines, _TEXT_SIZE) + 6 - margin.b)
        lines = []
    elif lines:
        x.title = {"text": "<br>".join(lines), "font_size": _TEXT_SIZE, "standoff": 8}
    side = "t" if x.side == "top" else "b"
    _grow(figure, side, ticks + _height(lines, _TEXT_SIZE) + 8 * bool(lines) - margin[side])


def _make_room_on_top(figure: go.Figure) -> None:
    """Plotly makes room for a legend only against the figure's edge, so it would run into the note."""
    layout = figure.layout
    if layout.showlegend and layout.legend.orientation == "h" and (layout.legend.y or 0) >= 1:
        names = [trace.name for trace in figure.data if trace.name and trace.showlegend is not False]
        widths = [_LEGEND_KEY + _LETTER * _TEXT_SIZE * _length(name) for name in names]
        room = WIDTH - layout.margin.l - layout.margin.r - 2 * _EDGE
        # Once they take several rows, all entries are as wide as the widest.
        rows = 1 if sum(widths) < room else -(-len(widths) // max(int(room / max(widths)), 1))
        _grow(figure, "t", rows * _LEGEND_ROW + 8 - layout.margin.t)


def _head(figure: go.Figure, title: str, note: str) -> None:
    titles = _wrapped(title, WIDTH - 2 * _EDGE, 1.1 * _TITLE_SIZE)  # bold letters are wider
    notes = _wrapped(note, WIDTH - 2 * _EDGE, _TEXT_SIZE)
    room = 2 * _EDGE + _height(titles, _TITLE_SIZE) + _height(notes, _TEXT_SIZE) + 6
    room += 8 * (len(notes) == 1)  # plotly sets a single line lower
    _grow(figure, "t", room)
    figure.layout.title = {
        "text": "<br>".join(titles),
        "font": {"size": _TITLE_SIZE, "weight": "bold", "color": _INK},
        "subtitle": {"text": "<br>".join(notes), "font": {"size": _TEXT_SIZE, "color": _GREY}},
        "x": _EDGE / WIDTH,
        "xanchor": "left",
        "y": 1,
        "yanchor": "top",
        # Plotly hangs one line from its top, but several from the first one's baseline.
        "pad": {"t": _EDGE + (0.7 * _TITLE_SIZE if len(titles) > 1 else 0)},
    }


def _grow(figure: go.Figure, side: str, pixels: float) -> None:
    """Widens the top or bottom margin, and keeps the plot's own height."""
    more = max(round(pixels), 0)
    figure.layout.margin[side] += more
    figure.layout.height += more


def _wrapped(text: str, pixels: float, size: float) -> list[str]:
    """Escaped lines. A letter of Chinese, Japanese or Korean, or an emoji, takes the room of two."""
    padded = re.sub("[\u2e80-\U0001faff]", "\\g<0>\0", text).replace(" = ", "\xa0=\xa0")
    lines = textwrap.wrap(padded, max(int(pixels / (_LETTER * size)), 12), break_on_hyphens=False)
    return [plotly_text(line.replace("\0", "").replace("\xa0", " ")) for line in lines]


def _length(markup: str) -> int:
    return max(len(html.unescape(re.sub("<.*?>", "", line))) for line in markup.split("<br>"))


def _height(lines: list[str], size: int) -> float:
    return len(lines) * size * _LINE
