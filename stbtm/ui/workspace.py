"""A folder of saved models, which of them is open, the latest upload, and the jobs under way.

models/ID/file/NAME     a saved model
models/ID/summary.json  what the list of models shows; written last, so a model without it is unfinished
models/ID/edits.json    its topics' edits, apart so that a click need not write the whole model
open                    the open model's ID; empty or absent for the demo
upload/NAME             the files of posts that were last uploaded
"""

import json
import os
import re
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import platformdirs

import stbtm
from stbtm.demo import demo_model
from stbtm.files import replacing
from stbtm.model.edits import read_edits, with_edits
from stbtm.progress import Progress, ProgressCallback
from stbtm.ui.jobs import Job, Jobs

FIT, AUDIT = "fit", "audit"


class SavedModel(NamedTuple):
    id: str
    path: Path
    name: str
    posts: int
    topics: int
    synthetic: bool
    saved: str  # ISO 8601


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.jobs = Jobs()
        self._loaded: tuple[str, stbtm.Model] | None = None
        self._lock = threading.RLock()
        self._updating = threading.Lock()  # apart from _lock, so that pages answer during a slow change
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # posts can be private
        (folder / "models").mkdir(exist_ok=True)

    def saved_models(self) -> list[SavedModel]:
        """Newest first."""
        models = [_read_summary(summary) for summary in self.folder.glob("models/*/summary.json")]
        return sorted(models, key=lambda saved: saved.saved, reverse=True)

    def opened(self) -> SavedModel | None:
        """None while the demo is open."""
        marker = self.folder / "open"
        open_id = marker.read_text() if marker.exists() else ""
        return next((saved for saved in self.saved_models() if saved.id == open_id), None)

    def model(self, saved: SavedModel) -> stbtm.Model:
        """Only the model last asked for stays in memory."""
        with self._lock:
            if self._loaded is None or self._loaded[0] != saved.id:
                self._loaded = saved.id, _with_later_edits(stbtm.load(saved.path), saved)
            return self._loaded[1]

    def open(self, saved: SavedModel | None) -> None:
        """None opens the demo. A model that does not load raises InputError, and nothing changes."""
        with self._lock:
            if saved:
                self.model(saved)
            _write_whole(self.folder / "open", saved.id if saved else "")

    def demo(self) -> Job:
        """The job whose result is the demo model."""
        job = self.jobs.latest("demo")
        if job is None or job.state == "failed":
            job = self.jobs.start("demo", "Preparing the demo", demo_model)
        return job

    def start_fit(self, source: list[Path], name: str, **settings: Any) -> Job:
        """Fits in the background, then saves the model here and opens it."""

        def work(progress: ProgressCallback) -> SavedModel:
            model = stbtm.fit(source, name=name, progress=progress, **settings)
            progress(Progress("Saving"))
            return self._add(f"{name}.stbtm", model.save)

        self.jobs.cancel(AUDIT)
        return self.jobs.start(FIT, f"Fitting {name}", work)

    def start_refit(self, **changes: Any) -> Job:
        """As `start_fit`, on the open model's posts. The open model is kept."""
        saved = self.opened()
        name = saved.name if saved else "Demo"

        def work(progress: ProgressCallback) -> SavedModel:
            model = (self.model(saved) if saved else demo_model()).refit(progress=progress, **changes)
            return self._add(f"{name}.stbtm", model.save)

        return self.jobs.start(FIT, f"Fitting {name} again", work)

    def edit(self, change: Callable[[stbtm.Model], stbtm.Model]) -> SavedModel:
        """As `update`, for a change of the topics' edits alone."""
        with self._updating:
            saved = self.opened()
            if saved is None:
                return self._add("Demo.stbtm", change(demo_model()).save)
            changed = change(self.model(saved))
            with self._lock:
                _write_whole(_edits_file(saved), json.dumps(changed.edits))
                _write_summary(saved.path, changed, saved.name)
                self._loaded = saved.id, changed
            return saved

    def delete(self, saved: SavedModel) -> None:
        """If it was open, the demo opens."""
        with self._updating, self._lock:
            if self._loaded and self._loaded[0] == saved.id:
                self._loaded = None
            (saved.path.parents[1] / "summary.json").unlink(missing_ok=True)
            # Windows keeps a file that a page still reads; without its summary it is no longer listed.
            shutil.rmtree(saved.path.parents[1], ignore_errors=True)

    def add_model_file(self, name: str, content: BinaryIO) -> None:
        """Keeps and opens an uploaded model. Raises InputError, and keeps nothing, if it is none."""
        self._add(name, lambda path: _copy(content, path))

    def update(self, change: Callable[[stbtm.Model], stbtm.Model]) -> None:
        """Changes the open model and its file, or neither. The demo becomes a model of the workspace."""
        with self._updating:
            saved = self.opened()
            if saved is None:
                self._add("Demo.stbtm", change(demo_model()).save)
                return
            changed = change(self.model(saved))
            changed.save(saved.path)
            with self._lock:
                _write_summary(saved.path, changed, saved.name)
                self._loaded = saved.id, changed

    def _add(self, file_name: str, write: Callable[[Path], object]) -> SavedModel:
        folder = Path(tempfile.mkdtemp(prefix="", dir=self.folder / "models"))
        path = folder / "file" / safe_file_name(file_name)
        try:
            path.parent.mkdir()
            write(path)
            model = stbtm.load(path)
        except Exception:
            shutil.rmtree(folder)
            raise
        with self._lock:
            _write_summary(path, model, Path(file_name).stem)
            self._loaded = folder.name, model
            saved = _read_summary(folder / "summary.json")
            self.open(saved)
        return saved

    def uploads(self) -> list[Path]:
        return sorted(self.folder.glob("upload/[!.]*"))

    def keep_uploads(self, files: Iterable[tuple[str, BinaryIO]]) -> None:
        """Named files take the place of the earlier ones."""
        self.remove_uploads()
        (self.folder / "upload").mkdir()
        for number, (name, content) in enumerate(files):
            path = self.folder / "upload" / safe_file_name(name)
            _copy(content, path.with_name(f"{number} {path.name}") if path.exists() else path)

    def remove_uploads(self) -> None:
        if self.jobs.running(FIT):
            raise stbtm.InputError("A fit is still using the uploaded file. Wait for it, or cancel it.")
        if audit := self.jobs.latest(AUDIT):
            audit.cancel()
            audit.wait()  # Windows cannot delete a file that is being read
        if (self.folder / "upload").exists():
            shutil.rmtree(self.folder / "upload")


