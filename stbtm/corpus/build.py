"""Batches of posts → their words and other facts → a corpus, without holding their texts."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from stbtm.corpus.blocks import LocalWords, Words, lengths_below
from stbtm.corpus.columns import join_column, join_tokens, looked_up, runs, stored, tally
from stbtm.corpus.corpus import Corpus, arrow_text, split_targets
from stbtm.corpus.own_places import find_place_words
from stbtm.corpus.periods import Periods, build_periods, choose_timezone, in_utc, is_date_only, local_times
from stbtm.corpus.places import Places, build_places
from stbtm.corpus.repeats import Status, author_groups, find_repeats
from stbtm.corpus.segmenters import Segmenter, best_segmenter
from stbtm.corpus.tokenizer import Tokenizer
from stbtm.corpus.tokens import Tokens
from stbtm.corpus.vocabulary import choose_vocabulary, take_out_place_words
from stbtm.errors import InputError, advice
from stbtm.progress import Progress, ProgressCallback
from stbtm.reading import BEHAVIORS
from stbtm.reading.conversion import read_ahead

PLAIN_COLUMNS = {"time": "datetime64[us]", "date_only": "bool", "lat": "float64", "lon": "float64"}
NAMED_COLUMNS = ("user", "place", "behavior", "targets")

NO_POSTS = "There are no posts to fit. Give a file or a table with at least one row of text."
_KEEP_MORE_WORDS = advice(
    "keep_place_names and min_authors let more words in.",
    command="--keep-place-names and --min-authors let more words in.",
    page="",
)


class Gathered(NamedTuple):
    tokens: Tokens
    spellings: pd.Index  # of the words, as `tokens` numbers them
    facts: pd.DataFrame  # the posts' other columns, with names held as categories


def gather(
    batches: Iterable[pd.DataFrame],
    settings: "CorpusSettings",
    progress: ProgressCallback,
    segmenter: Segmenter,
) -> Gathered | None:
    """None if there are no posts."""
    tokenizer = Tokenizer(settings.keep_handles, segmenter)
    lengths, words, facts, posts = [], [], [], 0
    progress(Progress("Reading posts"))
    for batch in read_ahead(batches):
        tokens = tokenizer.encode(arrow_text(batch["text"]))
        if not settings.keep_place_names:
            tokens = tokenizer.mark(tokens, find_place_words(batch, tokens, tokenizer))
        lengths.append(_pooled(tokens.lengths.astype(np.int32)))
        words.append(_pooled(tokens.words))
        facts.append(_compact(batch))
        posts += len(batch)
        progress(Progress("Reading posts", posts))
    if posts == 0:
        return None
    tokens = Tokens.from_lengths(np.concatenate(lengths), np.concatenate(words))
    del lengths, words
    pa.default_memory_pool().release_unused()
    return Gathered(tokens, pd.Index(tokenizer.words, dtype="str"), _joined(facts))


def join_facts(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    return _joined([*map(_compact, parts)])


def _pooled(values: np.ndarray | pd.Series) -> pa.Array:
    """A copy in Arrow's memory, which can be given back. The C allocator keeps pieces as small as a batch."""
    return pa.concat_arrays(pa.chunked_array([pa.array(values)]).chunks)


def _compact(posts: pd.DataFrame) -> dict[str, pa.Array]:
    posts = posts.assign(date_only=is_date_only(posts))
    named = {name: arrow_text(posts[name].astype("str")).dictionary_encode() for name in NAMED_COLUMNS}
    return {name: _pooled(posts[name]) for name in PLAIN_COLUMNS} | named


def _joined(parts: list[dict[str, pa.Array]]) -> pd.DataFrame:
    """Empties the parts as it goes, so that only one column is ever held twice."""
    whole = {}
    for name in (*PLAIN_COLUMNS, *NAMED_COLUMNS):
        column = pa.chunked_array([part.pop(name) for part in parts]).combine_chunks()
        whole[name] = _sorted_categories(column) if name in NAMED_COLUMNS else column.to_pandas()
        del column
        pa.default_memory_pool().release_unused()
    return pd.DataFrame(whole, copy=False)


def _sorted_categories(column: pa.DictionaryArray) -> pd.Categorical:
    order = pc.sort_indices(column.dictionary).to_numpy()
    new_codes = np.append(np.argsort(order), -1).astype(np.int32)
    names = pd.Index(column.dictionary.take(order).to_pandas(), dtype="str")
    return pd.Categorical.from_codes(new_codes[column.indices.fill_null(-1).to_numpy()], names)


