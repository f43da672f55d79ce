"""Which chart fits a table of shares or means, and which of its topics and groups find room in it.

A table has two or three dimensions: the topics (0), and its groupings (1 and 2). One runs across the chart, as its
x axis or its kinds of dot. The others together make its lines or rows.
"""

from collections.abc import Sequence
from enum import Enum
from math import prod
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stbtm.comparing.groups import Cuts, Groups, built_in, named_places
from stbtm.comparing.share_charts import SYMBOLS
from stbtm.comparing.shares import tabulate_means, tabulate_shares
from stbtm.errors import InputError
from stbtm.model.selection import Selection
from stbtm.model.settings import check_choice
from stbtm.themes.theme import theme_of

LEAST_POSTS, LEAST_AUTHORS = 30, 5  # of a value that is drawn
_MOST_LINES, _MOST_ROWS, _MOST_COLUMNS, _LEAST_ON_A_MAP = 6, 55, 16, 5
_MANY_STEPS, _FEW_LINES = 30, 3  # lines of many steps tangle, so fewer are picked


class Chart(Enum):
    LINES = "lines"
    DOTS = "dots"
    HEAT_MAP = "heatmap"
    MAP = "map"


class Pick(Enum):
    CHANGE = "change over time"
    DIFFERENCE = "differences between the groups"


CHARTS = ("auto", *(chart.value for chart in Chart))


class Plan(NamedTuple):
    """All that a figure needs, in a form that passes the privacy policy."""

    chart: Chart
    table: pd.DataFrame  # of the topics and groups that are drawn
    cells: (
        pd.DataFrame
    )  # for each row: `weight`, `is_drawn`, and its position in each dimension, as "0" to "2"
    across: int | None
    headings: dict[str, int]  # how many groups each grouping has if some found no room, or else 0
    are_own: list[bool]  # whether each is a column of the user's own
    column: dict[str, None]  # the heading of the means; the policy masks headings only as keys
    subjects: int  # drawn or not
    picked: Pick | None  # by what, where none was asked for
    topics: list[int]  # those drawn, with -1 for a theme
    posts: int
    authors: float
    least: tuple[int, int] | None  # posts and authors, if a value is left out for having fewer
    places: pd.DataFrame | None  # of a map, by position


