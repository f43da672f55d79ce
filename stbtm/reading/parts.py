"""A source of many files, read in parts that other machines can take, with the same result as in one pass.

The sum of the parts' ledgers goes to `refuse_if_misread`.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from stbtm.reading.containers import Source
from stbtm.reading.conversion import Conversion
from stbtm.reading.duplicates import Duplicates
from stbtm.reading.evidence import Evidence
from stbtm.reading.files import has_usual_suffix
from stbtm.reading.kept_columns import Survey, survey
from stbtm.reading.ledger import Ledger
from stbtm.reading.options import ReadOptions
from stbtm.reading.several_files import SeveralFiles, post_files

_PART_SUFFIXES = (".parquet", ".pq", ".jsonl", ".ndjson", ".jsonl.gz", ".ndjson.gz")


@dataclass(frozen=True)
class Part:
    files: tuple[tuple[Path, str], ...]  # of the whole source: each one's absolute path and its name
    own: slice
    options: ReadOptions

    def survey(self) -> Survey:
        with ExitStack() as held:
            files = SeveralFiles(self.files, self.options, held)
            return survey(
                files.containers(self.own), self.options, Evidence(files.containers(), self.options)
            )

    def batches(self, kept: list[str], ledger: Ledger, duplicates: Duplicates) -> Iterator[pd.DataFrame]:
        with ExitStack() as held:
            files = SeveralFiles(self.files, self.options, held)
            own, evidence = list(files.containers(self.own)), Evidence(files.containers(), self.options)
            yield from Conversion(own, self.options, kept, ledger, evidence, duplicates).batches()


def split_source(source: Source, options: ReadOptions, most: int) -> Sequence[Part]:
    """Runs of neighbouring files; none unless the source is Parquet or JSON Lines files, and notes beside them."""
    if isinstance(source, pd.DataFrame):
        return []
    files = tuple((path.resolve(), name) for path, name in post_files(source))
    usual = [name.lower() for _, name in files if has_usual_suffix(name)]
    if not usual or not all(name.endswith(_PART_SUFFIXES) for name in usual):
        return []
    options.check_files([name for _, name in files])
    runs = np.array_split(np.arange(len(files)), min(most, len(files)))
    return [Part(files, slice(int(run[0]), int(run[-1]) + 1), options) for run in runs]
