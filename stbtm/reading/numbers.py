"""Which of the user's own columns hold numbers. All are kept as text, just as they were written."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from stbtm.reading.cells import as_values, matches

_NAMES_A_CODE = re.compile(
    r"(?i:(^|[\W_])(ids?|id_str|zip|zipcode|postcode|fips|geoid|code|phone))( \(\w+\))?$|[a-z]I[Dd]$"
)
# A leading zero, more digits than a spreadsheet keeps, or a phone number.
_CODE = r"^(?:[+-]?0\d|[+-]?\d{16,}$|\+\d{8,}$)"
_THOUSANDS_AND_POINT = ((",", "."), (".", ","))  # "1,234" alone is read the first way
_SPACES = r"[ \x{a0}\x{202f}'’]"
_TIMES = {"k": 1e3, "m": 1e6}


def as_numbers(name: str, texts: pd.Index) -> np.ndarray | None:
    """A column's values, NaN where one is blank. None if any is no number, or if they are ids or codes."""
    text = pc.replace_substring(as_values(pa.array(texts.astype("str"))), "−", "-")
    filled = pc.ascii_lower(text.drop_null())
    if _NAMES_A_CODE.search(name) or len(filled) == 0 or matches(filled, _CODE).any():
        return None
    for thousands, point in _THOUSANDS_AND_POINT:
        apart, fraction = rf"(?:[{thousands}]|{_SPACES})", rf"[{point}]\d+"
        whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{apart}\d{{3}})+)"
        if matches(filled, rf"^[+-]?(?:{whole}(?:{fraction})?|{fraction})(?:e[+-]?\d\d?|[km])?$").all():
            break
    else:
        return None
    times = np.select([matches(filled, f"{letter}$") for letter in _TIMES], [*_TIMES.values()], 1)
    if (times > 1).all():  # "1.2K" stands among plain counts; "5K" and "10K" alone are names
        return None
    plain = pc.replace_substring(pc.replace_substring_regex(filled, rf"{apart}|[km+]", ""), point, ".")
    read = plain.cast(pa.float64()).to_numpy()
    numbers = np.full(len(text), np.nan)
    numbers[text.is_valid().to_numpy(False)] = np.where(times > 1, np.round(read * times), read)
    return numbers


def are_whole(numbers: np.ndarray) -> bool:
    """And small enough to be exact. Blanks do not matter."""
    known = numbers[~np.isnan(numbers)]
    return bool(((known == np.round(known)) & (np.abs(known) < 2**53)).all())
