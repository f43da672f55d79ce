"""Ever larger neighbourhoods of the places, so that a word can point to an area and not only to one cell."""

import numpy as np
import pandas as pd

from stbtm.corpus.cells import FINEST, cells_at

LEVELS = 3  # the places themselves, and two sizes of region
_SHRINK = 3


def nested_regions(places: pd.DataFrame) -> np.ndarray:
    """Levels by places: each place's region. A level has at most a third as many regions as the one before."""
    lat, lon = places["lat"].to_numpy(), places["lon"].to_numpy()
    located = ~np.isnan(lat)
    regions = np.zeros((LEVELS, len(places)), np.int32)
    regions[0] = np.arange(len(places))
    level, count = 1, located.sum()
    for resolution in range(FINEST, -1, -1):
        of_place, cells = cells_at(lat[located], lon[located], resolution)
        if level < LEVELS and len(cells) * _SHRINK <= count:
            regions[level] = len(cells)  # one region for all that have no coordinates
            regions[level, located] = of_place
            level, count = level + 1, len(cells)
    return regions
