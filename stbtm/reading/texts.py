"""A list or a Series of texts, where a table of posts is expected."""

import os
from typing import Any

import pandas as pd

from stbtm.reading.files import is_named_as_posts


def as_source(given: Any) -> Any:
    """Texts become a table with the one column `text`. Paths and tables stay as they are."""
    if isinstance(given, pd.DataFrame | dict) or not pd.api.types.is_list_like(given):
        return given
    items = list(given)
    if not any(isinstance(item, str) for item in items) or any(
        isinstance(item, os.PathLike) for item in items
    ):
        return items
    # One post may well read "data" or "see notes.csv", and one path may be misspelled.
    first = items[:100]
    if 2 * sum(map(_names_a_file, first)) >= len(first):
        return items
    return pd.DataFrame({"text": pd.Series(items, dtype="str")})


def _names_a_file(item: object) -> bool:
    if not isinstance(item, str) or "://" in item:
        return False
    # pathlib would raise on a long post, or on one that starts with a tilde.
    exists = os.path.exists(os.path.expanduser(item))  # noqa: PTH110, PTH111
    return is_named_as_posts(item) or (exists and bool(item.strip("./~")))
