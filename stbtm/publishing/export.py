"""A model's tables as files."""

import json
import os
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import h3
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pandas.api.extensions import ExtensionArray
from python_calamine import CalamineError, CalamineWorkbook

from stbtm.behavior.tables import behavior_table
from stbtm.bursts.tables import bursts
from stbtm.corpus.corpus import Corpus
from stbtm.corpus.places import Places, is_cell
from stbtm.errors import InputError
from stbtm.files import replacing
from stbtm.model.filters import own_columns, own_numbers
from stbtm.model.fit import Fit
from stbtm.model.selection import Selection
from stbtm.model.settings import check_choice
from stbtm.overwriting import IS_SOURCE, check_overwriting, starts_with
from stbtm.people.tables import authors
from stbtm.places.tables import leading_places, place_mix, place_topics
from stbtm.privacy.pooling import POOLED
from stbtm.privacy.words import LEAST_AUTHORS
from stbtm.publishing.sharing import public_places, require_selected
from stbtm.publishing.spreadsheets import as_csv, with_zoned_times
from stbtm.publishing.workbook import check_rows, write_workbook
from stbtm.reading.numbers import are_whole, as_numbers
from stbtm.themes.labelling import blank_sheet, coded_posts
from stbtm.topics.tables import post_topics, topic_table

TABLES = ("posts", "topics", "bursts", "authors", "places", "labels")
FORMATS = ("csv", "xlsx", "parquet", "geojson")
_ADDED_TO_POSTS = ("topic", "label", "probability", "set_aside")  # and `counted`, which older exports lack
_TELLING_COLUMNS = {
    "posts": {"id", "user", "time", "text", *_ADDED_TO_POSTS},
    "topics": {"topic", "label", "posts", "share", "words", "entropy"},
    "bursts": {"burst", "topic", "label", "peak", "paper_score"},
    "authors": {"user", "posts"},
    "places": {"place", "name", "topic", "label", "share", "lift"},
    "labels": {"subject", "row", "text", "label", "check"},
}
_MOST_LABELS_READ = 1_000_000
_FIRST_ROWS = 1_000
_GEOJSON_OPENING = '{"type": "FeatureCollection", "synthetic": '


def export(
    model: Selection, path: str | os.PathLike, table: str | None = None, *, overwrite: bool = False
) -> None:
    """See `Model.export`."""
    file_format = _format_of(path, FORMATS)
    table = table or ("places" if file_format == "geojson" else "posts")
    check_export(model, table, file_format)
    objection = partial(_objection, model, table, file_format)
    check_overwriting(path, overwrite, objection, model.settings.source_marks)
    with replacing(path) as file:
        if file_format == "geojson":
            file.write(json.dumps(_geojson(model), allow_nan=False).encode())
        else:
            _WRITERS[file_format](_post_batches(model) if table == "posts" else [_table(model, table)], file)


def export_sheet(
    model: Selection,
    path: str | os.PathLike,
    subject: int | str,
    n: int,
    check: bool,
    *,
    overwrite: bool = False,
) -> None:
    """See `Model.export_sheet`."""
    file_format, sheet = _format_of(path, tuple(_WRITERS)), blank_sheet(model, subject, n, check)
    check_overwriting(path, overwrite, lambda _: "may hold somebody's labels", model.settings.source_marks)
    with replacing(path) as file:
        _WRITERS[file_format]([sheet], file)


def _format_of(path: str | os.PathLike, formats: tuple[str, ...]) -> str:
    file_format = Path(path).suffix.lower().removeprefix(".")
    if file_format not in formats:
        raise InputError(f"{Path(path).name} names no known format. End it with .{', .'.join(formats)}.")
    return file_format


def tables_of(model: Selection) -> list[str]:
    has = {"bursts": model.has_times, "authors": model.has_authors, "places": model.has_places}
    has["labels"] = bool(model.coding.rows())
    return [table for table in TABLES if has.get(table, True)]


