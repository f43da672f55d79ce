"""Telling an earlier export from the other tables that a user keeps."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError, CalamineWorkbook

from stbtm.model.selection import Selection
from stbtm.overwriting import IS_SOURCE, starts_with

_ADDED_TO_POSTS = ("topic", "label", "probability", "set_aside")
_TELLING_COLUMNS = {
    "posts": {"id", "user", "time", "text", *_ADDED_TO_POSTS},
    "topics": {"topic", "label", "posts", "share", "words", "entropy"},
    "bursts": {"burst", "topic", "label", "peak", "paper_score"},
    "authors": {"user", "posts"},
    "places": {"place", "name", "topic", "label", "share", "lift"},
}
_GEOJSON_OPENING = '{"type": "FeatureCollection", "synthetic": '


def objection_to_export(model: Selection, table: str, file_format: str, path: Path) -> str | None:
    """Why that table must not replace the file."""
    other = f"is not an export of {table}"
    if file_format == "geojson":
        return None if starts_with(path, _GEOJSON_OPENING) else other
    head = _head(path, file_format)
    columns = set(map(str, head.columns))
    if not columns >= _TELLING_COLUMNS[table]:
        return other
    if table == "authors" and columns.isdisjoint(model.fit.corpus.behaviors):
        return other
    if table == "posts":
        # An export adds its columns to the source's, so a file with none beyond the model's was read, not written.
        if {name for name in columns if name.startswith(_ADDED_TO_POSTS)} <= set(model.fit.store.columns):
            return IS_SOURCE
        if model.is_shared and head["text"].fillna("").ne("").any():
            return "holds texts, which a shared model lacks"
    return None


def _head(path: Path, file_format: str, rows: int = 100) -> pd.DataFrame:
    """Empty for a file that is not in that format."""
    try:
        if file_format == "csv":
            return pd.read_csv(path, nrows=rows, dtype="str")
        if file_format == "xlsx":
            with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
                if len(book.sheet_names) != 1:  # the user has worked on it
                    return pd.DataFrame()
                sheet = book.get_sheet_by_index(0, load_merged_cells=False)
                heading, *cells = sheet.to_python(nrows=rows + 1)
                return pd.DataFrame(cells, columns=heading)
        with pq.ParquetFile(path) as file:
            first = next(file.iter_batches(rows), None)
            return (file.schema_arrow.empty_table() if first is None else first).to_pandas()
    except (ValueError, CalamineError, pa.ArrowException):
        return pd.DataFrame()