def plan(
    model: Selection, column: str | None, by: Sequence[str], of: Any, cuts: Cuts, chart: str = "auto"
) -> Plan:
    """Of shares, or of a column's means."""
    check_choice("chart", chart, CHARTS)
    table, groupings, posts = (
        tabulate_shares(model, by, of, cuts)
        if column is None
        else tabulate_means(model, column, by, of, cuts)
    )
    shape = (table["topic"].nunique(), *(len(each.values) for each in groupings))
    weight, value = (
        table[name].to_numpy().reshape(shape)
        for name in (("posts", "mean") if column else ("total", "share"))
    )
    if not weight.any():
        raise InputError("No post is left to draw. Widen the filter, or choose other groups.")
    authors = table["authors"].to_numpy(float).reshape(shape)
    ways = [built_in(model, name) for name in by]
    least = LEAST_POSTS, LEAST_AUTHORS
    if weight[_reaches(weight, authors, least)].sum() < weight.sum() / 2:
        # Small data is all there is to see. But a figure may be published, and a small place may be one person's.
        least = 1, LEAST_AUTHORS if {"place", "city"} & set(ways) else 1
    if not (is_drawn := _reaches(weight, authors, least)).any():
        raise InputError(f"No group has {LEAST_AUTHORS} authors, so none is drawn. Choose larger regions.")
    drawn_weight, value = weight * is_drawn, np.nan_to_num(value)
    totals = [_sums(drawn_weight, dimension) for dimension in range(len(shape))]
    sizes = [int(np.count_nonzero(total)) for total in totals]

    fitting = _fitting(groupings, ways, sizes, of is None, model.has_coordinates)
    kind = fitting if chart == "auto" else Chart(chart)
    if of is None and (len(by) == 2 or kind is Chart.MAP):
        sizes[0] = 1
    across = _across(kind, groupings, sizes, model.has_coordinates)

    is_timed = bool(across and groupings[across - 1].kind == "time")
    if of is None and kind is Chart.LINES and across and sizes[across] > _MANY_STEPS:
        sizes[0] = min(sizes[0], _FEW_LINES)
    interest = -np.arange(shape[0])
    if of is None:
        # By authors where they are known, so that one busy account does not pick the topic.
        voices = np.where(np.isnan(authors), weight, authors) * is_drawn
        others = tuple(axis for axis in range(1, len(shape)) if axis != across) if is_timed else ()
        together = voices.sum(axis=others)
        interest = _variation(
            together, (voices * value).sum(axis=others) / np.maximum(together, 1), not column
        )
    kept = []
    for dimension, room in enumerate(_room(kind, groupings, sizes, across)):
        total = totals[dimension]
        order = np.argsort(-(total if dimension else interest), kind="stable")
        positions = np.sort(order[total[order] > 0][:room])
        grouping = groupings[dimension - 1] if dimension else None
        if grouping and grouping.is_ordered and dimension == across and kind is not Chart.DOTS:
            positions = np.arange(positions[0], positions[-1] + 1)  # gaps stay gaps
        kept.append(positions)
    within = np.ix_(*kept)
    for dimension, positions in enumerate(kept):
        keeps_order = groupings[dimension - 1].is_ordered if dimension else of is not None
        if not keeps_order and dimension != across and kind is not Chart.LINES:
            level = _sums((drawn_weight * value)[within], dimension)
            level /= np.maximum(_sums(drawn_weight[within], dimension), 1)
            kept[dimension] = positions[np.argsort(-level, kind="stable")]

    rows = np.arange(len(table)).reshape(shape)[np.ix_(*kept)]
    cells = pd.DataFrame({str(axis): each.ravel() for axis, each in enumerate(np.indices(rows.shape))})
    cells = cells.assign(weight=weight.ravel()[rows.ravel()], is_drawn=is_drawn.ravel()[rows.ravel()])
    shown = table.iloc[rows.ravel()].reset_index(drop=True)
    subjects = shown["topic"].drop_duplicates().tolist()
    places = None
    if kind is Chart.MAP:
        places = named_places(model, str(ways[0])).table[["place", "name", "lat", "lon"]]
        places = places.iloc[pd.Index(places["name"]).get_indexer(groupings[0].values[kept[1]])]

    # n is of the groups that are drawn, and for means also of the topics.
    used = np.ones(len(posts), bool)
    for grouping, positions in zip(groupings, kept[1:], strict=True):
        used &= np.isin(grouping.codes, positions)
    themes, ids = ([each for each in subjects if isinstance(each, str) == named] for named in (True, False))
    if column:
        members = [posts.of(theme_of(model, name).members(model.fit)) for name in themes]
        used &= np.logical_or.reduce([np.isin(posts.topic, ids) & posts.has_topic, *members])
    return Plan(
        kind,
        shown,
        cells,
        across,
        {name: shape[axis] * (len(kept[axis]) < sizes[axis]) for axis, name in enumerate(by, 1)},
        [way is None for way in ways],
        dict.fromkeys([column] if column else []),
        shape[0],
        None if of is not None or not by else Pick.CHANGE if is_timed else Pick.DIFFERENCE,
        [-1 if isinstance(each, str) else each for each in subjects],
        int(used.sum()),
        np.nan if model.is_shared or not model.has_authors else len(pd.unique(posts.author_group[used])),
        least if ((weight > 0) & ~is_drawn)[kept[0]].any() else None,
        places,
    )


