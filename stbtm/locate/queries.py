"""What users hand to `locate` → a table of posts."""

import os
import re
from typing import Any

import pandas as pd

from stbtm.corpus.corpus import as_handle
from stbtm.corpus.periods import moment
from stbtm.errors import InputError
from stbtm.model.selection import Selection
from stbtm.reading import BEHAVIORS
from stbtm.reading.every_row import posts_by_row

_CLOCK = re.compile(r":|\dT\d|\S{8} \d")


def as_queries(
    model: Selection, text: Any, user: str | None, behavior: str | None, time: Any
) -> pd.DataFrame:
    """A string is a text and a Path is a file. `user`, `behavior` and `time`, where given, hold for every post."""
    if not isinstance(text, pd.DataFrame | os.PathLike):
        text = pd.DataFrame({"text": pd.array([text] if isinstance(text, str) else list(text), "str")})
    posts = posts_by_row(text)
    if user is not None:
        posts["user"] = as_handle(user)
    if behavior is not None:
        known = dict.fromkeys([*model.fit.corpus.behaviors, *BEHAVIORS])
        if behavior.lower() not in known:
            raise InputError(f"There is no behavior {behavior!r}. Use one of: {', '.join(known)}.")
        posts["behavior"] = behavior.lower()
    if time is not None:
        posts["date_only"] = date_only = not _CLOCK.search(str(time))
        posts["time"] = moment(time, "UTC" if date_only else model.fit.corpus.periods.timezone)
    return posts
