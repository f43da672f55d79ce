"""The zip under a saved model: arrays as .npy, tables as Parquet, all uncompressed, and no pickle."""

import io
import json
import os
import shutil
import struct
import zipfile
import zlib
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from scipy import sparse

from stbtm.files import mapped, spool

_MANIFEST = "manifest.json"
_SPARSE_PARTS = ("data", "indices", "indptr")
_LARGEST_MANIFEST = 20_000_000
_UNPACKED_ALLOWANCE, _MOST_COMPRESSION = 10_000_000, 100
_LOCAL_HEADER = struct.Struct("<26xHH")  # ends with the lengths of the name and of the extra field
_PADDING, _PADDING_ID = struct.Struct("<HH"), 0xD935  # an extra field that zip tools pass over
_ZIP64_FIELD, _CACHE_LINE = 20, 64
_READ_WHOLE = 200_000_000  # bytes
_MAPPING_LOCKS = os.name == "nt"  # Windows replaces no file that is mapped


class ArchiveWriter(zipfile.ZipFile):
    def __init__(self, file: BinaryIO) -> None:
        super().__init__(file, "w", zipfile.ZIP_STORED)

    def put_manifest(self, manifest: dict[str, Any]) -> None:
        self.writestr(_MANIFEST, json.dumps(manifest, indent=1))

    def put_arrays(self, folder: str, arrays: dict[str, np.ndarray]) -> None:
        for name, array in arrays.items():
            with self.open(self._aligned(f"{folder}/{name}.npy"), "w", force_zip64=True) as member:
                np.save(member, np.ascontiguousarray(array), allow_pickle=False)

    def put_sparse(self, folder: str, table: sparse.csr_array) -> None:
        self.put_arrays(
            folder, {part: np.asarray(getattr(table, part)) for part in (*_SPARSE_PARTS, "shape")}
        )

    def put_table(self, name: str, table: pd.DataFrame) -> None:
        self.put_parquet(name, table.to_parquet(index=False))

    def put_parquet(self, name: str, parquet: bytes | pa.Buffer) -> None:
        with self.open(f"{name}.parquet", "w", force_zip64=True) as member:
            member.write(parquet)

    def _aligned(self, name: str) -> zipfile.ZipInfo:
        """Padded so that its content starts on a cache line, where it can be used as it lies."""
        member = zipfile.ZipInfo(name)
        end_of_header = (
            self.start_dir + _LOCAL_HEADER.size + len(name.encode()) + _ZIP64_FIELD + _PADDING.size
        )
        padding = -end_of_header % _CACHE_LINE
        member.extra = _PADDING.pack(_PADDING_ID, padding) + bytes(padding)
        return member


class ArchiveReader:
    """Damage raises ValueError, KeyError or BadZipFile.

    A large file is mapped into memory. A smaller one is read, so that nothing that later happens to it matters.
    """

    def __init__(self, path: Path, *, glance: bool = False) -> None:
        """`glance` is for a look at the manifest alone."""
        self._is_mapped = glance or path.stat().st_size > _READ_WHOLE
        with path.open("rb") as file:
            with zipfile.ZipFile(file) as archive:
                self._members = {member.filename: member for member in archive.infolist()}
            file.seek(0)
            if not self._is_mapped:
                self._bytes = np.fromfile(file, np.uint8).data
            elif _MAPPING_LOCKS and not glance:
                with spool() as copy:
                    shutil.copyfileobj(file, copy)
                    self._bytes = mapped(copy)
            else:
                self._bytes = mapped(file)

    def manifest(self) -> dict[str, Any]:
        if self._members[_MANIFEST].file_size > _LARGEST_MANIFEST:
            raise ValueError("its manifest is too large")
        return json.loads(self._member(_MANIFEST).tobytes())

    def length(self, name: str) -> int:
        """Of an array, which is not read."""
        return len(self._array(f"{name}.npy", verify=False))

    def arrays(self, folder: str) -> dict[str, np.ndarray]:
        names = [name for name in self._members if name.startswith(f"{folder}/") and name.endswith(".npy")]
        return {Path(name).stem: self._array(name) for name in names}

    def sparse_table(self, folder: str) -> sparse.csr_array:
        arrays = self.arrays(folder)
        table = sparse.csr_array(tuple(arrays[part] for part in _SPARSE_PARTS), tuple(arrays["shape"]))
        table.check_format()
        return table

    def table(self, name: str) -> pd.DataFrame:
        content = self._member(f"{name}.parquet")
        file = pq.ParquetFile(pa.BufferReader(content))
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        unpacked = sum(group.total_byte_size + 8 * group.num_rows * group.num_columns for group in groups)
        if unpacked > _UNPACKED_ALLOWANCE + _MOST_COMPRESSION * len(content):
            raise ValueError(f"its {name} would unpack to far more than a model's do")
        return file.read().to_pandas()

    def paged_parquets(self, prefix: str) -> list[pa.Buffer]:
        """Members whose pages have checksums of their own, so that in a large file they need not be read here."""
        names = sorted(
            (name for name in self._members if name.startswith(prefix)), key=lambda name: Path(name).stem
        )
        return [pa.py_buffer(self._member(name, verify=not self._is_mapped)) for name in names]

    def _array(self, name: str, *, verify: bool = True) -> np.ndarray:
        content = self._member(name, verify=verify)
        header = io.BytesIO(content[:4096].tobytes())
        np.lib.format.read_magic(header)
        shape, _, dtype = np.lib.format.read_array_header_1_0(header)
        # frombuffer refuses arrays of objects. A file that another tool has zipped again is not aligned.
        return np.require(
            np.frombuffer(content, dtype, offset=header.tell()).reshape(shape), requirements=["A", "W"]
        )

    def _member(self, name: str, *, verify: bool = True) -> memoryview:
        member = self._members[name]
        if member.compress_type != zipfile.ZIP_STORED:
            raise ValueError("it has been unpacked and compressed again")
        lengths = _LOCAL_HEADER.unpack_from(self._bytes, member.header_offset)
        start = member.header_offset + _LOCAL_HEADER.size + sum(lengths)
        content = self._bytes[start : start + member.file_size]
        if verify and zlib.crc32(content) != member.CRC:
            raise ValueError(f"{name} fails its checksum")
        return content
