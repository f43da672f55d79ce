"""Visitors' private, temporary workspaces."""

import secrets
import shutil
import tempfile
import threading
import time
from dataclasses import replace
from pathlib import Path

import stbtm
from stbtm.collecting.request import Request
from stbtm.errors import InputError
from stbtm.meaning.embedding import AUTO, OWN, default_encoder
from stbtm.meaning.encoders import ENGLISH, MULTILINGUAL
from stbtm.workspace import limits
from stbtm.workspace.jobs import Job, Jobs
from stbtm.workspace.limits import JobQueue
from stbtm.workspace.workspace import Workspace

NO_COLLECTING = (
    "This server does not collect posts for its visitors. Run stbtm on your own computer for that."
)


class VisitorWorkspace(Workspace):
    def __init__(self, folder: Path, queue: JobQueue, shared: Jobs) -> None:
        super().__init__(folder, _load_with_the_servers_encoder)
        self.jobs = Jobs(queue)
        self.last_seen = time.monotonic()
        self.fit_memory = limits.MEMORY_GB
        self._demo_jobs = shared  # one fit, and one model in memory, for everybody

    def require_room(self, more: int = 0) -> None:
        limits.require_disk(self.folder, more)

    def start_collecting(self, request: Request) -> Job:
        """A visitor could have the server ask any host, also one inside its own network."""
        raise InputError(NO_COLLECTING)

    def is_empty(self) -> bool:
        return not (self.jobs.busy() or self.saved_models() or self.uploads() or self.unfinished_fits())


def _load_with_the_servers_encoder(path: Path) -> stbtm.Model:
    """A model's file may name any encoder or folder, which a refit or a new post would have the server open."""
    model = stbtm.load(path)
    settings, corpus = model.settings, model.fit.corpus
    if settings.encoder not in (None, OWN):
        settings = replace(settings, encoder=AUTO)
    if corpus.vectors and corpus.vectors.encoder not in (None, ENGLISH, MULTILINGUAL, default_encoder()):
        # New posts then get their meaning from their words.
        corpus = replace(corpus, vectors=replace(corpus.vectors, is_whole=False))
    return replace(model, fit=replace(model.fit, settings=settings, corpus=corpus))


class Visitors:
    def __init__(self, most: int = 50, idle_seconds: float = 3600) -> None:
        self._most, self._idle_seconds = most, idle_seconds
        self._root = tempfile.TemporaryDirectory(prefix="stbtm-", ignore_cleanup_errors=True)  # goes at exit
        self._workspaces: dict[str, VisitorWorkspace] = {}
        self._queue, self._shared = JobQueue(), Jobs()
        self._lock = threading.RLock()

    def admit(self, token: str | None) -> tuple[str, VisitorWorkspace]:
        """A token that was not given out here gets a new one, so nobody can choose another's token for them."""
        with self._lock:
            if token is None or token not in self._workspaces:
                self._make_room()
                token, folder = secrets.token_urlsafe(32), Path(tempfile.mkdtemp(dir=self._root.name))
                self._workspaces[token] = VisitorWorkspace(folder, self._queue, self._shared)
            self._workspaces[token].last_seen = time.monotonic()
            return token, self._workspaces[token]

    def remove_idle(self) -> None:
        with self._lock:
            for token, workspace in list(self._workspaces.items()):
                if workspace.jobs.busy():
                    workspace.last_seen = time.monotonic()
                elif time.monotonic() - workspace.last_seen >= self._idle_seconds:
                    self._remove(token)

    def keep_tidy(self) -> None:
        """Never returns."""
        while True:
            time.sleep(60)
            self.remove_idle()

    def _make_room(self) -> None:
        if len(self._workspaces) < self._most:
            return
        empty = [token for token, workspace in self._workspaces.items() if workspace.is_empty()]
        if not empty:
            raise InputError("This server has as many visitors as it can hold. Try again later.")
        self._remove(min(empty, key=lambda token: self._workspaces[token].last_seen))

    def _remove(self, token: str) -> None:
        shutil.rmtree(self._workspaces.pop(token).folder, ignore_errors=True)
