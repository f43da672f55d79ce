"""The words that only say where a post was written: its own town, state and country, and a check-in's venue."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from stbtm.corpus.corpus import arrow_text
from stbtm.corpus.globe import is_located
from stbtm.corpus.place_names import populated_places, towns_around
from stbtm.corpus.segmenters import Segmenter
from stbtm.corpus.stop_words import ENGLISH
from stbtm.corpus.tokenizer import Tokenizer
from stbtm.corpus.tokens import Tokens, ranges
from stbtm.resources import DATA

_CHECK_INS = (
    r"^I['’]m at .*(?:http|\()",
    r"\(@ ",
    r"(?:\(at |^@ |[ \n]@ ).*http",
    r"just (?:ousted|became|unlocked) .*(?:mayor|badge)",
    r"^just posted a (?:photo|video)",
    r"checked in (?:at|to) ",
    r"4sq\.com|swarmapp\.com",
)
# What an app wrote, up to the post's end. These are narrower than check-ins, as words are lost by them:
# "look @ this", "live @ 5" and "I'm at the signing of the bill" name no venue.
_VENUE = r"[^\sa-z0-9@#][^\s!?]*(?: +[^\s!?@#]+){0,8}"
_LINK = r"(?:\s+https?://\S+)"
_ENDINGS = (
    rf"(?:^|\s)@ {_VENUE}{_LINK}*\s*",
    r"(?:^|\s)\(@ .*",
    rf"(?:^|\s)\(at [^\n]*\){_LINK}+\s*",
    r"^I['’]m at [^\n!?]*(?:\([^()]*, [^()]*\)| w/ \d+ others?| in [A-Z][^\s,]*(?: [A-Z][^\s,]*)*, [A-Z])[^\n!?]*",
    rf"^I['’]m at {_VENUE}{_LINK}+\s*",
    r"^I just (?:ousted|became|unlocked) .*(?:the mayor of|badge).*http.*",
    r"^Just posted a (?:photo|video)(?:\s+(?:@|http).*)?",
)
_ENDING = f"(?s)(?P<ending>{'|'.join(_ENDINGS)})$"

_POINTS_A_DEGREE = 50  # posts within about 2 km share their towns
_BETWEEN_NAMES = r"\s*[,/|()]\s*|\s+-\s+"
_KIND_OF_PLACE = r"^(?:City|State|Province|Republic) of | (?:City|District|Province|Region|State)$|, .*"
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class _Names(NamedTuple):
    """Posts lie in areas, and an area has some of the names."""

    area_of_post: np.ndarray  # -1 for none
    of_area: Tokens  # positions in `names`
    names: pa.Array


def is_check_in(texts: pd.Series) -> np.ndarray:
    """Posts that an app wrote to announce a venue. They give their place away, and nobody types them."""
    return texts.str.contains("|".join(_CHECK_INS), case=False).to_numpy(bool)


def find_place_words(posts: pd.DataFrame, tokens: Tokens, tokenizer: Tokenizer) -> np.ndarray:
    """Which of `tokens`, the posts' texts as that tokenizer has encoded them, are place words."""
    texts = arrow_text(posts["text"]).fill_null("")
    rows = np.flatnonzero(pc.match_substring_regex(texts, _ENDING).to_numpy(zero_copy_only=False))
    endings = tokenizer.encode(pc.extract_regex(texts.take(rows), _ENDING).field("ending"))
    found = _own_names(posts, tokens, tokenizer)
    found[ranges(tokens.offsets[rows + 1] - endings.lengths, endings.lengths)] = True
    return found


def without_place_words(posts: pd.DataFrame, segmenter: Segmenter | None = None) -> pd.Series:
    """The posts' texts, less the words that `find_place_words` finds."""
    texts = pc.replace_substring_regex(arrow_text(posts["text"]).fill_null(""), _ENDING, "")
    split, tokenizer = pc.utf8_split_whitespace(texts), Tokenizer(True, segmenter)
    chunks, offsets = split.flatten(), split.offsets.to_numpy()
    of_chunks = tokenizer.encode(chunks)
    found = _own_names(posts, Tokens(of_chunks.offsets[offsets], of_chunks.words), tokenizer)
    rest, words = of_chunks.where(~found), tokenizer.words
    changed = rest.lengths < of_chunks.lengths
    remains = [" ".join(words[word] for word in rest.of(chunk)) for chunk in np.flatnonzero(changed).tolist()]
    chunks = pc.replace_with_mask(chunks, pa.array(changed), pa.array(remains, chunks.type))
    joined = pc.binary_join(pa.LargeListArray.from_arrays(offsets, chunks), pa.scalar(" ", chunks.type))
    return pd.Series(pd.array(joined, "str"), posts.index)


def _own_names(posts: pd.DataFrame, tokens: Tokens, tokenizer: Tokenizer) -> np.ndarray:
    found = np.zeros(len(tokens.words), bool)
    for area_of_post, of_area, names in (*_written_names(posts["place"]), *_names_around(posts)):
        spellings, of_name = _spellings(names)
        each = of_name.take(of_area.words)
        of_area = Tokens(each.offsets[of_area.offsets], each.words)
        found |= _find_phrases(tokens, area_of_post, of_area, tokenizer.encode(spellings))
    return found


