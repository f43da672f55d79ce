"""Batches of posts → a corpus."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stbtm.corpus.blocks import LocalWords, Words, lengths_below
from stbtm.corpus.corpus import Corpus, author_groups, split_targets
from stbtm.corpus.gathering import gather
from stbtm.corpus.periods import build_periods, choose_timezone, local_times
from stbtm.corpus.places import build_places
from stbtm.corpus.repeats import Status, find_repeats
from stbtm.corpus.vocabulary import choose_vocabulary
from stbtm.errors import InputError
from stbtm.progress import Progress, ProgressCallback
from stbtm.reading import BEHAVIORS

NO_POSTS = "There are no posts to fit. Give a file or a table with at least one row of text."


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
    batches: Iterable[pd.DataFrame],
    settings: CorpusSettings,
    progress: ProgressCallback,
    threads: int | None = None,
) -> Corpus:
    gathered = gather(batches, settings.keep_handles, progress)
    if gathered is None:
        raise InputError(NO_POSTS)
    words, spellings, facts = LocalWords(gathered.tokens, threads), gathered.spellings, gathered.facts
    del gathered  # or the words would be held twice, once they are renumbered
    return assemble_corpus(words, spellings, facts, settings, progress)


def assemble_corpus(
    words: Words,
    spellings: pd.Index,
    facts: pd.DataFrame,
    settings: CorpusSettings,
    progress: ProgressCallback,
) -> Corpus:
    """From what `gather` gives. Leaves `words` numbered as the corpus's vocabulary is."""
    author = facts["user"].cat.codes.to_numpy(np.int32)
    author_group = author_groups(author)
    lat, lon = facts["lat"].to_numpy(), facts["lon"].to_numpy()

    progress(Progress("Finding places and periods"))
    places = build_places(lat, lon, facts["place"], author, settings.places)
    timezone, date_only = choose_timezone(lat, lon, settings.timezone), facts["date_only"].to_numpy()
    times = local_times(facts, timezone)
    periods = build_periods(times, settings.period, timezone, date_only.any())

    progress(Progress("Choosing words"))
    vocabulary, new_ids = choose_vocabulary(
        words, spellings, author_group, settings.stop_words, settings.min_authors
    )
    if vocabulary.size == 0:
        raise InputError(
            "No post has a usable word: they hold only links, handles, numbers, stop words, or words of fewer "
            "authors than min_authors asks for. Check that the right column is read as the text."
        )
    words.renumber(new_ids)

    progress(Progress("Finding repeats"))
    time = times.dt.tz_convert(None).to_numpy("datetime64[us]")
    status = np.full(words.posts, Status.FITTED, np.int8)
    if not settings.keep_repeats:
        status = find_repeats(words, vocabulary.size, author_group, time)
    status[lengths_below(words, vocabulary.size) == 0] = Status.NO_WORDS

    present = facts["behavior"].cat.remove_unused_categories()
    kinds = present.cat.categories
    behaviors = (*(name for name in BEHAVIORS if name in kinds), *kinds.difference(BEHAVIORS))
    behavior = present.cat.reorder_categories(behaviors).cat.codes.to_numpy(np.int16)
    author_names, named = facts["user"].cat.categories, facts["targets"].cat
    targets, handles = split_targets(named.categories.to_series())
    other_handles = handles.difference([""]).difference(author_names)
    targets = targets.renumber(author_names.append(other_handles).get_indexer(handles))
    return Corpus(
        vocabulary=vocabulary,
        tokens=words.tokens,
        author=author,
        author_names=author_names,
        targets=targets.take(named.codes.to_numpy(np.int32)),
        other_handles=other_handles,
        behavior=behavior,
        behaviors=behaviors,
        time=time,
        date_only=date_only,
        places=places,
        periods=periods,
        status=status,
    )
