"""The part of the world that a map opens on."""

from typing import NamedTuple

import numpy as np

from stbtm.corpus.globe import EARTH_RADIUS_KM, wrap_longitude

WIDTH, HEIGHT = 680, 440  # of a map whose size is not known
WORLD_PIXELS = 512  # at zoom 0
FRAMED_SHARE = 0.99
MARGIN = 36  # pixels on each side, for a label and the zoom buttons
CLOSEST_ZOOM = 14.0
HIGHEST_LATITUDE = 85.0


class View(NamedTuple):
    lat: float
    lon: float
    zoom: float
    width: int = WIDTH
    height: int = HEIGHT

    @property
    def degrees_per_pixel(self) -> float:
        return 360 / (WORLD_PIXELS * 2**self.zoom)

    @property
    def km_per_pixel(self) -> float:
        return float(np.radians(self.degrees_per_pixel) * EARTH_RADIUS_KM * np.cos(np.radians(self.lat)))

    def pixels(self, lat: np.ndarray, lon: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """How far points lie east and north of the centre, on the screen."""
        east, north = wrap_longitude(lon - self.lon), _mercator(lat) - _mercator(np.array(self.lat))
        return east / self.degrees_per_pixel, north / self.degrees_per_pixel


def frame(
    lat: np.ndarray,
    lon: np.ndarray,
    weights: np.ndarray | None = None,
    least_km: float = 3,
    width: int = WIDTH,
    height: int = HEIGHT,
) -> View:
    """The view that holds the central 99% of the weights (without them, all points) and spans `least_km`."""
    whole_world = float(np.log2(width / WORLD_PIXELS))
    if not len(lat):
        return View(25.0, 10.0, whole_world, width, height)
    west, east = _bounds(_unbroken(lon, weights), weights)
    south, north = _bounds(_mercator(lat), weights)
    centre_lat = float(np.degrees(np.arctan(np.sinh(np.radians((south + north) / 2)))))
    widest = View(centre_lat, float(wrap_longitude(np.array((west + east) / 2))), 0, width, height)
    shown = max(
        (east - west) / (width - 2 * MARGIN) / widest.degrees_per_pixel,
        (north - south) / (height - 2 * MARGIN) / widest.degrees_per_pixel,
        least_km / min(width, height) / widest.km_per_pixel,
    )
    return widest._replace(zoom=float(np.clip(-np.log2(shown), min(whole_world, 0), CLOSEST_ZOOM)))


def _mercator(lat: np.ndarray) -> np.ndarray:
    """Height on the map, in degrees of longitude."""
    return np.degrees(np.arcsinh(np.tan(np.radians(np.clip(lat, -HIGHEST_LATITUDE, HIGHEST_LATITUDE)))))


def _unbroken(lon: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    """Longitudes that run on across the date line, where that frames them much more tightly."""
    pacific = wrap_longitude(lon, 180)
    tighter = np.ptp(_bounds(pacific, weights)) < 0.7 * np.ptp(_bounds(lon, weights))
    return pacific if tighter else lon


def _bounds(values: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    if weights is None or not weights.any():
        return np.array([values.min(), values.max()])
    tail = (1 - FRAMED_SHARE) / 2
    return np.quantile(values, [tail, 1 - tail], weights=weights, method="inverted_cdf")
