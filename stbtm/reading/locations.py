"""Where each post was written: its own point, or else the centre of a small place."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stbtm.errors import AmbiguousInput
from stbtm.reading.cells import as_values, flags
from stbtm.reading.coordinates import Points, from_boxes, from_columns, from_pairs
from stbtm.reading.ledger import Fate, Note

_LARGE_PLACE_TYPES = ("country", "admin")


def find_locations(
    filled: Callable[[str], dict[str, pa.Array]], rows: int, lon_first: Callable[[], bool | None], note: Note
) -> tuple[np.ndarray, np.ndarray]:
    """`filled` gives a role's columns. `lon_first` is asked only about pairs whose order no format states."""

    def first(role: str) -> pa.Array:
        return next(iter(filled(role).values()), pa.nulls(rows, pa.string()))

    sources: list[Points] = []
    reasons: list[tuple[Fate, np.ndarray, pa.Array | None]] = []
    if filled("lat") and filled("lon"):
        points, swapped = from_columns(first("lat"), first("lon"))
        sources.append(points)
        reasons.append((Fate.SWAPPED, swapped, points.cells))
    for role, order in (("lon_lat", True), ("lat_lon", False)):
        sources += [from_pairs(cells, order) for cells in filled(role).values()]
    sources += [_in_proven_order(cells, name, lon_first) for name, cells in filled("coordinates").items()]
    too_large = np.zeros(rows, bool)
    for role in ("box", "box_by_axis"):
        for cells in filled(role).values():
            centres, large = from_boxes(cells, by_axis=role == "box_by_axis")
            sources.append(centres)
            too_large |= large

    lat, lon = np.full((2, rows), np.nan)
    for points in sources:
        missing = np.isnan(lat)
        lat[missing], lon[missing] = points.lat[missing], points.lon[missing]
    for cells in filled("corner_of").values():
        corner = flags(pc.is_in(as_values(cells), pa.array(_LARGE_PLACE_TYPES))) & ~np.isnan(lat)
        lat[corner] = lon[corner] = np.nan
        too_large |= corner

    unexplained = np.isnan(lat)
    places = as_values(first("place")) if filled("place") and too_large.any() else None
    reasons += [(Fate.UNREADABLE_PLACE, points.unreadable, points.cells) for points in sources]
    for fate, mask, values in [*reasons, (Fate.BOX_TOO_LARGE, too_large, places)]:
        if (mask & unexplained).any():
            note(fate, mask & unexplained, values)
            unexplained = unexplained & ~mask
    return lat, lon


def _in_proven_order(column: pa.Array, name: str, lon_first: Callable[[], bool | None]) -> Points:
    if (order := lon_first()) is not None:
        return from_pairs(column, order)
    if not np.isnan((points := from_pairs(column, True)).lat).all():
        raise AmbiguousInput(
            f"the column {name!r} may give the latitude or the longitude first, and no value tells which. "
            "Set the `lon_first` option to True (longitude first) or False (latitude first).",
            "lon_first",
        )
    return points
