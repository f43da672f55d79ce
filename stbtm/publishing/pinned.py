"""Drawing a pinned figure as it may be published."""

import inspect
from collections.abc import Iterator
from typing import Any

import stbtm.plotting  # noqa: F401 (it lists the figures)
from stbtm.charts.drawing import FIGURES, Drawing, draw
from stbtm.errors import InputError
from stbtm.model.filters import Filter
from stbtm.model.pins import Outdated, Pin
from stbtm.model.selection import Selection
from stbtm.privacy.policy import Policy
from stbtm.privacy.words import LEAST_AUTHORS
from stbtm.publishing.figure_source import (
    SINGLE_AUTHORS,
    SINGLE_POSTS,
    FigureSource,
    is_public_place,
    is_publishable,
)
from stbtm.roles import Role, role_of_name

_SEARCHES = ("word", "words", "search")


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
    for name, typed in typed_texts(arguments):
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
    for name, text in typed_texts(arguments):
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


def typed_texts(arguments: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for name, value in arguments.items():
        if name not in ("first", "second"):  # filters, which pass the policy whole
            values = value if isinstance(value, list) else [value]
            yield from ((name, text) for text in values if isinstance(text, str) and text)
