"""Workers read and tokenize their own files. The client passes each post's text and facts on to its disk."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from distributed import Client, Future

from stbtm.cluster.connection import submit
from stbtm.cluster.workers import Workers
from stbtm.corpus.build import (
    NAMED_COLUMNS,
    NO_POSTS,
    PLAIN_COLUMNS,
    CorpusSettings,
    Gathered,
    assemble_corpus,
    gather,
)
from stbtm.corpus.columns import by_runs, join_columns
from stbtm.corpus.corpus import Corpus
from stbtm.corpus.periods import in_utc
from stbtm.corpus.segmenters import Segmenter, best_segmenter
from stbtm.corpus.tokens import Tokens
from stbtm.errors import InputError
from stbtm.model.memory import facts_bytes, require_room
from stbtm.model.post_store import PostRecorder, PostStore
from stbtm.model.settings import Settings
from stbtm.progress import Progress, ProgressCallback, ignore_progress
from stbtm.reading.duplicates import Duplicates, HashSet
from stbtm.reading.kept_columns import Survey
from stbtm.reading.ledger import Ledger
from stbtm.reading.parts import Part
from stbtm.reading.verdicts import refuse_if_misread


class _Read(NamedTuple):
    """One part, on its worker."""

    gathered: Gathered | None
    parquet: np.ndarray
    ledger: Ledger
    keys: np.ndarray  # by which later parts tell its posts again


class _Numbering:
    """One numbering for the words or names of all parts, each of which has its own."""

    def __init__(self) -> None:
        self.names = pd.Index([], dtype="str")

    def add(self, names: pd.Index) -> np.ndarray:
        known = len(self.names)
        numbers, self.names = self.names.append(names).factorize()
        return numbers[known:].astype(np.int32)

    def numbers(self, column: pd.Series) -> np.ndarray:
        return np.append(self.add(column.cat.categories), np.int32(-1))[column.cat.codes]

    def column(self, numbers: np.ndarray) -> pd.Categorical:
        """Its categories are sorted, as when one machine reads."""
        names, order = self.names.sort_values(return_indexer=True)
        new, dtype = np.append(np.argsort(order), -1), pd.CategoricalDtype(names)
        codes = by_runs(lambda some: pd.Categorical.from_codes(new[some], dtype=dtype).codes, numbers)
        return pd.Categorical.from_codes(codes, dtype=dtype)


def workers_can_read(client: Client, parts: Sequence[Part]) -> bool:
    """Whether every worker finds the same files at the same paths. An error, or no answer, is a no."""
    if not parts:
        return False
    paths = [path for path, _ in parts[0].files]
    answers, here = client.run(_sizes, paths, on_error="return"), _sizes(paths)
    return bool(answers) and all(sizes == here for sizes in answers.values())


def read_on_workers(
    client: Client,
    parts: Sequence[Part],
    settings: Settings,
    ledger: Ledger,
    allowed: float,
    progress: ProgressCallback,
) -> tuple[Corpus, PostStore, Workers]:
    progress(Progress("Reading posts"))
    words, names = _Numbering(), {name: _Numbering() for name in NAMED_COLUMNS}
    tokens, posts, ends = [], [], [0]

    def arriving() -> Iterator[list[np.ndarray]]:
        for read in _read_parts(client, parts, settings):
            ledger.absorb(submit(client, attrgetter("ledger"), read).result())
            require_room(facts_bytes(ledger.posts), allowed, f"The first {ledger.posts:,} posts alone need")
            if found := submit(client, _all_but_the_tokens, read).result():
                spellings, facts, parquet = found
                tokens.append(submit(client, partial(_renumbered, words.add(spellings)), read))
                posts.append(len(facts))
                ends.append(ends[-1] + len(parquet))
                plain = [facts[name].to_numpy(dtype) for name, dtype in PLAIN_COLUMNS.items()]
                yield [parquet, *plain, *(names[name].numbers(facts[name]) for name in names)]
            progress(Progress("Reading posts", ledger.posts))
        refuse_if_misread(ledger)
        if not posts:
            raise InputError(NO_POSTS)

    texts, *columns = join_columns(arriving())
    whole: dict[str, Any] = dict(zip((*PLAIN_COLUMNS, *names), columns, strict=True))
    whole |= {"time": in_utc(whole["time"])} | {name: names[name].column(whole[name]) for name in names}
    workers = Workers(client, [*tokens], posts)
    del columns, tokens[:]  # or they would be held beside their renumbered copies
    corpus = assemble_corpus(workers, words.names, pd.DataFrame(whole, copy=False), settings.corpus, progress)
    return corpus, PostStore(*(pa.py_buffer(texts[start:end]) for start, end in pairwise(ends))), workers


def _read_parts(client: Client, parts: Sequence[Part], settings: Settings) -> Iterator[Future]:
    """All at once. A part that turns out to repeat posts of earlier ones is read again without those."""
    columns = Survey()
    for found in client.gather([submit(client, part.survey) for part in parts]):
        columns.absorb(found)
    kept = columns.kept(parts[0].options, parts[0].files[0][1])
    readers = [partial(_read, part, kept, settings.corpus, best_segmenter()) for part in parts]
    reads, earlier = [submit(client, reader, np.zeros(0, np.uint64)) for reader in readers], HashSet()
    for number, reader in enumerate(readers):
        keys = submit(client, attrgetter("keys"), reads[number]).result()
        if len(repeated := keys[earlier.add(keys)]):
            reads[number] = submit(client, reader, repeated)
        yield reads[number]


def _read(
    part: Part, kept: list[str], cleaning: CorpusSettings, segmenter: Segmenter, earlier_keys: np.ndarray
) -> _Read:
    ledger, recorder, duplicates = Ledger(), PostRecorder(), Duplicates(earlier_keys)
    batches = recorder.record(part.batches(kept, ledger, duplicates))
    gathered = gather(batches, cleaning, ignore_progress, segmenter)
    parquet = np.frombuffer(recorder.store.parts[0] if gathered else b"", np.uint8)
    return _Read(gathered, parquet, ledger, duplicates.keys())


def _all_but_the_tokens(read: _Read) -> tuple[pd.Index, pd.DataFrame, np.ndarray] | None:
    return None if read.gathered is None else (read.gathered.spellings, read.gathered.facts, read.parquet)


def _renumbered(new_ids: np.ndarray, read: _Read) -> Tokens:
    assert read.gathered
    return read.gathered.tokens.renumber(new_ids)


def _sizes(paths: Sequence[Path]) -> list[int | None]:
    return [path.stat().st_size if path.is_file() else None for path in paths]