def _reaches(posts: np.ndarray, authors: np.ndarray, least: tuple[int, int]) -> np.ndarray:
    """A shared copy knows no authors, and its places are pooled already."""
    return (posts >= least[0]) & ~(authors < least[1])


def _sums(values: np.ndarray, dimension: int) -> np.ndarray:
    return np.moveaxis(values, dimension, 0).reshape(values.shape[dimension], -1).sum(axis=1)


def _variation(weight: np.ndarray, value: np.ndarray, is_share: bool) -> np.ndarray:
    """How much each topic differs between the groups. For shares it is χ², so that a small topic can lead."""
    weight, value = weight.reshape(len(weight), -1), value.reshape(len(weight), -1)
    overall = (weight * value).sum(axis=1) / np.maximum(weight.sum(axis=1), 1)
    squares = (weight * (value - overall[:, None]) ** 2).sum(axis=1)
    return squares / np.maximum(overall * (1 - overall), 1e-12) if is_share else squares


def _fitting(
    groupings: list[Groups], ways: list[str | None], sizes: list[int], is_free: bool, has_coordinates: bool
) -> Chart:
    """`is_free` says that no topic was asked for, so that some may be picked."""
    subjects, *groups = [1, *sizes[1:]] if is_free and len(ways) == 2 else sizes
    times = [axis for axis, each in enumerate(groupings) if each.kind == "time" and groups[axis] > 1]
    if times:
        lines = subjects * prod(groups) // groups[times[0]]
        if lines <= _MOST_LINES or (is_free and len(ways) == 1 and groups[0] > len(SYMBOLS)):
            return Chart.LINES
    if (
        ways in (["state"], ["country"])
        and subjects == 1
        and groups[0] >= _LEAST_ON_A_MAP
        and has_coordinates
    ):
        return Chart.MAP
    varying = [size for size in (subjects, *groups) if size > 1]
    if len(varying) < 2 or (min(varying) <= len(SYMBOLS) and prod(varying) <= 2 * _MOST_ROWS):
        return Chart.DOTS
    return Chart.HEAT_MAP


def _across(chart: Chart, groupings: list[Groups], sizes: list[int], has_coordinates: bool) -> int | None:
    dimensions = range(1, len(sizes))
    if chart is Chart.MAP:
        if [each.kind for each in groupings] != ["region"] or sizes[0] > 1:
            raise InputError("A map shows one topic or theme, by place, city, state or country alone.")
        if not has_coordinates:
            raise InputError("These places have no coordinates, so they make no map. Choose dots.")
        return None
    if chart is Chart.DOTS:
        few = [axis for axis in (*dimensions, 0) if 1 < sizes[axis] <= len(SYMBOLS)]
        return few[0] if few and sum(size > 1 for size in sizes) > 1 else None
    ordered = [axis for axis in dimensions if groupings[axis - 1].is_ordered]
    if ordered:
        return max(ordered, key=lambda axis: (groupings[axis - 1].kind == "time", sizes[axis]))
    if chart is Chart.LINES:
        raise InputError("Lines need groups of time or of numbers. Choose dots or a heat map.")
    if not groupings:
        raise InputError("A heat map needs a grouping. Add one, or choose dots.")
    # Rows have more room for names, and topics' names are long.
    return 0 if len(groupings) == 1 and sizes[0] <= len(SYMBOLS) else min(dimensions, key=sizes.__getitem__)


def _room(chart: Chart, groupings: list[Groups], sizes: list[int], across: int | None) -> list[int]:
    """How many of each dimension are drawn."""
    room = list(sizes)
    if chart is Chart.MAP:
        return room
    if across and not groupings[across - 1].is_ordered:
        room[across] = min(room[across], _MOST_COLUMNS)
    down = [axis for axis in range(len(sizes)) if axis != across]
    while prod(room[axis] for axis in down) > (_MOST_LINES if chart is Chart.LINES else _MOST_ROWS):
        room[max(down, key=room.__getitem__)] -= 1
    return room
