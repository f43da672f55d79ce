"""What the columns of a table hold. The privacy policy goes by these roles, and by nothing else."""

from enum import Enum, auto

import pandas as pd
from pandas.api.types import is_bool_dtype, is_datetime64_any_dtype, is_numeric_dtype


class Role(Enum):
    AUTHOR = auto()  # a handle
    TEXT = auto()  # a post, or a sentence that may quote anything
    WORD = auto()  # a word of the posts, a phrase, or a list of them
    LABEL = auto()  # a topic's
    PLACE = auto()  # its id or its name
    COORDINATE = auto()
    BEHAVIOR = auto()  # one of ours, or a name of the user's own
    PLAIN = auto()  # a count, a share, a time, or one of our own terms
    UNKNOWN = auto()  # such as a column of the user's own


# A name means one thing in every table.
_USUAL = {
    "user": Role.AUTHOR,
    "text": Role.TEXT,
    **dict.fromkeys(("word", "words", "phrase", "topical"), Role.WORD),
    "label": Role.LABEL,
    **dict.fromkeys(("place", "name"), Role.PLACE),
    **dict.fromkeys(("lat", "lon"), Role.COORDINATE),
    "behavior": Role.BEHAVIOR,
    **dict.fromkeys(("kind", "time"), Role.PLAIN),
    "id": Role.UNKNOWN,
}

_PLURALS = {"users": Role.AUTHOR, "places": Role.PLACE, "behaviors": Role.BEHAVIOR}


def role_of_name(name: object) -> Role | None:
    """For a parameter, or a field of an answer."""
    return (_USUAL | _PLURALS).get(str(name))


def with_roles(table: pd.DataFrame, /, **roles: Role) -> pd.DataFrame:
    """Declares the columns that are not numbers or times, and do not have one of the usual names."""
    declared = table.copy(deep=False)
    declared.attrs = {
        "roles": table.attrs.get("roles", {}) | {name: role.name for name, role in roles.items()}
    }
    return declared


def roles_of(table: pd.DataFrame) -> dict[str, Role]:
    known = _USUAL | {name: Role[role] for name, role in table.attrs.get("roles", {}).items()}
    return {
        name: known.get(name, Role.PLAIN if _is_measure(dtype) else Role.UNKNOWN)
        for name, dtype in zip(table.columns, table.dtypes, strict=True)
    }


def _is_measure(dtype: object) -> bool:
    return is_numeric_dtype(dtype) or is_bool_dtype(dtype) or is_datetime64_any_dtype(dtype)  # type: ignore[arg-type]
