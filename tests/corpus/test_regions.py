import numpy as np
import pandas as pd
import pytest

from stbtm.corpus.borders import rings_at
from stbtm.corpus.regions import full_names, names_of, readings, regions_at, regions_named, world_regions
from stbtm.resources import DATA

US = "United States"


def spelled(regions):
    return tuple(names_of(regions).fillna(""))


def at(lat, lon, name=None, exact=True):
    return spelled(regions_at(np.array([lat]), np.array([lon]), pd.Series([name], dtype="str"), exact)[0])


def test_rings_agree_with_the_angle_that_each_ring_turns_around_a_point():
    with np.load(DATA / "outlines" / "outlines.npz") as stored:
        lon, lat = np.cumsum(stored["steps"], axis=1) / 1000
        sizes = stored["ring_sizes"]
    rings = np.split(lon + 1j * lat, np.cumsum(sizes)[:-1])
    boxes = np.array([(ring.real.min(), ring.real.max(), ring.imag.min(), ring.imag.max()) for ring in rings])
    random = np.random.default_rng(0)
    lats, lons = (
        np.append(random.uniform(-50, 70, 200), -29.5),
        np.append(random.uniform(-180, 180, 200), 28.2),
    )
    expected = []
    for y, x in zip(lats, lons, strict=True):
        near = np.flatnonzero((boxes[:, 0] < x) & (x < boxes[:, 1]) & (boxes[:, 2] < y) & (y < boxes[:, 3]))
        turns = {
            ring: np.angle((np.roll(rings[ring], 1) - x - 1j * y) / (rings[ring] - x - 1j * y))
            for ring in near
        }
        expected.append(
            min((ring for ring in near if abs(turns[ring].sum()) > 3), key=sizes.item, default=-1)
        )
    assert rings_at(lats, lons).tolist() == expected
    assert len(set(expected)) > 20


@pytest.mark.parametrize(
    ("point", "regions"),
    [
        ((40.745, -74.008), ("New York City", "New York", US)),  # nearer to Hoboken than to any district
        ((40.745, -74.03), ("Hoboken", "New Jersey", US)),
        ((34.058, -118.30), ("Los Angeles", "California", US)),  # Koreatown
        ((42.30, -83.02), ("Windsor", "Ontario", "Canada")),  # within the core of Detroit
        ((51.60, -0.07), ("London", "England", "United Kingdom")),
        ((37.57, 126.98), ("Seoul", "Seoul", "South Korea")),
        ((41.9, -118.9), ("", "Nevada", US)),
        ((0.5, -30), ("", "", "")),
    ],
)
def test_the_regions_at_a_point(point, regions):
    assert at(*point) == regions


def test_small_countries_survive_their_coarse_outlines():
    points = {"Monaco": (43.737, 7.421), "Lesotho": (-29.31, 27.49), "Singapore": (1.29, 103.85)}
    assert [at(*point)[2] for point in points.values()] == list(points)


def test_a_written_name_settles_the_city_but_crosses_a_border_only_for_a_rough_point():
    assert at(34.143, -118.255, "Glendale, CA")[0] == "Glendale"
    assert at(40.745, -74.008, "Hoboken, NJ")[1] == "New York"
    assert at(40.745, -74.008, "Hoboken, NJ", exact=False)[1] == "New Jersey"


@pytest.mark.parametrize(
    ("name", "regions"),
    [
        ("Pearland, TX", ("Pearland", "Texas", US)),
        ("Blue Café, houston, Texas", ("Houston", "Texas", US)),
        ("Nosuchville, TX", ("", "Texas", US)),
        ("California, USA", ("", "California", US)),
        ("New York, USA", ("", "New York", US)),
        ("New York, NY", ("New York City", "New York", US)),
        ("Brooklyn, NY", ("New York City", "New York", US)),
        ("Saint Petersburg, FL", ("St. Petersburg", "Florida", US)),
        ("Montreal, Québec", ("Montréal", "Quebec", "Canada")),
        ("Paris", ("Paris", "Île-de-France", "France")),
        ("Atlanta, Georgia", ("Atlanta", "Georgia", US)),
        ("Springfield", ("", "", US)),
        ("Ontario, CA", ("Ontario", "California", US)),
        ("Toronto, CA", ("Toronto", "Ontario", "Canada")),
        ("Polska", ("", "", "Poland")),
        *((name, ("", "", "")) for name in ("Georgia", "Home", "Chesham, South East", "", ",", "(city)")),
    ],
)
def test_a_name_gives_only_the_regions_that_it_leaves_in_no_doubt(name, regions):
    assert spelled(regions_named(name)) == regions


def test_a_full_name_means_its_own_region_first():
    world = world_regions()
    cities = world.index[world["city"] == world.index].to_series().sample(3000, random_state=0)
    regions = np.concatenate([cities, world.index[world["city"] < 0]])
    wrong = [
        name
        for region, name in zip(regions, full_names(regions), strict=True)
        if readings(name)[:1] != [region]
    ]
    assert wrong == []
