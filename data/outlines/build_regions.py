"""Rebuild regions.npz from Natural Earth's states and provinces. See README.md.

A shape takes the GeoNames state and country of most of the towns in it, so that the outlines go by the same names
as the tables. Shapes of one name are merged: Natural Earth divides France into departments, GeoNames into regions.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import shapefile
import shapely
from build import packed, prominence

from stbtm.charts.outlines import REGIONS_FILE
from stbtm.corpus.regions import CITY, full_names, world_regions

MAJORITY = 0.6  # a shape whose towns agree less spans several states, and would mislead
LEAST_COVERED = 0.5  # of a state's towns, that its outline must hold


def majority(regions: pd.Series) -> float:
    shares = regions.value_counts(normalize=True)
    return shares.index[0] if shares.iloc[0] >= MAJORITY and shares.index[0] >= 0 else np.nan


def shapes_of_regions(path: Path) -> pd.DataFrame:
    """`shape, region`: each shape once for its country and once for its state, where its towns tell them."""
    records = shapefile.Reader(path).shapeRecords()
    shapes = pd.DataFrame(
        {
            "shape": [shapely.geometry.shape(each.shape).buffer(0) for each in records],
            "code": [each.record["adm0_a3"] for each in records],
        }
    )
    towns = world_regions()[world_regions()["level"] == CITY]
    shape, town = shapely.STRtree(shapely.points(towns[["lon", "lat"]])).query(shapes["shape"], "contains")
    inside = towns.iloc[town].assign(shape=shape, code=shapes["code"].to_numpy()[shape])
    shapes["country"] = inside.groupby("shape")["country"].agg(majority)
    shapes["country"] = shapes["country"].fillna(
        shapes["code"].map(inside.groupby("code")["country"].agg(majority))
    )
    inside = inside[inside["country"] == shapes["country"].to_numpy()[shape]]
    shapes["state"] = inside.groupby("shape")["state"].agg(majority)
    inside = inside[inside["state"] == shapes["state"].to_numpy()[inside["shape"]]]
    covered = inside["state"].value_counts() / towns["state"].value_counts()
    shapes["state"] = shapes["state"].where(shapes["state"].map(covered) >= LEAST_COVERED)
    return shapes.melt("shape", ["country", "state"], value_name="region").dropna()


def main(path: Path) -> None:
    regions, rings, of_ring, is_hole = [], [], [], []
    for number, (region, parts) in enumerate(shapes_of_regions(path).groupby("region")["shape"]):
        whole = shapely.union_all(parts.to_numpy())
        tolerance = np.clip(np.sqrt(whole.area) / 90, 0.004, 0.03)
        regions.append(region)
        polygons = shapely.get_parts(whole.simplify(tolerance))
        least_area = min(8 * tolerance**2, shapely.area(polygons).max() / 2)
        for polygon in polygons:
            for position, ring in enumerate(shapely.get_rings(polygon)):
                if shapely.Polygon(ring).area < least_area:
                    continue
                points = shapely.get_coordinates(ring)
                rings.append(np.column_stack([points, prominence(points)])[:-1])
                of_ring.append(number)
                is_hole.append(position > 0)
    np.savez_compressed(
        REGIONS_FILE,
        **packed(rings),
        region_of_ring=np.array(of_ring, np.int32),
        is_hole=np.array(is_hole),
        places=np.array(full_names(np.array(regions, int)).tolist()),
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