def check_export(model: Selection, table: str, file_format: str) -> None:
    check_choice("table", table, TABLES)
    require_selected(model)
    if table not in tables_of(model):
        raise InputError(f"This model has no {table}. Export one of: {', '.join(tables_of(model))}.")
    if file_format == "geojson" and table != "places":
        raise InputError(f"GeoJSON holds only places. Export the {table} as .csv, .xlsx or .parquet.")
    if file_format == "geojson" and not model.has_coordinates:
        raise InputError("These places have no coordinates, so they make no GeoJSON. Export them as .csv.")
    if (table, file_format) == ("posts", "xlsx"):
        check_rows(len(model.posts))


def _table(model: Selection, table: str) -> pd.DataFrame:
    if table == "topics":
        behaviors = behavior_table(model).drop(columns="label")
        return topic_table(model).merge(behaviors, on="topic", suffixes=("", "_behavior"))
    if table == "places":
        return place_topics(model, grouping=_pooled(model))
    if table == "labels":
        return coded_posts(model)
    return bursts(model) if table == "bursts" else _authors(model)


def _authors(model: Selection) -> pd.DataFrame:
    table, own = authors(model), _author_columns(model.fit)
    rows = model.fit.corpus.author_names.get_indexer(table["user"])
    return _joined(table, own.reindex(rows).set_axis(table.index), own_first=False)


def _author_columns(fit: Fit) -> pd.DataFrame:
    """A row for each author."""
    table = pd.DataFrame() if fit.author_table is None else fit.author_table.copy(deep=False)
    for name in table:
        if (numbers := as_numbers(name, pd.Index(table[name]))) is not None:
            table[name] = _typed(numbers)
    return table


def _numeric_columns(fit: Fit) -> dict[str, ExtensionArray]:
    """Of the file's own, for each input post. The whole column decides, so that all batches agree."""
    names = [name for name in own_columns(fit) if name in fit.store.columns]
    first = fit.store.take(np.arange(min(fit.corpus.posts, _FIRST_ROWS)), names) if names else {}
    # A column of text shows itself early, and is then never read whole. The 1 stands in where all are blank.
    likely = [name for name in names if as_numbers(name, pd.Index([*first[name], "1"])) is not None]
    return {name: _typed(numbers) for name in likely if (numbers := own_numbers(fit, name)) is not None}


def _typed(numbers: np.ndarray) -> ExtensionArray:
    return pd.array(numbers, "Int64" if are_whole(numbers) else "float64")


def _joined(ours: pd.DataFrame, own: pd.DataFrame, *, own_first: bool) -> pd.DataFrame:
    """A column of the user's own gives way to one of ours with its name."""
    for name in own.columns.intersection(ours.columns):
        free = f"{name}_input"
        while free in own:
            free += "_input"
        own = own.rename(columns={name: free})
    return pd.concat([own, ours] if own_first else [ours, own], axis=1)


def _pooled(model: Selection) -> Places:
    places = public_places(model)
    if places.table.empty:
        raise InputError(
            f"All places together have under {LEAST_AUTHORS} known authors, so none can be published. "
            "The table of posts holds each post's place."
        )
    return places


def _post_batches(model: Selection) -> Iterator[pd.DataFrame]:
    assigned, places = post_topics(model), model.fit.corpus.places
    themes = {f"theme_{theme.name}": theme.members(model.fit) for theme in model.coding.themes}
    numbers, of_authors = _numeric_columns(model.fit), _author_columns(model.fit)
    for posts in model.posts.batches(
        [name for name in model.fit.store.columns if name not in ("targets", "date_only")]
    ):
        rows = posts.index.to_numpy()
        added = assigned.iloc[rows].reset_index(drop=True).astype({"set_aside": "str"})
        added.insert(1, "label", added["topic"].map(model.labels).astype("str"))
        if model.has_places:
            added["model_place"] = places.table["name"].reindex(places.of_post[rows]).array
        for name, is_member in themes.items():
            added[name] = is_member[rows]
        for name, values in numbers.items():
            posts[name] = values[rows]
        posts["time"] = _times(model.fit.corpus, rows).array
        for name, values in of_authors.items():
            posts[name] = values.array.take(model.fit.corpus.author[rows], allow_fill=True)
        yield _joined(added, posts.reset_index(drop=True), own_first=True)


