"""The world's cities, states and countries: those at a point, and those that a name may mean.

A region is a row of `world_regions()`. The regions of many things are an array with a column for each of `LEVELS`,
and -1 where one is unknown.
"""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from stbtm.corpus.borders import ring_count, rings_at
from stbtm.corpus.globe import unit_vectors
from stbtm.corpus.place_names import OFFSHORE_KM, REMOTE_KM, best_towns, nearby_towns, populated_places
from stbtm.resources import DATA

LEVELS = ("city", "state", "country")
CITY, STATE, COUNTRY = range(3)

_POINTS_A_DEGREE = 100  # points within about 1 km, on one side of a border, share their regions
_SPOTS_AN_EDGE, _KM_A_DEGREE = 8, 111  # posts this close together vote for a cell's name as one
_BOROUGH_KM = 15
_PEOPLE_PER_KM2 = 8000  # in the core of a city
_KNOWN_TOWN = 20_000  # inhabitants, for a name to mean a town without its state: "Home" is a village too
DOMINANT = 5  # times the inhabitants of any namesake
_MOST_OF_A_STATE = 0.4  # of its inhabitants, for "Madrid" to mean the city
_MARKS, _SIGNS = "[\u0300-\u036f.'’]", "[ -]+"
_KIND = "^(?:city state|city of|state of|province of) | (?:city|province|region|state|prefecture)$"
# Alone, "South East" is seldom the district of Botswana.
_DIRECTIONS = "(?:(?:north|south|east|west)(?:ern)? ?)+|central|centre|capital|coast"
_LEVEL_NAMED = re.compile(rf"(.*?)\s*(?:\(({'|'.join(LEVELS)})\))?\s*", re.IGNORECASE | re.DOTALL)
# GeoNames lists these cities' districts as towns, and tells them only by their county.
_COUNTIES_OF_CITIES = {
    ("New York City", "New York"): [
        f"{name} County" for name in ("New York", "Kings", "Queens", "Bronx", "Richmond")
    ],
    ("Philadelphia", "Pennsylvania"): ["Philadelphia County"],
    ("London", "England"): ["Greater London"],
    ("Toronto", "Ontario"): ["Toronto county"],
}


@cache
def world_regions() -> pd.DataFrame:
    """`name, level, lat, lon, population`, and the rows of its `city, state, country`. Do not change it.

    The towns come first, in the order of `populated_places`. A district's `city` is another row than its own.
    """
    towns = populated_places()
    country, countries = pd.factorize(towns["country"])
    region, regions = pd.factorize(towns["region"].where(towns["region"] != ""))
    state, pairs = pd.factorize(pd.Series(region * len(countries) + country).where(region >= 0))
    region_of_state, country_of_state = np.divmod(pairs.to_numpy(int), len(countries))
    first_state, first_country = len(towns), len(towns) + len(pairs)
    parts = [
        towns[["name", "lat", "lon", "population"]].assign(
            level=CITY,
            city=_cities(towns, np.where(state < 0, -1 - country, state)),
            state=np.where(state < 0, -1, first_state + state),
            country=first_country + country,
        ),
        _middles(towns[state >= 0], state[state >= 0]).assign(
            name=regions[region_of_state],
            level=STATE,
            city=-1,
            state=first_state + np.arange(len(pairs)),
            country=first_country + country_of_state,
        ),
        _middles(towns, country).assign(
            name=countries.map(lambda name: _usual_countries().get(name, name)),
            level=COUNTRY,
            city=-1,
            state=-1,
            country=first_country + np.arange(len(countries)),
        ),
    ]
    return pd.concat(parts, ignore_index=True)


def full_names(regions: np.ndarray) -> pd.Series:
    """Such as "Miami, Florida, United States (city)". Each means one region, so it serves as an id."""
    level = world_regions()["level"].to_numpy()[regions]
    names = names_of(regions)
    for outer in (STATE, COUNTRY):
        around = names_of(np.where(level < outer, _lineage()[regions, outer], -1))
        names += (", " + around).fillna("")
    return names + " (" + pd.Series(np.array(LEVELS)[level], dtype="str") + ")"


def names_of(regions: np.ndarray) -> pd.Series:
    return pd.Series(world_regions()["name"].array.take(regions, allow_fill=True))


