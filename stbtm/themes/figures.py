"""The figure of the themes. The figures of one topic take a theme's name too."""

import pandas as pd

from stbtm.charts.captions import sample_size
from stbtm.charts.drawing import Drawing, Source, figure
from stbtm.errors import InputError, advice
from stbtm.model.selection import Selection
from stbtm.roles import Role, with_roles
from stbtm.themes import tables
from stbtm.themes.charts import theme_id, theme_overview
from stbtm.themes.theme import themes_of

_MAKE_ONE = advice(
    "Make one with with_theme().",
    command="Make one with stbtm theme add.",
    page="Make one on the Themes page.",
)


@figure
def themes(source: Source, marked: int | None = None) -> Drawing:
    """How many posts each theme holds.

    Parameters
    ----------
    marked
        The row in `themes()` of a theme to pick out.

    Example
    -------
    >>> model.with_theme("Surf", "waves at the beach").plot.themes()
    """
    if (table := source.ask(tables.themes)).empty:
        raise InputError(f"This model has no themes. {_MAKE_ONE}")
    note = (
        "A post may be in several themes. A corrected share allows for the errors found in a labelled random "
        f"sample. {sample_size(source)}"
    )
    chart = theme_overview(table, marked, source.ask(_ids)["key"])
    return Drawing(chart, table, "How many posts each theme holds", note, "Posts")


def _ids(model: Selection) -> pd.DataFrame:
    return with_roles(
        pd.DataFrame({"key": [theme_id(theme.name) for theme in themes_of(model)]}), key=Role.PLAIN
    )
