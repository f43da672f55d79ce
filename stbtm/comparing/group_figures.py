"""The figure of two groups, compared topic by topic."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from stbtm.charts.drawing import Drawing, Source, figure
from stbtm.charts.wording import counted, posts_by
from stbtm.model.filters import Filter
from stbtm.model.selection import Selection
from stbtm.topics import comparison
from stbtm.topics.charts import comparison_chart, is_clear

_FEW_AUTHORS = 30


@figure
def compare(
    source: Source,
    first: Mapping[str, Any],
    second: Mapping[str, Any] | None = None,
    seed: int = 0,
    authors: str = "auto",
) -> Drawing:
    """The difference in each topic's share between two groups of posts.

    Parameters
    ----------
    first, second, seed, authors
        As in `Model.compare`. Without a second group, it is all other posts.

    Example
    -------
    >>> model.plot.compare({"behaviors": "reply"})
    """
    table = source.ask(comparison.compare, first, second, seed, authors)
    names = [f"posts {group.describe(source.labels)}" for group in source.ask(_as_filters, first, second)]
    sizes = [
        f"{which.capitalize()}: {name} ({posts_by(table[f'{which}_posts'].sum(), table[f'{which}_authors'][0])})."
        for which, name in zip(("first", "second"), [*names, "all other posts"], strict=False)
    ]
    return Drawing(
        comparison_chart(table),
        table,
        "How two groups of posts differ in their topics",
        " ".join(filter(None, [*sizes, who_was_compared(table), about_intervals(table)])),
        "Share in the first group less share in the second (percentage points)",
    )


def _as_filters(_: Selection, *groups: Mapping[str, Any] | None) -> list[Filter]:
    """So that the policy masks what names a group."""
    return [Filter.of(group) for group in groups if group is not None]


def who_was_compared(table: pd.DataFrame) -> str:
    row = table.iloc[0]
    if row["compared"] == comparison.DIFFERENT_AUTHORS:
        return "Almost nobody wrote in both periods, so this may only show that the authors changed."
    if row["compared"] != comparison.IN_BOTH:
        return ""
    first, second = (
        row[f"{which}_authors"] + row[f"{which}_authors_left_out"] for which in ("first", "second")
    )
    return (
        f"The authors changed much ({first:,} in the first period, {second:,} in the second), so only the "
        f"{row['first_authors']:,} who wrote in both are compared."
    )


def about_intervals(table: pd.DataFrame) -> str:
    fewest = min(table["first_authors"][0], table["second_authors"][0])
    if pd.isna(fewest):
        return "A shared copy does not know who wrote its posts, so it has no intervals."
    if fewest < comparison.LEAST_AUTHORS:
        return f"One group has only {counted(fewest, 'author')}: too few for intervals."
    few = f" With {fewest} authors in a group they may be too narrow." if fewest < _FEW_AUTHORS else ""
    return (
        f"Lines are 95% intervals from resampling authors.{few} A filled dot marks a difference that is unlikely "
        f"to be chance: {is_clear(table).sum()} of {len(table)}. About 1 in 20 would be marked by chance."
    )
