"""The one rule for every file that a user names: it replaces only an earlier file of its own kind.

A kind is told from the content, so the rule holds wherever a model or its source has been moved or copied.
"""

import os
from collections.abc import Callable, Collection
from hashlib import blake2b
from pathlib import Path

from stbtm.errors import InputError, advice
from stbtm.files import explained_writing

IS_SOURCE = "holds the posts that this model was fitted on"
_MARKED_BYTES = 65_536
_OVERWRITE = advice(
    "Choose another name, or replace it with overwrite=True.",
    command="Choose another name, or replace it with --overwrite.",
    page="Choose another name.",
)


def check_overwriting(
    path: str | os.PathLike,
    overwrite: bool,
    objection: Callable[[Path], str | None],
    sources: Collection[str] = (),
) -> None:
    """`objection` says how a file differs from what is to be written, as "is not a model".

    `sources` has the marks of the files that the model was fitted on, which stay whatever their kind.
    """
    path = Path(path).expanduser()
    with explained_writing(path):
        if overwrite or not path.is_file() or path.stat().st_size == 0:
            return
        if why := IS_SOURCE if mark_of(path) in sources else objection(path):
            raise InputError(f"{path} exists and {why}, so it is left as it is. {_OVERWRITE}")


def mark_of(path: Path) -> str:
    """Tells a file by its size and its start, and says nothing of where it lies."""
    with path.open("rb") as file:
        return blake2b(b"%d " % path.stat().st_size + file.read(_MARKED_BYTES), digest_size=12).hexdigest()


def starts_with(path: Path, opening: str) -> bool:
    with path.open("rb") as file:
        return file.read(len(opening.encode())) == opening.encode()
