"""The posts that a model was fitted on, kept as Parquet and read only as they are wanted.

A fit on a cluster leaves them in several parts, which are saved in a folder beside the model.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from hashlib import blake2b
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from stbtm.errors import InputError
from stbtm.files import mapped, replacing, spool

_ROWS_PER_GROUP = 4096  # showing one post reads this many
_GROUPS_AT_ONCE = 32


class PostStore:
    """One Parquet file, or one for each part that a cluster's workers read."""

    def __init__(self, *parts: pa.Buffer) -> None:
        self.parts = parts

    @property
    def columns(self) -> list[str]:
        with self._open(0) as file:
            return file.schema_arrow.names

    def __len__(self) -> int:
        return sum(metadata.num_rows for metadata in self._metadata)

    def take(self, rows: np.ndarray, columns: list[str] | None = None) -> pd.DataFrame:
        """Those rows, in that order, indexed by their row numbers."""
        rows = np.asarray(rows, np.int64)
        order = np.argsort(rows, kind="stable")
        tables: list[pa.Table] = []
        ends = np.cumsum([metadata.num_rows for metadata in self._metadata])
        for part, wanted in enumerate(np.split(rows[order], np.searchsorted(rows[order], ends[:-1]))):
            if len(wanted) or part == 0:
                tables += self._take_from(part, wanted - ends[part] + self._metadata[part].num_rows, columns)
        return pa.concat_tables(tables).take(np.argsort(order)).to_pandas().set_axis(rows)

    def read(self, columns: list[str] | None = None) -> pd.DataFrame:
        tables = []
        for part in range(len(self.parts)):
            with self._open(part) as file:
                tables.append(file.read(columns))
        return pa.concat_tables(tables).to_pandas()

    def batches(self, columns: list[str] | None = None) -> Iterator[pd.DataFrame]:
        for part in range(len(self.parts)):
            with self._open(part) as file:
                for batch in file.iter_batches(columns=columns):
                    yield batch.to_pandas()

    def _take_from(self, part: int, rows: np.ndarray, columns: list[str] | None) -> Iterator[pa.Table]:
        """Ascending rows, from a few groups at a time, so that scattered ones need little memory."""
        starts = self._group_starts[part]
        group = np.searchsorted(starts, rows, side="right") - 1
        with self._open(part) as file:
            for some in np.split(
                np.arange(len(rows)),
                np.searchsorted(group, np.unique(group)[_GROUPS_AT_ONCE::_GROUPS_AT_ONCE]),
            ):
                needed, position = np.unique(group[some], return_inverse=True)
                sizes = np.diff(starts)[needed]
                within = (np.cumsum(sizes) - sizes)[position] + rows[some] - starts[group[some]]
                yield file.read_row_groups(needed.tolist(), columns).take(within)

    @contextmanager
    def _open(self, part: int) -> Iterator[pq.ParquetFile]:
        # A reader for each call, as pages and background jobs read at the same time.
        reader = pa.BufferReader(self.parts[part])
        try:
            yield pq.ParquetFile(reader, metadata=self._metadata[part], page_checksum_verification=True)
        except OSError as error:
            raise InputError(
                f"This model's posts are damaged ({error}). Copy or download it again, or fit it anew."
            ) from error

    @cached_property
    def _metadata(self) -> list[pq.FileMetaData]:
        return [pq.read_metadata(pa.BufferReader(part)) for part in self.parts]

    @cached_property
    def _group_starts(self) -> list[np.ndarray]:
        return [
            np.cumsum([0, *(metadata.row_group(group).num_rows for group in range(metadata.num_row_groups))])
            for metadata in self._metadata
        ]


class PostRecorder:
    """Writes batches to a temporary file as they pass, so that a fit never holds the texts."""

    store: PostStore  # once the last batch has passed

    def record(self, batches: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        with spool() as file:
            writer = None
            try:
                for batch in batches:
                    table = pa.Table.from_pandas(batch.astype({"behavior": "str"}), preserve_index=False)
                    writer = writer or pq.ParquetWriter(
                        file,
                        table.schema,
                        compression="zstd",
                        use_dictionary=False,
                        write_statistics=False,
                        write_page_checksum=True,
                    )
                    writer.write_table(table, _ROWS_PER_GROUP)
                    yield batch
            finally:
                if writer:
                    writer.close()
            if writer:
                self.store = PostStore(pa.py_buffer(mapped(file)))


def part_paths(model_path: Path, fit_id: str, count: int) -> list[Path]:
    """Named for their fit, so that saving another model in this one's place cannot damage it."""
    mark = blake2b(fit_id.encode(), digest_size=6).hexdigest()
    folder = model_path.with_name(f"{model_path.name}.posts")
    return [folder / f"{mark}-{number:05}.parquet" for number in range(count)]


def write_parts(paths: Sequence[Path], parts: Sequence[pa.Buffer], model_path: Path) -> None:
    for path, part in zip(paths, parts, strict=True):
        # A model that is saved where it was opened has its parts mapped, and Windows replaces no such file.
        if not (path.is_file() and _mapped(path).equals(part)):
            with replacing(path, make_folder=True, mode_of=model_path) as file:
                file.write(part)


def read_parts(paths: Sequence[Path]) -> list[pa.Buffer]:
    for path in paths:
        if not path.is_file():
            raise InputError(
                f"This model keeps its posts in a folder beside it, and {path} is missing. "
                "Copy, move or rename the folder together with the file."
            )
    return [_mapped(path) for path in paths]


def remove_parts(paths: Sequence[Path]) -> None:
    """The folder goes too, if that empties it."""
    for path in paths:
        with suppress(OSError):
            path.unlink()
            path.parent.rmdir()


def _mapped(path: Path) -> pa.Buffer:
    """Parts are many, and unlike Python's mappings, Arrow's hold no file open."""
    with pa.memory_map(str(path)) as file:
        return file.read_buffer()