def _written_names(places: pd.Series) -> Iterator[_Names]:
    """The parts of "Houston, TX"."""
    of_post, written = pd.factorize(places)
    if len(written):
        parts = pc.split_pattern_regex(arrow_text(pd.Series(written).astype("str")), _BETWEEN_NAMES)
        names = parts.flatten().dictionary_encode()
        yield _Names(of_post, Tokens(parts.offsets.to_numpy(), names.indices.to_numpy()), names.dictionary)


def _names_around(posts: pd.DataFrame) -> Iterator[_Names]:
    """The towns that reach each post's coordinates, and the state and country of the nearest."""
    lat, lon = posts["lat"].to_numpy(float), posts["lon"].to_numpy(float)
    located = is_located(lat, lon)
    if not located.any():
        return
    of_post = np.full(len(posts), -1)
    of_post[located], points = pd.factorize(np.round((lat + 1j * lon)[located] * _POINTS_A_DEGREE))
    around, nearest = towns_around(points.real / _POINTS_A_DEGREE, points.imag / _POINTS_A_DEGREE)
    towns, known = populated_places(), nearest >= 0
    town, rows = pd.factorize(around.words)
    yield _Names(of_post, Tokens(around.offsets, town), arrow_text(towns["name"].take(rows)))
    for column in ("region", "country"):
        of_point = np.full(len(points) + 1, -1)
        of_point[:-1][known], names = pd.factorize(towns[column].take(nearest[known]))
        one_each = Tokens(np.arange(len(names) + 1), np.arange(len(names)))
        yield _Names(of_point[of_post], one_each, arrow_text(pd.Series(names)))


def _spellings(names: pa.Array) -> tuple[pa.Array, Tokens]:
    """The ways to write these names, and which of them belong to each."""
    table = pd.DataFrame({"name": pd.array(names, "str")}).rename_axis("number").reset_index()
    others = table.merge(_other_names(), on="name")
    short = table.assign(name=table["name"].str.replace(_KIND_OF_PLACE, "", regex=True))
    # Without its kind, "Ocean City" would take "ocean" from those who live by one.
    short = short[~table["name"].str.endswith(" City") & (short["name"] != table["name"])]
    table = pd.concat([table, short, others[["number"]].assign(name=others["other"])])
    table = table[~table["name"].str.lower().isin(ENGLISH)]  # "in" is seldom Indiana
    written = pc.utf8_lower(arrow_text(table["name"]))
    plain = pc.replace_substring_regex(pc.utf8_normalize(written, "NFD"), "[\u0300-\u036f]", "")
    forms = [written, plain]
    for form in (written, plain):
        run_together = pc.replace_substring_regex(form, r"[\s.'’-]+", "")
        forms.append(pc.utf8_replace_slice(run_together, 0, 0, "#"))
    encoded = pa.concat_arrays(forms).dictionary_encode()
    number = np.tile(table["number"].to_numpy(), len(forms))
    of_name = encoded.indices.to_numpy()[np.argsort(number, kind="stable")]
    return encoded.dictionary, Tokens.from_lengths(
        np.bincount(number, minlength=len(names)), of_name
    ).distinct()


@cache
def _other_names() -> pd.DataFrame:
    """`name, other`: each name of a place beside its other names, and beside those of its country."""
    table = pd.read_csv(DATA / "other_place_names.csv", dtype="str", keep_default_na=False)
    names = table["names"].str.split("|")
    of_country = {each[0]: each for each in names}
    others = [
        each + of_country.get(country, []) for each, country in zip(names, table["country"], strict=True)
    ]
    return pd.DataFrame({"name": names, "other": others}).explode("name").explode("other").astype("str")


def _find_phrases(tokens: Tokens, area_of_post: np.ndarray, of_area: Tokens, phrases: Tokens) -> np.ndarray:
    """Which words are part of one of the `phrases` that their post's area has.

    Phrases are compared by hash. All that may begin one grow by a word a round, while they still may.
    """
    found, lengths = np.zeros(len(tokens.words), bool), phrases.lengths
    first_words = phrases.words[phrases.offsets[:-1][lengths > 0]]
    start = np.flatnonzero(np.isin(tokens.words, first_words, kind="table"))
    post = np.searchsorted(tokens.offsets, start, "right") - 1
    area, end = area_of_post[post], tokens.offsets[post + 1]
    said, meant = np.zeros(len(start), np.uint64), np.zeros(phrases.posts, np.uint64)
    areas = of_area.post_of_word()
    for at in range(lengths.max(initial=0)):
        longer = lengths > at
        meant[longer] = _hashed(meant[longer], phrases.words[phrases.offsets[:-1][longer] + at])
        said = _hashed(said, tokens.words[start + at])
        ending = (lengths == at + 1)[of_area.words]
        is_own = pd.Index(_hashed(said, area)).isin(_hashed(meant[of_area.words[ending]], areas[ending]))
        found[start[is_own, None] + np.arange(at + 1)] = True
        goes_on = (start + at + 1 < end) & pd.Index(said).isin(meant[lengths > at + 1])
        start, area, end, said = start[goes_on], area[goes_on], end[goes_on], said[goes_on]
    return found


def _hashed(before: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    mixed = (before + (numbers + 2).astype(np.uint64)) * _MIXER
    return (mixed ^ (mixed >> np.uint64(32))) * _MIXER
