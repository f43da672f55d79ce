"""Batches of posts → their words and their other facts, without holding their texts."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
from pandas.api.types import union_categoricals

from stbtm.corpus.corpus import text_column
from stbtm.corpus.tokenizer import Tokenizer
from stbtm.corpus.tokens import Tokens
from stbtm.progress import Progress, ProgressCallback

_PLAIN_COLUMNS = ["time", "lat", "lon"]
_NAMED_COLUMNS = ("user", "place", "behavior", "targets")


class Gathered(NamedTuple):
    tokens: Tokens
    spellings: pd.Index  # of the words, as `tokens` numbers them
    facts: pd.DataFrame  # the posts' other columns, with names held as categories


def gather(
    batches: Iterable[pd.DataFrame], keep_handles: bool, progress: ProgressCallback
) -> Gathered | None:
    """None if there are no posts."""
    tokenizer, tokens, facts, posts = Tokenizer(keep_handles), [], [], 0
    progress(Progress("Reading posts"))
    for batch in _read_ahead(batches):
        tokens.append(tokenizer.encode(text_column(batch)))
        named = {name: batch[name].astype("str").astype("category") for name in _NAMED_COLUMNS}
        facts.append(batch[_PLAIN_COLUMNS].assign(**named))
        posts += len(batch)
        progress(Progress("Reading posts", posts))
    if posts == 0:
        return None
    pa.default_memory_pool().release_unused()
    return Gathered(Tokens.join(tokens), pd.Index(tokenizer.words, dtype="str"), join_facts(facts))


def join_facts(parts: Sequence[pd.DataFrame]) -> pd.DataFrame:
    whole = pd.concat([part[_PLAIN_COLUMNS] for part in parts], ignore_index=True)
    for name in _NAMED_COLUMNS:
        whole[name] = union_categoricals([part[name] for part in parts], sort_categories=True)
    return whole


def _read_ahead(batches: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """Arrow reads the next batch on another core while this one is tokenized."""
    source = iter(batches)
    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(next, source, None)
        while (batch := coming.result()) is not None:
            coming = reader.submit(next, source, None)
            yield batch
