"""Which of the bundled outlines, a country's or a US state's, holds a point."""

from functools import cache
from typing import NamedTuple

import numpy as np

from stbtm.corpus.tokens import ranges
from stbtm.jit import compiled
from stbtm.resources import DATA

_STEPS_PER_DEGREE = 1000
_BANDS_PER_DEGREE = 20


class _Edges(NamedTuple):
    """The edges that cross each band of latitude, ring by ring."""

    band_starts: np.ndarray
    ring: np.ndarray
    ends: np.ndarray  # rows of lon, lat, lon, lat
    ring_sizes: np.ndarray


def rings_at(lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
    """The ring around each point, or -1 at sea. An enclave wins over the country around it."""
    order = np.argsort(_band(lat), kind="stable")  # so that a band's edges stay in the processor's cache
    found = np.empty(len(lat), np.int32)
    found[order] = _rings_at(lat[order], lon[order], _band(lat[order]), *_edges())
    return found


def ring_count() -> int:
    return len(_edges().ring_sizes)


def _band(lat: np.ndarray) -> np.ndarray:
    return ((lat + 90) * _BANDS_PER_DEGREE).astype(np.int16)


@cache
def _edges() -> _Edges:
    with np.load(DATA / "outlines" / "outlines.npz") as stored:
        points, sizes = np.cumsum(stored["steps"], axis=1).T / _STEPS_PER_DEGREE, stored["ring_sizes"]
    following = np.arange(len(points)) + 1
    following[np.cumsum(sizes) - 1] -= sizes
    first, second = _band(points[:, 1]).astype(int), _band(points[following, 1]).astype(int)
    bands = np.abs(first - second) + 1
    band = ranges(np.minimum(first, second), bands).astype(np.int16)
    order = np.argsort(band, kind="stable")
    edge = np.repeat(np.arange(len(points)), bands)[order]
    return _Edges(
        np.searchsorted(band[order], np.arange(180 * _BANDS_PER_DEGREE + 2)),
        np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)[edge],
        np.hstack([points, points[following]]).astype(np.float32)[edge],
        sizes,
    )


@compiled
def _rings_at(
    lat: np.ndarray,
    lon: np.ndarray,
    band: np.ndarray,
    band_starts: np.ndarray,
    ring: np.ndarray,
    ends: np.ndarray,
    ring_sizes: np.ndarray,
) -> np.ndarray:
    """A point is inside a ring that a line from it to the east crosses an odd number of times."""
    found = np.full(len(lat), -1, np.int32)
    for point in range(len(lat)):
        x, y, end, inside = lon[point], lat[point], band_starts[band[point] + 1], False
        for edge in range(band_starts[band[point]], end):
            x0, y0, x1, y1 = ends[edge, 0], ends[edge, 1], ends[edge, 2], ends[edge, 3]
            if (y0 > y) != (y1 > y) and x < x0 + (y - y0) * (x1 - x0) / (y1 - y0):
                inside = not inside
            if inside and (edge + 1 == end or ring[edge + 1] != ring[edge]):
                if found[point] < 0 or ring_sizes[ring[edge]] < ring_sizes[found[point]]:
                    found[point] = ring[edge]
                inside = False
    return found
