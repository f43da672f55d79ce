"""What the page offers to group the posts by."""

from typing import NoReturn

import pandas as pd

from stbtm.comparing.groups import BUILT_IN, ways
from stbtm.ui.frame import missing
from stbtm.ui.open_model import OpenModel
from stbtm.ui.presenting import is_presenting

SOME_GROUPS = 12  # as many as can be read side by side
_SOME_PERIODS = 40


def offered(model: OpenModel) -> pd.DataFrame:
    """`ways()` by their names, less those that make one group. Presenting masks the values of the user's columns."""
    table = model.ask(ways).set_index("by")
    return table[(table["groups"] != 1) & ~((table["kind"] == "column") & is_presenting())]


def grouping_names(ways: pd.DataFrame) -> dict[str, str]:
    def name(by: str, kind: str) -> str:
        if kind == "column":
            return f"Column: {by}"
        way = by.removesuffix(BUILT_IN)
        return "Stretches of time" if way == "phase" else way.capitalize()

    return {by: name(by, kind) for by, kind in zip(ways.index, ways["kind"], strict=True)}


def is_phase(ways: pd.DataFrame, name: str) -> bool:
    return name.removesuffix(BUILT_IN) == "phase" and ways["kind"][name] == "time"


def is_period(ways: pd.DataFrame, name: str) -> bool:
    return ways["kind"][name] == "time" and not is_phase(ways, name)


def names_beside(ways: pd.DataFrame, name: str) -> dict[str, str]:
    """Of the groupings that can be crossed with that one. A day has only one month, and a city one state."""
    kind = ways["kind"][name]
    return grouping_names(ways.drop(index=name) if kind == "column" else ways[ways["kind"] != kind])


def usual_period(ways: pd.DataFrame, most: int = _SOME_PERIODS) -> str | None:
    """The shortest of which there are at most that many."""
    periods = ways[(ways["kind"] == "time") & ways["groups"].between(2, most)]
    return None if periods.empty else str(periods["groups"].idxmax())


def usual_column(ways: pd.DataFrame) -> str | None:
    """The user's column with the fewest groups, such as a party. Names come before numbers."""
    columns = ways[(ways["kind"] == "column") & (ways["groups"] <= SOME_GROUPS)]
    return None if columns.empty else str(columns.sort_values(["numeric", "groups"]).index[0])


def how_to_add_columns(model: OpenModel) -> str:
    if is_presenting():
        return "Your own columns are not offered while “Hide names” is on."
    if model.is_shared:
        return "A shared copy has none of the file's own columns. Open the whole model."
    table = ", or add a column about the authors under “Add a table of authors” on the Data page"
    return f"To compare by a column of your own, fit a file that has it{table * model.has_authors}."


def lacks_columns(model: OpenModel, what: str) -> NoReturn:
    missing(what, how_to_add_columns(model))
