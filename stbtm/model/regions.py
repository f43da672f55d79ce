"""The city, state and country of a fit's posts, and the posts that a place's name stands for.

All of it comes from the coordinates and names that the fit holds, so a model of any age has them.
"""

import zlib
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar, Self, cast

import numpy as np
import pandas as pd

from stbtm.corpus.corpus import Corpus
from stbtm.corpus.globe import is_located
from stbtm.corpus.places import Places, is_cell
from stbtm.corpus.regions import (
    CITY,
    COUNTRY,
    DOMINANT,
    LEVELS,
    STATE,
    full_names,
    names_of,
    readings,
    regions_at,
    regions_named,
    without_nested,
    world_regions,
)
from stbtm.errors import InputError
from stbtm.model.archive import ArchiveReader, ArchiveWriter
from stbtm.model.cache import cached
from stbtm.model.consistency import require_fitting, within
from stbtm.model.fit import Fit
from stbtm.model.settings import check_choice

_NEARLY_ALL = 0.9  # of a place's posts, for its other posts to be taken to lie there too
_MOST_OFFERED = 6
_BUSIEST_PLACES = 2000


@dataclass(frozen=True)
class PostRegions:
    """Each post's regions. A large model is saved with them, as they take a search of the map."""

    distinct: np.ndarray  # rows of `LEVELS`
    of_post: np.ndarray  # positions among those
    world: int  # the mark of the `world_regions` that the numbers refer to

    key: ClassVar[str] = "regions"
    digest: ClassVar[str] = ""  # they follow from the posts

    @classmethod
    def of(cls, regions: np.ndarray) -> Self:
        """From posts by `LEVELS`."""
        shape = (len(world_regions()) + 1,) * len(LEVELS)
        of_post, keys = pd.factorize(np.ravel_multi_index(tuple(regions.T + 1), shape))
        distinct = np.column_stack(np.unravel_index(keys, shape)).astype(np.int32) - 1
        return cls(distinct, of_post.astype(np.min_scalar_type(-len(keys) - 1)), _mark_of_world())

    @property
    def nbytes(self) -> int:
        return self.of_post.nbytes

    def write(self, archive: ArchiveWriter) -> dict[str, Any]:
        archive.put_arrays(self.key, {"distinct": self.distinct, "of_post": self.of_post})
        return {"world": self.world}

    @classmethod
    def read(cls, archive: ArchiveReader, facts: dict[str, Any], corpus: Corpus) -> Self:
        found = cls(**archive.arrays(cls.key), world=facts["world"])
        require_fitting(
            found.distinct.shape[1:] == (len(LEVELS),)
            and found.of_post.shape == (corpus.posts,)
            and within(found.of_post, 0, len(found.distinct)),
            cls.key,
        )
        return found


@cached
def post_regions(fit: Fit) -> PostRegions:
    """A post goes by its coordinates, else its place's name, else that place's other posts."""
    kept, places = fit.part(PostRegions), fit.corpus.places
    if kept and kept.world == _mark_of_world() and within(kept.distinct, -1, len(world_regions())):
        return kept
    if fit.is_shared:
        return PostRegions.of(_with_none(_rough_regions(places.table))[places.of_post])
    posts = fit.store.read(["lat", "lon", "place"])
    lat, lon = posts["lat"].to_numpy(float), posts["lon"].to_numpy(float)
    found = _regions_of(lat, lon, posts["place"], exact=True)
    if (unknown := (found[:, COUNTRY] < 0) & ~is_located(lat, lon) & (places.of_post >= 0)).any():
        found[unknown] = _commonest(places, PostRegions.of(found), _NEARLY_ALL)[places.of_post[unknown]]
    return PostRegions.of(found)


@cache
def _mark_of_world() -> int:
    """Another release of the list of towns numbers the regions differently."""
    return zlib.crc32(world_regions()[["population", *LEVELS]].to_numpy(np.int64).tobytes())


@cached
def place_regions(fit: Fit) -> np.ndarray:
    """The model's own places by `LEVELS`: where most of each one's posts lie."""
    return _commonest(fit.corpus.places, post_regions(fit), 0)


