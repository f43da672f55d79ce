"""Writing files without ever leaving half of one, and temporary files for what should not stay in memory."""

import errno
import mmap
import os
import platform
import re
import shutil
import tempfile
import time
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, BinaryIO

import psutil

from stbtm.errors import InputError

_MACHINE = f"{zlib.crc32(platform.node().encode()):08x}"  # a folder may be shared between machines
_DRAFT = re.compile(r"\.[0-9a-f]{32}(-(?P<machine>[0-9a-f]{8})-(?P<process>[0-9]{1,9}))?\.part")
_ABANDONED_AFTER = 24 * 3600  # seconds
_WAITS_FOR_A_LOCK = (0.05, 0.1, 0.2, 0.4, 0.8, 1.6)  # seconds


@contextmanager
def replacing(
    path: str | os.PathLike, *, make_folder: bool = False, mode_of: Path | None = None
) -> Iterator[BinaryIO]:
    """A file that takes the place of `path`, or of what that links to, only once it is written whole.

    It gets the permissions of the file that it replaces, or those of `mode_of`.
    """
    with explained_writing(path):
        target = real_path(path)
        if target.exists() and not target.is_file():
            raise OSError(errno.EINVAL, "It is a folder or a device, not a file")
        if make_folder:
            target.parent.mkdir(exist_ok=True)
        remove_drafts(target.parent)
        draft = target.parent / f".{uuid.uuid4().hex}-{_MACHINE}-{os.getpid()}.part"
        try:
            with draft.open("xb") as file:
                with suppress(OSError):  # there is no earlier file, or the disk knows no permissions
                    shutil.copymode(mode_of or target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            _rename(draft, target)
        finally:
            draft.unlink(missing_ok=True)


def real_path(path: str | os.PathLike) -> Path:
    return Path(os.path.realpath(Path(path).expanduser()))


@contextmanager
def explained_writing(path: str | os.PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{path} could not be written: {error.strerror or error}. Choose another path, or make room."
        ) from error


def _rename(draft: Path, target: Path) -> None:
    """On Windows, virus scanners and sync clients lock a file for a moment."""
    for seconds in _WAITS_FOR_A_LOCK:
        with suppress(PermissionError):
            draft.replace(target)
            return
        time.sleep(seconds)
    draft.replace(target)


def remove_drafts(folder: Path) -> None:
    """Those that `replacing` left when its process was killed."""
    for draft in folder.glob(".*.part"):
        if name := _DRAFT.fullmatch(draft.name):
            has_ended = name["machine"] == _MACHINE and not psutil.pid_exists(int(name["process"]))
            with suppress(OSError):  # another user's, or just removed
                if has_ended or time.time() - draft.stat().st_mtime > _ABANDONED_AFTER:
                    draft.unlink()


@contextmanager
def spool() -> Iterator[IO[bytes]]:
    """A temporary file. What `mapped` gives of it outlives the block."""
    try:
        with tempfile.TemporaryFile() as file:
            yield file
    except OSError as error:
        if error.errno is None:  # not the disk's: so Dask tells of a lost scheduler
            raise
        raise InputError(
            f"A temporary file in {tempfile.gettempdir()} could not be written: {error.strerror or error}. "
            "Make room there, or name another folder in the variable TMPDIR."
        ) from error


def mapped(file: IO[bytes]) -> memoryview:
    """The file's bytes, read as they are touched. Changes to them never reach the file."""
    file.flush()
    is_empty = os.fstat(file.fileno()).st_size == 0
    return memoryview(b"" if is_empty else mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
