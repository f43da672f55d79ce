"""Paths, folders, zip archives and gzip files → the plain files in them."""

import gzip
import io
import os
import posixpath
import re
import shutil
import stat
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from lzma import LZMAError
from pathlib import Path, PurePosixPath
from threading import Event
from typing import IO, Any

import pyarrow as pa

from stbtm.errors import InputError
from stbtm.reading import limits
from stbtm.reading.formats.x_archive import ASSIGNMENT, POST_FILES, POSTS_NAME

READABLE = "CSV, TSV, JSON, xlsx or Parquet"
_SUFFIXES = tuple(".csv .tsv .tab .parquet .pq .jsonl .ndjson .json .geojson .xlsx .zip".split())  # noqa: SIM905
_ZIP, _GZIP, _PARQUET = b"PK\x03\x04", b"\x1f\x8b", b"PAR1"


@dataclass(frozen=True)
class File:
    """`sibling` reads a small file beside this one. `packed` is the room that it takes on disk."""

    name: str
    open: Callable[[], IO[bytes]]
    packed: int
    sibling: Callable[[str], bytes | None]
    path: Path | None = None
    kind: str = "text"  # or "xlsx" or "Parquet", which always have a path
    cut_off: Event = field(default_factory=Event)  # set once a reader has met the early end of a gzip stream


def list_files(found: Iterable[tuple[Path, str]], held: ExitStack) -> Iterator[File]:
    """From what `files_at` gives. The files can be opened until `held` is closed."""
    for path, name in found:
        with explained(name):
            file = _on_disk(path, name)
        yield from _unpacked(file, held, 0)


def is_named_as_posts(name: str) -> bool:
    return name.lower().endswith((*_SUFFIXES, ".txt", ".gz"))


def has_usual_suffix(name: str) -> bool:
    """A README or a log has none."""
    return name.lower().endswith((*_SUFFIXES, ".gz")) or _is_x_posts(name)


def without_companions(found: list[tuple[Path, str]]) -> list[tuple[Path, str]]:
    """Of files that were named one by one, as an upload or `*` names them, those that are no other's companion."""
    paths = {path.as_posix().lower() for path, _ in found}

    def is_companion(path: Path, name: str) -> bool:
        if path.suffix != ".js":
            return path.suffix == ".stbtm" or _is_paired(path.as_posix().lower(), paths)
        # By its first words, as a second archive's posts come under a name such as "tweets (1).js".
        with explained(name), path.open("rb") as file:
            script = re.match(ASSIGNMENT.encode(), file.read(100))
        return script is not None and not re.fullmatch(POST_FILES.encode(), script["part"])

    return [file for file in found if not is_companion(*file)] or found


def _is_x_posts(name: str) -> bool:
    return bool(re.fullmatch(POSTS_NAME, posixpath.basename(name).lower()))


def _is_paired(path: str, others: Collection[str]) -> bool:
    """academictwitteR writes each page's authors and errors beside its posts."""
    posts = re.sub(r"(?<![^/])(?:users|errors)(_\d*\.json)$", r"data\1", path)
    return posts != path and posts in others


def files_at(path: Path) -> list[tuple[Path, str]]:
    """The file, or the files with posts in the folder, each with the name that messages give it."""
    with explained(str(path)):
        if not stat.S_ISDIR(path.stat().st_mode):
            return [(path, path.name)]
        inside = [
            Path(top, name) for top, _, names in os.walk(path, onerror=_unless_hidden) for name in names
        ]
    names = _with_posts([file.relative_to(path).as_posix() for file in inside], f"The folder {path}")
    return [(path / name, name) for name in names]


def _unless_hidden(error: OSError) -> None:
    """By itself, os.walk passes over a subfolder that it cannot open."""
    if not Path(error.filename).name.startswith("."):
        raise error


def _with_posts(names: list[str], holder: str) -> list[str]:
    """Which files of a folder or an archive to read, by name alone, so that the others are never opened."""
    paths = {name: PurePosixPath(name.lower().removesuffix(".gz")) for name in sorted(names)}
    lower = {name.lower() for name in names}
    visible = {
        name: path
        for name, path in paths.items()
        if not any(part.startswith((".", "~$", "__macosx")) for part in path.parts)
        and not _is_paired(name.lower(), lower)
    }
    usual = [name for name, path in visible.items() if path.suffix in _SUFFIXES]
    other_text = [name for name, path in visible.items() if path.suffix in ("", ".txt")]
    # Beside its posts, an X archive holds private messages, contacts and a viewer.
    if of_x := [*filter(_is_x_posts, visible)]:
        return sorted([*of_x, *(name for name in usual if "assets" not in visible[name].parts)])
    if usual or other_text:
        return sorted([*usual, *other_text])
    raise InputError(f"{holder} holds no {READABLE} file. Choose the one with the posts.")


