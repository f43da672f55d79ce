"""Place names in a text: which place of that name is meant, and whether it lies in the area that a model covers."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy
from scipy import sparse

from stbtm.corpus.globe import EARTH_RADIUS_KM, unit_vectors
from stbtm.corpus.regions import CITY, COUNTRY, STATE, readings, regions_at, regions_named, world_regions
from stbtm.corpus.stop_words import ENGLISH
from stbtm.resources import DATA

_WORD = re.compile(r"[^\W\d_]+")
_MORE_OF_A_NAME = re.compile(r" [A-Z][a-z]")
_BEFORE_AN_AREA = re.compile(r" ?, ?| ")
_ACCENTS = re.compile("[\u0300-\u036f]")
_PREPOSITIONS = frozenset(["in", "at", "from", "to", "near", "by", "visiting"])
_NO_NAMES = ENGLISH | {"north", "south", "east", "west", "central", "centre", "center", "capital"}
_LONGEST_NAME = 4
_SHORTEST_NAME = 4  # in letters
_KNOWN_ABROAD = 200_000  # inhabitants, for a town or a state outside the area
_FAMOUS = 1_000_000  # inhabitants, for a name to count without its capital letter
# A reading weighs as much as its inhabitants, times these.
_FOR_INSIDE, _FOR_A_NAMED_AREA = 10, 20
_NEAREST_PLACES = 12
_LEAST_COVER_KM = 30


class Mention(NamedTuple):
    written: str
    inside: bool
    lat: float = np.nan
    lon: float = np.nan
    population: int = 0
    area: int = -1  # its row in the world, if it is a state or a country
    places: tuple[int, ...] = ()  # the model's own of that name, if they have no coordinates


class _World:
    """Every reading of every name: towns, landmarks, and the areas, which are states and countries.

    `table` begins with `world_regions`. `itself` is a place's row, which for another name of it is an earlier one.
    """

    def __init__(self) -> None:
        landmarks = pd.read_csv(DATA / "landmarks.csv")
        landmarks = landmarks.assign(population=_FAMOUS, level=CITY, city=-1, state=-1, country=-1)
        table = pd.concat([world_regions(), landmarks], ignore_index=True).reset_index(names="itself")
        listed = pd.read_csv(DATA / "other_place_names.csv", dtype="str")["names"].str.split("|")
        others = [(name, row) for first, *rest in listed for name in rest for row in _both(first, name)]
        names, rows = map(list, zip(*others, strict=True))
        table = pd.concat([table, table.take(rows).assign(name=names)], ignore_index=True)
        self.table = table.assign(key=[_key(name) for name in table["name"].tolist()])
        self.lat, self.lon, self.population, self.state, self.country, self.itself = (
            table[name].to_numpy() for name in ("lat", "lon", "population", "state", "country", "itself")
        )
        self.is_area = table["level"].to_numpy() != CITY
        of_row, keys = pd.factorize(self.table["key"].to_numpy(object))
        self._numbers = dict(zip(keys, range(len(keys)), strict=True))
        # An area yields its name to a city of its country: "Madrid" means the city.
        at_home = of_row * len(table) + self.country
        self.yields = self.is_area & np.isin(
            at_home, at_home[~self.is_area & (self.population >= _KNOWN_ABROAD)]
        )
        self._rows, self._starts = np.argsort(of_row, kind="stable"), np.r_[0, np.bincount(of_row).cumsum()]
        areas = set(self.table.loc[self.is_area, "key"].tolist())
        self.abbreviations = {key.upper() for key in areas if 1 < len(key) < _SHORTEST_NAME}
        self.areas = {key for key in areas - _NO_NAMES if len(key) >= _SHORTEST_NAME}
        self.first_words_of_areas = {key.partition(" ")[0] for key in self.areas}

    def readings(self, key: str) -> np.ndarray:
        number = self._numbers.get(key)
        return (
            self._rows[:0] if number is None else self._rows[self._starts[number] : self._starts[number + 1]]
        )

    def within(self, rows: np.ndarray, area: str) -> np.ndarray:
        """Those of the rows that lie in a state or a country of that name."""
        areas = self.itself[self.readings(area)]
        return rows[((self.state[rows, None] == areas) | (self.country[rows, None] == areas)).any(axis=1)]

    def towns_first(self, rows: np.ndarray) -> np.ndarray:
        return rows if self.yields[rows].all() else rows[~self.yields[rows]]


_world = cache(_World)


def load_world() -> None:
    """Reads the towns and borders, for which a process's first answer would otherwise wait."""
    _Cover(_world().table.head(2))


