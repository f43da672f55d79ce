"""The one privacy policy: what becomes of each role of column at each door through which data leaves.

| Role | Presenting | Download | Publishing |
|---|---|---|---|
| author | a stand-in | passes | left out |
| text, word, label, place | masked | passes | masked, and without private words |
| behavior | masked | passes | passes |
| coordinate | its cell's centre | its cell's centre | its cell's centre |
| unknown | ••• | passes | left out |

A page that is not presenting passes everything. No door changes a count.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from datetime import date, timedelta
from enum import Enum, auto
from functools import cached_property
from numbers import Number
from typing import Any, Self, TypeVar

import h3
import numpy as np
import pandas as pd

from stbtm.corpus.places import is_cell
from stbtm.model.filters import Filter
from stbtm.model.fit import Fit
from stbtm.model.search import QUOTES
from stbtm.model.selection import Selection
from stbtm.privacy.masker import MASK, Masker, masker_of
from stbtm.roles import Role, role_of_name, roles_of

Answer = TypeVar("Answer")

_RESOLUTION_OF_POINTS = 6  # cells about 7 km across, for a point that belongs to no cell
_PLAIN_TYPES = (type(None), Number, np.number, np.bool_, np.datetime64, date, timedelta, Enum, type(pd.NA))
_WORD_OF_A_SEARCH = re.compile(rf"[^\s,*{QUOTES}-][^\s,*{QUOTES}]*")
_KEPT_APART = {Role.AUTHOR: Role.PLACE, Role.PLACE: Role.AUTHOR}


class Door(Enum):
    PAGE = auto()
    DOWNLOAD = auto()  # a chart's or a map's CSV
    PUBLISHING = auto()  # the report and shared models


@dataclass(frozen=True)
class Policy:
    """Without a model, as for the rows of an upload, it tells a handle that lacks its @ by its look."""

    model: Selection | None
    presenting: bool = False
    door: Door = Door.PAGE
    offensive: bool = False  # whether offensive words stay

    @classmethod
    def for_publishing(cls, model: Selection, offensive: bool = False) -> Self:
        return cls(model, door=Door.PUBLISHING, offensive=offensive)

    @property
    def masker(self) -> Masker:
        if self.model is None:
            return Masker(keeps_offensive=self.offensive, guesses_handles=True)
        return masker_of(self.model, self.offensive, self.door is Door.PUBLISHING)

    def redact(self, answer: Answer, asked: Mapping[str, Any] | None = None) -> Answer:
        """A table, a text, or a tuple, list, mapping or dataclass of them, as it may be shown.

        `asked` holds the arguments of the analysis. An author and a place are never shown together, so naming
        one hides the other. Raises TypeError for an answer that cannot be looked into.
        """
        named = _roles_named([asked, self.model.filters if self.model else ()]) if self.presenting else set()
        hidden = {role for role, other in _KEPT_APART.items() if other in named}
        return self._answer(answer, Role.TEXT, hidden)

    def meant(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """An analysis's arguments, with stand-ins and masked keys turned back into what they stand for.

        A real handle becomes one that nobody has, so that typing it tells nothing.
        """
        if not self.presenting:
            return dict(arguments)
        return {name: self._meant(name, value) for name, value in arguments.items()}

    @property
    def _masks(self) -> bool:
        return self.presenting or self.door is Door.PUBLISHING

    @cached_property
    def _masked_behaviors(self) -> dict[str, str]:
        """A behavior is a value in one table and a heading in the next, and must read the same in both."""
        real = list(self.model.fit.corpus.behaviors) if self.model and self.presenting else []
        shown = self.masker.distinct_texts(real) if real else []
        return {name: new for name, new in zip(real, shown, strict=True) if new != name}

    def _answer(self, value: Any, role: Role, hidden: set[Role]) -> Any:
        """A value within a list has the list's role, and one under a usual name has that name's."""
        if isinstance(value, _PLAIN_TYPES):
            return value
        if isinstance(value, str):
            return self._column(pd.Series([value]), role, hidden).iloc[0] if self._masks else value
        if isinstance(value, pd.DataFrame):
            return self._table(value, hidden)
        if isinstance(value, pd.Series):
            return self._table(value.to_frame(), hidden).iloc[:, 0].rename(value.name)
        if isinstance(value, np.ndarray | pd.Index):
            if value.dtype.kind in "biufmM" or not self._masks:
                return value
            shown = self._answer(value.tolist(), role, hidden)
            return pd.Index(shown) if isinstance(value, pd.Index) else np.array(shown, object)
        if isinstance(value, Filter):
            return self._filter(value)
        if isinstance(value, Mapping):
            keys = self._headings(list(value))
            return dict(zip(keys, self._fields(value, role, hidden).values(), strict=True))
        if isinstance(value, tuple) and hasattr(value, "_asdict"):
            return type(value)(**self._fields(value._asdict(), Role.TEXT, hidden))
        if isinstance(value, list | tuple | set | frozenset):
            return type(value)(self._answer(each, role, hidden) for each in value)
        if is_dataclass(value) and not isinstance(value, type | Fit | Selection):
            parts = {part.name: getattr(value, part.name) for part in fields(value)}
            return replace(value, **self._fields(parts, Role.TEXT, hidden))
        raise TypeError(f"The privacy policy cannot look into a {type(value).__name__}. Return tables.")

    def _fields(self, parts: Mapping[Any, Any], role: Role, hidden: set[Role]) -> dict[Any, Any]:
        shown = {name: self._answer(part, role_of_name(name) or role, hidden) for name, part in parts.items()}
        if {"lat", "lon"} <= parts.keys():
            point = pd.DataFrame({name: np.ravel(parts[name]) for name in ("lat", "lon")}, dtype=float)
            for name, column in self._table(point, hidden).items():
                shown[name] = column.to_numpy().reshape(np.shape(parts[name]))[()]
        return shown

    def _filter(self, chosen: Filter) -> Filter:
        if not self._masks:
            return chosen
        columns = tuple((self._headings([name])[0], (MASK,) * len(values)) for name, values in chosen.columns)
        named = {name: getattr(chosen, name) for name in ("places", "behaviors", "users", "theme")}
        filters = [chosen, self.model.filters if self.model else ()]
        hidden = {Role.PLACE} if self.presenting and Role.AUTHOR in _roles_named(filters) else set()
        return chosen._replace(
            **self._fields(named, Role.TEXT, hidden),
            columns=columns,
            search=chosen.search and self._search(chosen.search),
            exclude=tuple(map(self._filter, chosen.exclude)),
        )

    def _search(self, search: str) -> str:
        """Word by word, as its signs are no part of them. An address or a phone number spans words."""
        shown = _with_each_word(search, self._word_of_a_search)
        return masker_of(None, self.offensive).text(shown)

    def _word_of_a_search(self, word: str) -> str:
        shown = self.masker.words([word.lower()])[0]
        return word if shown == word.lower() else shown

    def _headings(self, names: list[Any]) -> list[Any]:
        """They are mostly our own terms, which an account may be called too."""
        names = [self._masked_behaviors.get(name, name) for name in names]
        return masker_of(None, self.offensive).distinct_texts(names) if self._masks else names

    def _table(self, table: pd.DataFrame, hidden: set[Role]) -> pd.DataFrame:
        if not self._masks:
            return table if self.door is Door.PAGE else _at_centres(table)
        roles = roles_of(table)
        if self.presenting and Role.AUTHOR in roles.values() and Role.AUTHOR not in hidden:
            hidden = hidden | {Role.PLACE}
        shown = _at_centres(table)
        for name, role in roles.items():
            if self.door is Door.PUBLISHING and role in (Role.AUTHOR, Role.UNKNOWN):
                del shown[name]
            elif role is Role.COORDINATE:
                shown[name] = np.nan if Role.PLACE in hidden else shown[name]
            elif role is not Role.PLAIN:
                shown[name] = self._column(table[name], role, hidden)
        if table.index.dtype.kind not in "biufmM":
            levels = table.index.to_frame(index=False)
            levels.attrs = table.attrs
            levels = self._table(levels, hidden).reindex(columns=levels.columns, fill_value=MASK)
            shown.index = levels.set_index(list(levels)).index.set_names(table.index.names)
        return shown.rename(columns=dict(zip(shown, self._headings(list(shown)), strict=True)))

    def _column(self, column: pd.Series, role: Role, hidden: set[Role]) -> pd.Series:
        if role is Role.PLAIN or (role is Role.BEHAVIOR and not self.presenting):
            return column
        if role is Role.BEHAVIOR and self.model:
            return column.astype("str").replace(self._masked_behaviors) if self._masked_behaviors else column
        is_secret = role in (Role.UNKNOWN, Role.COORDINATE) or (role is Role.AUTHOR and not self.presenting)
        if is_secret or role in hidden:
            return pd.Series(MASK, column.index, "str").where(column.notna())
        if column.dtype == object and column.map(pd.api.types.is_list_like).any():
            items = column.reset_index(drop=True).explode().dropna()
            lists = self._column(items, role, hidden).groupby(level=0).agg(list)
            return pd.Series([lists.get(row, []) for row in range(len(column))], column.index, object)
        if column.dtype.kind in "biuf" and role is not Role.AUTHOR:
            return column  # a count, such as of "words"
        codes, values = column.factorize()
        masker = self.masker
        mask = {Role.AUTHOR: masker.authors, Role.TEXT: masker.texts, Role.PLACE: masker.places}
        shown = mask.get(role, masker.words)([*map(str, values.tolist())])
        return pd.Series(pd.array(shown, "str").take(codes, allow_fill=True), column.index)

    def _meant(self, name: str, value: Any) -> Any:
        if isinstance(value, Filter):
            own = {self._filter(each): each for each in (self.model.filters if self.model else ())}
            return own.get(value, Filter(**self.meant(value._asdict())))
        if isinstance(value, Mapping):
            return self.meant(value)
        if type(value) in (list, tuple):
            return type(value)(self._meant(name, each) for each in value)
        if not isinstance(value, str) or not value:
            return value
        if role_of_name(name) is Role.AUTHOR:
            return self.masker.real_author(value)
        if role_of_name(name) is Role.PLACE:
            return self.masker.real_place(value)
        if role_of_name(name) is Role.BEHAVIOR:
            return {shown: real for real, shown in self._masked_behaviors.items()}.get(value, value)
        if role_of_name(name) is Role.WORD or name == "search":
            return _with_each_word(value, self.masker.real_word)
        if name == "theme" and self.model:
            names = [theme.name for theme in self.model.coding.themes]
            return dict(zip(self.masker.texts(names), names, strict=True)).get(value, value)
        return value


def _with_each_word(search: str, change: Callable[[str], str]) -> str:
    return _WORD_OF_A_SEARCH.sub(
        lambda word: word[0] if word[0] in ("OR", "AND") else change(word[0]), search
    )


def _roles_named(value: Any, name: str = "") -> set[Role | None]:
    if isinstance(value, Filter):
        value = value._asdict()
    if isinstance(value, Mapping):
        return set().union(*(_roles_named(part, key) for key, part in value.items()))
    if isinstance(value, list | tuple):
        return set().union(*(_roles_named(part, name) for part in value))
    return {role_of_name(name)} if isinstance(value, str) and value else set()


def _at_centres(table: pd.DataFrame) -> pd.DataFrame:
    """The middle of a place's posts may be somebody's front door. A pair is named `…lat…` and `…lon…`."""
    names = [name for name, role in roles_of(table).items() if role is Role.COORDINATE]
    shown = table.assign(**dict.fromkeys(names, np.nan))
    for lat in names:
        if (lon := lat.replace("lat", "lon")) != lat and lon in names:
            places = table.get(lat.replace("lat", "place"), [None] * len(table))
            points = table[[lat, lon]].to_numpy(float, na_value=np.nan).T.tolist()
            shown[lat], shown[lon] = np.reshape([*map(_centre, places, *points)], (-1, 2)).T
    return shown


def _centre(place: object, lat: float, lon: float) -> tuple[float, float]:
    if not (abs(lat) <= 90 and np.isfinite(lon)):
        return np.nan, np.nan
    has_cell = isinstance(place, str) and is_cell(place)
    return h3.cell_to_latlng(place if has_cell else h3.latlng_to_cell(lat, lon, _RESOLUTION_OF_POINTS))
