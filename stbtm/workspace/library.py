"""A workspace's models: files of its own, and links to the user's, which are only ever read.

ID/file/NAME     the model, unless it is a link
ID/summary.json  what the list of models shows; written last, so a model without it is unfinished
ID/edits.json    its topics' edits, apart so that a click need not write the whole model
ID/coding.json   its themes, labels and pins, likewise
"""

import json
import shutil
import threading
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

import stbtm
from stbtm.model.coding import Coding
from stbtm.model.edits import read_steps
from stbtm.model.saved import is_shared_file
from stbtm.model.splits import with_steps
from stbtm.themes.theme import Theme
from stbtm.workspace.files import safe_file_name, write_text


class SavedModel(NamedTuple):
    id: str
    path: Path
    name: str
    posts: int
    topics: int
    synthetic: bool
    saved: str  # ISO 8601
    fit_id: str = ""
    origin: str | None = None  # the user's file that it is, or began as
    shared: bool = False  # a copy without its posts

    @property
    def is_link(self) -> bool:
        return str(self.path) == self.origin


class Library:
    def __init__(self, folder: Path, load: Callable[[Path], stbtm.Model] = stbtm.load) -> None:
        self._folder, self._load = folder, load
        self._loaded: tuple[tuple, stbtm.Model] | None = None
        self._lock = threading.RLock()
        folder.mkdir(exist_ok=True)

    def listed(self) -> list[SavedModel]:
        """Newest first."""
        models = map(_read_summary, self._folder.glob("*/summary.json"))
        return sorted(models, key=lambda saved: saved.saved, reverse=True)

    def find(self, model_id: str | None) -> SavedModel | None:
        return next((saved for saved in self.listed() if saved.id == model_id), None)

    def load(self, saved: SavedModel) -> stbtm.Model:
        """Only the model last asked for stays in memory, and only while its files stay the same."""
        with self._lock:
            version = self._version(saved)
            if self._loaded is None or self._loaded[0] != version:
                self._loaded = None
                self._loaded = version, self._read(saved)
            return self._loaded[1]

    def add(self, file_name: str, write: Callable[[Path], object], model_id: str | None = None) -> SavedModel:
        """Keeps nothing if what `write` makes is no model."""
        folder = self._folder / (model_id or uuid.uuid4().hex)
        path = folder / "file" / safe_file_name(file_name)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            write(path)
            model = self._load(path)
            return self._enter(folder.name, path, model, self._free_name(model, Path(file_name)))
        except Exception:
            shutil.rmtree(folder, ignore_errors=True)
            raise

    def link(self, path: Path) -> SavedModel:
        """Lists a model where it lies. One that was listed before keeps its edits, even if it has moved."""
        path = path.expanduser().absolute()
        model, listed = self._load(path), self.listed()
        for saved in listed:
            if saved.fit_id == model.fit.fit_id and str(path) in (saved.origin, str(saved.path)):
                return saved
        for saved in listed:
            # The link to a fit that was overwritten is worth keeping only for the user's work on it.
            if saved.is_link and saved.path == path and not any(self._work(saved)):
                self.remove(saved.id)
        moved = (
            saved
            for saved in listed
            if saved.is_link and saved.fit_id == model.fit.fit_id and _is_lost(saved)
        )
        if lost := next(moved, None):
            return self._enter(lost.id, path, self._edited(model, lost), lost.name, str(path))
        folder = self._folder / uuid.uuid4().hex
        folder.mkdir()
        return self._enter(folder.name, path, model, self._free_name(model, path), str(path))

    def keep_edits(self, saved: SavedModel, edited: stbtm.Model) -> SavedModel:
        if not set(edited.edits.splits) <= set(self.load(saved).edits.splits):
            return self.rewrite(saved, edited)  # a new split is more than a step
        with self._lock:
            # Until the edits or the coding change here, those of a linked file go on showing.
            before = self.load(saved)
            if edited.coding != before.coding:
                write_text(self._coding_file(saved), json.dumps(edited.coding.as_json()))
            if edited.edits != before.edits:
                write_text(self._edits_file(saved), json.dumps(edited.edits.steps))
            return self._enter(saved.id, saved.path, edited, saved.name, saved.origin)

    def rewrite(self, saved: SavedModel, changed: stbtm.Model) -> SavedModel:
        """A link becomes a copy in the workspace."""
        own = self._folder / saved.id / "file"
        path = own / safe_file_name(saved.path.name) if saved.is_link else saved.path
        own.mkdir(exist_ok=True)
        changed.save(path, posts_inside=True, overwrite=True)
        # Read again, so that nothing is still mapped from the earlier file.
        model = self._load(path)
        with self._lock:
            saved = self._enter(saved.id, path, model, saved.name, saved.origin)
            for file in (self._edits_file(saved), self._coding_file(saved)):
                file.unlink(missing_ok=True)  # the model's file now holds them
            self._loaded = self._version(saved), model
        return saved

    def remove(self, model_id: str) -> None:
        with self._lock:
            if self._loaded and self._loaded[0][0] == model_id:
                self._loaded = None
            (self._folder / model_id / "summary.json").unlink(missing_ok=True)
            # Windows keeps a file that a page still reads; without its summary it is no longer listed.
            shutil.rmtree(self._folder / model_id, ignore_errors=True)

    def _read(self, saved: SavedModel) -> stbtm.Model:
        model = self._load(saved.path)
        if saved.is_link and model.fit.fit_id != saved.fit_id:
            raise stbtm.InputError(
                f"{saved.path} now holds another fit than the one that was opened as {saved.name}. "
                "Run stbtm app with that path to open the new one. Your edits are kept for the earlier fit."
            )
        return self._edited(model, saved)

    def _edited(self, model: stbtm.Model, saved: SavedModel) -> stbtm.Model:
        edits, coding = self._work(saved)
        if edits:
            model = with_steps(model, read_steps(json.loads(edits)))
        if coding:
            model = replace(model, coding=Coding.read(json.loads(coding), Theme.read))
        return model

    def _version(self, saved: SavedModel) -> tuple:
        """Another dashboard may have edited the model."""
        return *_file_version(saved), *self._work(saved)

    def _work(self, saved: SavedModel) -> list[bytes | None]:
        files = self._edits_file(saved), self._coding_file(saved)
        return [file.read_bytes() if file.exists() else None for file in files]

    def _coding_file(self, saved: SavedModel) -> Path:
        return self._folder / saved.id / "coding.json"

    def _edits_file(self, saved: SavedModel) -> Path:
        return self._folder / saved.id / "edits.json"

    def _free_name(self, model: stbtm.Model, file: Path) -> str:
        """The model's own or its file's, with a number if another model is listed under it."""
        name, taken = model.settings.name or file.stem, {saved.name for saved in self.listed()}
        numbered = (f"{name} ({number})" for number in count(2))
        return next(each for each in chain([name], numbered) if each not in taken)

    def _enter(
        self, model_id: str, path: Path, model: stbtm.Model, name: str, origin: str | None = None
    ) -> SavedModel:
        summary = self._folder / model_id / "summary.json"
        fields = {
            "file": None if str(path) == origin else path.name,
            "origin": origin,
            "fit_id": model.fit.fit_id,
            "name": name,
            "posts": model.fit.corpus.posts,
            "topics": len(model.topic_ids),
            "synthetic": model.settings.synthetic,
            "shared": model.is_shared,
            "saved": datetime.now(UTC).isoformat(),
        }
        with self._lock:
            write_text(summary, json.dumps(fields))
            saved = _read_summary(summary)
            self._loaded = self._version(saved), model
        return saved


def save_whole(model: stbtm.Model) -> Callable[[Path], None]:
    """Writes one file, even for a model that keeps its posts in a folder."""
    return lambda path: model.save(path, posts_inside=True)


def _file_version(saved: SavedModel) -> tuple:
    """A loaded model reads from its file, so it must not outlive a change of that."""
    try:
        status = saved.path.stat()
    except OSError as error:
        raise stbtm.InputError(
            f"The file of {saved.name} cannot be read at {saved.path}: {error.strerror}. Put it back, or run "
            "stbtm app with its new path. Your edits are kept."
        ) from error
    return saved.id, status.st_ino, status.st_size, status.st_mtime_ns


def _is_lost(link: SavedModel) -> bool:
    with suppress(stbtm.InputError):
        return stbtm.load(link.path).fit.fit_id != link.fit_id
    return True


def _read_summary(summary: Path) -> SavedModel:
    fields = json.loads(summary.read_text("utf-8"))
    file = fields.pop("file")
    path = summary.parent / "file" / file if file else Path(fields["origin"])
    if "shared" not in fields:  # 0.1 did not note it
        fields["shared"] = is_shared_file(path)
    return SavedModel(summary.parent.name, path, **fields)
