"""The themes, and the posts that are about each."""

import numpy as np
import pandas as pd

from stbtm.model.selection import Selection
from stbtm.roles import Role, with_roles
from stbtm.themes.checks import corrected_share, population
from stbtm.themes.theme import Theme, theme_of, themes_of


def themes(model: Selection) -> pd.DataFrame:
    """The themes, with their shares of the posts that pass the filter.

    Returns
    -------
    `theme, description, search, posts, share, low, high, taught, checked, note`. `posts` counts those that the
    theme finds, and `taught` its teaching labels. Once it is `checked`, `share` is corrected for its errors.

    Example
    -------
    >>> model.with_theme("Surf", "waves at the beach").themes()
    """
    columns = {"theme": "str", "description": "str", "search": "str", "posts": "int64"}
    columns |= dict.fromkeys(("share", "low", "high"), "float64")
    columns |= {"taught": "int64", "checked": "bool", "note": "str"}
    rows = [
        (
            theme.name,
            theme.description,
            theme.search,
            population(model, theme.name).of(theme.members(model.fit)).sum(),
            *(share := corrected_share(model, theme.name)),
            len(theme.labels) + len(theme.examples),
            not np.isnan(share.low),
            _note(model, theme),
        )
        for theme in themes_of(model)
    ]
    table = pd.DataFrame(rows, columns=list(columns)).astype(columns)
    return with_roles(table, theme=Role.TEXT, description=Role.TEXT, search=Role.TEXT, note=Role.PLAIN)


def theme_posts(model: Selection, name: str) -> pd.DataFrame:
    """How likely each post is to be about a theme.

    Parameters
    ----------
    name
        A theme's name.

    Returns
    -------
    `probability, member`, with a row for each input post, also under a filter.

    Example
    -------
    >>> model.with_theme("Surf", "waves at the beach").theme_posts("Surf")
    """
    theme = theme_of(model, name)
    return pd.DataFrame(
        {"probability": theme.probability(model.fit).astype(np.float64), "member": theme.members(model.fit)}
    )


def _note(model: Selection, theme: Theme) -> str:
    if not model.fit.vectors:
        return "It goes by words alone, as the model was fitted without an encoder."
    if theme.description and not theme.is_understood(model.fit):
        return "Its description goes by words alone, as the model's encoder was not there to read it."
    return ""