def home_folder() -> Path:
    return Path(os.environ.get("STBTM_HOME") or platformdirs.user_data_dir("stbtm")).expanduser()


def safe_file_name(name: str) -> str:
    """A name with no folder in it, cut from the front so that the extension stays."""
    return re.sub(r"[^\w.\- ]", "_", name)[-60:].strip(". ") or "file"


def _edits_file(saved: SavedModel) -> Path:
    return saved.path.parents[1] / "edits.json"


def _with_later_edits(model: stbtm.Model, saved: SavedModel) -> stbtm.Model:
    file = _edits_file(saved)
    return with_edits(model, read_edits(json.loads(file.read_bytes()))) if file.exists() else model


def _write_summary(path: Path, model: stbtm.Model, default_name: str) -> None:
    summary = {
        "file": path.name,
        "name": model.info["name"] or default_name,
        "posts": model.info["posts"],
        "topics": len(model.topic_ids),
        "synthetic": model.info["synthetic"],
        "saved": datetime.now(UTC).isoformat(),
    }
    _write_whole(path.parents[1] / "summary.json", json.dumps(summary))


def _read_summary(summary: Path) -> SavedModel:
    fields = json.loads(summary.read_text())
    return SavedModel(summary.parent.name, summary.parent / "file" / fields.pop("file"), **fields)


def _copy(content: BinaryIO, path: Path) -> None:
    with replacing(path) as file:
        shutil.copyfileobj(content, file)


def _write_whole(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())
