"""Batches of posts → their words and their other facts, without holding their texts."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from stbtm.corpus.corpus import arrow_text
from stbtm.corpus.periods import is_date_only
from stbtm.corpus.tokenizer import Tokenizer
from stbtm.corpus.tokens import Tokens
from stbtm.progress import Progress, ProgressCallback

_PLAIN_COLUMNS = ("time", "date_only", "lat", "lon")
_NAMED_COLUMNS = ("user", "place", "behavior", "targets")


class Gathered(NamedTuple):
    tokens: Tokens
    spellings: pd.Index  # of the words, as `tokens` numbers them
    facts: pd.DataFrame  # the posts' other columns, with names held as categories


def gather(
    batches: Iterable[pd.DataFrame], keep_handles: bool, progress: ProgressCallback
) -> Gathered | None:
    """None if there are no posts."""
    tokenizer, lengths, words, facts, posts = Tokenizer(keep_handles), [], [], [], 0
    progress(Progress("Reading posts"))
    for batch in _read_ahead(batches):
        tokens = tokenizer.encode(arrow_text(batch["text"]))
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


def join_facts(parts: Sequence[pd.DataFrame]) -> pd.DataFrame:
    return _joined([*map(_compact, parts)])


def _pooled(values: np.ndarray | pd.Series) -> pa.Array:
    """A copy in Arrow's memory, which can be given back. The C allocator keeps pieces as small as a batch."""
    return pa.concat_arrays(pa.chunked_array([pa.array(values)]).chunks)


def _compact(posts: pd.DataFrame) -> dict[str, pa.Array]:
    posts = posts.assign(date_only=is_date_only(posts))
    named = {name: arrow_text(posts[name].astype("str")).dictionary_encode() for name in _NAMED_COLUMNS}
    return {name: _pooled(posts[name]) for name in _PLAIN_COLUMNS} | named


def _joined(parts: list[dict[str, pa.Array]]) -> pd.DataFrame:
    """Empties the parts as it goes, so that only one column is ever held twice."""
    whole = {}
    for name in (*_PLAIN_COLUMNS, *_NAMED_COLUMNS):
        column = pa.chunked_array([part.pop(name) for part in parts]).combine_chunks()
        whole[name] = _sorted_categories(column) if name in _NAMED_COLUMNS else column.to_pandas()
        del column
        pa.default_memory_pool().release_unused()
    return pd.DataFrame(whole, copy=False)


def _sorted_categories(column: pa.DictionaryArray) -> pd.Categorical:
    order = pc.sort_indices(column.dictionary).to_numpy()
    new_codes = np.append(np.argsort(order), -1).astype(np.int32)
    names = pd.Index(column.dictionary.take(order).to_pandas(), dtype="str")
    return pd.Categorical.from_codes(new_codes[column.indices.fill_null(-1).to_numpy()], names)


def _read_ahead(batches: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """Arrow reads the next batch on another core while this one is tokenized."""
    source = iter(batches)
    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(next, source, None)
        while (batch := coming.result()) is not None:
            coming = reader.submit(next, source, None)
            yield batch
