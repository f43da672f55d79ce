"""Tables as files hold them. Users' text stays text in a spreadsheet."""

import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

# A plain number, such as a negative one in a column of text, is no formula.
_STARTS_A_FORMULA = r"[\t\r]|\s*[=+\-@]"
_NUMBER = r"[+-]?\d+([.,]\d+)?"


def with_zoned_times(table: pd.DataFrame) -> pd.DataFrame:
    """Times as ISO 8601 text with their offset."""
    times = table.select_dtypes("datetimetz")
    return table.assign(**{name: _iso(column) for name, column in times.items()})


def with_lists_joined(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(
        **{name: column.map(_joined) for name, column in table.items() if column.dtype == object}
    )


def as_csv(table: pd.DataFrame, header: bool = True) -> bytes:
    # With this line ending, a lone carriage return in a text is quoted too, and so cannot start a row.
    return flattened(table).to_csv(index=False, header=header, lineterminator="\r\n").encode()


def flattened(table: pd.DataFrame) -> pd.DataFrame:
    """Lists of words joined, times as text, and an apostrophe before whatever would become a formula."""
    columns = [_flat(column) for _, column in with_lists_joined(with_zoned_times(table)).items()]
    return pd.concat(columns, axis=1).set_axis(_defused(pd.Series(table.columns, dtype="str")), axis=1)


def _iso(times: pd.Series) -> pd.Series:
    clock = times.dt.tz_localize(None)
    minutes = (clock - times.dt.tz_convert(None)).dt.total_seconds() // 60
    offsets = {
        m: f"{'-' if m < 0 else '+'}{abs(m) // 60:02.0f}:{abs(m) % 60:02.0f}"
        for m in minutes.dropna().unique()
    }
    text = pd.Series(clock.to_numpy("datetime64[s]").astype(str), times.index, "str")
    return text + minutes.map(offsets).astype("str")


def _joined(value: object) -> object:
    return " ".join(map(str, value)) if isinstance(value, list) else value


def _flat(column: pd.Series) -> pd.Series:
    if is_numeric_dtype(column) or is_bool_dtype(column):
        return column
    return _defused(column.astype("str"))


def _defused(text: pd.Series) -> pd.Series:
    return text.mask(text.str.match(f"(?:{_STARTS_A_FORMULA})") & ~text.str.fullmatch(_NUMBER), "'" + text)
