"""What a map shows under the data without the internet: land, borders and a few towns; and regions' shapes."""

from collections import defaultdict
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from stbtm.charts.viewport import MARGIN, View
from stbtm.corpus.place_names import populated_places
from stbtm.resources import DATA

OUTLINES_FILE = DATA / "outlines" / "outlines.npz"
REGIONS_FILE = DATA / "outlines" / "regions.npz"
STEPS_PER_DEGREE = 1000
MOST_VERTICES, MOST_VERTICES_OF_REGIONS = 6_000, 20_000
COARSEST_DEGREES = 0.8
MOST_TOWNS = 14
LEAST_PEOPLE = 20_000  # of a town that is named, for each km that a pixel spans
LABEL_WIDTH, LABEL_HEIGHT = 110, 45  # the pixels that a label keeps to itself

Ring = list[list[float]]  # of [lon, lat]


class Outlines(NamedTuple):
    lon: np.ndarray
    lat: np.ndarray
    prominence: np.ndarray  # the error in degrees of leaving the vertex out
    ring: np.ndarray


class Regions(NamedTuple):
    extents: pd.DataFrame  # by a region's id as a place: `south, north, west, east` of its largest part
    region_of_ring: np.ndarray
    is_hole: np.ndarray  # a hole follows the ring that it is cut from


@lru_cache(maxsize=16)
def land_rings(view: View) -> list[Ring]:
    """The whole world's land as rings of [lon, lat]: exact in the view, and coarser away from it."""
    return list(_simplified(_outlines(OUTLINES_FILE), view, MOST_VERTICES).values())


def region_extents(places: pd.Series) -> pd.DataFrame:
    """`south, north, west, east` of the main part of those `places` that are states or countries with an outline."""
    extents = _regions().extents
    row = extents.index.get_indexer(places)
    return extents.iloc[row[row >= 0]].set_axis(places.index[row >= 0])


def region_polygons(places: pd.Series, view: View) -> dict[str, list[list[Ring]]]:
    """By place, its parts: each an outer ring and then its holes. Only for those with an outline at this scale."""
    if region_extents(places).empty:
        return {}
    (extents, region_of_ring, is_hole), outlines = _regions(), _outlines(REGIONS_FILE)
    wanted = extents.index.isin(places)[region_of_ring][outlines.ring]
    rings = _simplified(Outlines(*(each[wanted] for each in outlines)), view, MOST_VERTICES_OF_REGIONS)
    outer = np.flatnonzero(~is_hole)[np.cumsum(~is_hole) - 1]
    ids, parts = extents.index.tolist(), defaultdict(list)
    for number, ring in rings.items():
        if not is_hole[number]:
            parts[ids[region_of_ring[number]]].append([ring])
        elif outer[number] in rings:
            parts[ids[region_of_ring[number]]][-1].append(ring)
    return dict(parts)


def lines_in_view(view: View) -> list[list[list[float]]]:
    """The stretches of `land_rings` that pass through the view."""
    rings = [[*ring, ring[0]] for ring in land_rings(view)]
    points = np.array([point for ring in rings for point in ring])
    ring_of = np.repeat(range(len(rings)), [len(ring) for ring in rings])
    east, north = view.pixels(points[:, 1], points[:, 0])
    seen = (np.abs(east) < view.width) & (np.abs(north) < 0.7 * view.height)
    segments = np.flatnonzero((seen[:-1] | seen[1:]) & (np.diff(ring_of) == 0))
    runs = np.split(segments, np.flatnonzero(np.diff(segments) > 1) + 1)
    return [points[run[0] : run[-1] + 2].tolist() for run in runs if len(run)]


def landmark_towns(view: View, taken: pd.DataFrame) -> pd.DataFrame:
    """The largest towns in view (`lat, lon, text`), clear of each other and of the labels at `taken`.

    A town's name hangs under its point and a label stands over its own, so both fit at one spot.
    """
    towns = populated_places()
    east, north = view.pixels(towns["lat"].to_numpy(), towns["lon"].to_numpy())
    rows = np.flatnonzero(
        (np.abs(east) < view.width / 2 - MARGIN) & (np.abs(north) < view.height / 2 - MARGIN)
    )
    population = towns["population"].to_numpy()

    def clear_of(rows: np.ndarray, x: float, y: float) -> np.ndarray:
        return rows[(np.abs(east[rows] - x) > LABEL_WIDTH) | (np.abs(north[rows] - y) > LABEL_HEIGHT)]

    # The largest town says where the map is, so it is named whatever is near.
    chosen: list[int] = [rows[population[rows].argmax()]] if len(rows) else []
    rows = rows[population[rows] >= LEAST_PEOPLE * view.km_per_pixel]
    spots = zip(*view.pixels(taken["lat"].to_numpy(float), taken["lon"].to_numpy(float)), strict=True)
    for x, y in [*spots, *zip(east[chosen], north[chosen], strict=True)]:
        rows = clear_of(rows, x, y)
    while len(rows) and len(chosen) < MOST_TOWNS:
        largest = rows[population[rows].argmax()]
        chosen.append(largest)
        rows = clear_of(rows, east[largest], north[largest])
    return towns.iloc[chosen].rename(columns={"name": "text"})[["lat", "lon", "text"]]


def _simplified(outlines: Outlines, view: View, most_vertices: int) -> dict[int, Ring]:
    """By their numbers, the rings that show: exact in the view, and coarser away from it."""
    east, north = view.pixels(outlines.lat, outlines.lon)
    screens_away = np.maximum(np.abs(east) / view.width, np.abs(north) / view.height)
    tolerance = 0.4 * view.degrees_per_pixel * np.maximum(screens_away, 1) ** 2
    need = outlines.prominence / np.minimum(tolerance, COARSEST_DEGREES)
    kept = np.flatnonzero(need >= 1)
    kept = kept[np.bincount(outlines.ring[kept])[outlines.ring[kept]] >= 3]
    kept = np.sort(kept[np.argsort(-need[kept], kind="stable")[:most_vertices]])
    points = np.column_stack([outlines.lon[kept], outlines.lat[kept]]).astype(float).round(3)
    numbers, starts = np.unique(outlines.ring[kept], return_index=True)
    rings = zip(numbers.tolist(), np.split(points, starts)[1:], strict=True)
    return {number: ring.tolist() for number, ring in rings if len(ring) >= 3}


@cache
def _regions() -> Regions:
    with np.load(REGIONS_FILE) as stored:
        places, region_of_ring, is_hole = stored["places"], stored["region_of_ring"], stored["is_hole"]
    lon, lat, _, ring = _outlines(REGIONS_FILE)
    starts = np.flatnonzero(np.diff(ring, prepend=-1))
    south, north, west, east = (
        end.reduceat(each, starts) for each in (lat, lon) for end in (np.minimum, np.maximum)
    )
    boxes = pd.DataFrame({"south": south, "north": north, "west": west, "east": east}, dtype=float)
    largest = pd.Series((north - south) * (east - west)).groupby(region_of_ring).idxmax()
    return Regions(boxes.loc[largest].set_axis(places[largest.index]), region_of_ring, is_hole)


@cache
def _outlines(file: Path) -> Outlines:
    with np.load(file) as stored:
        lon, lat = (np.cumsum(stored["steps"], axis=1) / STEPS_PER_DEGREE).astype(np.float32)
        sizes = stored["ring_sizes"]
        return Outlines(
            lon, lat, stored["prominence"].astype(np.float32), np.repeat(range(len(sizes)), sizes)
        )