def regions_at(lat: np.ndarray, lon: np.ndarray, names: pd.Series, exact: bool = True) -> np.ndarray:
    """The regions of real coordinates. A written name settles which of the towns nearby is the city.

    Where the coordinates are not `exact`, the name also settles the side of a border.
    """
    of_name, written = pd.factorize(names)
    first_parts = [name_key(re.split(r"[,(]", name)[0]) for name in written.tolist()]
    named = _keys()[1].get_indexer(first_parts) if first_parts else np.array([], int)
    points = pd.DataFrame(
        {
            "lat": np.round(lat * _POINTS_A_DEGREE).astype(int),
            "lon": np.round(lon * _POINTS_A_DEGREE).astype(int),
            "ring": rings_at(lat, lon),
            "name": np.append(named, -1)[of_name],
        }
    )
    alike, first = _alike(points)
    rounded = points.iloc[first]
    towns, km = nearby_towns(
        unit_vectors(*(rounded[each].to_numpy() / _POINTS_A_DEGREE for each in ("lat", "lon")))
    )
    return _regions_among(towns, km, rounded["ring"].to_numpy(), rounded["name"].to_numpy(), exact)[alike]


def towns_of_cells(cell: np.ndarray, lat: np.ndarray, lon: np.ndarray, edge_km: float) -> np.ndarray:
    """From each post's cell and coordinates: for each cell, the town that most of its posts are in, on its scale.

    The middle of the posts would not do, as it may lie between two towns, or nearer to one across a border.
    """
    step = edge_km / _SPOTS_AN_EDGE / _KM_A_DEGREE
    spots = pd.DataFrame({"cell": cell, "lat": np.floor(lat / step), "lon": np.floor(lon / step)})
    spot, first = _alike(spots)
    towns, km = nearby_towns(unit_vectors(lat[first], lon[first]))
    is_own = _on_this_side(towns, rings_at(lat[first], lon[first]))
    km = np.where(is_own | ~is_own.any(axis=1, keepdims=True), km, np.inf)
    town = best_towns(towns, km, edge_km)
    if edge_km < _BOROUGH_KM:  # part of New York City is better called Manhattan or Brooklyn
        km = np.where((_boroughs()[towns] >= 0) & (_lineage()[towns, CITY] == town[:, None]), km, np.inf)
        town = np.where(
            np.isfinite(km.min(axis=1)), _boroughs()[towns[np.arange(len(km)), km.argmin(axis=1)]], town
        )
    votes = pd.Series(np.bincount(spot)).groupby([cell[first], town]).sum().rename_axis(["cell", "town"])
    winners = votes.sort_values(ascending=False, kind="stable").reset_index().drop_duplicates("cell")
    return winners.sort_values("cell")["town"].to_numpy()


def readings(name: str) -> list[int]:
    """Every region that "Georgia", "Paris, TX" or "Georgia (country)" may mean, the most populous first."""
    written, level = _LEVEL_NAMED.fullmatch(name).groups()  # type: ignore[union-attr]
    parts, lineage = written.split(","), _lineage()
    levels, population = (world_regions()[column].to_numpy() for column in ("level", "population"))

    def within(called: Callable[[str], list[int]]) -> list[int]:
        inner = _called(parts[0]) if parts[1:] else []
        for outer in map(set, map(called, parts[1:])):
            inner = [region for region in inner if outer.intersection(lineage[region].tolist()) - {region}]
        return inner

    # "Ontario, CA" is in California.
    found = [*_called(written), *within(_called)] or within(lambda part: _called(part) + _coded(part))
    if level:
        # A name may itself hold a comma, and a full name leaves no room for namesakes.
        starts = np.array(
            [each for end in range(len(parts)) for each in _called(",".join(parts[: end + 1]))], int
        )
        found = starts[full_names(starts) == name].tolist() or found
        found = [each for each in found if LEVELS[levels[each]] == level.lower()]
    return sorted(set(found), key=lambda region: (-population[region], region))


def regions_named(name: str) -> np.ndarray:
    """The regions of a post's written place, as far as it leaves no doubt. "Blue Café, Houston, TX" is in Houston."""
    parts, lineage, population = name.split(","), _lineage(), world_regions()["population"].to_numpy()
    for start in range(len(parts)):
        found = readings(",".join(parts[start:]))
        if start == len(parts) - 1:
            if re.fullmatch(_DIRECTIONS, name_key(parts[start])):
                break
            found = [each for each in found if lineage[each, CITY] < 0 or population[each] >= _KNOWN_TOWN]
        if found := without_nested(found):
            # States and countries are all well known, whatever their size.
            rivals = [
                each
                for each in found
                if DOMINANT * population[each] >= population[found[0]]
                or (lineage[[each, found[0]], CITY] < 0).all()
            ]
            return np.where((lineage[rivals] == lineage[found[0]]).all(axis=0), lineage[found[0]], -1)
    return np.full(len(LEVELS), -1)


