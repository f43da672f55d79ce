"""Pinning a figure for the report, and drawing it as it may be published."""

import inspect
import json
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

import stbtm.plotting  # noqa: F401 (it lists the figures)
from stbtm.charts.drawing import FIGURES, Drawing, draw
from stbtm.errors import InputError
from stbtm.model.pins import Pin
from stbtm.model.selection import AnyModel, Selection
from stbtm.privacy.answers import Answers
from stbtm.privacy.policy import Policy
from stbtm.roles import Role, role_of_name, roles_of, with_roles

_SINGLE_AUTHORS = "This figure is about single authors, and a report shows none. Download it instead."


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
    if not (isinstance(figure, str) and figure in FIGURES):
        raise InputError(f"There is no figure {figure!r}. Use one of {', '.join(sorted(FIGURES))}.")
    try:
        plain = json.loads(json.dumps(arguments, default=_plain))
    except TypeError as error:
        raise InputError(f"A pin holds only numbers, texts, lists and dicts: {error}.") from error
    new = Pin(figure, plain, model.filters, model.settings.counting, _text(caption), len(model.edits.splits))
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
        raise InputError(f"The model has no pin {number!r}. pins() lists their numbers.")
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


def draw_pin(model: Selection, pinned: Pin, offensive: bool = False) -> tuple[Drawing, Answers]:
    """Under its own filter. Raises InputError with the reason if it cannot be drawn, or may not be published."""
    if (figure := FIGURES.get(pinned.figure)) is None:
        raise InputError(f"This stbtm has no figure {pinned.figure!r}.")
    arguments = pinned.arguments_after(model.edits)
    try:
        inspect.signature(figure).bind(None, **arguments)
    except TypeError as error:
        names = ", ".join([*inspect.signature(figure).parameters][1:]) or "none"
        raise InputError(f"The figure {pinned.figure}: {error}. Its arguments are: {names}.") from error
    chosen = model.unfiltered().counting(pinned.counting).filtered(*pinned.filters)
    if any(role_of_name(name) is Role.AUTHOR and value for name, value in arguments.items()):
        raise InputError(_SINGLE_AUTHORS)
    if Role.AUTHOR in roles_of(draw(Answers(chosen, Policy(chosen)), figure, **arguments).table).values():
        raise InputError(_SINGLE_AUTHORS)
    source = Answers(chosen, Policy.for_publishing(chosen, offensive))
    return draw(source, figure, **arguments), source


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
