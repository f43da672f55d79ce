"""The posts that a model was fitted on, kept as Parquet and read only as they are wanted."""

import mmap
import tempfile
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

_ROWS_PER_GROUP = 4096  # showing one post reads this many


class PostStore:
    def __init__(self, parquet: pa.Buffer) -> None:
        self.parquet = parquet

    @property
    def columns(self) -> list[str]:
        return self._open().schema_arrow.names

    def __len__(self) -> int:
        return self._metadata.num_rows

    def take(self, rows: np.ndarray, columns: list[str] | None = None) -> pd.DataFrame:
        """Those rows, in that order, indexed by their row numbers."""
        rows = np.asarray(rows, np.int64)
        group = np.searchsorted(self._group_starts, rows, side="right") - 1
        needed, position = np.unique(group, return_inverse=True)
        sizes = np.diff(self._group_starts)[needed]
        table = self._open().read_row_groups(needed.tolist(), columns)
        within = (np.cumsum(sizes) - sizes)[position] + rows - self._group_starts[group]
        return table.take(within).to_pandas().set_axis(rows)

    def read(self, columns: list[str] | None = None) -> pd.DataFrame:
        return self._open().read(columns).to_pandas()

    def batches(self, columns: list[str] | None = None) -> Iterator[pd.DataFrame]:
        for batch in self._open().iter_batches(columns=columns):
            yield batch.to_pandas()

    def _open(self) -> pq.ParquetFile:
        # A reader for each call, as pages and background jobs read at the same time.
        return pq.ParquetFile(pa.BufferReader(self.parquet), metadata=self._metadata)

    @cached_property
    def _metadata(self) -> pq.FileMetaData:
        return pq.read_metadata(pa.BufferReader(self.parquet))

    @cached_property
    def _group_starts(self) -> np.ndarray:
        groups = range(self._metadata.num_row_groups)
        return np.cumsum([0, *(self._metadata.row_group(group).num_rows for group in groups)])


class PostRecorder:
    """Writes batches to a temporary file as they pass, so that a fit never holds the texts."""

    store: PostStore  # once the last batch has passed

    def record(self, batches: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
        with tempfile.TemporaryFile() as file:
            writer = None
            try:
                for batch in batches:
                    table = pa.Table.from_pandas(batch.astype({"behavior": "str"}), preserve_index=False)
                    writer = writer or pq.ParquetWriter(
                        file, table.schema, compression="zstd", use_dictionary=False, write_statistics=False
                    )
                    writer.write_table(table, _ROWS_PER_GROUP)
                    yield batch
            finally:
                if writer:
                    writer.close()
            if writer:
                file.flush()
                self.store = PostStore(pa.py_buffer(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)))
