"""A source of many files, read in parts that other machines can take, with the same result as in one pass.

The sum of the parts' ledgers goes to `refuse_if_misread`.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from stbtm.reading.containers import Container, Source, containers_of, source_files
from stbtm.reading.conversion import Conversion
from stbtm.reading.duplicates import Duplicates
from stbtm.reading.evidence import Evidence
from stbtm.reading.files import list_files
from stbtm.reading.kept_columns import Survey, survey
from stbtm.reading.ledger import Ledger
from stbtm.reading.options import ReadOptions

_PART_SUFFIXES = (".parquet", ".pq", ".jsonl", ".ndjson", ".jsonl.gz", ".ndjson.gz")


@dataclass(frozen=True)
class Part:
    files: tuple[tuple[Path, str], ...]  # of the whole source: each one's absolute path and its name
    own: slice
    options: ReadOptions

    def survey(self) -> Survey:
        with ExitStack() as held:
            return survey(self._containers(self.own, held), self.options, self._evidence(held))

    def batches(self, kept: list[str], ledger: Ledger, duplicates: Duplicates) -> Iterator[pd.DataFrame]:
        with ExitStack() as held:
            own = list(self._containers(self.own, held))
            yield from Conversion(own, self.options, kept, ledger, self._evidence(held), duplicates).batches()

    def _evidence(self, held: ExitStack) -> Evidence:
        return Evidence(self._containers(slice(None), held), self.options)

    def _containers(self, which: slice, held: ExitStack) -> Iterator[Container]:
        return containers_of(list_files(self.files[which], held), self.options)


def split_source(source: Source, options: ReadOptions, most: int) -> Sequence[Part]:
    """Runs of neighbouring files; none unless the source is all Parquet or JSON Lines files."""
    if isinstance(source, pd.DataFrame):
        return []
    files = tuple((path.resolve(), name) for path, name in source_files(source))
    if not all(name.lower().endswith(_PART_SUFFIXES) for _, name in files):
        return []
    runs = np.array_split(np.arange(len(files)), min(most, len(files)))
    return [Part(files, slice(int(run[0]), int(run[-1]) + 1), options) for run in runs]
