"""How much memory a fit takes, so that one that cannot end is refused before it starts.

The figures are fitted to the peaks that benchmarks/scale.py measures.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from numbers import Real
from pathlib import Path

import pandas as pd
import psutil

from stbtm.corpus.corpus import Corpus
from stbtm.corpus.observations import Sizes
from stbtm.errors import InputError, advice
from stbtm.reading import Source, stated_rows
from stbtm.sampling.kinds import sizes_seen_by
from stbtm.sampling.layout import LANES
from stbtm.sampling.schedule import with_spare_topics
from stbtm.sampling.shards import shard_count

GB = 10**9
MOST_POSTS_LEARNED = 2_000_000  # from which the locator gathers its evidence
_BYTES_AT_REST = 500_000_000
_BYTES_OF_MEANING = 500_000_000  # what a fit with meaning takes more, at every size measured
_BYTES_PER_POST = 80
_BYTES_PER_WORD = 9
_EVIDENCE_BYTES_PER_WORD = 30  # of those that the locator learns from
_GATHERING_BYTES_PER_WORD = 75
_TABLES_BESIDE_THE_SHARDS = 4
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
_NEED_LESS = advice(
    "You can also raise min_authors, or use a cluster. The option memory sets the gigabytes to count on.",
    command="You can also raise --min-authors, or use --cluster. --memory sets the gigabytes to count on.",
    page="",
)


def allowance(memory: float | None) -> float:
    """The bytes that a fit may take: `memory` gigabytes, or else what this process can still get."""
    if memory is not None:
        if not (isinstance(memory, Real) and memory > 0):
            raise InputError(f"memory cannot be {memory!r}. Give a number of gigabytes.")
        return memory * GB
    room = psutil.virtual_memory().available + psutil.Process().memory_info().rss
    with suppress(RuntimeError, OSError):  # Windows with its performance counters off
        room += psutil.swap_memory().free
    limit = _CONTAINER_LIMIT.read_text("utf-8").strip() if _CONTAINER_LIMIT.is_file() else ""
    return min(room, int(limit)) if limit.isdigit() else room


def facts_bytes(posts: int) -> int:
    """The least that so many posts take, whatever their words, and wherever those lie."""
    return _BYTES_AT_REST + posts * _BYTES_PER_POST


def _table_bytes(sizes: Sizes, kind: str, topics: int) -> int:
    """One table of counts, at its widest."""
    return 4 * sum(sizes_seen_by(kind, sizes)) * with_spare_topics(topics)


def words_bytes(corpus: Corpus, kind: str, topics: int) -> int:
    """The words, and the larger of the two things that are made of them in turn: shards and the locator."""
    sizes, words = corpus.sizes, len(corpus.tokens.words)
    copies = shard_count(words, sizes_seen_by(kind, sizes)) * _table_bytes(
        sizes._replace(authors=0), kind, topics
    )
    copies += corpus.posts * (topics + LANES) * bool(corpus.vectors)  # a byte for each factor of meaning
    return words * _BYTES_PER_WORD + max(copies, _GATHERING_BYTES_PER_WORD * _locator_words(corpus))


def client_bytes(corpus: Corpus, kind: str, topics: int) -> int:
    """What a fit takes beside `words_bytes`."""
    tables = _TABLES_BESIDE_THE_SHARDS * _table_bytes(corpus.sizes, kind, topics)
    meaning = _BYTES_OF_MEANING * bool(corpus.vectors)
    return facts_bytes(corpus.posts) + meaning + tables + _EVIDENCE_BYTES_PER_WORD * _locator_words(corpus)


def require_room(needed: float, allowed: float, what: str) -> None:
    if needed > allowed:
        raise InputError(
            f"{what} about {needed / GB:,.1f} GB of memory, and {allowed / GB:,.1f} GB are at hand. "
            f"Fit fewer posts or topics, or close other programs. {_NEED_LESS}"
        )


def require_room_to_read(source: Source, memory: float | None) -> None:
    """For a source that states its size, before any of it is read."""
    rows = stated_rows(source)
    require_room(facts_bytes(rows), allowance(memory), f"These {rows:,} posts alone need")


def while_there_is_room(batches: Iterable[pd.DataFrame], allowed: float) -> Iterator[pd.DataFrame]:
    """Stops reading once the posts so far are too many."""
    posts = 0
    for batch in batches:
        posts += len(batch)
        require_room(facts_bytes(posts), allowed, f"The first {posts:,} posts alone need")
        yield batch


def _locator_words(corpus: Corpus) -> int:
    placed = min(int((corpus.places.of_post >= 0).sum()), MOST_POSTS_LEARNED)
    return len(corpus.tokens.words) * placed // corpus.posts
