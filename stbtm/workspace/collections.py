"""Posts that were collected in the dashboard. Each collection has a folder, as `stbtm collect` leaves one."""

import shutil
from datetime import UTC, datetime
from pathlib import Path

from stbtm.charts.wording import counted
from stbtm.collecting.collector import run
from stbtm.collecting.request import PLATFORMS, Request
from stbtm.collecting.store import Collection, open_store, read_collection
from stbtm.errors import InputError
from stbtm.progress import ProgressCallback

_FOLDER_NAME = "%Y%m%d-%H%M%S-%f%z"


class Collections:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def listed(self) -> list[Collection]:
        """Newest first."""
        return list(filter(None, map(read_collection, sorted(self._folder.glob("[0-9]*"), reverse=True))))

    def find(self, name: str) -> Collection | None:
        return read_collection(self._folder / name)

    def folder_for(self, request: Request) -> Path:
        """An unfinished collection of the same posts goes on. A finished one stays as it is."""
        for earlier in self.listed():
            if request.continues(earlier.request) and not earlier.finished:
                return earlier.folder
        return self._folder / f"{datetime.now(UTC):{_FOLDER_NAME}}"

    def collect(self, request: Request, folder: Path, progress: ProgressCallback) -> Collection:
        try:
            return run(request, folder, progress)
        except InputError:
            if (left := read_collection(folder)) and not left.posts:  # as after a misspelt name
                self.remove(left)
            raise

    def remove(self, collection: Collection) -> None:
        shutil.rmtree(collection.folder, ignore_errors=True)


def purge_deleted(collection: Collection) -> None:
    """A stream's deleted posts leave its file when the store is closed, which a killed server never did."""
    if collection.request.stream and not collection.finished:
        from stbtm.collecting.jetstream import key_of  # its client is slow to import

        with open_store(collection.folder, collection.request, key_of) as store:
            store.purge()


def begun(collection: Collection) -> datetime:
    """By this computer's clock."""
    return datetime.strptime(collection.folder.name, _FOLDER_NAME).astimezone()


def collection_name(request: Request) -> str:
    if request.stream:
        source = " ".join(["stream", *request.keywords[:3]])
    elif request.account_list:
        source = "list"
    elif len(request.accounts) == 1:
        source = request.accounts[0]
    else:
        source = request.hashtag or counted(len(request.accounts), "account")
    return f"{PLATFORMS[request.platform]} {source}"
