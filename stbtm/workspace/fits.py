"""Fits that have begun and are not yet saved, each with all that it needs to go on.

ID/files/NAME    its files of posts; a refit has none
ID/follows.csv   the follow list that was collected with them, if any
ID/request.json  its name and settings; written after the files
ID/checkpoint    the sampler's state
ID/lock          held while it runs, as two servers may share a workspace
"""

import json
import shutil
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from stbtm.errors import InputError
from stbtm.sampling.checkpoints import Checkpoints
from stbtm.workspace.files import write_text


class UnfinishedFit(NamedTuple):
    folder: Path
    name: str
    keywords: dict[str, Any]  # of `fit`; or of `refit`, with those of `where` under "where", and "counting"
    source: str | None  # the saved model that a refit starts from; None for the demo, and for files

    @property
    def id(self) -> str:
        """Its model will have the same."""
        return self.folder.name

    @property
    def files(self) -> list[Path]:
        return sorted(self.folder.glob("files/*"))

    @property
    def follows(self) -> Path:
        return self.folder / "follows.csv"

    @property
    def checkpoint(self) -> Path:
        return self.folder / "checkpoint"

    def last_sweep(self) -> int | None:
        return Checkpoints(self.checkpoint).last_sweep()

    def is_running(self) -> bool:
        try:
            with FileLock(self.folder / "lock", blocking=False):
                return False
        except Timeout:
            return True

    @contextmanager
    def claimed(self) -> Iterator[None]:
        try:
            # The wait outlasts a page's look at the lock.
            held = FileLock(self.folder / "lock").acquire(timeout=1)
        except Timeout as error:
            raise InputError(f"{self.name} is being fitted right now. Wait for it, or cancel it.") from error
        with held:
            if not (self.folder / "request.json").exists():
                self.remove()
                raise InputError(f"The fit of {self.name} has been finished or discarded meanwhile.")
            yield

    def remove(self) -> None:
        (self.folder / "request.json").unlink(missing_ok=True)
        shutil.rmtree(self.folder, ignore_errors=True)


class Fits:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def listed(self) -> list[UnfinishedFit]:
        """Newest first."""
        requests = sorted(self._folder.glob("*/request.json"), key=lambda file: -file.stat().st_mtime_ns)
        return [UnfinishedFit(file.parent, **json.loads(file.read_bytes())) for file in requests]

    def begin(
        self,
        name: str,
        keywords: dict[str, Any],
        files: Sequence[Path] = (),
        source: str | None = None,
        follows: Path | None = None,
    ) -> UnfinishedFit:
        """An earlier fit of the same posts goes on if it is the same fit, and gives way if it has no checkpoint."""
        for earlier in self.listed():
            if earlier.source == source and _stamps(earlier.files) == _stamps(files):
                if json.dumps([earlier.name, earlier.keywords]) == json.dumps([name, keywords]):
                    return earlier
                if not earlier.is_running() and earlier.last_sweep() is None:
                    earlier.remove()
        fit = UnfinishedFit(self._folder / uuid.uuid4().hex, name, keywords, source)
        try:
            (fit.folder / "files").mkdir(parents=True)
            for file in files:
                _keep(file, fit.folder / "files" / file.name)
            if follows:
                _keep(follows, fit.follows)
            request = {"name": name, "keywords": keywords, "source": source}
            write_text(fit.folder / "request.json", json.dumps(request))
        except Exception:
            fit.remove()
            raise
        return fit


def _keep(file: Path, kept: Path) -> None:
    try:
        kept.hardlink_to(file)  # takes no room, and outlives the upload
    except OSError:  # FAT and some network drives have none
        shutil.copy2(file, kept)


def _stamps(files: Sequence[Path]) -> set[tuple[str, int, int]]:
    return {(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files}
