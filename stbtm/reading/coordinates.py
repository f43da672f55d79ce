"""Latitudes and longitudes → degrees."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stbtm.reading.cells import BadCell, as_values, flags, matches

_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"


def parse_coordinates(lat: pa.Array, lon: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """Both are NaN where either is missing, and at 0,0, which exports write for "unknown"."""
    lats, lons = _degrees(lat, "latitude", 90), _degrees(lon, "longitude", 180)
    unknown = np.isnan(lats) | np.isnan(lons) | ((lats == 0) & (lons == 0))
    return np.where(unknown, np.nan, lats), np.where(unknown, np.nan, lons)


def _degrees(column: pa.Array, name: str, limit: int) -> np.ndarray:
    numbers = column if pa.types.is_floating(column.type) else _parse_numbers(as_values(column), name)
    degrees = numbers.cast(pa.float64()).to_numpy(zero_copy_only=False)
    outside = np.flatnonzero(np.abs(degrees) > limit)
    if len(outside):
        raise BadCell(
            int(outside[0]),
            f"the {name} {degrees[outside[0]]:g} is not between -{limit} and {limit}. "
            "Give degrees, and check that the lat and lon columns are not swapped.",
        )
    return degrees


def _parse_numbers(text: pa.Array, name: str) -> pa.Array:
    try:
        return text.cast(pa.float64())
    except pa.ArrowInvalid:
        plain = text
    # Degrees never reach a thousand, so a comma can only be the decimal mark.
    for written, meant in ((",", "."), ("−", "-"), ("°", "")):
        plain = pc.replace_substring(plain, written, meant)
    unreadable = np.flatnonzero(flags(plain.is_valid()) & ~matches(plain, _NUMBER))
    if len(unreadable):
        position = int(unreadable[0])
        raise BadCell(
            position,
            f"{text[position].as_py()[:80]!r} cannot be read as a {name}. "
            f"Write decimal degrees such as -40.71, or choose another {name} column or none.",
        )
    return plain.cast(pa.float64())