@dataclass(frozen=True)
class CorpusSettings:
    places: str = "auto"
    period: str = "auto"
    timezone: str = "auto"
    stop_words: tuple[str, ...] = ()  # beside those of the posts' languages
    keep_handles: bool = False
    min_authors: int | None = None  # who must use a word; None suits it to the data
    keep_repeats: bool = False
    keep_place_names: bool = False  # a post's own, in the topics


def build_corpus(
    batches: Iterable[pd.DataFrame],
    settings: CorpusSettings,
    progress: ProgressCallback,
    threads: int | None = None,
) -> Corpus:
    gathered = gather(batches, settings, progress, best_segmenter())
    if gathered is None:
        raise InputError(NO_POSTS)
    words, spellings, facts = LocalWords(gathered.tokens, threads), gathered.spellings, gathered.facts
    del gathered  # or the words would be held twice, once they are renumbered
    return assemble_corpus(words, spellings, facts, settings, progress)


def places_and_periods(facts: pd.DataFrame, settings: CorpusSettings) -> tuple[Places, pd.Series, Periods]:
    """With the posts' local times between them."""
    lat, lon = facts["lat"].to_numpy(), facts["lon"].to_numpy()
    places = build_places(lat, lon, facts["place"], _codes(facts["user"]), settings.places)
    timezone = choose_timezone(lat, lon, settings.timezone)
    local = (local_times(facts.iloc[run], timezone) for run in runs(len(facts)))
    times = in_utc(join_column(some.to_numpy("datetime64[us]") for some in local)).dt.tz_convert(timezone)
    return places, times, build_periods(times, settings.period, timezone, facts["date_only"].to_numpy().any())


def _codes(names: pd.Series) -> np.ndarray:
    """Without the copy that `cat.codes` makes."""
    return names.array.codes


def behaviors_in_order(kinds: pd.Index) -> tuple[str, ...]:
    return (*(name for name in BEHAVIORS if name in kinds), *kinds.difference(BEHAVIORS))


def assemble_corpus(
    words: Words,
    spellings: pd.Index,
    facts: pd.DataFrame,
    settings: CorpusSettings,
    progress: ProgressCallback,
) -> Corpus:
    """From what `gather` gives. Leaves `words` numbered as the corpus's vocabulary is."""
    author = stored(_codes(facts["user"]).astype(np.int32))
    author_group = author_groups(author)
    progress(Progress("Finding places and periods"))
    places, times, periods = places_and_periods(facts, settings)

    progress(Progress("Choosing words"))
    vocabulary, new_ids = choose_vocabulary(
        words, spellings, author_group, settings.stop_words, settings.min_authors
    )
    if vocabulary.size == 0:
        raise InputError(
            "No post has a usable word: they hold only links, handles, numbers, stop words, their own place, or "
            f"words of too few authors. Check that the right column is read as the text. {_KEEP_MORE_WORDS}"
        )
    if vocabulary.note:
        warnings.warn(vocabulary.note, stacklevel=2)
    words.renumber(new_ids)
    place_words = take_out_place_words(words, vocabulary)

    progress(Progress("Finding repeats"))
    time = times.to_numpy("datetime64[us]")
    status, repeat_group, joined_author = np.full(words.posts, Status.FITTED, np.int8), None, None
    if not settings.keep_repeats:
        is_retweet = (facts["behavior"] == "retweet").to_numpy()
        status, repeat_group, joined_author = find_repeats(words, vocabulary.size, author, time, is_retweet)
    status[lengths_below(words, vocabulary.size) == 0] = Status.NO_WORDS

    kinds, kind = facts["behavior"].cat.categories, _codes(facts["behavior"])
    behaviors = behaviors_in_order(kinds[tally(kind, len(kinds)) > 0])
    behavior = looked_up(np.append(pd.Index(behaviors).get_indexer(kinds), -1).astype(np.int16), kind)
    author_names, named = facts["user"].cat.categories, facts["targets"]
    targets, handles = split_targets(named.cat.categories.to_series())
    other_handles = handles.difference([""]).difference(author_names)
    targets = targets.renumber(author_names.append(other_handles).get_indexer(handles))
    return Corpus(
        vocabulary=vocabulary,
        tokens=words.tokens,
        author=author,
        author_names=author_names,
        targets=join_tokens(targets.take(_codes(named)[run].astype(np.int32)) for run in runs(len(facts))),
        other_handles=other_handles,
        behavior=behavior,
        behaviors=behaviors,
        time=time,
        date_only=facts["date_only"].to_numpy(),
        places=places,
        periods=periods,
        status=status,
        repeat_group=repeat_group,
        joined_author=joined_author,
        place_words=place_words,
    )
