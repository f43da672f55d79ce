"""Arrays with an entry for each post. Long ones are made a run at a time, and lie in mapped temporary files.

A fit so needs memory only for the one step at hand. The dearest is a sort of all posts.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import chain, islice

import numpy as np

from stbtm.corpus.tokens import Tokens
from stbtm.files import mapped, spool

ROWS_PER_RUN = 500_000  # no result depends on it


def runs(rows: int) -> Iterator[slice]:
    """One at least, so that an empty result has its type."""
    return (slice(at, min(at + ROWS_PER_RUN, rows)) for at in range(0, max(rows, 1), ROWS_PER_RUN))


def join_columns(parts: Iterable[Sequence[np.ndarray]]) -> list[np.ndarray]:
    """Each part has a piece of every column. A single part stays as it is."""
    parts = iter(parts)
    head = [*islice(parts, 2)]
    if len(head) == 1:
        return [*head[0]]
    types = [piece.dtype for piece in head[0]]
    with ExitStack() as opened:
        files = [opened.enter_context(spool()) for _ in types]
        for part in chain(head, parts):
            for file, dtype, piece in zip(files, types, part, strict=True):
                file.write(np.ascontiguousarray(piece, dtype).view(np.uint8).data)
        return [np.frombuffer(mapped(file), dtype) for file, dtype in zip(files, types, strict=True)]


def join_column(pieces: Iterable[np.ndarray]) -> np.ndarray:
    return join_columns([piece] for piece in pieces)[0]


def join_tokens(parts: Iterable[Tokens]) -> Tokens:
    def pieces() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        words = 0
        for number, part in enumerate(parts):
            yield (part.offsets[1:] + words if number else part.offsets), part.words
            words += len(part.words)

    return Tokens(*join_columns(pieces()))


def by_runs(function: Callable[..., np.ndarray], *columns: np.ndarray) -> np.ndarray:
    """`function(*columns)`, for one that treats each row by itself."""
    return join_column(function(*(column[run] for column in columns)) for run in runs(len(columns[0])))


def stored(column: np.ndarray) -> np.ndarray:
    """Out of memory, if it is long."""
    return by_runs(np.asarray, column)


def looked_up(table: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """`table[positions]`."""
    return by_runs(table.__getitem__, positions)


def rows_where(mask: np.ndarray) -> np.ndarray:
    return join_column((np.flatnonzero(mask[run]) + run.start).astype(np.int32) for run in runs(len(mask)))


def sorted_by(key: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The rows in order of their entries in `key`. Those that tie keep their order."""
    return looked_up(rows, np.argsort(looked_up(key, rows), kind="stable"))


def tally(ids: np.ndarray, size: int) -> np.ndarray:
    """As `np.bincount`, which would widen all ids at once. Negative ones are passed over."""
    counts = np.zeros(size, np.int32)
    for run in runs(len(ids)):
        np.add.at(counts, ids[run][ids[run] >= 0], np.int32(1))
    return counts
