"""Writing files without ever leaving half of one, and temporary files for what should not stay in memory."""

import mmap
import os
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, BinaryIO

from stbtm.errors import InputError


@contextmanager
def replacing(path: str | os.PathLike, *, make_folder: bool = False) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is written whole."""
    path = Path(path).expanduser()
    draft = path.parent / f".{uuid.uuid4().hex}.part"
    try:
        if make_folder:
            path.parent.mkdir(exist_ok=True)
        try:
            with draft.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"{path} could not be written: {error.strerror or error}. Choose another path, or make room."
        ) from error


def remove_drafts(folder: Path) -> None:
    """Those that `replacing` leaves when its process is killed."""
    for draft in folder.glob(f".{'[0-9a-f]' * 32}.part"):
        draft.unlink(missing_ok=True)


@contextmanager
def spool() -> Iterator[IO[bytes]]:
    """A temporary file. What `mapped` gives of it outlives the block."""
    try:
        with tempfile.TemporaryFile() as file:
            yield file
    except OSError as error:
        raise InputError(
            f"A temporary file in {tempfile.gettempdir()} could not be written: {error.strerror or error}. "
            "Make room there, or name another folder in the variable TMPDIR."
        ) from error


def mapped(file: IO[bytes]) -> memoryview:
    """The file's bytes, read as they are touched. Changes to them never reach the file."""
    file.flush()
    is_empty = os.fstat(file.fileno()).st_size == 0
    return memoryview(b"" if is_empty else mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
