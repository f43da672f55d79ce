"""From the names of variables to the columns of a regression, and to the terms that are reported."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from stbtm.charts.wording import period_name
from stbtm.comparing.groups import BUILT_IN, Cuts, built_in, group_by
from stbtm.corpus.grouping import number_keys
from stbtm.errors import InputError
from stbtm.model.filters import own_column, own_columns, own_numbers
from stbtm.model.posts import Posts
from stbtm.model.selection import Selection
from stbtm.roles import Role

_MOST_TERMS, _MOST_COLUMNS, _MOST_ENTRIES = 400, 600, 60_000_000
_MOST_NAMED = 8


class Variable(NamedTuple):
    name: str
    codes: np.ndarray  # positions in `values`, or -1; for each post, or each cell
    values: pd.Index
    is_number: bool
    is_ordered: bool
    role: Role

    @classmethod
    def of(cls, model: Selection, posts: Posts, name: str, as_categories: bool, cuts: Cuts) -> "Variable":
        numbers = None if built_in(model, name) else own_numbers(model.fit, name)
        if numbers is None:
            groups = group_by(model, name, cuts, posts)
            return cls(name, groups.codes, groups.values, False, groups.is_ordered, groups.role)
        if as_categories:
            column = own_column(model.fit, name)
            return cls(name, posts.of(column.codes), column.categories, False, False, Role.UNKNOWN)
        codes, values = pd.factorize(posts.of(numbers))
        return cls(name, codes, pd.Index(values), True, True, Role.TEXT)

    def at(self, posts: np.ndarray) -> "Variable":
        """For those posts, with only the values that they have."""
        present, codes = number_keys(self.codes[posts])
        return self._replace(codes=codes, values=self.values[present])

    @property
    def is_time(self) -> bool:
        return isinstance(self.values, pd.DatetimeIndex)

    @property
    def width(self) -> int:
        return 2 if self.is_number else len(self.values)

    def names(self) -> list[str]:
        if not self.is_time:
            return [str(value) for value in self.values]
        unit = self.name.removesuffix(BUILT_IN)
        return [str(time.year) if unit == "year" else period_name(time, unit) for time in self.values]

    def columns(self, posts: np.ndarray) -> np.ndarray:
        """Cells by `width`: a column for each category, or 1 and the number less its mean over the posts."""
        if not self.is_number:
            return self.codes[:, None] == np.arange(self.width)
        numbers = self.values.to_numpy()[self.codes]
        return np.column_stack([np.ones(len(numbers)), numbers - np.average(numbers, weights=posts)])

    def position(self, value: object) -> int:
        """Of a category, by its name or, for a period, its start."""
        spellings = [self.names(), [str(each) for each in self.values]]
        if self.is_time:
            spellings += [self.values.strftime(form).tolist() for form in ("%Y-%m-%d", "%Y-%m")]
        for names in spellings:
            if names.count(str(value)) == 1:
                return names.index(str(value))
        some = ", ".join(map(repr, self.names()[:_MOST_NAMED])) + (" and more" * (self.width > _MOST_NAMED))
        raise InputError(
            f"No compared post has {value!r} as its {self.name}. Choose a reference from {some}."
        )


class Term(NamedTuple):
    """A coefficient to report. Its sides are masks of the cells that it compares; a slope has one side."""

    group: str
    reference: str | None
    within: str | pd.Timestamp | None
    sides: tuple[np.ndarray, ...]

    @property
    def cells(self) -> np.ndarray:
        return np.logical_or.reduce(self.sides)


def named(model: Selection, text: object) -> tuple[str, ...]:
    """The one or two variables of "party" or "party*month". Nothing is evaluated."""
    if not isinstance(text, str) or not text.strip():
        raise InputError(f'{text!r} names no variable. Give a name such as "party", or two as "party*month".')
    names = (text,) if text in own_columns(model.fit) else tuple(name.strip() for name in text.split("*"))
    if len(set(names)) < len(names) or len(names) > 2:
        raise InputError(f'{text!r} is no interaction. Give two different variables, as in "party*month".')
    return names


def cells_of(variables: Sequence[Variable]) -> tuple[np.ndarray, list[Variable]]:
    """Each post's cell, and the variables with a code for each cell."""
    cell = variables[0].codes
    for variable in variables[1:]:
        cell = number_keys(cell.astype(np.int64) * len(variable.values) + variable.codes)[1]
    a_post = np.zeros(cell.max() + 1, np.int64)
    a_post[cell] = np.arange(len(cell))
    return cell, [variable._replace(codes=variable.codes[a_post]) for variable in variables]


def design_of(
    asked: Sequence[Variable], controls: Sequence[Sequence[Variable]], reference: int, posts: np.ndarray
) -> np.ndarray:
    """Cells by columns, the terms first. The first variable is nested in the second, so each term is a gap."""
    first, *second = asked
    terms = (first.width - 1) * (second[0].width if second else 1)
    others = [second, *controls]
    width = terms + sum(int(np.prod([variable.width for variable in each])) for each in others)
    if terms > _MOST_TERMS or width > _MOST_COLUMNS or width * len(posts) > _MOST_ENTRIES:
        widest = max(
            (each for part in (asked, *controls) for each in part), key=lambda each: len(each.values)
        )
        raise InputError(
            f"There are too many combinations to fit: {widest.name} has {len(widest.values):,} different values. "
            "Use wider groups, such as months for days, round a number, or filter the posts."
        )
    ones = np.ones((len(posts), 1))
    blocks = []
    for variables in others:
        blocks.append(ones)
        for variable in variables:
            blocks[-1] = _crossed(blocks[-1], variable.columns(posts))
    return np.hstack([_crossed(np.delete(first.columns(posts), reference, axis=1), blocks[0]), *blocks])


def terms_of(asked: Sequence[Variable], reference: int, posts: np.ndarray) -> list[Term]:
    """In the order of the design's columns."""
    first, everywhere = asked[0], np.ones(len(posts), bool)
    if first.is_number:
        gaps = [Term(f"each 1 more of {first.name}", None, None, (everywhere,))]
    else:
        names, is_reference = first.names(), first.codes == reference
        gaps = [
            Term(name, names[reference], None, (first.codes == code, is_reference))
            for code, name in enumerate(names)
            if code != reference
        ]
    if len(asked) == 1:
        return gaps
    second = asked[1]
    if second.is_number:
        levels = [
            (f"{said} {second.name}", everywhere) for said in ("at the mean", "change for each 1 more of")
        ]
    else:
        values = second.values if second.is_time else second.names()
        levels = [(value, second.codes == code) for code, value in enumerate(values)]
    return [
        gap._replace(within=level, sides=tuple(side & cells for side in gap.sides))
        for gap in gaps
        for level, cells in levels
    ]


def term_names(table: pd.DataFrame, within: pd.Series | None = None) -> pd.Series:
    """Such as "R vs D, Feb 2022", of a table's `group` and `reference` and the names of its levels."""
    gaps = table["group"] + (" vs " + table["reference"]).fillna("")
    return gaps if within is None else gaps + ", " + within


def _crossed(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return (left[:, :, None] * right[:, None, :]).reshape(len(left), -1)
