"""A Parquet file as batches of raw records."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from stbtm.reading import limits
from stbtm.reading.cells import numbered, unique_names
from stbtm.reading.ledger import Ledger

# This encoding stores only how a value differs from the last, so nothing tells how long the values are.
_DIFFERENCES, _ROWS_OF_DIFFERENCES = "DELTA_BYTE_ARRAY", 250


def count_rows(path: Path) -> int:
    return pq.read_metadata(path).num_rows


def read_parquet(path: Path, name: str, batch_rows: int, _: Ledger) -> Iterator[pa.RecordBatch]:
    packed, rows, unpacked = path.stat().st_size, 0, 0
    # Arrow would otherwise hold every byte that it has read until the file is closed.
    with pq.ParquetFile(path, pre_buffer=False) as file:
        metadata = file.metadata
        limits.check_columns(metadata.num_columns, name)
        groups = range(metadata.num_row_groups)
        limits.check_unpacked(sum(metadata.row_group(n).total_byte_size for n in groups), packed, name)
        for group in groups:
            for batch in file.iter_batches(min(batch_rows, _safe_rows(path, metadata, group)), [group]):
                batch.validate(full=True)
                table = pa.Table.from_batches([batch])
                while any(pa.types.is_struct(kind) for kind in table.schema.types):
                    table = table.flatten()
                records = numbered(table.columns, unique_names(table.column_names), rows, len(batch))
                rows, unpacked = rows + len(batch), unpacked + records.nbytes
                limits.check_repeats(unpacked, rows * metadata.num_columns, packed, name)
                yield records


def _safe_rows(path: Path, metadata: pq.FileMetaData, number: int) -> int:
    """How many rows of a group fit in a batch. A repeated value is stored once, but read once a row."""
    group = metadata.row_group(number)
    chunks = {n: group.column(n) for n in range(group.num_columns)}
    texts = {n: chunk for n, chunk in chunks.items() if chunk.physical_type == "BYTE_ARRAY"}
    most = sum(chunk.total_uncompressed_size * chunk.num_values for chunk in texts.values())
    if most <= limits.BATCH_BYTES:
        return max(1, group.num_rows)
    if any(_DIFFERENCES in chunk.encodings for chunk in texts.values()):
        return _ROWS_OF_DIFFERENCES
    repeating = [n for n, chunk in texts.items() if any("DICTIONARY" in each for each in chunk.encodings)]
    most = group.total_byte_size
    with pq.ParquetFile(path, metadata=metadata, read_dictionary=repeating, pre_buffer=False) as file:
        for n in repeating:
            # One row brings the column's whole dictionary with it.
            first = next(file.reader.iter_batches(1, [number], [n]), None)
            most += _longest_value(first[0]) * chunks[n].num_values if first else 0
    return max(1, limits.BATCH_BYTES * group.num_rows // max(1, most))


def _longest_value(column: pa.Array) -> int:
    if pa.types.is_dictionary(column.type):
        return pc.max(pc.binary_length(column.dictionary)).as_py() or 0
    if pa.types.is_struct(column.type):
        return _longest_value(column.field(0))
    return _longest_value(column.values) if pa.types.is_nested(column.type) else column.nbytes
