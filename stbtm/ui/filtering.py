"""The filter that every page of results follows. It stands in the URL, so a reload or a link keeps it."""

import json
from collections.abc import Callable
from datetime import date
from typing import Any

import pandas as pd
import streamlit as st

from stbtm import InputError, Model
from stbtm.model.filters import Filter, own_column, own_columns
from stbtm.model.regions import numbered_place, place_meant, place_number
from stbtm.model.settings import COUNTINGS, check_choice
from stbtm.privacy.masker import MASK
from stbtm.privacy.policy import Policy
from stbtm.ui.actions import present_model
from stbtm.ui.choices import choose, chosen_text, unchoose
from stbtm.ui.presenting import is_presenting

FILTER = "filter"
SEARCH_EXAMPLE = 'evacu* OR "no power" -#ad'
NOT = "not-"  # before a part whose posts are left out
_EITHER_WAY = ("search", "topics", "theme", "users")
_NAMED = ("places", "behaviors", "column", "values", "search", "theme", "users")
_NUMBERED = "numbered"
PROBLEM = "filter-problem"  # why the last change was refused
_DAMAGE = (InputError, ValueError, TypeError, AttributeError, LookupError, OverflowError)

# "dates", "places", "behaviors", "column", "values", "automated", "counting", and those of `_EITHER_WAY` with or
# without `NOT`, where they are set.
Parts = dict[str, list[str]]


def chosen_filter() -> Filter:
    """The visitor's filter on the model that the page shows. Raises InputError for a damaged link."""
    return Filter.of(chosen_where())


def chosen_where() -> dict[str, Any]:
    """The same as keywords of `where`, which a waiting fit can keep as JSON."""
    parts = chosen_parts()
    where: dict[str, Any] = dict(zip(("start", "end"), sorted(parts.get("dates", ())), strict=False))
    where |= {part: parts[part] for part in ("places", "behaviors") if part in parts}
    if "column" in parts and "values" in parts:
        where["columns"] = {parts["column"][0]: parts["values"]}
    if "automated" in parts:
        where["automated"] = False
    for part in _EITHER_WAY:
        if part in parts:
            where |= _keyword(part, parts[part])
        if NOT + part in parts:
            where.setdefault("exclude", []).append(_keyword(part, parts[NOT + part]))
    return where


def _keyword(part: str, values: list[str]) -> dict[str, Any]:
    return {part: [*map(int, values)] if part == "topics" else values if part == "users" else values[0]}


def filter_by_search(query: str) -> None:
    """`query` is as the page shows it. It takes the place of the filter's earlier search."""
    change_part("search", [query])


def chosen_counting(model: Model) -> Model:
    """The model as the visitor has it count. Raises InputError for a damaged link."""
    return model.counting(chosen_parts().get("counting", [model.settings.counting])[0])


def shown_part(policy: Policy, part: str, values: list[str]) -> list[str]:
    kind = part.removeprefix(NOT)
    if kind == "search":
        return [policy.redact(Filter(search=values[0])).search or ""]
    return policy.redact({kind: values})[kind] if kind in ("places", "behaviors", "users") else values


def _meant(policy: Policy, part: str, values: list[str]) -> list[str]:
    """The reverse of `shown_part`."""
    kind = part.removeprefix(NOT)
    if kind == "search":
        return [policy.meant({"filter": Filter(search=query)})["filter"].search for query in values]
    return policy.meant({kind: values})[kind] if kind in ("places", "behaviors", "users") else values


def change_part(part: str, shown: list[str]) -> None:
    model, old = present_model()(), chosen_parts()
    policy = Policy(model, is_presenting())
    parts = old | {part: _meant(policy, part, shown)}
    try:
        for name in set(parts.get("places", ())).difference(old.get("places", ())):
            place_meant(model.fit, name)
    except InputError as error:
        st.session_state[PROBLEM] = f"{policy.redact(str(error))} The filter stays as it was."
        return
    try:
        record_parts(parts | {"values": []} if part == "column" else parts)
    except (InputError, KeyError):  # while presenting, a typed name has no position
        st.session_state[PROBLEM] = "The model has nothing of that name, so the filter stays as it was."


def keep_filter_in_link() -> None:
    """On every page, so that a reload keeps it. It is written anew when names are hidden or shown."""
    text = chosen_text(FILTER)
    if text and (f'"{_NUMBERED}":' in text) != is_presenting():
        try:
            record_parts(_read(text))
        except _DAMAGE:  # the page that follows the filter will say so
            choose(FILTER, MASK if is_presenting() else text)


def record_parts(parts: Parts) -> None:
    """While presenting, the link holds each name's position, and not the name."""
    written: dict[str, list] = {part: values for part, values in parts.items() if values}
    if written and is_presenting():
        model = present_model()()
        for part in filter(_is_named, written):
            written[part] = _numbers(model, part, parts)
        written[_NUMBERED] = []
    if written:
        choose(FILTER, json.dumps(written, ensure_ascii=False, separators=(",", ":"), default=int))
    else:
        unchoose(FILTER)


def _read(text: str) -> Parts:
    parts = {part: [*map(str, values)] for part, values in json.loads(text or "{}").items()}
    for day in parts.get("dates", ()):
        date.fromisoformat(day)
    for part in parts.keys() & {"topics", NOT + "topics"}:
        parts[part] = [str(int(topic)) for topic in parts[part]]
    if "counting" in parts:
        check_choice("counting", parts["counting"][0], COUNTINGS)
    if parts.pop(_NUMBERED, None) is not None:
        model = present_model()()
        for part in sorted(filter(_is_named, parts)):  # "column" comes before its "values"
            numbers = [*map(int, parts[part])]
            if part.endswith("search"):
                parts[part] = ["".join(map(chr, numbers))]
            elif part == "places":
                parts[part] = [numbered_place(model.fit, number) for number in numbers]
            else:
                parts[part] = [*_names(model, part, parts)[numbers]]
    return {part: values for part, values in parts.items() if any(values)}


def _is_named(part: str) -> bool:
    return part.removeprefix(NOT) in _NAMED


def _numbers(model: Model, part: str, parts: Parts) -> list[Any]:
    """A search is on no list, so its letters are numbered."""
    if part.endswith("search"):
        return [*map(ord, parts[part][0])]
    if part == "places":
        return [place_number(model.fit, name) for name in parts[part]]
    names = (
        [each.strip().lstrip("@").lower() for each in parts[part]] if part.endswith("users") else parts[part]
    )
    return [*map(_names(model, part, parts).get_loc, names)]


def _names(model: Model, part: str, parts: Parts) -> pd.Index:
    fit = model.fit
    if part == "values":
        return own_column(fit, parts["column"][0]).categories
    if part.endswith("users"):
        return fit.corpus.author_names
    if part.endswith("theme"):
        return pd.Index([theme.name for theme in model.coding.themes])
    return pd.Index(fit.corpus.behaviors if part == "behaviors" else own_columns(fit))


def chosen_parts() -> Parts:
    try:
        return _read(chosen_text(FILTER))
    except _DAMAGE as error:
        unchoose(FILTER)
        raise InputError("The filter in this link is damaged. Reload to see all posts.") from error


def filter_by_theme(name: str) -> None:
    record_parts(chosen_parts() | {"theme": [name]})


def remove_theme(name: str, remove: Callable[[], bool]) -> None:
    """The filter lets go of a theme that `remove` removed. A presenter's link numbers the others anew."""
    parts = chosen_parts()
    if remove():
        record_parts(
            {part: values for part, values in parts.items() if not part.endswith("theme") or values != [name]}
        )