def _both(name: str, other: str) -> list[int]:
    """The regions that go by both names."""
    return sorted(set(readings(name)) & set(readings(other)))


class _Cover:
    """Where a model's places lie. One that has only a name lies where the world has that name."""

    def __init__(self, places: pd.DataFrame) -> None:
        world = _world()
        lat, lon = (places[name].to_numpy(float, copy=True) for name in ("lat", "lon"))
        regions, unlocated = np.full((len(places), 3), -1), np.isnan(lat)
        if not unlocated.all():
            no_names = pd.Series(index=places.index[~unlocated], dtype="str")
            regions[~unlocated] = regions_at(lat[~unlocated], lon[~unlocated], no_names)
        self.by_name: dict[str, tuple[int, ...]] = {}
        for place in np.flatnonzero(unlocated).tolist():
            name = places["name"].iloc[place]
            key, regions[place] = _key(name.partition(",")[0]), regions_named(name)
            if (city := regions[place, CITY]) >= 0:
                lat[place], lon[place] = world.lat[city], world.lon[city]
            elif not set(regions[place]).isdisjoint(world.itself[world.readings(key)]):
                continue  # "Texas" means its towns too
            if len(key) >= _SHORTEST_NAME and key not in _NO_NAMES:
                self.by_name[key] = (*self.by_name.get(key, ()), place)
        self.state, self.country = regions[:, STATE], regions[:, COUNTRY]
        # Among "Downtown" and "Ward 5", there is no telling what lies outside.
        self.is_known = bool((~unlocated | (self.country >= 0)).mean() > 0.5)
        self.located = np.flatnonzero(~np.isnan(lat))
        points = unit_vectors(lat[self.located], lon[self.located])
        self.tree = scipy.spatial.KDTree(points)
        spacing = np.median(self.tree.query(points, 2)[0][:, 1]) if len(points) else 0
        self.spacing = float(np.clip(spacing, 0.1 / EARTH_RADIUS_KM, 100 / EARTH_RADIUS_KM))
        self._has_places = np.zeros(len(world.table) + 1, bool)
        self._has_places[self.state] = self._has_places[self.country] = True

    def holds(self, rows: np.ndarray) -> np.ndarray:
        """Which of these rows of the world are inside: towns near a place, and areas that have one."""
        world, least = _world(), _LEAST_COVER_KM / EARTH_RADIUS_KM
        points = unit_vectors(world.lat[rows], world.lon[rows])
        distance = self.tree.query(points, distance_upper_bound=max(least, min(self.spacing, 3 * least)))[0]
        return np.where(world.is_area[rows], self._has_places[world.itself[rows]], np.isfinite(distance))

    def weights(self, rows: np.ndarray) -> np.ndarray:
        return _weights(_world().population[rows], self.holds(rows))


def _weights(population: np.ndarray | int, inside: np.ndarray | bool) -> np.ndarray:
    return (population + 1) * np.where(inside, _FOR_INSIDE, 1)


class _Words:
    """A text's words, and the names of states and countries among them."""

    def __init__(self, text: str) -> None:
        self.text, world = unicodedata.normalize("NFC", text), _world()
        self.spans = list(_WORD.finditer(self.text))
        self.plain = [_key(span[0]) for span in self.spans]
        self.areas: dict[int, int] = {}  # from a name's first word to the word after it
        for at, word in enumerate(self.plain):
            if self.spans[at][0] in world.abbreviations:
                self.areas[at] = at + 1
            for end in self.ends(at) if word in world.first_words_of_areas else ():
                if self.key(at, end) in world.areas:
                    self.areas[at] = end
                    break

    def ends(self, at: int) -> range:
        return range(min(at + _LONGEST_NAME, len(self.plain)), at, -1)

    def key(self, at: int, end: int) -> str:
        return " ".join(self.plain[at:end])

    def written(self, at: int, end: int) -> str:
        return self.text[self.spans[at].start() : self.spans[end - 1].end()]

    def before(self, at: int) -> str:
        return self.text[self.spans[at - 1].end() if at else 0 : self.spans[at].start()]

    def is_capital(self, at: int) -> bool:
        return self.spans[at][0][0].isupper()

    def is_placed(self, at: int) -> bool:
        return at > 0 and self.plain[at - 1] in _PREPOSITIONS

    def qualifies(self, at: int) -> bool:
        """Whether an area's name begins here, and may say where the name before it lies."""
        if at not in self.areas or not _BEFORE_AN_AREA.fullmatch(self.before(at)):
            return False
        is_short = len(self.key(at, self.areas[at])) < _SHORTEST_NAME
        return not is_short or "," in self.before(at) or not self.spans[at - 1][0].isupper()  # "BACK IN"


