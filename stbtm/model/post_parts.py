"""The folder beside a saved model in which a fit on a cluster leaves its posts."""

from collections.abc import Sequence
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path

import pyarrow as pa

from stbtm.errors import InputError
from stbtm.files import replacing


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
