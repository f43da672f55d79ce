"""Workers read and tokenize their own files. The client gets each post's facts, but holds no text or word."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from distributed import Client, Future

from stbtm.cluster.connection import submit
from stbtm.cluster.workers import Workers
from stbtm.corpus.build import NO_POSTS, CorpusSettings, Gathered, assemble_corpus, gather, join_facts
from stbtm.corpus.corpus import Corpus
from stbtm.corpus.segmenters import Segmenter, best_segmenter
from stbtm.corpus.tokens import Tokens
from stbtm.errors import InputError
from stbtm.files import mapped, spool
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
    reads, spellings, facts, ends = [], [], [], [0]
    with spool() as texts:
        for read in _read_parts(client, parts, settings):
            ledger.absorb(submit(client, attrgetter("ledger"), read).result())
            if found := submit(client, _all_but_the_tokens, read).result():
                reads.append(read)
                spellings.append(found[0])
                facts.append(found[1])
                ends.append(ends[-1] + texts.write(found[2].data))
            require_room(facts_bytes(ledger.posts), allowed, f"The first {ledger.posts:,} posts alone need")
            progress(Progress("Reading posts", ledger.posts))
        whole = pa.py_buffer(mapped(texts))
    refuse_if_misread(ledger)
    if not reads:
        raise InputError(NO_POSTS)

    new_ids, words = spellings[0].append(spellings[1:]).factorize()
    by_part = np.split(new_ids.astype(np.int32), np.cumsum([len(each) for each in spellings[:-1]], dtype=int))
    tokens = [
        submit(client, partial(_renumbered, ids), read) for ids, read in zip(by_part, reads, strict=True)
    ]
    workers, joined = Workers(client, tokens, [len(part) for part in facts]), join_facts(facts)
    del read, reads, facts  # the workers can now drop the texts
    corpus = assemble_corpus(workers, words, joined, settings.corpus, progress)
    return corpus, PostStore(*(whole[start:end] for start, end in pairwise(ends))), workers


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