class Gazetteer:
    """`table` has `key` (the name, plain and in lower case), `lat, lon, population, inside`; an area has no point.

    A name's first row is what it means where the text says no more. One that lies outside may be followed by its
    namesake inside.
    """

    def __init__(self, table: pd.DataFrame, places: pd.DataFrame) -> None:
        self.table, self._places = table, places

    def find(self, text: str) -> list[Mention]:
        """The longest names first. One that is also an ordinary word must be written or placed as a name."""
        if self._first_words.isdisjoint(_plain(text)) and _world().abbreviations.isdisjoint(
            _WORD.findall(text)
        ):
            return []
        words, found, at = _Words(text), [], 0
        while at < len(words.plain):
            named = None if words.before(at).endswith("@") else self._named_at(words, at)
            mention, at = named or (None, at + 1)
            if mention and (mention.inside or self._cover.is_known):
                found.append(mention)
        return found

    def nearness(self, mentions: Iterable[list[Mention]]) -> sparse.csr_array:
        """Texts by places: near 1 at a place that the text names, fading with distance, and less across an area."""
        texts = [{each._replace(written="") for each in found if each.inside} for found in mentions]
        distinct = {each: number for number, each in enumerate(sorted(set().union(*texts)))}
        if not distinct:
            return sparse.csr_array((len(texts), len(self._places)), dtype=np.float32)

        def table(rows: list[tuple[np.ndarray, np.ndarray]], columns: int) -> sparse.csr_array:
            where, values = map(np.concatenate, zip(*rows, strict=True))
            starts = np.cumsum([0, *(len(each) for each, _ in rows)])
            return sparse.csr_array((values.astype(np.float32), where, starts), (len(rows), columns))

        uses = [
            (np.array(sorted(map(distinct.__getitem__, each)), int), np.ones(len(each))) for each in texts
        ]
        return table(uses, len(distinct)) @ table(list(map(self._near, distinct)), len(self._places))

    def _near(self, mention: Mention) -> tuple[np.ndarray, np.ndarray]:
        cover = self._cover
        if mention.places:
            return np.array(mention.places), np.ones(len(mention.places))
        if mention.area >= 0:
            places = np.flatnonzero((cover.state == mention.area) | (cover.country == mention.area))
            # It tells the less, the more places it has: 1 for a single one, and 0 for all.
            return places, np.full(len(places), 1 - np.log(len(places)) / np.log(max(len(self._places), 2)))
        ranks = np.arange(min(_NEAREST_PLACES, len(cover.located))) + 1
        distance, nearest = cover.tree.query(unit_vectors(mention.lat, mention.lon), ranks)
        # A city spreads further than a village, whose name points to one cell.
        reach = cover.spacing / 2 + np.sqrt(mention.population) / 300 / EARTH_RADIUS_KM
        return cover.located[nearest], np.exp(-(distance - distance[0]) / reach)

    def _named_at(self, words: _Words, at: int) -> tuple[Mention, int] | None:
        """The name that begins with this word, and the word after it."""
        if not words.areas and words.plain[at] not in self._first_words:
            return None
        for end in words.ends(at):
            if words.qualifies(end) and (named := self._with_its_area(words, at, end)):
                return named
            if mention := self._alone(words, at, end):
                return mention, end
        return None

    def _with_its_area(self, words: _Words, at: int, end: int) -> tuple[Mention, int] | None:
        """As in "Madrid, Spain" or "Paris, TX, USA", which name one place, however small."""
        world, key, after = _world(), words.key(at, end), end
        rows = world.readings(key)
        if not (words.is_capital(at) or words.is_placed(at)):
            rows = rows[world.population[rows] >= _KNOWN_ABROAD]
        while words.qualifies(after) and len(
            there := world.within(rows, words.key(after, words.areas[after]))
        ):
            rows, after = there, words.areas[after]
        if after == end or key in _NO_NAMES:
            return None
        return self._heaviest(world.towns_first(rows), words.written(at, after)), after

    def _alone(self, words: _Words, at: int, end: int) -> Mention | None:
        key = words.key(at, end)
        places, entry = self._cover.by_name.get(key, ()), self._entries.get(key)
        if entry is None and not places:
            return None
        world, written = _world(), words.written(at, end)
        lat, lon, population, inside = (0, 0, 0, True) if entry is None else self._facts[entry]
        is_area = not places and np.isnan(lat)
        if not _is_meant(words, at, end, inside or bool(places), population >= _FAMOUS, is_area):
            return None
        rows = world.readings(key)
        if is_area:
            areas = rows[world.is_area[rows]]
            areas = areas[self._cover.holds(areas) == inside]
            return self._heaviest(areas, written) if len(areas) else Mention(written, False)
        others = [
            words.key(start, stop)
            for start, stop in words.areas.items()
            if (stop <= at or start >= end) and words.is_capital(start) and len(words.plain[start]) > 2
        ]
        there = np.concatenate([rows[:0], *(world.within(rows, area) for area in others)])
        if len(there) and _FOR_A_NAMED_AREA * self._cover.weights(there).max() > _weights(population, inside):
            return self._heaviest(world.towns_first(there), written)
        return (
            Mention(written, True, places=places)
            if places
            else Mention(written, inside, lat, lon, population)
        )

    def _heaviest(self, rows: np.ndarray, written: str) -> Mention:
        world, inside = _world(), self._cover.holds(rows)
        best = _weights(world.population[rows], inside).argmax()
        row = world.itself[rows[best]]
        point = float(world.lat[row]), float(world.lon[row])
        area = int(row) if world.is_area[row] else -1
        return Mention(written, bool(inside[best]), *point, int(world.population[row]), area)

    @cached_property
    def _facts(self) -> list[tuple[float, float, int, bool]]:
        columns = (self.table[name].tolist() for name in ("lat", "lon", "population", "inside"))
        return list(zip(*columns, strict=True))

    @cached_property
    def _entries(self) -> dict[str, int]:
        return {key: entry for entry, key in reversed(list(enumerate(self.table["key"].tolist())))}

    @cached_property
    def _first_words(self) -> set[str]:
        names = [*self._entries, *self._cover.by_name]
        return {key.partition(" ")[0] for key in names} | _world().first_words_of_areas

    @cached_property
    def _cover(self) -> _Cover:
        return _Cover(self._places)


