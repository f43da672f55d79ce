"""Where the dashboard's files go, and under which names."""

import os
import re
import shutil
from itertools import count
from pathlib import Path
from typing import BinaryIO

import platformdirs

from stbtm.files import replacing


def home_folder() -> Path:
    return Path(os.environ.get("STBTM_HOME") or platformdirs.user_data_dir("stbtm")).expanduser()


def safe_file_name(name: str) -> str:
    """A name with no folder in it, cut from the front so that the extension stays."""
    return re.sub(r"[^\w.\- ]", "_", name)[-60:].strip(". ") or "file"


def free_path(folder: Path, name: str) -> Path:
    """A place for a file of that name. It is numbered in front where the name is taken."""
    name = safe_file_name(name)
    paths = (folder / (f"{number} {name}" if number else name) for number in count())
    return next(path for path in paths if not path.exists())


def write_stream(path: Path, content: BinaryIO) -> None:
    with replacing(path) as file:
        shutil.copyfileobj(content, file)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())