def _rough_regions(table: pd.DataFrame) -> np.ndarray:
    """From each place's middle and name alone, without its posts."""
    return _regions_of(table["lat"].to_numpy(float), table["lon"].to_numpy(float), table["name"], exact=False)


def places_at(fit: Fit, level: str | None) -> Places:
    """The posts divided into cities, states or countries, the busiest first; or for None, the model's own places."""
    if level is None:
        return fit.corpus.places
    check_choice("level", level, LEVELS)
    return _places_at(fit, LEVELS.index(level))


def place_row(fit: Fit, place: str, level: str | None = None) -> int:
    """The row in `places_at` of a place, given by its id or its name."""
    if level is None:
        return fit.corpus.place_id(place)
    table = places_at(fit, level).table
    rows = np.flatnonzero((table["place"] == place) | (table["name"] == place))
    if len(rows) == 0:
        rows = np.flatnonzero(table["place"] == full_names(np.array([_region_meant(fit, place, level)]))[0])
    return int(rows[0])


def place_meant(fit: Fit, name: str) -> tuple[int | None, int | None]:
    """The row of the model's own place of that name, and the region that the name stands for. One may be None."""
    table = fit.corpus.places.table
    rows = np.flatnonzero((table["place"] == name) | (table["name"] == name))
    if len(rows) == 0:
        return None, _region_meant(fit, name)
    row = int(rows[0])
    if is_cell(table["place"].iloc[row]):
        return row, None
    # A file's "California, USA" holds only the posts that were given no town, and nobody means just those.
    found = [each for each in readings(name) if "," not in name or _level(each) != CITY]
    found = _likely(fit, found)
    if sum(_level(each) != CITY for each in found) > 1:
        raise _ambiguous(name, found)
    return row, next((each for each in found if each in place_regions(fit)[row]), None)


def place_number(fit: Fit, name: str) -> int:
    """For a link that must not show the name. Regions are numbered after the model's own places."""
    row, region = place_meant(fit, name)
    return len(fit.corpus.places.table) + cast(int, region) if row is None else row


def numbered_place(fit: Fit, number: int) -> str:
    own = fit.corpus.places.table["name"]
    return own.iloc[number] if number < len(own) else full_names(np.array([number - len(own)]))[0]


def leading_regions(fit: Fit, n: int) -> np.ndarray:
    """Up to n countries, then n states and n cities, to choose from: those that hold the busiest places."""
    busiest = _rough_regions(fit.corpus.places.table[:_BUSIEST_PLACES])
    found = [pd.unique(column[column >= 0])[:n] for column in busiest.T]
    return np.concatenate(found[::-1])


def posts_in(fit: Fit, name: str) -> np.ndarray:
    """For each input post, whether it lies in that place, city, state or country."""
    row, region = place_meant(fit, name)
    is_own = fit.corpus.places.of_post == (-2 if row is None else row)
    if region is None:
        return is_own
    # The file's own "New York" may reach into New Jersey, and keeps those posts.
    regions = post_regions(fit)
    return is_own | (regions.distinct[:, _level(region)] == region)[regions.of_post]


def _region_meant(fit: Fit, name: str, level: str | None = None) -> int:
    found = [each for each in readings(name) if level in (None, LEVELS[_level(each)])]
    likely = _likely(fit, found)
    if not likely:
        raise InputError(
            f"{'No post lies in' if found else 'The model has no ' + (level or 'place')} {name!r}. Give a city, a "
            "state or a country by its English name, or one of the model's own places."
        )
    if len(likely) > 1:
        raise _ambiguous(name, likely)
    if (whole := _whole(likely[0])) != likely[0]:
        raise InputError(f'{name!r} counts as part of a city. Use "{full_names(np.array([whole]))[0]}".')
    return likely[0]


