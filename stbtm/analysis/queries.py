"""What users hand to `locate` → a table of posts."""

import os
import re
from typing import Any

import pandas as pd

from stbtm.errors import InputError
from stbtm.model.fitted import Fitted
from stbtm.reading import BEHAVIORS
from stbtm.reading.every_row import posts_by_row

_CLOCK = re.compile(r":|\dT\d|\S{8} \d")


def as_queries(model: Fitted, text: Any, user: str | None, behavior: str | None, time: Any) -> pd.DataFrame:
    """A string is a text and a Path is a file. `user`, `behavior` and `time`, where given, hold for every post."""
    if not isinstance(text, pd.DataFrame | os.PathLike):
        text = pd.DataFrame({"text": pd.array([text] if isinstance(text, str) else list(text), "str")})
    posts = posts_by_row(text)
    if user is not None:
        posts["user"] = as_handle(user)
    if behavior is not None:
        known = dict.fromkeys([*model.corpus.behaviors, *BEHAVIORS])
        if behavior.lower() not in known:
            raise InputError(f"There is no behavior {behavior!r}. Use one of: {', '.join(known)}.")
        posts["behavior"] = behavior.lower()
    if time is not None:
        posts["date_only"] = date_only = not _CLOCK.search(str(time))
        posts["time"] = moment(time, "UTC" if date_only else model.corpus.periods.timezone)
    return posts


def as_handle(user: str) -> str:
    """A typed account, as the posts table spells it."""
    return str(user).strip().removeprefix("@").lower()


def moment(time: Any, timezone: str) -> pd.Timestamp:
    """A time given by a user, in UTC. One without a zone is on the model's clock."""
    try:
        parsed = pd.to_datetime(time, format="ISO8601")
    except (ValueError, TypeError) as error:
        raise InputError(
            f"The time {time!r} cannot be read. Write it as 2024-03-31 or 2024-03-31 18:30."
        ) from error
    if parsed.tzinfo is None:
        parsed = parsed.tz_localize(timezone, ambiguous=True, nonexistent="shift_forward")
    return parsed.tz_convert("UTC").as_unit("us")
