"""What the report's figures are drawn from: answers without single authors, small places and small groups.

The policy masks values and changes no count. A figure may divide the posts finely, so here rows are left out too.
"""

import inspect
from collections.abc import Callable, Iterator, Mapping
from itertools import chain
from typing import Any, Self

import numpy as np
import pandas as pd

from stbtm.comparing.groups import group_by
from stbtm.comparing.share_plans import Plan
from stbtm.corpus.regions import LEVELS
from stbtm.errors import InputError
from stbtm.model.cache import cached
from stbtm.model.filters import Filter, own_columns
from stbtm.model.posts import Posts
from stbtm.model.regions import places_at
from stbtm.model.selection import Selection
from stbtm.privacy.answers import Answer, Answers
from stbtm.privacy.masker import MASK
from stbtm.privacy.policy import Policy
from stbtm.privacy.words import LEAST_AUTHORS
from stbtm.publishing.sharing import has_private_name, public_places
from stbtm.roles import Role, roles_of, with_roles

SINGLE_AUTHORS = "This figure is about single authors, and a report shows none. Download it instead."
SINGLE_POSTS = "This figure quotes posts, by which their authors could be found. Download it instead."


class FigureSource(Answers):
    pools = False  # whether an analysis that can is given the pooled places

    def __init__(self, model: Selection, policy: Policy) -> None:
        super().__init__(model, policy)
        self._left_out: list[bool] = []

    @classmethod
    def of(cls, model: Selection, offensive: bool = False, pools: bool = False) -> Self:
        source = cls(model, _FigurePolicy.for_publishing(model, offensive))
        source.pools = pools
        return source

    @property
    def has_left_out(self) -> bool:
        """Whether any answer so far has lost rows."""
        return any(self._left_out)

    def as_topic(self, theme: str) -> Self:
        shown = super().as_topic(theme)
        shown._left_out = self._left_out
        return shown

    def ask(self, analysis: Callable[..., Answer], *args: Any, **kwargs: Any) -> Answer:
        """Not kept in the cache, which is for answers with all their rows."""
        call = inspect.signature(analysis).bind(self._model, *args, **kwargs)
        asked = {name: value for name, value in call.arguments.items() if value is not self._model}
        if self.pools and "grouping" in call.signature.parameters:
            call.arguments["grouping"] = public_places(self._model)
        return self._policy.redact(self._screened(analysis(*call.args, **call.kwargs), asked), asked)

    def _screened(self, answer: Any, asked: Mapping[str, Any]) -> Any:
        if isinstance(answer, pd.DataFrame):
            return self._table(answer, asked)
        if isinstance(answer, Plan):
            return self._plan(answer, asked)
        if isinstance(answer, tuple) and hasattr(answer, "_asdict"):
            return type(answer)(*(self._screened(part, asked) for part in answer))
        if type(answer) in (list, tuple):
            return type(answer)(self._screened(part, asked) for part in answer)
        if isinstance(answer, dict):
            return {name: self._screened(part, asked) for name, part in answer.items()}
        return answer

    def _table(self, table: pd.DataFrame, asked: Mapping[str, Any]) -> pd.DataFrame:
        table, is_public, is_large = self._judged(table, asked)
        is_kept = is_public & is_large
        if "total" in table and not is_large.all():  # shares, whose lines need their gaps
            table, is_kept = _blanked(table, is_large), is_public
        return table if is_kept.all() else table[is_kept].reset_index(drop=True)

    def _plan(self, plan: Plan, asked: Mapping[str, Any]) -> Plan:
        """Its rows must stay a grid. So a small group goes whole, and a small cell of large ones is left blank."""
        table, is_public, is_large = self._judged(plan.table, asked)
        table = _blanked(table, is_large)
        cells = plan.cells.assign(is_drawn=plan.cells["is_drawn"] & is_large)[is_public].reset_index(
            drop=True
        )
        places = plan.places if plan.places is None else plan.places.iloc[cells["1"].unique()]
        cells = cells.assign(**{axis: cells[axis].factorize()[0] for axis in ("1", "2") if axis in cells})
        return plan._replace(table=table[is_public].reset_index(drop=True), cells=cells, places=places)

    def _judged(
        self, table: pd.DataFrame, asked: Mapping[str, Any]
    ) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
        """The table with its groups by name; whether each row's may be named; and whether it has enough authors."""
        model, roles = self._model, roles_of(table)
        if Role.AUTHOR in roles.values():
            raise InputError(SINGLE_AUTHORS)
        if roles.get("text") is Role.TEXT:
            raise InputError(SINGLE_POSTS)
        if roles.get("where") is Role.PLACE:  # a burst stays, without its place
            table = table.assign(where=table["where"].where(self._is_public(table["where"])))
        places = [name for name, role in roles.items() if role is Role.PLACE and name != "where"]
        columns = [name for name in _named(asked) if name in own_columns(model.fit)]
        groups = [name for name, role in roles.items() if role is Role.UNKNOWN and columns and name != "id"]

        is_public, is_large = np.ones((2, len(table)), bool)
        for name in places:
            is_public &= self._is_public(table[name])
        rare = {column: _rare_values(model, column) for column in columns if groups}
        for name in groups:
            is_public &= ~table[name].astype("str").isin(rare.get(name, [*chain(*rare.values())])).to_numpy()
        if (places or groups or "mean" in table) and not model.is_shared:
            if (size := "authors" if "authors" in table else "posts") in table:
                is_large &= ~table[size].between(1, LEAST_AUTHORS - 1).to_numpy()
            if "p" in table:  # an effect has none where a side has too few authors
                is_large &= table["p"].notna().to_numpy()
        if len(table) and not (is_public & is_large).any():
            raise InputError(
                f"Every place or group of this figure has under {LEAST_AUTHORS} authors, and a report shows none "
                "so small. Choose larger ones."
            )
        self._left_out.append(not (is_public & is_large).all())
        shown = table.assign(**{name: self._masked(table[name]) for name in groups})
        return with_roles(shown, **dict.fromkeys(groups, Role.PLAIN)), is_public, is_large

    def _masked(self, column: pd.Series) -> pd.Series:
        values = column.dropna().unique().tolist()
        return column.map(dict(zip(values, self._policy.masker.distinct_texts(values), strict=True)))

    def _is_public(self, names: pd.Series) -> np.ndarray:
        """Of places by their ids or names, at any level."""
        is_public = names.isna().to_numpy()
        for level in (None, *LEVELS):
            if not is_public.all():
                is_public = is_public | names.isin(_public_names(self._model, level)).to_numpy()
        return is_public


