"""Runs a request on its platform.

A platform is a module of this package with `key_of(record)` and `collect(request, store, progress)`.
"""

import os
from importlib import import_module
from pathlib import Path
from typing import cast

from stbtm.collecting.request import Request
from stbtm.collecting.store import Collection, open_store, read_collection
from stbtm.progress import ProgressCallback, ignore_progress

NO_COORDINATES = "These posts have no coordinates, so there will be no maps."


def run(
    request: Request, folder: str | os.PathLike, progress: ProgressCallback = ignore_progress
) -> Collection:
    """Goes on where the folder's collection was left. After Cancelled or an error, what was saved stays."""
    folder = Path(folder).expanduser()
    platform = import_module(f"stbtm.collecting.{'jetstream' if request.stream else request.platform}")
    with open_store(folder, request, platform.key_of) as store:
        platform.collect(request, store, progress)
        store.save(finished=True)
    return cast(Collection, read_collection(folder))
