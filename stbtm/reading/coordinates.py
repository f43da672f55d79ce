"""Coordinates in two columns, in one cell or as a place's box → degrees."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stbtm.errors import InputError
from stbtm.reading.cells import as_values, flags, matches, null_where

# Large cities fit; most states and countries do not.
LARGEST_BOX_KM = 100
_KM_PER_DEGREE = 111.2
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_COMMA_PAIR = r"^(\D*\d+),(\d+[;,\s]+-?\d+),(\d+\D*)$"
# One stray value is a bad cell; this share of them is a wrong mapping.
_SWAPPED_SHARE = 0.1


class Points(NamedTuple):
    """NaN where a post has no point. `unreadable` marks those whose `cells` held something else."""

    lat: np.ndarray
    lon: np.ndarray
    unreadable: np.ndarray
    cells: pa.Array


def from_columns(lat: pa.Array, lon: pa.Array) -> Points:
    (lats, bad_lat), (lons, bad_lon) = _degrees(lat), _degrees(lon)
    swapped = (np.abs(lats) > 90) & (np.abs(lats) <= 180)
    if swapped.sum() > _SWAPPED_SHARE * np.isfinite(lats).sum() and not (np.abs(lons) > 90).any():
        raise InputError(
            f"the latitude {lats[swapped][0]:g} is not between -90 and 90. The lat and lon columns seem "
            "swapped: choose them the other way round, with columns={'lat': ..., 'lon': ...}."
        )
    points = _checked(lats, lons, bad_lat | bad_lon, lat)
    if not points.unreadable.any():
        return points
    return points._replace(cells=pc.binary_join_element_wise(_shown(lat), _shown(lon), ", "))


def from_pairs(column: pa.Array, lon_first: bool) -> Points:
    cells = as_values(column)
    first, second, unreadable = _pairs(cells)
    lats, lons = (second, first) if lon_first else (first, second)
    return _checked(lats, lons, unreadable, cells)


def proven_lon_first(column: pa.Array) -> bool | None:
    """Only a longitude passes 90. None if neither number does, or both about as often."""
    first, second, _ = _pairs(as_values(column))
    firsts, seconds = (((np.abs(part) > 90) & (np.abs(part) <= 180)).sum() for part in (first, second))
    return None if min(firsts, seconds) >= _SWAPPED_SHARE * max(firsts, seconds) else bool(firsts > seconds)


def from_boxes(column: pa.Array, by_axis: bool) -> tuple[Points, np.ndarray]:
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
    lats, lons = (south + north) / 2, (west + east) / 2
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
        unreadable = flags(values.is_valid()) & ~matches(values, _NUMBER)
        numbers = null_where(values, unreadable).cast(pa.float64())
    return numbers.to_numpy(zero_copy_only=False), unreadable
