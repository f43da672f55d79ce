"""Rebuild outlines.npz from the TopoJSON of world-atlas and us-atlas. See README.md.

Each vertex is stored with its prominence: the error, in degrees, of leaving it out. A map of any scale
then simplifies the outlines with one comparison.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from stbtm.charts.outlines import OUTLINES_FILE, STEPS_PER_DEGREE

FROM_THE_CENSUS = {
    "United States of America",
    "Puerto Rico",
    "U.S. Virgin Is.",
    "Guam",
    "N. Mariana Is.",
    "American Samoa",
}
ALWAYS = 360.0


def prominence(points: np.ndarray) -> np.ndarray:
    """The tolerance at which the Douglas-Peucker algorithm drops each point of a line."""
    result = np.full(len(points), ALWAYS)
    spans = [(0, len(points) - 1)]
    while spans:
        first, last = spans.pop()
        if last - first < 2:
            continue
        chord, inner = points[last] - points[first], points[first + 1 : last] - points[first]
        along = np.clip(inner @ chord / max(chord @ chord, 1e-12), 0, 1)
        errors = np.hypot(*(inner - along[:, None] * chord).T)
        farthest = first + 1 + int(errors.argmax())
        result[farthest] = min(errors.max(), result[first], result[last])
        spans += [(first, farthest), (farthest, last)]
    return result


def rings(path: Path, layer: str, leave_out: set[str]) -> Iterator[np.ndarray]:
    """The outer rings of a layer, as rows of longitude, latitude and prominence."""
    topology = json.loads(path.read_text(encoding="utf-8"))
    arcs = []
    # Neighbours share arcs, so their border is simplified alike on both sides.
    for steps in topology["arcs"]:
        points = (
            np.cumsum(steps, axis=0) * topology["transform"]["scale"] + topology["transform"]["translate"]
        )
        points[:, 0] = np.unwrap(points[:, 0], period=360)
        arcs.append(np.column_stack([points, prominence(points)]))
    for shape in topology["objects"][layer]["geometries"]:
        if shape["properties"]["name"] in leave_out:
            continue
        for outer, *_ in [shape["arcs"]] if shape["type"] == "Polygon" else shape["arcs"]:
            ring = np.vstack([(arcs[arc] if arc >= 0 else arcs[~arc][::-1])[:-1] for arc in outer])
            ring[:, 0] = np.unwrap(ring[:, 0], period=360)
            yield from cut_at_date_line(ring)


def cut_at_date_line(ring: np.ndarray) -> Iterator[np.ndarray]:
    for shift in (-360, 0, 360):
        part = ring + np.array([shift, 0, 0])
        inside = np.abs(part[:, 0]) < 180
        crossing = (inside != np.roll(inside, 1)) | (inside != np.roll(inside, -1))
        part[crossing, 2] = ALWAYS
        part[:, 0] = np.clip(part[:, 0], -180, 180)
        if inside.sum() >= 3:
            yield part[inside | crossing]


def packed(rings: list[np.ndarray]) -> dict[str, np.ndarray]:
    """Rings of longitude, latitude and prominence, as the arrays that the maps read."""
    vertices = np.vstack(rings)
    grid = np.round(vertices[:, :2].T * STEPS_PER_DEGREE).astype(np.int32)
    return {
        "steps": np.diff(grid, prepend=0).astype(np.int32),
        "prominence": vertices[:, 2].astype(np.float16),
        "ring_sizes": np.array([len(ring) for ring in rings], np.int32),
    }


def main(modules: Path) -> None:
    found = [
        *rings(modules / "world-atlas/countries-10m.json", "countries", {"Antarctica", *FROM_THE_CENSUS}),
        *rings(modules / "us-atlas/counties-10m.json", "states", set()),
    ]
    np.savez_compressed(OUTLINES_FILE, **packed(found))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
