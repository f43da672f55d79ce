"""Masks texts, columns and tables."""

import re
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from stbtm.masking.patterns import ADDRESS, BARE_HANDLE, EMAIL, HANDLE, LINK, offensive

MASK = "•••"
_STAND_IN, _STRANGER = "user", "someone"


def stand_ins(numbers: np.ndarray) -> pd.Index:
    """For accounts, by their ids."""
    return _STAND_IN + pd.Index(pc.cast(pa.array(numbers + 1), pa.string()).to_pandas(), dtype="str")


def is_stand_in(name: str) -> bool:
    return re.fullmatch(rf"{_STAND_IN}\d+", name) is not None


@cache
def _compiled(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


class Masker:
    """Each of `handles` gets a stand-in of its own, and any other account is "someone"."""

    def __init__(self, handles: pd.Index | None = None) -> None:
        self.handles = pd.Index([], dtype="str") if handles is None else handles

    def text(self, text: str) -> str:
        text = _compiled(LINK).sub(f"http://{MASK}", text)  # a link leads to its author
        text = _compiled(EMAIL).sub("[e-mail]", text)
        text = _compiled(ADDRESS).sub("[address]", text)
        text = _compiled(HANDLE, BARE_HANDLE).sub(self._account, text)
        return _compiled(offensive()).sub(lambda found: _initial(found[0]) + MASK, text)

    def texts(self, texts: pd.Series) -> pd.Series:
        """Arrow picks out the few that can change, so a whole vocabulary is quick."""
        suspect = "|".join([LINK, ADDRESS, HANDLE, BARE_HANDLE, offensive()])
        found = pc.match_substring_regex(pa.array(texts, pa.large_string()), suspect, ignore_case=True)
        rows = np.flatnonzero(found.fill_null(False))
        masked = texts.to_numpy(object, copy=True)
        masked[rows] = [self.text(text) for text in masked[rows]]
        return pd.Series(masked, texts.index, "str", texts.name)

    def names(self, names: pd.Index) -> pd.Index:
        """Distinct names stay distinct, so that nothing is counted together: f•••, f•••2."""
        real = pd.Series(names, dtype="str")
        masked = self.texts(real)
        changed = masked[masked != real]
        turn = changed.groupby(changed).cumcount() + 1
        masked[turn.index[turn > 1]] = (changed + turn.astype("str"))[turn > 1]
        return pd.Index(masked, dtype="str")

    def users(self, users: pd.Series) -> pd.Series:
        """A cell that is a known handle becomes its stand-in."""
        ids = self.handles.get_indexer(users.str.lower())
        return users.mask(ids >= 0, stand_ins(ids).to_numpy())

    def table(self, table: pd.DataFrame) -> pd.DataFrame:
        masked = table.copy()
        for name in table.select_dtypes(["str", "string"]):
            codes, values = table[name].factorize()
            if name == "text":
                masked[name] = [text if pd.isna(text) else self.text(text) for text in table[name]]
            elif name == "user":
                masked[name] = self.users(table[name])
            elif name != "behavior":
                shown = self.names(pd.Index(self.users(pd.Series(values))))
                masked[name] = shown.array.take(codes, allow_fill=True)
        return masked

    def _account(self, found: re.Match[str]) -> str:
        sign = "@" * (found[0][0] in "@＠")
        name = found[0][len(sign) :].lower()
        for handle in (name, re.split("[.@-]", name)[0]):
            if handle in self.handles:
                return f"{sign}{_STAND_IN}{self.handles.get_loc(handle) + 1}"
        return f"@{_STRANGER}" if sign and not is_stand_in(name) else found[0]


def _initial(word: str) -> str:
    return word[: 1 + word.startswith("#")] if len(word) > 1 else ""
