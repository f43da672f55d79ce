"""Batches of posts → a corpus, without holding their texts."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.types import union_categoricals

from stbtm.corpus.corpus import Corpus, split_targets, text_column, utc_times, voices
from stbtm.corpus.periods import build_periods, choose_timezone
from stbtm.corpus.places import build_places
from stbtm.corpus.repeats import Status, find_repeats
from stbtm.corpus.tokenizer import Tokenizer
from stbtm.corpus.tokens import Tokens
from stbtm.corpus.vocabulary import choose_vocabulary
from stbtm.errors import InputError
from stbtm.progress import Progress, ProgressCallback
from stbtm.reading import BEHAVIORS

_PLAIN_COLUMNS = ["time", "lat", "lon", "targets"]
_NAMED_COLUMNS = ("user", "place", "behavior")


@dataclass(frozen=True)
class CorpusSettings:
    places: str = "auto"
    period: str = "auto"
    timezone: str = "auto"
    stop_words: tuple[str, ...] = ()  # beside those of the posts' languages
    keep_handles: bool = False
    min_authors: int | None = None  # who must use a word; None suits it to the data
    keep_repeats: bool = False


def build_corpus(
    batches: Iterable[pd.DataFrame], settings: CorpusSettings, progress: ProgressCallback
) -> Corpus:
    tokenizer = Tokenizer(settings.keep_handles)
    tokens, facts = _gather(batches, tokenizer, progress)
    author = facts["user"].cat.codes.to_numpy(np.int32)
    voice = voices(author)
    lat, lon = facts["lat"].to_numpy(), facts["lon"].to_numpy()

    progress(Progress("Finding places and periods"))
    places = build_places(lat, lon, facts["place"].astype("str"), author, settings.places)
    periods = build_periods(facts["time"], settings.period, choose_timezone(lat, lon, settings.timezone))

    progress(Progress("Choosing words"))
    vocabulary, new_ids = choose_vocabulary(
        tokens, tokenizer.words, voice, settings.stop_words, settings.min_authors
    )
    if vocabulary.size == 0:
        raise InputError(
            "No post has a usable word: they hold only links, handles, numbers, stop words, or words of fewer "
            "authors than min_authors asks for. Check that the right column is read as the text."
        )
    tokens = tokens.renumber(new_ids)

    progress(Progress("Finding repeats"))
    time = utc_times(facts)
    status = np.full(tokens.posts, Status.FITTED, np.int8)
    if not settings.keep_repeats:
        status = find_repeats(tokens, vocabulary.size, voice, time)
    status[tokens.below(vocabulary.size).lengths == 0] = Status.NO_WORDS

    present = facts["behavior"].cat.remove_unused_categories()
    kinds = present.cat.categories
    behaviors = (*(name for name in BEHAVIORS if name in kinds), *kinds.difference(BEHAVIORS))
    behavior = present.cat.reorder_categories(behaviors).cat.codes.to_numpy(np.int16)
    author_names = facts["user"].cat.categories
    targets, handles = split_targets(facts["targets"])
    other_handles = handles.difference([""]).difference(author_names)
    return Corpus(
        vocabulary=vocabulary,
        tokens=tokens,
        author=author,
        author_names=author_names,
        targets=targets.renumber(author_names.append(other_handles).get_indexer(handles)),
        other_handles=other_handles,
        behavior=behavior,
        behaviors=behaviors,
        time=time,
        places=places,
        periods=periods,
        status=status,
    )


def _read_ahead(batches: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """Arrow reads the next batch on another core while this one is tokenized."""
    source = iter(batches)
    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(next, source, None)
        while (batch := coming.result()) is not None:
            coming = reader.submit(next, source, None)
            yield batch


def _gather(
    batches: Iterable[pd.DataFrame], tokenizer: Tokenizer, progress: ProgressCallback
) -> tuple[Tokens, pd.DataFrame]:
    """The posts' words, and their other columns with names held as categories."""
    tokens, facts, posts = [], [], 0
    progress(Progress("Reading posts"))
    for batch in _read_ahead(batches):
        tokens.append(tokenizer.encode(text_column(batch)))
        named = {name: batch[name].astype("str").astype("category") for name in _NAMED_COLUMNS}
        facts.append(batch[_PLAIN_COLUMNS].assign(**named))
        posts += len(batch)
        progress(Progress("Reading posts", posts))
    if posts == 0:
        raise InputError("There are no posts to fit. Give a file or a table with at least one row of text.")
    whole = pd.concat([part[_PLAIN_COLUMNS] for part in facts], ignore_index=True)
    for name in _NAMED_COLUMNS:
        whole[name] = union_categoricals([part[name] for part in facts], sort_categories=True)
    return Tokens.join(tokens), whole
