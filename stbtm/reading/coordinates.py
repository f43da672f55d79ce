"""Where each post was written: its own point, in two columns or one cell, or else the centre of a small place."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stbtm.errors import AmbiguousInput, advice
from stbtm.reading.cells import as_values, flags, matches, null_where, votes
from stbtm.reading.ledger import Fate, Note

# Large cities fit; most states and countries do not.
LARGEST_BOX_KM = 100
WKT_POINT = r"^(?:POINT|Point) ?\("  # as maps and databases write one, longitude first
_KM_PER_DEGREE = 111.2
_LARGE_PLACE_TYPES = ("country", "admin")
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_COMMA_PAIR = r"^(\D*\d+),(\d+[;,\s]+-?\d+),(\d+\D*)$"
_SAY_ORDER = advice(
    "Set lon_first=True (longitude first) or lon_first=False (latitude first).",
    command="Add --lat-first or --lon-first.",
    page="Under “Reading options”, say what “Two coordinates in one column are”.",
)


class Points(NamedTuple):
    """NaN where a post has no point. `unreadable` marks those whose `cells` held something else."""

    lat: np.ndarray
    lon: np.ndarray
    unreadable: np.ndarray
    cells: pa.Array


def find_locations(
    filled: Callable[[str], dict[str, pa.Array]], rows: int, lon_first: Callable[[], bool | None], note: Note
) -> tuple[np.ndarray, np.ndarray]:
    """`filled` gives a role's columns. `lon_first` is asked only about pairs whose order no format states."""

    def first(role: str) -> pa.Array:
        return next(iter(filled(role).values()), pa.nulls(rows, pa.string()))

    sources: list[Points] = []
    reasons: list[tuple[Fate, np.ndarray, pa.Array | None]] = []
    if filled("lat") and filled("lon"):
        points, swapped = _from_columns(first("lat"), first("lon"))
        sources.append(points)
        reasons.append((Fate.SWAPPED, swapped, points.cells))
    for role, order in (("lon_lat", True), ("lat_lon", False)):
        sources += [_from_pairs(cells, order) for cells in filled(role).values()]
    sources += [_in_proven_order(cells, name, lon_first) for name, cells in filled("coordinates").items()]
    too_large = np.zeros(rows, bool)
    for role in ("box", "box_by_axis"):
        for cells in filled(role).values():
            centres, large = _from_boxes(cells, by_axis=role == "box_by_axis")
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
        return _from_pairs(column, order)
    if not np.isnan((points := _from_pairs(column, True)).lat).all():
        raise AmbiguousInput(
            f"the column {name!r} may give the latitude or the longitude first, and no value tells which. "
            f"{_SAY_ORDER}",
            "lon_first",
        )
    return points


def _from_columns(lat: pa.Array, lon: pa.Array) -> tuple[Points, np.ndarray]:
    """The points, and which would be points with the columns swapped."""
    (lats, bad_lat), (lons, bad_lon) = _degrees(lat), _degrees(lon)
    points = _checked(lats, lons, bad_lat | bad_lon, lat)
    if points.unreadable.any():
        points = points._replace(cells=pc.binary_join_element_wise(_shown(lat), _shown(lon), ", "))
    return points, _only_a_longitude(lats) & (np.abs(lons) <= 90)


def _from_pairs(column: pa.Array, lon_first: bool) -> Points:
    cells = as_values(column)
    first, second, unreadable = _pairs(cells)
    lats, lons = (second, first) if lon_first else (first, second)
    return _checked(lats, lons, unreadable, cells)


def lon_first_votes(column: pa.Array) -> np.ndarray:
    first, second, _ = _pairs(as_values(column))
    return votes(_only_a_longitude(first) | matches(as_values(column), WKT_POINT), _only_a_longitude(second))


def _only_a_longitude(degrees: np.ndarray) -> np.ndarray:
    return (np.abs(degrees) > 90) & (np.abs(degrees) <= 180)


