"""Places that are safe to publish: each has several authors, and none lies where somebody posted."""

import h3
import numpy as np
import pandas as pd

from stbtm.corpus.globe import edge_km
from stbtm.corpus.place_names import name_cells, number_repeats
from stbtm.corpus.places import Places, is_cell
from stbtm.corpus.repeats import Status
from stbtm.model.repeats import repeat_status
from stbtm.model.selection import Selection
from stbtm.privacy.words import LEAST_AUTHORS

ELSEWHERE = "Other places"
POOLED = "Pooled around "
_RESOLUTION_OF_NAMES = 6  # a named place is put at the centre of the cell of this size that holds it
_COARSEST = 3  # cells about 120 km across; larger ones would hide the map
_LEAST_STEPS = 2  # for a model whose own cells are about that large


def pooled_places(model: Selection, is_private: np.ndarray) -> Places:
    """The places of the counted posts. Small ones are pooled, or left out where even a pool has too few authors.

    `is_private` marks the rows of the model's places whose names may not be published. They are pooled too.
    """
    old = model.fit.corpus.places
    destination = _destinations(model, is_private)
    table = _tabulate(old.table, destination)
    row = np.append(pd.Index(table["place"]).get_indexer(destination), -1).astype(np.int32)
    return Places(table, model.posts.spread(row[model.posts.place], -1), old.scheme if len(table) else "none")


def centres(table: pd.DataFrame) -> dict[str, np.ndarray]:
    """`lat` and `lon` of the cells of these places, which say nothing of where in them anybody posted."""
    points = [(np.nan, np.nan) if pd.isna(cell) else h3.cell_to_latlng(cell) for cell in _cells(table)]
    return dict(zip(("lat", "lon"), np.reshape(points, (-1, 2)).T, strict=True))


def _destinations(model: Selection, is_private: np.ndarray) -> pd.Series:
    """For each place, the id under which it is published; missing if it is left out."""
    table, posts = model.fit.corpus.places.table, model.counted.where(model.counted.place >= 0)
    is_used = np.bincount(posts.place, minlength=len(table)) > 0
    if model.is_shared:  # its places are pooled already
        return table["place"].mask(is_private, ELSEWHERE).where(is_used)
    # All unsigned posts may be one person's, and a copy may carry the place of its original.
    posts = posts.where(posts.of(repeat_status(model.fit)) != Status.COPY)
    visits = pd.DataFrame({"row": posts.place, "author": posts.author}).drop_duplicates()
    destination = pd.Series(index=table.index, dtype="str")

    def settle(offered: pd.Series) -> None:
        offered = offered.where(destination.isna() & is_used)
        authors = visits["author"].groupby(offered.array.take(visits["row"].to_numpy())).nunique()
        enough = offered.isin(authors.index[authors >= LEAST_AUTHORS])
        destination[enough] = offered[enough]

    settle(table["place"].mask(is_private))
    cells = _cells(table)
    finest = max(map(h3.get_resolution, cells.dropna()), default=0)
    for resolution in range(finest - 1, max(min(_COARSEST, finest - _LEAST_STEPS), 0) - 1, -1):
        settle(cells.map(lambda cell, size=resolution: _parent(cell, size), na_action="ignore").astype("str"))
    settle(pd.Series(ELSEWHERE, table.index, "str"))
    return destination


def _parent(cell: str, resolution: int) -> str:
    return h3.cell_to_parent(cell, min(resolution, h3.get_resolution(cell)))


def _cells(table: pd.DataFrame) -> pd.Series:
    def cell(place: str, lat: float, lon: float) -> str | None:
        if is_cell(place):
            return place
        return None if np.isnan(lat) else h3.latlng_to_cell(lat, lon, _RESOLUTION_OF_NAMES)

    return pd.Series(list(map(cell, table["place"], table["lat"], table["lon"])), table.index, "str")


def _tabulate(old: pd.DataFrame, destination: pd.Series) -> pd.DataFrame:
    table = pd.DataFrame({"place": destination.dropna().unique()}).merge(old, how="left", on="place")
    pooled, cells = table["name"].isna(), _cells(table)
    table = table.assign(**centres(table))
    # A name such as "Dover (2 km NE)" was measured from the posts themselves.
    is_a_cell = table["place"] == cells
    unnamed = table[is_a_cell & (pooled | table["name"].str.contains(" km "))]
    for resolution, rows in unnamed.groupby(unnamed["place"].map(h3.get_resolution)):
        names = name_cells(rows["lat"].to_numpy(), rows["lon"].to_numpy(), edge_km(resolution))
        table.loc[rows.index, "name"] = names.to_numpy()
    table["name"] = number_repeats(table["name"].mask(pooled, POOLED + table["name"]).fillna(ELSEWHERE))
    # New posts are placed at the resolution of the table's last cell, which must so be one of the model's own.
    return table.iloc[np.argsort((is_a_cell & ~pooled).to_numpy(), kind="stable")].reset_index(drop=True)
