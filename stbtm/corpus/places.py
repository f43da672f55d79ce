"""The place of each post: an H3 cell, or one of the file's own place names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import h3
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from stbtm.corpus import blocks
from stbtm.corpus.columns import by_runs, looked_up, rows_where, stored, tally
from stbtm.corpus.globe import (
    cells_at,
    choose_resolution,
    distance_km,
    edge_km,
    is_located,
    sample_rows,
    unit_vectors,
    wrap_longitude,
)
from stbtm.corpus.place_names import name_cells, number_repeats
from stbtm.corpus.regions import towns_of_cells
from stbtm.errors import InputError, advice

# Names read better than cells, so they win unless cells are clearly tighter around their posts.
NAME_SPREAD_ALLOWANCE = 1.25
_OR_AUTOMATIC = advice(
    'or set places to "auto".',
    command="or use --places auto.",
    page="or set “Places” to “Automatic” under “Fitting options”.",
)


@dataclass(frozen=True)
class Places:
    table: pd.DataFrame  # place (a cell's hex id, or the name), name, lat, lon (where its posts lie)
    of_post: np.ndarray  # int32 rows of the table; -1 where a post has no place
    scheme: str  # "h3:6", "name" or "none"


def check_places_setting(setting: str) -> None:
    if not re.fullmatch(r"auto|name|h3:(\d|1[0-5])", str(setting)):
        raise InputError(
            f'Places cannot be "{setting}". Use "auto", "name", or "h3:N" with a resolution N '
            'from 0 to 15, such as "h3:6".'
        )


def build_places(
    lat: ArrayLike, lon: ArrayLike, names: pd.Series, authors: np.ndarray, setting: str = "auto"
) -> Places:
    """Group posts into places. Under names, a post that has only coordinates falls back on a cell."""
    check_places_setting(setting)
    lat, lon = np.asarray(lat, float), np.asarray(lon, float)
    located = by_runs(is_located, lat, lon)
    if setting.startswith("h3:"):
        if not located.any():
            raise InputError(
                "Places of a chosen size need coordinates, and no post has any. "
                f"Choose the latitude and longitude columns, {_OR_AUTOMATIC}"
            )
        return _cell_places(lat, lon, located, int(setting[3:]))

    of_post, spellings = _distinct_names(names)
    if setting == "name" and spellings.empty:
        raise InputError(
            f"Places by name need place names, and no post has one. Choose the place column, {_OR_AUTOMATIC}"
        )
    named = _tabulate(of_post, spellings, lat, lon, located, "none" if spellings.empty else "name")
    if not located.any():
        return named
    resolution = choose_resolution(lat, lon, np.asarray(authors), rows_where(located))
    if setting == "auto" and not _names_are_better(named.of_post, lat, lon, located, resolution):
        return _cell_places(lat, lon, located, resolution)
    unnamed = located & (named.of_post < 0)
    return _joined(named, _cell_places(lat, lon, unnamed, resolution)) if unnamed.any() else named


def assign_places(places: Places, lat: ArrayLike, lon: ArrayLike, names: pd.Series) -> np.ndarray:
    """The known place of each new post, or -1."""
    lat, lon = np.asarray(lat, float), np.asarray(lon, float)
    ids = pd.Index(places.table["place"], dtype="str")
    of_post = np.full(len(lat), -1, np.int32)
    if places.scheme == "name":
        of_name, spellings = _distinct_names(names)
        of_post = _renumber(of_name, _name_keys(ids).get_indexer(_name_keys(spellings)))
    rest = is_located(lat, lon) & (of_post < 0)
    # Cells come last in the table, and share one resolution.
    if rest.any() and len(ids) and is_cell(ids[-1]):
        of_point, cells = cells_at(lat[rest], lon[rest], h3.get_resolution(ids[-1]))
        of_post[rest] = ids.get_indexer(cells)[of_point]
    return of_post


def is_cell(place: str) -> bool:
    """Whether a place id is an H3 cell rather than a name."""
    return re.fullmatch("8[0-9a-f]{14}", place) is not None and h3.is_valid_cell(place)


def _cell_places(lat: np.ndarray, lon: np.ndarray, chosen: np.ndarray, resolution: int) -> Places:
    numbers: dict[str, int] = {}

    def numbered(lat: np.ndarray, lon: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        of_post = np.full(len(lat), -1, np.int32)
        of_post[chosen], cells = cells_at(lat[chosen], lon[chosen], resolution)
        return _renumber(
            of_post, np.array([numbers.setdefault(cell, len(numbers)) for cell in cells.tolist()])
        )

    of_post = by_runs(numbered, lat, lon, chosen)
    places = _tabulate(of_post, pd.Index([*numbers], dtype="str"), lat, lon, chosen, f"h3:{resolution}")
    table, cell = places.table, places.of_post
    towns = np.concatenate(
        [
            towns_of_cells(cell[rows], lat[rows], lon[rows], edge_km(resolution))
            for rows in _by_place(cell, chosen)
        ]
    )
    table["name"] = name_cells(table["lat"].to_numpy(), table["lon"].to_numpy(), edge_km(resolution), towns)
    return places


def _distinct_names(names: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """Each post's name as a number, and each name's commonest spelling."""
    of_post, written = pd.factorize(names)
    tidy = pd.Index([" ".join(str(name).split()) for name in written], dtype="str")
    uses = tally(of_post, len(tidy))
    keys = _name_keys(tidy)
    commonest_first = np.argsort(-uses, kind="stable")
    spellings = tidy[commonest_first][~keys[commonest_first].duplicated()]
    spellings = spellings[spellings != ""]
    return _renumber(of_post, _name_keys(spellings).get_indexer(keys)), spellings


def _name_keys(names: pd.Index) -> pd.Index:
    return names.str.normalize("NFKC").str.casefold()


def _renumber(codes: np.ndarray, new_codes: np.ndarray) -> np.ndarray:
    """Look codes up in `new_codes`, keeping -1 as it is."""
    return looked_up(np.append(new_codes, -1).astype(np.int32), codes)


def _tabulate(
    of_post: np.ndarray, ids: pd.Index, lat: np.ndarray, lon: np.ndarray, located: np.ndarray, scheme: str
) -> Places:
    """Places in order of size, each at the median of its posts."""
    order = np.argsort(-tally(of_post, len(ids)), kind="stable")
    of_post = _renumber(of_post, np.argsort(order))
    medians = (_medians(of_post[rows], lat[rows], lon[rows]) for rows in _by_place(of_post, located))
    centres = pd.concat(medians).reindex(range(len(ids)))
    table = pd.DataFrame({"place": ids[order], "name": ids[order]}).join(centres)
    return Places(table, of_post, scheme)


def _by_place(of_post: np.ndarray, located: np.ndarray) -> Iterator[np.ndarray]:
    """The located posts of a few places at a time, in order. A place of more than a block is thinned evenly."""
    for rows in blocks.by_group(of_post, rows_where(located & (of_post >= 0))):
        of_the_first = np.count_nonzero(of_post[rows] == of_post[rows[:1]])  # only that one can be so large
        yield np.append(
            rows[: of_the_first : of_the_first // blocks.POSTS_PER_BLOCK + 1], rows[of_the_first:]
        )


def _medians(group: np.ndarray, lat: np.ndarray, lon: np.ndarray) -> pd.DataFrame:
    # Longitudes are measured around one member's, so that a place on the date line stays there.
    anchor = np.zeros(group.max(initial=0) + 1)
    anchor[group] = lon
    medians = pd.DataFrame({"lat": lat, "lon": wrap_longitude(lon, anchor[group])}).groupby(group).median()
    return medians.assign(lon=wrap_longitude(medians["lon"].to_numpy()))


def _names_are_better(
    of_name: np.ndarray, lat: np.ndarray, lon: np.ndarray, located: np.ndarray, resolution: int
) -> bool:
    """Names win where they place far more posts than coordinates do, or place most of them as finely."""
    named = of_name >= 0
    if (named & ~located).sum() > located.sum() / 4:
        return True
    if (named & located).sum() < located.sum() / 2:
        return False
    rows = sample_rows(rows_where(named & located))
    lat, lon = lat[rows], lon[rows]
    cell_spread = _spread_km(cells_at(lat, lon, resolution)[0], lat, lon)
    return _spread_km(of_name[rows], lat, lon) <= NAME_SPREAD_ALLOWANCE * cell_spread


def _spread_km(group: np.ndarray, lat: np.ndarray, lon: np.ndarray) -> float:
    """The typical distance from a post to the middle of its group."""
    centres = _medians(group, lat, lon).loc[group].to_numpy()
    return float(np.median(distance_km(unit_vectors(lat, lon), unit_vectors(*centres.T))))


def _joined(named: Places, cells: Places) -> Places:
    """Named places, then the cells of the posts without a name."""
    nearby = cells.table.assign(name="Around " + cells.table["name"])
    both = pd.concat([named.table, nearby], ignore_index=True)
    # A file's place column may itself hold cell ids.
    table = both.drop_duplicates("place", ignore_index=True)
    table["name"] = number_repeats(table["name"])
    of_cell = _renumber(cells.of_post, pd.Index(table["place"]).get_indexer(nearby["place"]))
    return Places(table, stored(np.where(named.of_post >= 0, named.of_post, of_cell)), "name")
