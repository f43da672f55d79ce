"""Tables as files hold them. Users' text stays text in a spreadsheet."""

import codecs

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from pandas.api.types import is_bool_dtype, is_numeric_dtype

# A plain number, such as a negative one in a column of text, is no formula.
# Spaces and digits are spelled out, because pandas leaves Arrow for Python's slow matcher at a \s or a \d.
_STARTS_A_FORMULA = r"^([\t\r]|[\s\pZ\v\x1c-\x1f\x85]*[=+\-@])"
_NUMBER = r"^[+-]?\d+([.,]\d+)?$"


def with_zoned_times(table: pd.DataFrame) -> pd.DataFrame:
    """Times as ISO 8601 text with their offset."""
    times = table.select_dtypes("datetimetz")
    return table.assign(**{name: _iso(column) for name, column in times.items()})


def with_lists_joined(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(
        **{name: column.map(_joined) for name, column in table.items() if column.dtype == object}
    )


def as_csv(table: pd.DataFrame, header: bool = True, *, for_file: bool = True) -> bytes:
    """UTF-8. Every text is quoted, so nothing within it can start a cell or a row.

    A file starts with a byte order mark, without which Excel garbles it.
    """
    flat, written = flattened(table), pa.BufferOutputStream()
    columns = pa.table([pa.array(column) for _, column in flat.items()], list(flat.columns))
    pyarrow.csv.write_csv(columns, written, pyarrow.csv.WriteOptions(include_header=header))
    return (codecs.BOM_UTF8 if header and for_file else b"") + written.getvalue().to_pybytes()


def flattened(table: pd.DataFrame) -> pd.DataFrame:
    """Lists of words joined, times as text, and an apostrophe before whatever would become a formula."""
    columns = [_flat(column) for _, column in with_lists_joined(with_zoned_times(table)).items()]
    return pd.concat(columns, axis=1).set_axis(_defused(pd.Series(table.columns, dtype="str")), axis=1)


def utc_offsets(times: pd.Series) -> pd.Series:
    """As text, such as -05:00."""
    minutes = (times.dt.tz_localize(None) - times.dt.tz_convert(None)).dt.total_seconds() // 60
    offsets = {
        m: f"{'-' if m < 0 else '+'}{abs(m) // 60:02.0f}:{abs(m) % 60:02.0f}"
        for m in minutes.dropna().unique()
    }
    return minutes.map(offsets).astype("str")


def _iso(times: pd.Series) -> pd.Series:
    clock = times.dt.tz_localize(None)
    seconds = pa.array(clock.to_numpy("datetime64[s]"), from_pandas=True).cast(pa.string())
    text = pd.Series(pc.replace_substring(seconds, " ", "T").to_pandas().array, times.index, "str")
    return text + utc_offsets(times)


def _joined(value: object) -> object:
    return " ".join(map(str, value)) if isinstance(value, list) else value


def _flat(column: pd.Series) -> pd.Series:
    if is_numeric_dtype(column) or is_bool_dtype(column):
        return column
    return _defused(column.astype("str"))


def _defused(text: pd.Series) -> pd.Series:
    # Through pandas, these patterns would be matched in Python, one text at a time.
    is_formula, is_number = (
        pc.match_substring_regex(pa.array(text), each) for each in (_STARTS_A_FORMULA, _NUMBER)
    )
    return text.mask(pc.and_not(is_formula, is_number).fill_null(False).to_numpy(False), "'" + text)