def _times(corpus: Corpus, rows: np.ndarray) -> pd.Series:
    """On the model's clock. No type of column holds both dates and clock times, so a mix of them is text."""
    times = pd.Series(corpus.time[rows]).dt.tz_localize("UTC").dt.tz_convert(corpus.periods.timezone)
    if not corpus.date_only.any():
        return times
    dates = times.dt.tz_localize(None).astype(pd.ArrowDtype(pa.date32()))
    if (corpus.date_only | np.isnat(corpus.time)).all():
        return dates
    return with_zoned_times(times.to_frame("time"))["time"].mask(corpus.date_only[rows], dates.astype("str"))


def _write_csv(batches: Iterable[pd.DataFrame], file: BinaryIO) -> None:
    for number, batch in enumerate(batches):
        file.write(as_csv(batch, header=number == 0))


def _write_parquet(batches: Iterable[pd.DataFrame], file: BinaryIO) -> None:
    tables = (pa.Table.from_pandas(batch, preserve_index=False) for batch in batches)
    first = next(tables)
    with pq.ParquetWriter(file, first.schema, compression="zstd") as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table.cast(first.schema))


_WRITERS = {"csv": _write_csv, "xlsx": write_workbook, "parquet": _write_parquet}


def _geojson(model: Selection) -> dict[str, Any]:
    pooled = _pooled(model)
    places, mix = leading_places(model, grouping=pooled), place_mix(model, "voices", grouping=pooled)
    shares = pd.DataFrame(mix.shares, columns=model.topic_ids).add_prefix("share_")
    places = places.assign(
        label=places["topic"].map(model.labels), pooled=places["name"].str.startswith(POOLED)
    )
    records = json.loads(places.join(shares).to_json(orient="records", double_precision=5))
    features = [{"type": "Feature", "geometry": _geometry(place), "properties": place} for place in records]
    labels = {str(topic): label for topic, label in model.labels.items()}
    return {"type": "FeatureCollection", "synthetic": model.settings.synthetic, "topics": labels} | {
        "features": features
    }


def _geometry(place: dict[str, Any]) -> dict[str, Any] | None:
    if place["lat"] is None:
        return None
    if is_cell(place["place"]):
        ring = [[round(lon, 5), round(lat, 5)] for lat, lon in h3.cell_to_boundary(place["place"])]
        # A ring across the date line would be drawn around the world, so such a cell is given as a point.
        if max(ring)[0] - min(ring)[0] < 180:
            return {"type": "Polygon", "coordinates": [[*ring, ring[0]]]}
    return {"type": "Point", "coordinates": [place["lon"], place["lat"]]}


def _objection(model: Selection, table: str, file_format: str, path: Path) -> str | None:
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
    if table == "labels":  # somebody may have gone on coding in it
        earlier = _head(path, file_format, _MOST_LABELS_READ)
        if not _answers(earlier) <= _answers(coded_posts(model)):
            return "holds labels that the model lacks"
    if table == "posts":
        # An export adds its columns to the source's, so a file with none beyond the model's was read, not written.
        if {name for name in columns if name.startswith(_ADDED_TO_POSTS)} <= set(model.fit.store.columns):
            return IS_SOURCE
        if model.is_shared and head["text"].fillna("").ne("").any():
            return "holds texts, which a shared model lacks"
    return None


def _answers(labels: pd.DataFrame) -> set[tuple[float, str]]:
    rows = pd.to_numeric(labels["row"], errors="coerce")
    return set(zip(rows, labels["label"].astype("str").str.lower(), strict=True))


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
