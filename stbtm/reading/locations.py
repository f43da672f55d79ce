"""Where each post was written: its own point, or else the centre of a small place."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stbtm.errors import AmbiguousInput
from stbtm.reading.cells import as_values, flags
from stbtm.reading.coordinates import Points, from_boxes, from_columns, from_pairs
from stbtm.reading.fields import Match
from stbtm.reading.ledger import Fate, Note

_LARGE_PLACE_TYPES = ("country", "admin")


def find_locations(
    records: pa.RecordBatch, match: Match, lon_first: Callable[[], bool | None], note: Note
) -> tuple[np.ndarray, np.ndarray]:
    """`lon_first` is asked only about a column of pairs whose order no format states."""

    def filled(role: str) -> list[str]:
        return [name for name in match.columns[role] if records[name].null_count < len(records)]

    sources: list[Points] = []
    reasons: list[tuple[Fate, np.ndarray, pa.Array | None]] = []
    if match.columns["lat"] and match.columns["lon"]:
        points, swapped = from_columns(records[match.columns["lat"][0]], records[match.columns["lon"][0]])
        sources.append(points)
        reasons.append((Fate.SWAPPED, swapped, points.cells))
    for role, order in (("lon_lat", True), ("lat_lon", False)):
        sources += [from_pairs(records[name], order) for name in filled(role)]
    sources += [_in_proven_order(records[name], name, lon_first) for name in filled("coordinates")]
    too_large = np.zeros(len(records), bool)
    for role in ("box", "box_by_axis"):
        for name in filled(role):
            centres, large = from_boxes(records[name], by_axis=role == "box_by_axis")
            sources.append(centres)
            too_large |= large

    lat, lon = np.full((2, len(records)), np.nan)
    for points in sources:
        missing = np.isnan(lat)
        lat[missing], lon[missing] = points.lat[missing], points.lon[missing]
    for name in filled("corner_of"):
        corner = flags(pc.is_in(as_values(records[name]), pa.array(_LARGE_PLACE_TYPES))) & ~np.isnan(lat)
        lat[corner] = lon[corner] = np.nan
        too_large |= corner

    unexplained = np.isnan(lat)
    places = as_values(records[filled("place")[0]]) if filled("place") and too_large.any() else None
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
