"""The one rule for every file that a user names: it replaces only an earlier file of its own kind.

A kind is told from the content, so the rule holds wherever a model or its source has been moved or copied.
"""

import os
from collections.abc import Callable
from pathlib import Path

from stbtm.errors import InputError
from stbtm.files import explained_writing


def check_overwriting(
    path: str | os.PathLike, overwrite: bool, objection: Callable[[Path], str | None]
) -> None:
    """`objection` says how a file differs from what is to be written, as "is not a model"."""
    path = Path(path).expanduser()
    with explained_writing(path):
        if not overwrite and path.is_file() and path.stat().st_size and (why := objection(path)):
            raise InputError(
                f"{path} exists and {why}, so it is left as it is. Choose another name, "
                "or replace it with --overwrite (in Python, overwrite=True)."
            )


def starts_with(path: Path, opening: str) -> bool:
    with path.open("rb") as file:
        return file.read(len(opening.encode())) == opening.encode()
