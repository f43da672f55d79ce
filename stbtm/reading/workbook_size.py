"""Measure a workbook before it is opened: the library holds a sheet whole, and ends the process if it cannot."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from stbtm.errors import InputError
from stbtm.reading import limits

_FILLED_CELL = re.compile(rb"""c\s[^<>]{0,99}?\br=["']([A-Z]{1,9})(\d{1,12})["'][^<>]{0,200}(?<!/)>""")
_SHARED_TEXT_END = re.compile(rb"</(?:\w+:)?si\s*>|<(?:\w+:)?si\s*/>")
_SHARED_CELL = re.compile(rb"""\st=["']s["'][^<>]{0,200}>\s{0,99}<(?:\w+:)?v>(\d{1,12})<""")
_LEAST_CELL_BYTES = 20


def check_size(path: Path, name: str) -> None:
    with zipfile.ZipFile(path) as archive:
        parts = [info for info in archive.infolist() if info.filename.endswith(".xml")]
        unpacked = sum(info.file_size for info in parts)
        limits.check_unpacked(unpacked, path.stat().st_size, name)
        _check_unpacked(unpacked, name)
        for info in parts:
            if info.flag_bits & 1:
                raise InputError(f"{name} is locked with a password. Save the sheet as CSV.")
        sheets = [info for info in parts if "sheets/" in info.filename]
        for sheet in sheets:
            rows, columns = _extent(archive, sheet)
            limits.check_columns(columns, name)
            if rows * columns > limits.WORKBOOK_CELLS:
                raise InputError(
                    f"{name} has a sheet of more than {limits.WORKBOOK_CELLS:,} cells. Save it as CSV."
                )
        for info in parts:
            if info.filename.lower().endswith("sharedstrings.xml"):
                lengths = np.diff([0, *(end.end() for end in _SHARED_TEXT_END.finditer(archive.read(info)))])
                spelled_out, cells = _shared_texts(archive, sheets, lengths)
                limits.check_repeats(spelled_out, cells, path.stat().st_size, name)
                _check_unpacked(spelled_out, name)


def _check_unpacked(size: int, name: str) -> None:
    if size > limits.WORKBOOK_BYTES:
        raise InputError(f"{name} unpacks to more than {limits.WORKBOOK_BYTES >> 30} GB. Save it as CSV.")


def _shared_texts(
    archive: zipfile.ZipFile, sheets: list[zipfile.ZipInfo], lengths: np.ndarray
) -> tuple[int, int]:
    """The bytes and the cells of the texts that are stored once, but that the library copies into each cell."""
    size = cells = 0
    for sheet in sheets:
        if lengths.max(initial=0) * (sheet.file_size // _LEAST_CELL_BYTES) > limits.BATCH_BYTES:
            for block in _blocks(archive, sheet):
                used = np.fromiter(map(int, _SHARED_CELL.findall(block)), np.int64)
                size, cells = size + int(lengths.take(used, mode="clip").sum()), cells + len(used)
    return size, cells


def _extent(archive: zipfile.ZipFile, sheet: zipfile.ZipInfo) -> tuple[int, int]:
    """The library makes room for every cell up to the farthest."""
    rows, last_column = 0, b""
    for block in _blocks(archive, sheet):
        if cells := _FILLED_CELL.findall(block):
            letters, numbers = map(set, zip(*cells, strict=True))
            rows = max(rows, *map(int, numbers))
            last_column = max(last_column, *letters, key=lambda column: (len(column), column))
    return rows, sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(last_column[::-1]))


def _blocks(archive: zipfile.ZipFile, sheet: zipfile.ZipInfo) -> Iterator[bytes]:
    """They overlap, so that every cell is whole in one of them."""
    overlap = b""
    with archive.open(sheet) as stream:
        while block := stream.read(1 << 20):
            yield overlap + block
            overlap = block[-400:]
