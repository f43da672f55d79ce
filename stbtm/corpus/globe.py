"""Geometry on the sphere, for arrays of degrees."""

import numpy as np
from numpy.typing import ArrayLike

EARTH_RADIUS_KM = 6371.0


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