def _is_meant(words: _Words, at: int, end: int, inside: bool, famous: bool, is_area: bool) -> bool:
    capital, placed = words.is_capital(at), words.is_placed(at)
    if inside and not is_area:
        return end - at > 1 or placed or (capital and (at > 0 or famous))
    if _MORE_OF_A_NAME.match(words.text, words.spans[end - 1].end()):
        return False  # "Lincoln Center" is not in Nebraska
    if end - at > 1:
        return capital or placed or famous
    return (placed and (capital or famous)) or (capital and famous and not is_area)


def build_gazetteer(places: pd.DataFrame) -> Gazetteer:
    """From GeoNames' towns, their states and countries, and our own lists of landmarks and other names."""
    world, cover = _world(), _Cover(places)
    table = world.table.assign(inside=cover.holds(np.arange(len(world.table))))
    key, inside = table["key"], table["inside"]
    is_known = (table["population"] >= _KNOWN_ABROAD) | (table["level"] == COUNTRY)
    # Around New York, "York" is not in England.
    states = key[inside & (table["level"] == STATE)]
    home_words = {word for name in states.tolist() if " " in name for word in name.split()}
    usable = (key.str.len() >= _SHORTEST_NAME) & ~key.isin(_NO_NAMES)
    table = table[usable & ~world.yields & (inside | (is_known & ~key.isin(home_words)))]
    weights = _weights(table["population"].to_numpy(), table["inside"].to_numpy())
    table = table.iloc[np.argsort(-weights, kind="stable")]
    table.loc[table["level"] != CITY, ["lat", "lon"]] = np.nan
    table = table[~table.duplicated(["key", "inside"]) & (table["inside"] | ~table["key"].duplicated())]
    return Gazetteer(table[["key", "lat", "lon", "population", "inside"]].reset_index(drop=True), places)


def _plain(text: str) -> list[str]:
    """Its words in lower case and without accents."""
    return _WORD.findall(
        (text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFD", text))).lower()
    )


def _key(name: str) -> str:
    return name.lower() if name.isascii() and name.isalpha() else " ".join(_plain(name))