def _on_disk(path: Path, name: str) -> File:
    def sibling(relative: str) -> bytes | None:
        beside = path.parent / relative
        return _read_small(lambda: beside.open("rb"), relative) if beside.is_file() else None

    return File(name, lambda: path.open("rb"), path.stat().st_size, sibling, path)


def _in_archive(
    archive: zipfile.ZipFile, members: dict[str, zipfile.ZipInfo], member: str, name: str
) -> File:
    def sibling(relative: str) -> bytes | None:
        beside = members.get(posixpath.normpath(posixpath.join(posixpath.dirname(member), relative)))
        return _read_small(partial(archive.open, beside), relative) if beside else None

    info = members[member]
    if info.flag_bits & 1:
        raise InputError(f"{name} is locked with a password. Unpack it and read the result.")
    return File(f"{name}/{member}", partial(archive.open, info), info.compress_size, sibling)


def _read_small(open_bytes: Callable[[], IO[bytes]], name: str) -> bytes:
    with open_bytes() as stream:
        content = stream.read(limits.LINE_BYTES + 1)
    if len(content) > limits.LINE_BYTES:
        raise InputError(
            f"{name} is larger than {limits.LINE_BYTES >> 20} MB. Read the posts' file without it."
        )
    return content


def _unpacked(file: File, held: ExitStack, depth: int) -> Iterator[File]:
    with explained(file.name):
        if depth > limits.ARCHIVE_DEPTH:
            raise InputError(f"{file.name} is packed more than {limits.ARCHIVE_DEPTH} times over. Unpack it.")
        with file.open() as stream:
            magic = stream.read(4)
        if magic.startswith(_GZIP):
            inner = [replace(file, open=lambda: io.BufferedReader(_Gunzipped(file)), path=None)]
        elif magic not in (_ZIP, _PARQUET):
            yield file
            return
        else:
            path = file.path or _spooled(file, held)
            kind = "Parquet" if magic == _PARQUET else "xlsx" if _is_workbook(path) else None
            if kind:
                yield replace(file, path=path, kind=kind)
                return
            archive = held.enter_context(zipfile.ZipFile(path))
            members = {info.filename: info for info in archive.infolist() if not info.filename.endswith("/")}
            names = _with_posts(list(members), file.name)
            limits.check_unpacked(sum(members[name].file_size for name in names), file.packed, file.name)
            inner = [_in_archive(archive, members, name, file.name) for name in names]
    for part in inner:
        yield from _unpacked(part, held, depth + 1)


def is_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == _PARQUET


def _is_workbook(path: Path) -> bool:
    with zipfile.ZipFile(path) as archive:
        return "xl/workbook.xml" in archive.namelist()


def _spooled(file: File, held: ExitStack) -> Path:
    """A copy on disk, for the formats that are not read from start to end."""
    path = Path(held.enter_context(tempfile.TemporaryDirectory()), "unpacked")
    with file.open() as stream, path.open("wb") as copy:
        shutil.copyfileobj(stream, copy)
    return path


class _Gunzipped(io.RawIOBase):
    """A gzip file does not state its size truly, so it is measured as it is read.

    A collector that is stopped leaves one without its end, and all that comes before is sound.
    """

    def __init__(self, file: File) -> None:
        self._file, self._held = file, ExitStack()
        self._packed = self._held.enter_context(file.open())
        self._stream = gzip.GzipFile(fileobj=self._packed)

    def readable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._stream.tell()

    def readinto(self, buffer: Any) -> int:
        room, size = memoryview(buffer), 0
        try:
            # One step at a time, so that nothing before a cut is lost with the error.
            while size < len(room) and (step := self._stream.read1(len(room) - size)):
                room[size : size + len(step)] = step
                size += len(step)
        except EOFError:
            self._file.cut_off.set()
        limits.check_unpacked(
            self._stream.tell(), min(self._packed.tell(), self._file.packed), self._file.name
        )
        return size

    def close(self) -> None:
        self._held.close()
        super().close()


@contextmanager
def explained(name: str, is_cut_off: Callable[[], bool] = bool) -> Iterator[None]:
    """Turn the libraries' errors into messages that name the file and the mend."""
    damaged = (
        OSError,
        EOFError,
        zipfile.BadZipFile,
        zlib.error,
        LZMAError,
        NotImplementedError,
        pa.ArrowException,
    )
    try:
        yield
    except FileNotFoundError as error:
        raise InputError(f"There is no file {error.filename or name}. Check the path.") from None
    except PermissionError as error:
        raise InputError(f"{error.filename or name} may not be read. Check its permissions.") from None
    except (UnicodeError, *damaged) as error:
        if (isinstance(error, UnicodeError) or "invalid UTF8" in str(error)) and not is_cut_off():
            raise InputError(f"{name} holds bytes that do not fit its encoding. Save it as UTF-8.") from None
        raise InputError(f"{name} is damaged or cut off ({error}). Export or download it again.") from None
