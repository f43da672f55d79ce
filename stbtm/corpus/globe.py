"""Geometry on the sphere and H3 cells, for arrays of degrees, and the resolution that a corpus can support."""

from itertools import repeat

import numpy as np
import pandas as pd
from h3.api import basic_int as h3
from numpy.typing import ArrayLike

EARTH_RADIUS_KM = 6371.0

COARSEST, FINEST = 3, 9  # from a metropolitan area down to a few city blocks
SAMPLE_SIZE = 100_000
# A cell with fewer authors describes those people, not a place.
ENOUGH_AUTHORS = 20
ENOUGH_POSTS = 50
SUPPORTED_SHARE = 0.8


def is_located(lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
    """Which coordinates are real. Exports write 0, 0 for "unknown"."""
    return (np.abs(lat) <= 90) & (np.abs(lon) <= 180) & ((lat != 0) | (lon != 0))


def wrap_longitude(lon: np.ndarray, around: np.ndarray | float = 0.0) -> np.ndarray:
    """The same meridians, within 180 degrees of `around`."""
    return lon - 360 * np.round((lon - around) / 360)


def unit_vectors(lat: ArrayLike, lon: ArrayLike) -> np.ndarray:
    """Points in three dimensions, where neither the date line nor the poles are special."""
    phi, lam = np.radians(lat), np.radians(lon)
    return np.stack([np.cos(phi) * np.cos(lam), np.cos(phi) * np.sin(lam), np.sin(phi)], axis=-1)


def distance_km(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Great-circle distances between unit vectors."""
    chord = np.linalg.norm(first - second, axis=-1)
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.minimum(chord / 2, 1))


def cells_at(lat: np.ndarray, lon: np.ndarray, resolution: int) -> tuple[np.ndarray, pd.Index]:
    """Each point's cell, as a position in the distinct cell ids returned beside it."""
    of_point, points = pd.factorize(lat + 1j * lon)
    found = map(h3.latlng_to_cell, points.real, points.imag, repeat(resolution))
    of_distinct, cells = pd.factorize(np.fromiter(found, np.int64, len(points)))
    return of_distinct[of_point], pd.Index([h3.int_to_str(cell) for cell in cells.tolist()], dtype="str")


def edge_km(resolution: int) -> float:
    return h3.average_hexagon_edge_length(resolution, "km")


def sample_rows(rows: np.ndarray) -> np.ndarray:
    """At most `SAMPLE_SIZE` of the rows, the same ones each time."""
    if len(rows) <= SAMPLE_SIZE:
        return rows
    return np.random.default_rng(0).choice(rows, SAMPLE_SIZE, replace=False, shuffle=False)


def choose_resolution(lat: np.ndarray, lon: np.ndarray, authors: np.ndarray, rows: np.ndarray) -> int:
    """The finest resolution at which most of those posts lie in cells with enough posts and authors.

    The extent bounds it too: about as many cells as posts may cover the corpus, so that a worldwide
    corpus compares cities and not their districts.
    """
    posts, rows = len(rows), sample_rows(rows)
    lat, lon, authors = lat[rows], lon[rows], authors[rows].astype(np.int64)
    # A post of unknown authorship counts as one more author.
    authors = pd.factorize(np.where(authors < 0, -1 - np.arange(len(rows)), authors))[0]
    # A few people's posts can never reach the usual count.
    enough_authors = min(ENOUGH_AUTHORS, (authors.max() + 1) / 10)
    enough_posts = min(ENOUGH_POSTS, posts / 20) * len(rows) / posts
    narrowest_km = _extent_km(lat, lon) / np.sqrt(posts)

    for resolution in range(COARSEST + 1, FINEST + 1):
        if edge_km(resolution) * np.sqrt(3) < narrowest_km:
            return resolution - 1
        cell = cells_at(lat, lon, resolution)[0]
        cell_posts = np.bincount(cell)
        cell_authors = np.bincount(pd.unique(cell * len(rows) + authors) // len(rows))
        supported = (cell_posts >= enough_posts) & (cell_authors >= enough_authors)
        if cell_posts[supported].sum() < SUPPORTED_SHARE * len(rows):
            return resolution - 1
    return FINEST


def _extent_km(lat: np.ndarray, lon: np.ndarray) -> float:
    """The distance that three in four pairs of posts lie within. A few travellers do not move it."""
    points = unit_vectors(lat, lon)
    partners = np.random.default_rng(0).permutation(len(points))
    return float(np.quantile(distance_km(points, points[partners]), 0.75))
