"""Place names in a text: those within the area that a model covers, and well-known ones outside it."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.spatial import KDTree

from stbtm.corpus.globe import EARTH_RADIUS_KM, unit_vectors
from stbtm.corpus.place_names import populated_places
from stbtm.corpus.stop_words import ENGLISH
from stbtm.resources import DATA

_WORD = re.compile(r"[^\W\d_]+")
_MORE_OF_A_NAME = re.compile(r" [A-Z][a-z]")
_ACCENTS = re.compile("[\u0300-\u036f]")
_PREPOSITIONS = frozenset(["in", "at", "from", "to", "near", "by", "visiting"])
_DIRECTIONS = frozenset({"north", "south", "east", "west", "central", "centre", "center", "capital"})
_LONGEST_NAME = 4
_SHORTEST_NAME = 4  # in letters
_KNOWN_ABROAD = 200_000  # inhabitants, for a town outside the area
_FAMOUS = 1_000_000  # inhabitants, for a name to count without its capital letter
_NEAREST_PLACES = 12
_LEAST_COVER_KM = 30


class Mention(NamedTuple):
    entry: int  # in the gazetteer's table
    written: str
    inside: bool


class Gazetteer:
    """`table` has `key` (the name, plain and in lower case), `lat, lon, population, inside`."""

    def __init__(self, table: pd.DataFrame, places: pd.DataFrame) -> None:
        self.table, self._places = table, places

    def find(self, text: str) -> list[Mention]:
        """The longest names first. One that is also an ordinary word must be written or placed as a name."""
        words = _plain(text)
        if self._first_words.isdisjoint(words):
            return []
        spans = list(_WORD.finditer(unicodedata.normalize("NFC", text)))
        words, found, at = [" ".join(_plain(span[0])) for span in spans], [], 0
        while at < len(words):
            longest = min(_LONGEST_NAME, len(words) - at) if words[at] in self._first_words else 0
            for length in range(longest, 0, -1):
                entry = self._entries.get(" ".join(words[at : at + length]))
                if entry is not None and self._is_meant(entry, spans, at, length):
                    written = spans[at].string[spans[at].start() : spans[at + length - 1].end()]
                    found.append(Mention(entry, written, self._facts[entry][0]))
                    at += length - 1
                    break
            at += 1
        return found

    def nearness(self, mentions: Iterable[list[Mention]]) -> sparse.csr_array:
        """Texts by places: near 1 at a place that the text names, fading with distance."""
        entries = [list({m.entry for m in found if m.inside}) for found in mentions]
        rows = np.repeat(np.arange(len(entries)), [len(found) for found in entries])
        shape = len(entries), len(self._places)
        if len(rows) == 0:
            return sparse.csr_array(shape, dtype=np.float32)
        tree, located, spacing = self._index
        named = self.table.iloc[np.concatenate(entries).astype(int)]
        points = unit_vectors(named["lat"].to_numpy(), named["lon"].to_numpy())
        distance, nearest = tree.query(points, np.arange(min(_NEAREST_PLACES, len(located))) + 1)
        # A city spreads further than a village, whose name points to one cell.
        reach = spacing / 2 + np.sqrt(named["population"].to_numpy()) / 300 / EARTH_RADIUS_KM
        fading = np.exp(-(distance - distance[:, :1]) / reach[:, None]).astype(np.float32)
        return sparse.csr_array(
            (fading.ravel(), (rows.repeat(nearest.shape[1]), located[nearest].ravel())), shape
        )

    def _is_meant(self, entry: int, spans: list[re.Match], at: int, length: int) -> bool:
        inside, famous, is_town = self._facts[entry]
        text, start, end = spans[at].string, spans[at].start(), spans[at + length - 1].end()
        capital, placed = spans[at][0][0].isupper(), at > 0 and spans[at - 1][0].lower() in _PREPOSITIONS
        if text[start - 1 : start] == "@":
            return False
        if inside:
            return length > 1 or placed or (capital and (at > 0 or famous))
        if _MORE_OF_A_NAME.match(text, end):
            return False  # "Lincoln Center" is not in Nebraska
        if length > 1:
            return capital or placed or famous
        return (placed and (capital or famous)) or (capital and famous and is_town)

    @cached_property
    def _facts(self) -> list[tuple[bool, bool, bool]]:
        """For each entry: whether it is inside, famous, and a town or landmark."""
        facts = self.table["inside"], self.table["population"] >= _FAMOUS, self.table["lat"].notna()
        return list(zip(*(column.tolist() for column in facts), strict=True))

    @cached_property
    def _entries(self) -> dict[str, int]:
        return {key: entry for entry, key in enumerate(self.table["key"].tolist())}

    @cached_property
    def _first_words(self) -> frozenset[str]:
        return frozenset(key.partition(" ")[0] for key in self._entries)

    @cached_property
    def _index(self) -> tuple[KDTree, np.ndarray, float]:
        return _index_places(self._places)


def build_gazetteer(places: pd.DataFrame) -> Gazetteer:
    """From GeoNames' towns, their regions and countries, and our own list of landmarks."""
    if places["lat"].isna().all():
        kinds = {"key": "str", "lat": float, "lon": float, "population": int, "inside": bool}
        return Gazetteer(pd.DataFrame(columns=list(kinds)).astype(kinds), places)
    tree, _, spacing = _index_places(places)
    landmarks = pd.read_csv(DATA / "landmarks.csv").assign(population=_FAMOUS)
    towns = pd.concat([populated_places(), landmarks], ignore_index=True)
    cover = max(_LEAST_COVER_KM / EARTH_RADIUS_KM, min(spacing, 3 * _LEAST_COVER_KM / EARTH_RADIUS_KM))
    points = unit_vectors(towns["lat"].to_numpy(), towns["lon"].to_numpy())
    towns["inside"] = np.isfinite(tree.query(points, distance_upper_bound=cover)[0])

    names = [towns[towns["inside"] | (towns["population"] >= _KNOWN_ABROAD)]]
    for area in ("country", "region"):
        totals = towns.groupby(area, as_index=False).agg(
            population=("population", "sum"), inside=("inside", "any")
        )
        abroad = ~totals["inside"] & (totals["population"] >= (0 if area == "country" else _FAMOUS))
        names.append(totals[abroad].rename(columns={area: "name"}))
    table = pd.concat(names).sort_values(["inside", "population"], ascending=False, kind="stable")
    table["key"] = [" ".join(_plain(name)) for name in table["name"].tolist()]
    usable = (table["key"].str.len() >= _SHORTEST_NAME) & ~table["key"].isin(ENGLISH | _DIRECTIONS)
    # Around New Jersey, "Jersey" is not the island.
    home_words = {
        word for name in towns.loc[towns["inside"], "region"].dropna().unique() for word in _plain(name)
    }
    usable &= table["inside"] | ~table["key"].isin(home_words)
    columns = ["key", "lat", "lon", "population", "inside"]
    return Gazetteer(table.loc[usable, columns].drop_duplicates("key", ignore_index=True), places)


def _plain(text: str) -> list[str]:
    """Its words in lower case and without accents."""
    return _WORD.findall(
        (text if text.isascii() else _ACCENTS.sub("", unicodedata.normalize("NFD", text))).lower()
    )


def _index_places(places: pd.DataFrame) -> tuple[KDTree, np.ndarray, float]:
    """A tree of the places that have coordinates, their rows, and the usual distance to a neighbour."""
    located = np.flatnonzero(places["lat"].notna())
    points = unit_vectors(places["lat"].to_numpy()[located], places["lon"].to_numpy()[located])
    tree = KDTree(points)
    spacing = np.median(tree.query(points, 2)[0][:, 1])
    return tree, located, float(np.clip(spacing, 0.1 / EARTH_RADIUS_KM, 100 / EARTH_RADIUS_KM))
