"""Classes of values and their colours, shared by a map and its legend."""

from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd
from plotly.colors import hex_to_rgb

from stbtm.charts.colors import NEUTRAL
from stbtm.charts.drawing import Legend
from stbtm.charts.maps import HATCHED, grey
from stbtm.places.tables import STANDS_OUT

FAINTEST = 0.12
BLANK, _NO_POST = (NEUTRAL, 0.0), "blank: no post"

Paint = tuple[str, float]  # colour and opacity


class Scale(Legend):
    """A legend of values. Class `i` holds those from `breaks[i - 1]` up to, but without, `breaks[i]`."""

    breaks: list[float]

    def __new__(cls, title: str, breaks: list[float], names: list[str], paints: list[Paint]) -> Self:
        scale = super().__new__(cls, title, names, paints)
        scale.breaks = breaks
        return scale

    def paint(self, rows: pd.DataFrame, column: str) -> pd.DataFrame:
        classes = np.searchsorted(self.breaks, rows[column].to_numpy(), side="right")
        colors, opacities = map(np.array, zip(*self.paints, strict=True))
        return rows.assign(color=colors[classes], opacity=opacities[classes])


def lift_scale(color: str, dark: bool) -> Scale:
    """The same classes for every topic. Grey is below the overall share."""
    breaks = [1 / STANDS_OUT, STANDS_OUT, 1.5, 2, 4]
    paints = [HATCHED, (NEUTRAL, FAINTEST), *_ramp(color, 4, dark)]
    return Scale("Times the overall share", breaks, _names(breaks, "×"), [*paints, BLANK])


def share_scale(color: str, dark: bool, overall: float, highest: float) -> Scale:
    """Round steps. They reach at least twice the overall share, so that an even topic looks even."""
    reach = np.nanmax([highest, min(2 * overall, 1), 0.001])
    step = next(
        step * 10.0**power for power in range(-4, 1) for step in (1, 2, 5) if 7 * step * 10.0**power > reach
    )
    breaks = [step * count for count in range(1, int(np.ceil(reach / step)))]
    paints = _ramp(color, len(breaks) + 1, dark, faintest=0.08)
    return Scale("Share", breaks, _names([100 * each for each in breaks], "%"), [*paints, BLANK])


def count_scale(color: str, dark: bool, most: int, noun: str = "author") -> Scale:
    """None, one, and then classes that grow by a constant factor."""
    factor = max(2, int(np.ceil((most + 1) ** (1 / 5))))
    starts = [1, *(start for power in range(4) if (start := 2 * factor**power) <= max(most, 2))]
    names = [f"{low:,}" if high == low + 1 else f"{low:,}–{high - 1:,}" for low, high in pairwise(starts)]
    paints = [(NEUTRAL, FAINTEST), *_ramp(color, len(starts), dark)]
    return Scale(
        f"{noun.capitalize()}s on the topic", list(starts), ["0", *names, f"{starts[-1]:,}+"], paints
    )


def _names(breaks: list[float], unit: str) -> list[str]:
    between = [f"{low:g}–{high:g}{unit}" for low, high in pairwise(breaks)]
    return [f"<{breaks[0]:g}{unit}", *between, f"≥{breaks[-1]:g}{unit}", _NO_POST]


def _ramp(color: str, classes: int, dark: bool, faintest: float = 0.22) -> list[Paint]:
    """From a faint wash to a deep colour, in even steps of grey whatever the hue."""
    parts, ground = np.array(hex_to_rgb(color)) / 255, float(not dark)
    own = abs(grey(color) - ground)
    paints = []
    for contrast in np.linspace(0.8, faintest, classes)[::-1]:
        beyond = max(contrast - own, 0) / (1 - own)
        deepened = np.rint(255 * (parts + (1 - ground - parts) * beyond)).astype(np.uint8)
        paints.append(("#" + bytes(deepened).hex(), float(min(contrast / own, 1))))
    return paints
