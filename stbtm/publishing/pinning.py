"""Pinning figures for the report."""

import json
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from stbtm.errors import InputError, advice
from stbtm.model.pins import Pin
from stbtm.model.selection import AnyModel, Selection
from stbtm.roles import Role, with_roles

_SEE_PINS = advice(
    "pins() lists their numbers.",
    command="stbtm pins lists their numbers.",
    page="Reload the page to see those that it has.",
)


def pin(model: AnyModel, figure: str, caption: str = "", **arguments: Any) -> AnyModel:
    """The model with a figure kept for its report, under the present filter.

    Parameters
    ----------
    figure
        The name of one of the methods of `plot`. A figure about single authors is refused.
    caption
        Your own words, which the report puts under the figure.
    arguments
        Those of the figure.

    Returns
    -------
    A new model. Pins are saved with it, and follow a topic into a merge. A shared copy and a refit have none.

    Example
    -------
    >>> model.where(behaviors="reply").pin("topics", "What the replies are about").pins()
    """
    from stbtm.publishing.pinned import FIGURES, draw_pin, typed_texts  # plotly is slow to import

    if not (isinstance(figure, str) and figure in FIGURES):
        raise InputError(f"There is no figure {figure!r}. Use one of {', '.join(sorted(FIGURES))}.")
    try:
        plain = json.loads(json.dumps(arguments, default=_plain))
    except TypeError as error:
        raise InputError(f"A pin holds only numbers, texts, lists and dicts: {error}.") from error
    named = {text for _, text in typed_texts(plain)}
    named.update(part.theme for each in model.filters for part in each.with_excluded() if part.theme)
    themes = tuple(theme.name for theme in model.coding.themes if theme.name in named)
    splits = len(model.edits.splits)
    new = Pin(figure, plain, model.filters, model.settings.counting, _text(caption), splits, themes)
    draw_pin(model, new)
    return _with_pins(model, *(each for each in model.coding.pins if each != new), new)


def unpin(model: AnyModel, number: int) -> AnyModel:
    """The model without one of its pinned figures.

    Parameters
    ----------
    number
        The figure's number in `pins()` and in the report, from 1.

    Returns
    -------
    A new model, in which the later pins have moved up.

    Example
    -------
    >>> model.pin("topics").unpin(1).pins()
    """
    kept = model.coding.pins
    if not isinstance(number, Integral) or not 1 <= number <= len(kept):
        raise InputError(f"The model has no pin {number!r}. {_SEE_PINS}")
    return _with_pins(model, *kept[: number - 1], *kept[number:])


def pins(model: Selection) -> pd.DataFrame:
    """The figures that are pinned for the report, in its order.

    Returns
    -------
    `number, figure, arguments, filter, caption`, with the arguments as JSON and the filter in words.

    Example
    -------
    >>> model.pin("topics", "What the posts are about").pins()
    """
    rows = [
        (
            each.figure,
            json.dumps(each.arguments, ensure_ascii=False),
            ", and ".join(chosen.describe(model.labels) for chosen in each.filters),
            each.caption,
        )
        for each in model.coding.pins
    ]
    table = pd.DataFrame(rows, columns=["figure", "arguments", "filter", "caption"], dtype="str")
    table.insert(0, "number", np.arange(len(rows)) + 1)
    return with_roles(table, figure=Role.PLAIN, caption=Role.TEXT)


def change_pin(model: AnyModel, old: Pin, caption: str | None) -> AnyModel:
    """Gives it a new caption, or with None removes it. It goes by the pin, as another tab may have moved it."""
    new = [] if caption is None else [old._replace(caption=_text(caption))]
    return _with_pins(model, *(pin for each in model.coding.pins for pin in (new if each == old else [each])))


def _with_pins(model: AnyModel, *kept: Pin) -> AnyModel:
    return replace(model, coding=replace(model.coding, pins=kept))


def _text(caption: object) -> str:
    if not isinstance(caption, str):
        raise InputError(f"The caption is {caption!r}. Give a text.")
    return caption.strip()


def _plain(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray | pd.Index | pd.Series):
        return value.tolist()
    raise TypeError(f"{value!r} is none of these")
