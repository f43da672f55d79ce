"""Pinning a figure for the report, and drawing it as it may be published."""

import inspect
import json
from collections.abc import Iterator
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

import stbtm.plotting  # noqa: F401 (it lists the figures)
from stbtm.charts.drawing import FIGURES, Drawing, draw
from stbtm.errors import InputError
from stbtm.model.filters import Filter
from stbtm.model.pins import Outdated, Pin
from stbtm.model.selection import AnyModel, Selection
from stbtm.privacy.policy import Policy
from stbtm.privacy.words import LEAST_AUTHORS
from stbtm.publishing.figure_source import (
    SINGLE_AUTHORS,
    SINGLE_POSTS,
    FigureSource,
    is_public_place,
    is_publishable,
)
from stbtm.roles import Role, role_of_name, with_roles

_SEARCHES = ("word", "words", "search")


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
    named = {text for _, text in _texts(plain)}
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


def draw_pin(model: Selection, pinned: Pin, offensive: bool = False) -> Drawing:
    """Under its own filter. Raises InputError with the reason if it cannot be drawn, or may not be published."""
    chosen = model.unfiltered().counting(pinned.counting)
    if gone := set(pinned.themes) - {theme.name for theme in model.coding.themes}:
        raise Outdated(f"The theme “{min(gone)}” was removed.")
    key = draw_pin, chosen.digest, repr(pinned._replace(caption="")), offensive
    return model.cache.get(key, lambda: _drawn(chosen, pinned, offensive))


def _drawn(whole: Selection, pinned: Pin, offensive: bool) -> Drawing:
    if (figure := FIGURES.get(pinned.figure)) is None:
        raise InputError(f"This stbtm has no figure {pinned.figure!r}.")
    try:
        call = inspect.signature(figure).bind(None, **pinned.arguments)
    except TypeError as error:
        names = ", ".join([*inspect.signature(figure).parameters][1:]) or "none"
        raise InputError(f"The figure {pinned.figure}: {error}. Its arguments are: {names}.") from error
    call.apply_defaults()  # a default topic may have been merged too
    _, *given = call.arguments.items()
    arguments = pinned._replace(arguments=dict(given)).arguments_after(whole.edits)
    if "marked" in arguments and whole.edits.regroupings:
        del arguments["marked"]  # what it picked out may be gone
    model = whole.filtered(*pinned.filters)
    place = arguments.get("place")
    is_mark = place and call.signature.parameters["place"].default is None
    if is_mark and not is_public_place(model, str(place)):
        del arguments["place"]  # the map stays, without its mark
    _require_public(model, arguments)
    source, policy = FigureSource.of(model, offensive), Policy.for_publishing(model, offensive)
    if isinstance(events := arguments.get("events"), dict):
        arguments["events"] = {date: policy.redact(name) for date, name in events.items()}
    drawing = draw(source, figure, **arguments)

    # A figure's words quote its arguments as they were given.
    words = {name: getattr(drawing, name) for name in ("title", "note", "x_title", "y_title")}
    for name, typed in _texts(arguments):
        shown = policy.redact(Filter(search=typed)).search if name in _SEARCHES else policy.redact(typed)
        words = {part: text.replace(typed, shown or "") for part, text in words.items()}
    if source.has_left_out:
        words["note"] += f" Places and groups of under {LEAST_AUTHORS} authors are left out."
    return drawing._replace(**words)


def _require_public(model: Selection, arguments: dict[str, Any]) -> None:
    """The filter, and whatever else chooses posts, must leave enough authors."""
    parts = [Filter()]
    for name, value in arguments.items():
        role = role_of_name(name)
        if value and role in (Role.AUTHOR, Role.TEXT):
            raise InputError(SINGLE_AUTHORS if role is Role.AUTHOR else SINGLE_POSTS)
        if name in ("first", "second") and isinstance(value, dict):
            parts.append(Filter.of(value))
    for name, text in _texts(arguments):
        if name in _SEARCHES and text.strip() and not model.is_shared:
            parts.append(Filter(search=text))
        elif name == "place" and not is_public_place(model, text):
            raise InputError(
                f"That place has under {LEAST_AUTHORS} authors or a private name, and a report does not show it. "
                "Choose a larger one."
            )
    if not all(is_publishable(model.filtered(part)) for part in parts):
        raise InputError(
            f"This figure is about the posts of under {LEAST_AUTHORS} authors, and a report shows no group so "
            "small. Choose more posts, or download it instead."
        )


def _texts(arguments: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for name, value in arguments.items():
        if name not in ("first", "second"):  # filters, which pass the policy whole
            values = value if isinstance(value, list) else [value]
            yield from ((name, text) for text in values if isinstance(text, str) and text)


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
