"""What a map shows under the data without the internet: land, borders and a few towns."""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from stbtm.charts.viewport import HEIGHT, WIDTH, View
from stbtm.corpus.place_names import populated_places
from stbtm.resources import DATA

OUTLINES_FILE = DATA / "outlines" / "outlines.npz"
STEPS_PER_DEGREE = 1000
MOST_VERTICES = 6_000
COARSEST_DEGREES = 0.8
MOST_TOWNS = 14
LABEL_WIDTH, LABEL_HEIGHT = 110, 45  # the pixels that a label keeps to itself


class Outlines(NamedTuple):
    lon: np.ndarray
    lat: np.ndarray
    prominence: np.ndarray  # the error in degrees of leaving the vertex out
    ring: np.ndarray


@lru_cache(maxsize=16)
def land_rings(view: View) -> list[list[list[float]]]:
    """The whole world's land as rings of [lon, lat]: exact in the view, and coarser away from it."""
    outlines = _outlines()
    east, north = view.pixels(outlines.lat, outlines.lon)
    screens_away = np.maximum(np.abs(east) / WIDTH, np.abs(north) / HEIGHT)
    tolerance = 0.4 * view.degrees_per_pixel * np.maximum(screens_away, 1) ** 2
    need = outlines.prominence / np.minimum(tolerance, COARSEST_DEGREES)
    kept = np.flatnonzero(need >= 1)
    kept = kept[np.bincount(outlines.ring[kept])[outlines.ring[kept]] >= 3]
    kept = np.sort(kept[np.argsort(-need[kept], kind="stable")[:MOST_VERTICES]])
    points = np.column_stack([outlines.lon[kept], outlines.lat[kept]]).astype(float).round(3)
    rings = np.split(points, np.flatnonzero(np.diff(outlines.ring[kept])) + 1)
    return [ring.tolist() for ring in rings if len(ring) >= 3]


def lines_in_view(view: View) -> list[list[list[float]]]:
    """The stretches of `land_rings` that pass through the view."""
    rings = [[*ring, ring[0]] for ring in land_rings(view)]
    points = np.array([point for ring in rings for point in ring])
    ring_of = np.repeat(range(len(rings)), [len(ring) for ring in rings])
    east, north = view.pixels(points[:, 1], points[:, 0])
    seen = (np.abs(east) < WIDTH) & (np.abs(north) < 0.7 * HEIGHT)
    segments = np.flatnonzero((seen[:-1] | seen[1:]) & (np.diff(ring_of) == 0))
    runs = np.split(segments, np.flatnonzero(np.diff(segments) > 1) + 1)
    return [points[run[0] : run[-1] + 2].tolist() for run in runs if len(run)]


def landmark_towns(view: View, taken: pd.DataFrame) -> pd.DataFrame:
    """The largest towns in view (`lat, lon, text`), clear of each other and of the `taken` points."""
    towns = populated_places()
    east, north = view.pixels(towns["lat"].to_numpy(), towns["lon"].to_numpy())
    rows = np.flatnonzero((np.abs(east) < 0.7 * WIDTH) & (np.abs(north) < 0.5 * HEIGHT))
    population = towns["population"].to_numpy()

    def clear_of(rows: np.ndarray, x: float, y: float) -> np.ndarray:
        return rows[(np.abs(east[rows] - x) > LABEL_WIDTH) | (np.abs(north[rows] - y) > LABEL_HEIGHT)]

    for x, y in zip(*view.pixels(taken["lat"].to_numpy(float), taken["lon"].to_numpy(float)), strict=True):
        rows = clear_of(rows, x, y)
    chosen: list[int] = []
    while len(rows) and len(chosen) < MOST_TOWNS:
        largest = rows[population[rows].argmax()]
        chosen.append(largest)
        rows = clear_of(rows, east[largest], north[largest])
    return towns.iloc[chosen].rename(columns={"name": "text"})[["lat", "lon", "text"]]


@cache
def _outlines() -> Outlines:
    with np.load(OUTLINES_FILE) as stored:
        lon, lat = (np.cumsum(stored["steps"], axis=1) / STEPS_PER_DEGREE).astype(np.float32)
        sizes = stored["ring_sizes"]
        return Outlines(
            lon, lat, stored["prominence"].astype(np.float32), np.repeat(range(len(sizes)), sizes)
        )
