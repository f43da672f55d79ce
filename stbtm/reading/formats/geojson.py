"""GeoJSON, whose properties are free and so are matched like any table's columns."""

from collections.abc import Iterator

from stbtm.reading.formats.table import FieldTable, JsonFormat, Record, dig, objects


def _positions(coordinates: object) -> Iterator[list]:
    """Every longitude and latitude of a geometry, without the altitudes."""
    if isinstance(coordinates, list) and coordinates:
        if isinstance(coordinates[0], list):
            for part in coordinates:
                yield from _positions(part)
        else:
            yield coordinates[:2]


def _unpack(feature: Record) -> list[Record]:
    positions = list(_positions(dig(feature, "geometry", "coordinates")))
    geometry = {
        "point": positions[0] if len(positions) == 1 else None,
        "outline": positions if len(positions) > 1 else None,
    }
    own_id = {"id": feature["id"]} if "id" in feature else {}
    return [
        {**own_id, **properties, "geometry": geometry} for properties in objects(feature.get("properties"))
    ]


GEOJSON = JsonFormat(
    FieldTable(
        "GeoJSON",
        "geometry.point geometry.outline",
        {"url": "url", "lon_lat": "geometry.point", "box": "geometry.outline"},
    ),
    signs=("type geometry properties",),
    required="geometry",
    extras=None,
    unpacker=lambda name, sibling: _unpack,
)