def without_nested(found: list[int]) -> list[int]:
    """Of two namesakes of which one holds the other, the outer; but the city, where it is much of its state."""
    lineage, population = _lineage(), world_regions()["population"].to_numpy()
    dropped = set()
    for inner in found:
        for level in (STATE, COUNTRY):
            if (outer := lineage[inner, level]) != inner and outer in found:
                is_much = level == STATE and population[inner] >= _MOST_OF_A_STATE * population[outer]
                dropped.add(outer if is_much else inner)
    return [region for region in found if region not in dropped]


def name_key(name: str) -> str:
    """Without case, accents and signs."""
    return re.sub(_SIGNS, " ", re.sub(_MARKS, "", unicodedata.normalize("NFD", name.lower()))).strip()


def _alike(table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Each row's group of equal rows, and each group's first row."""
    group = table.groupby(list(table), sort=False).ngroup().to_numpy()
    return group, np.flatnonzero(np.diff(np.maximum.accumulate(group), prepend=-1))


def _regions_among(
    towns: np.ndarray, km: np.ndarray, ring: np.ndarray, name: np.ndarray, exact: bool
) -> np.ndarray:
    """From each point's nearby towns, the nearest first."""
    lineage, points = _lineage(), np.arange(len(towns))
    is_named = np.zeros(towns.shape, bool)
    if (name >= 0).any():
        is_named = (_keys()[0][towns] == name[:, None]) & (km <= (REMOTE_KM if exact else OFFSHORE_KM))
    km = np.where(_on_this_side(towns, ring) | (is_named & (not exact)), km, np.inf)
    is_named &= np.isfinite(km)
    core_km = np.sqrt(world_regions()["population"].to_numpy()[towns] / _PEOPLE_PER_KM2 / np.pi)
    is_near = km <= REMOTE_KM + core_km
    # Outside the United States no outline parts the states, so the nearest town does.
    is_near &= lineage[towns, STATE] == lineage[towns[points, km.argmin(axis=1)], STATE, None]
    preference = np.select(
        [is_named, is_near & (km <= core_km), is_near], [1e6 + core_km, core_km, -km / (1 + core_km)], -np.inf
    )
    has_city = np.isfinite(preference.max(axis=1))
    found = lineage[towns[points, np.where(has_city, preference.argmax(axis=1), km.argmin(axis=1))]]
    found[~has_city, CITY] = -1
    far = km.min(axis=1) > np.where(ring < 0, OFFSHORE_KM, 1e6)
    found[far] = lineage[_sides()[2][ring[far]]]
    return found


def _on_this_side(towns: np.ndarray, ring: np.ndarray) -> np.ndarray:
    """Which of each point's nearby towns lie in its country, or its US state."""
    side_of_town, ring_of_town, side_of_ring = _sides()
    side, nearest = side_of_ring[ring], towns[:, 0]
    # Outlines are coarse: where one holds the nearest town on the wrong side, as it may Monaco, the town is right.
    side = np.where((side < 0) | (ring_of_town[nearest] == ring), side_of_town[nearest], side)
    return side_of_town[towns] == side[:, None]


@cache
def _lineage() -> np.ndarray:
    """Each region's regions, and a last row of none."""
    return np.vstack([world_regions()[list(LEVELS)], np.full(len(LEVELS), -1)]).astype(np.int32)


@cache
def _sides() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each town's country or US state, its ring, and each ring's country or US state: that of most of its towns."""
    towns = populated_places()
    side = _lineage()[np.arange(len(towns)), np.where(towns["country"] == "United States", STATE, COUNTRY)]
    ring = rings_at(towns["lat"].to_numpy(), towns["lon"].to_numpy())
    pairs = pd.DataFrame({"ring": ring, "side": side})[ring >= 0].value_counts().reset_index()
    pairs = pairs.drop_duplicates("ring")
    of_ring = np.full(ring_count() + 1, -1)
    of_ring[pairs["ring"]] = pairs["side"]
    return side, ring, of_ring


def _cities(towns: pd.DataFrame, state: np.ndarray) -> np.ndarray:
    """Each town's city. No name could tell namesakes within a state apart, so they count as the largest."""
    namesakes = pd.factorize(towns["name"])[0] * (2 * len(towns)) + state
    order = np.argsort(-towns["population"].to_numpy(), kind="stable")
    group = pd.factorize(namesakes[order])[0]
    city = np.empty(len(towns), int)
    city[order] = order[np.unique(group, return_index=True)[1]][group]
    for (name, region), counties in _COUNTIES_OF_CITIES.items():
        within = towns[towns["region"] == region]
        districts = within.index[within["county"].isin(counties)]
        city[districts] = city[within.index[within["name"] == name][0]]
    return city


@cache
def _boroughs() -> np.ndarray:
    """For each district of a city of several counties, the largest town in its county; or -1."""
    towns = populated_places()
    borough = np.full(len(towns), -1)
    for (_, region), counties in _COUNTIES_OF_CITIES.items():
        if len(counties) > 1:
            districts = towns[(towns["region"] == region) & towns["county"].isin(counties)]
            borough[districts.index] = districts.groupby("county")["population"].transform("idxmax")
    return borough


def _middles(towns: pd.DataFrame, group: np.ndarray) -> pd.DataFrame:
    """Where each group's people live, on average, and how many they are."""
    weighted = unit_vectors(towns["lat"], towns["lon"]).T * (towns["population"].to_numpy() + 1)
    x, y, z = (np.bincount(group, each) for each in weighted)
    return pd.DataFrame(
        {
            "lat": np.degrees(np.arctan2(z, np.hypot(x, y))),
            "lon": np.degrees(np.arctan2(y, x)),
            "population": np.bincount(group, towns["population"]).astype(int),
        }
    )


@cache
def _usual_countries() -> dict[str, str]:
    table = pd.read_csv(DATA / "country_names.csv", dtype="str")
    return dict(zip(table["other"], table["usual"], strict=True))


@cache
def _keys() -> tuple[np.ndarray, pd.Index]:
    """Each region's `name_key`, as a position in the distinct ones returned beside it."""
    plain = pc.utf8_normalize(pc.utf8_lower(pa.array(world_regions()["name"])), "NFD")
    keys = pc.replace_substring_regex(pc.replace_substring_regex(plain, _MARKS, ""), _SIGNS, " ")
    of_region, distinct = pd.factorize(pc.utf8_trim_whitespace(keys).to_pandas())
    return of_region, pd.Index(distinct.tolist(), object)


@cache
def _by_key() -> tuple[np.ndarray, np.ndarray]:
    of_region, keys = _keys()
    order = np.argsort(of_region, kind="stable")
    return order, np.searchsorted(of_region[order], np.arange(len(keys) + 1))


def _officially_called(key: str) -> list[int]:
    keys, (order, starts) = _keys()[1], _by_key()
    return order[starts[keys.get_loc(key)] : starts[keys.get_loc(key) + 1]].tolist() if key in keys else []


def _called(name: str) -> list[int]:
    key = name_key(name)
    spellings = {key, re.sub("^saint ", "st ", key), re.sub("^st ", "saint ", key)}
    return [each for key in spellings for each in (*_officially_called(key), *_other_names().get(key, ()))]


@cache
def _other_names() -> dict[str, list[int]]:
    """By key: abbreviations, other spellings, and a state's name without "State of" or "Province"."""
    world, others = world_regions(), dict[str, list[int]]()
    level, country, population = (world[column].to_numpy() for column in ("level", "country", "population"))
    names = world["name"].tolist()
    listed = pd.read_csv(DATA / "other_place_names.csv", dtype="str", keep_default_na=False)
    rows = [*zip(listed["names"].str.split("|"), listed["country"], strict=True)]
    for alike, within in [*rows, *(([usual, other], "") for other, usual in _usual_countries().items())]:
        found = [region for name in alike for region in _officially_called(name_key(name))]
        if within:
            found = [each for each in found if level[each] == STATE and names[country[each]] == within]
        else:  # a country, or else a city
            found = [each for each in found if level[each] != STATE]
        for name in alike if found else ():
            others.setdefault(name_key(name), []).append(
                max(found, key=lambda each: (level[each], population[each]))
            )
    for state in np.flatnonzero(level == STATE).tolist():
        others.setdefault(re.sub(_KIND, "", name_key(names[state])), []).append(state)
    return others


def _coded(code: str) -> list[int]:
    """A country's code counts only after a comma, as in "Lyon, FR"."""
    return _country_codes().get(name_key(code), [])


@cache
def _country_codes() -> dict[str, list[int]]:
    codes = populated_places()["country_code"].drop_duplicates()
    return {code.lower(): [_lineage()[town, COUNTRY]] for town, code in zip(codes.index, codes, strict=True)}
