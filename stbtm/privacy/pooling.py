"""Places that are safe to publish: each has several authors, and none lies where somebody posted."""

from dataclasses import replace

import h3
import numpy as np
import pandas as pd

from stbtm.corpus.cells import edge_km
from stbtm.corpus.place_names import name_cells, number_repeats
from stbtm.corpus.places import Places, is_cell
from stbtm.model.selection import AnyModel, Selection

LEAST_AUTHORS = 5
ELSEWHERE = "Other places"
POOLED = "Pooled around "
_RESOLUTION_OF_NAMES = 6  # a named place is put at the centre of the cell of this size that holds it
_COARSEST = 3  # cells about 120 km across; larger ones would hide the map
_LEAST_STEPS = 2  # for a model whose own cells are about that large


def people(model: Selection) -> np.ndarray:
    """Who wrote each post. Beside known authors, all unsigned posts may be one person's, so they count as one."""
    return model.fit.corpus.author + 1 if model.has_authors else model.fit.corpus.author_group


def with_pooled_places(model: AnyModel) -> AnyModel:
    """The model with its small places pooled, or left out where even that gathers too few authors."""
    if not model.has_places:
        return model
    old = model.fit.corpus.places
    destination = _destinations(model)
    table = _tabulate(old.table, destination)
    row = pd.Index(table["place"]).get_indexer(destination)
    of_post = np.append(row, -1).astype(np.int32)[old.of_post]
    estimates = model.estimates
    if len(estimates.place_topic):
        posts = np.bincount(old.of_post + 1, minlength=len(row) + 1)[1:, None]
        sums = np.zeros((len(table) + 1, estimates.topics), np.float32)
        np.add.at(sums, row, estimates.place_topic * posts)
        estimates = estimates._replace(place_topic=sums[:-1] / sums[:-1].sum(axis=1, keepdims=True))
    corpus = replace(model.fit.corpus, places=Places(table, of_post, old.scheme if len(table) else "none"))
    return replace(model, corpus=corpus, estimates=estimates, locator=None)


def centres(table: pd.DataFrame) -> dict[str, np.ndarray]:
    """`lat` and `lon` of the cells of these places, which say nothing of where in them anybody posted."""
    points = [(np.nan, np.nan) if pd.isna(cell) else h3.cell_to_latlng(cell) for cell in _cells(table)]
    return dict(zip(("lat", "lon"), np.reshape(points, (-1, 2)).T, strict=True))


def _destinations(model: Selection) -> pd.Series:
    """For each place, the id under which it is published; missing if it is left out."""
    table, of_post = model.fit.corpus.places.table, model.fit.corpus.places.of_post
    counted = (of_post >= 0) & (model.post_topic >= 0)
    visits = pd.DataFrame({"row": of_post[counted], "person": people(model)[counted]}).drop_duplicates()
    destination = pd.Series(index=table.index, dtype="str")

    def settle(offered: pd.Series) -> None:
        offered = offered.where(destination.isna())
        authors = visits["person"].groupby(offered.array.take(visits["row"].to_numpy())).nunique()
        enough = offered.isin(authors.index[authors >= LEAST_AUTHORS])
        destination[enough] = offered[enough]

    settle(table["place"])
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