def _from_boxes(column: pa.Array, by_axis: bool) -> tuple[Points, np.ndarray]:
    """The centres of the boxes that are small enough, and which boxes are too large."""
    cells = as_values(column)
    # Posts are many but their places are few.
    boxes = cells.fill_null("").dictionary_encode()
    numbers, box, counts = _numbers_in(boxes.dictionary)
    position = np.arange(len(box)) - (np.cumsum(counts) - counts)[box]
    is_lon = position < counts[box] / 2 if by_axis else position % 2 == 0
    usable = (counts >= 4) & (counts % 2 == 0)
    west, east, south, north = edges = np.full((4, len(counts)), np.nan)
    for edge, extreme, axis in zip(
        edges, (np.fmin, np.fmax) * 2, (is_lon, is_lon, ~is_lon, ~is_lon), strict=True
    ):
        extreme.at(edge, box[axis & usable[box]], numbers[axis & usable[box]].clip(-999, 999))
    # A box across the date line has its edges at both ends of the scale.
    across = (east - west > 180) & (east - west < 360)
    west[across], east[across] = east[across], west[across] + 360
    lats, lons = (south + north) / 2, (west + east) / 2
    lons[across & (lons > 180)] -= 360
    side = _KM_PER_DEGREE * np.maximum(north - south, (east - west) * np.cos(np.radians(lats)))
    large = side > LARGEST_BOX_KM
    lats[large] = np.nan
    row = boxes.indices.to_numpy()
    return _checked(lats[row], lons[row], (~usable & (counts > 0))[row], cells), large[row]


def _checked(lats: np.ndarray, lons: np.ndarray, unreadable: np.ndarray, cells: pa.Array) -> Points:
    """Exports write 0,0 for "unknown"."""
    unreadable = unreadable | (np.abs(lats) > 90) | (np.abs(lons) > 180)
    unknown = unreadable | np.isnan(lats) | np.isnan(lons) | ((lats == 0) & (lons == 0))
    return Points(np.where(unknown, np.nan, lats), np.where(unknown, np.nan, lons), unreadable, cells)


def _shown(column: pa.Array) -> pa.Array:
    return as_values(column).fill_null("")


def _pairs(cells: pa.Array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    numbers, row, counts = _numbers_in(pc.replace_substring_regex(cells, _COMMA_PAIR, r"\1.\2.\3"))
    pairs = np.full((len(cells), 2), np.nan)
    pairs[counts == 2] = numbers[counts[row] == 2].reshape(-1, 2)
    says_nothing = matches(cells, r"(?i)^(c?[\W_]|na|nan|none|null)*$") | flags(cells.is_null())
    # A hemisphere's letter would change the sign.
    lettered = matches(cells, r"\d\W*[NSEW]\b|\b[NSEW]\W*\d")
    return pairs[:, 0], pairs[:, 1], ((counts != 2) & ~says_nothing) | lettered


def _numbers_in(cells: pa.Array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Every number in the cells, the cell that each is from, and how many each cell has."""
    split = pc.split_pattern_regex(pc.replace_substring(cells, "−", "-"), r"[^\d.eE+-]+")
    words = split.flatten()
    is_number = matches(words, _NUMBER)
    rows = pc.list_parent_indices(split).to_numpy()[is_number]
    numbers = words.filter(is_number).cast(pa.float64()).to_numpy()
    return numbers, rows, np.bincount(rows, minlength=len(cells))


def _degrees(column: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The numbers, and which cells hold something else."""
    values = column if pa.types.is_floating(column.type) else as_values(column)
    unreadable = np.zeros(len(column), bool)
    try:
        numbers = values.cast(pa.float64())
    except pa.ArrowInvalid:
        # Degrees never reach a thousand, so a comma can only be the decimal mark.
        for written, meant in ((",", "."), ("−", "-"), ("°", "")):
            values = pc.replace_substring(values, written, meant)
        for side, sign in (("NnEe", ""), ("SsWw", "-")):
            values = pc.replace_substring_regex(values, rf"^([\d.]+) *[{side}]$", rf"{sign}\1")
        unreadable = flags(values.is_valid()) & ~matches(values, _NUMBER)
        numbers = null_where(values, unreadable).cast(pa.float64())
    return numbers.to_numpy(zero_copy_only=False), unreadable