def _likely(fit: Fit, found: list[int]) -> list[int]:
    """Of a name's readings, those that have posts. A town gives way to a far larger namesake with more posts."""
    if not found:
        return []
    names, population = world_regions()["name"], world_regions()["population"]
    posts = {each: _post_counts(fit)[_whole(each)] for each in found}
    found = [each for each in found if _whole(each) == each or names[_whole(each)] != names[each]]
    found = without_nested([each for each in found if posts[each]])
    return [
        each
        for each in found
        if each == found[0]
        or _level(each) != CITY
        or DOMINANT * population[each] > population[found[0]]
        or posts[each] > posts[found[0]]
    ]


def _ambiguous(name: str, found: list[int]) -> InputError:
    choices = " or ".join(f'"{each}"' for each in full_names(np.array(found[:_MOST_OFFERED])))
    return InputError(f"Posts lie in {len(found)} places called {name!r}. Say which: {choices}.")


def _whole(region: int) -> int:
    """A district's city, or any other region itself."""
    return int(world_regions()[LEVELS[_level(region)]].iloc[region])


def _level(region: int) -> int:
    return int(world_regions()["level"].iloc[region])


@cached
def _post_counts(fit: Fit) -> np.ndarray:
    regions = post_regions(fit)
    posts = np.bincount(regions.of_post, minlength=len(regions.distinct)).repeat(len(LEVELS))
    return np.bincount(regions.distinct.ravel() + 1, posts, len(world_regions()) + 1)[1:].astype(int)


@cached
def _places_at(fit: Fit, level: int) -> Places:
    world, counts = world_regions(), _post_counts(fit)
    regions = np.flatnonzero((counts > 0) & (world["level"] == level))
    regions = regions[np.argsort(-counts[regions], kind="stable")]
    row = np.full(len(world) + 1, -1, np.int32)
    row[regions] = np.arange(len(regions))
    rows, names = world.iloc[regions].reset_index(drop=True), names_of(regions)
    for outer in (STATE, COUNTRY)[level:]:  # to tell namesakes apart
        around = (", " + names_of(rows[LEVELS[outer]].to_numpy())).fillna("")
        names = names.mask(names.duplicated(keep=False), names + around)
    table = pd.DataFrame(
        {"place": full_names(regions), "name": names, "lat": rows["lat"], "lon": rows["lon"]}
    )
    found = post_regions(fit)
    return Places(table, row[found.distinct[:, level]][found.of_post], LEVELS[level])


def _regions_of(lat: np.ndarray, lon: np.ndarray, names: pd.Series, exact: bool) -> np.ndarray:
    located = is_located(lat, lon)
    of_name, written = pd.factorize(names.mask(located))
    named = np.array([*map(regions_named, written.tolist())], np.int32).reshape(-1, len(LEVELS))
    found = _with_none(named)[of_name]
    if located.any():
        found[located] = regions_at(lat[located], lon[located], names[located], exact)
    return found


def _commonest(places: Places, regions: PostRegions, least_share: float) -> np.ndarray:
    """Each place's commonest country, the commonest state in that, and the commonest city in that."""
    found, size = np.full((len(places.table), len(LEVELS)), -1, np.int32), len(regions.distinct)
    known = (places.of_post >= 0) & (regions.distinct[:, COUNTRY] >= 0)[regions.of_post]
    pairs = pd.Series(places.of_post[known].astype(np.int64) * size + regions.of_post[known]).value_counts()
    group, row = np.divmod(pairs.index.to_numpy(), size)
    counts = pd.DataFrame(regions.distinct[row], columns=LEVELS).assign(group=group, count=pairs.to_numpy())
    totals = np.bincount(group, pairs, len(found))
    for level in (COUNTRY, STATE, CITY):
        sums = counts.groupby(["group", LEVELS[level]], as_index=False)["count"].sum()
        best = sums.sort_values("count", ascending=False, kind="stable").drop_duplicates("group")
        best = best[best["count"] >= least_share * totals[best["group"]]]
        found[best["group"], level] = best[LEVELS[level]]
        counts = counts[counts[LEVELS[level]] == found[counts["group"], level]]
    return found


def _with_none(regions: np.ndarray) -> np.ndarray:
    """With a last row for -1 to find."""
    return np.vstack([regions, np.full(len(LEVELS), -1, np.int32)])