class _FigurePolicy(Policy):
    def _filter(self, chosen: Filter) -> Filter:
        """It names the places, and the values of own columns, that enough authors share."""
        assert self.model
        whole, shown = self.model.unfiltered(), super()._filter(chosen)

        def if_shared(value: str, part: Filter) -> str:
            return self.masker.text(value) if is_publishable(whole.filtered(part)) else MASK

        columns = tuple(
            (heading, tuple(if_shared(value, Filter(columns=((name, (value,)),))) for value in values))
            for (heading, _), (name, values) in zip(shown.columns, chosen.columns, strict=True)
        )
        places = tuple(
            name if is_public_place(whole, real) else MASK
            for name, real in zip(shown.places, chosen.places, strict=True)
        )
        return shown._replace(columns=columns, places=places)


def is_publishable(model: Selection) -> bool:
    """Whether its posts are by enough authors. A shared copy's have passed already."""
    return model.is_shared or len(pd.unique(_authors(model, model.posts))) >= LEAST_AUTHORS


def is_public_place(model: Selection, name: str) -> bool:
    """For a name as a filter takes it."""
    table = model.fit.corpus.places.table
    if table.loc[has_private_name(model), ["place", "name"]].eq(name).any(axis=None):
        return False
    authors = model.filtered(Filter(places=(name,))).posts.author
    return model.is_shared or len(pd.unique(authors)) >= LEAST_AUTHORS


def _blanked(table: pd.DataFrame, is_large: np.ndarray) -> pd.DataFrame:
    measures = table.columns.intersection(["posts", "total", "authors", "share", "mean", "low", "high"])
    return table.assign(**{name: table[name].where(is_large) for name in measures})


def _authors(model: Selection, posts: Posts) -> np.ndarray:
    """As for words: all unsigned posts count as one, but a file without authors counts its different texts."""
    return posts.author if model.has_authors else posts.author_group


def _authors_of_groups(codes: np.ndarray, authors: np.ndarray, groups: int) -> np.ndarray:
    return pd.Series(authors).groupby(codes).nunique().reindex(range(groups), fill_value=0).to_numpy()


def _rare_values(model: Selection, column: str) -> list[str]:
    groups = group_by(model, column, posts=model.posts)
    authors = _authors_of_groups(groups.codes, _authors(model, model.posts), len(groups.values))
    return groups.values[authors < LEAST_AUTHORS].astype("str").tolist()


@cached
def _public_names(model: Selection, level: str | None) -> list[str]:
    if level is None:
        table = public_places(model).table
    else:
        places, posts = places_at(model.fit, level), model.counted
        authors = _authors_of_groups(posts.of(places.of_post), posts.author, len(places.table))
        table = places.table[(authors >= LEAST_AUTHORS) | model.is_shared]
    return [*table["place"], *table["name"]]


def _named(asked: Mapping[str, Any]) -> Iterator[str]:
    """What an analysis groups the posts by. An effect may be of two things: "party*month"."""
    for value in (asked.get("by"), asked.get("of")):
        for text in value if isinstance(value, list | tuple) else [value]:
            if isinstance(text, str):
                yield from {text, *map(str.strip, text.split("*"))}
