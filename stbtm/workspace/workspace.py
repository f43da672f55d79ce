"""A visitor's models, which of them is open, the latest upload, and the jobs under way.

models/      saved models: see library.py
fits/        unfinished fits: see fits.py
collections/ collected posts: see collections.py
open         the open model's ID; empty or absent for the demo
upload/NAME  the files of posts that were last uploaded
upload/.form what was chosen in the form for them
upload/.follows.csv  the follow list that was collected with them
published    the export, report or copy that was last made
"""

import json
import os
import shutil
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import stbtm
from stbtm.collecting.request import Request
from stbtm.collecting.store import Collection
from stbtm.demo import demo_model
from stbtm.progress import Progress, ProgressCallback
from stbtm.workspace.collections import Collections, collection_name, purge_deleted
from stbtm.workspace.files import free_path, home_folder, write_stream, write_text
from stbtm.workspace.fits import Fits, UnfinishedFit
from stbtm.workspace.jobs import Job, Jobs
from stbtm.workspace.library import Library, SavedModel, save_whole

FIT, AUDIT, COLLECT = "fit", "audit", "collect"
DEMO = "demo"  # stands for the demo where a model's ID is asked for
_UPLOADED_FOLLOWS = "upload/.follows.csv"


class Workspace:
    fit_memory: float | None = None  # gigabytes; None for all that the computer has

    def __init__(self, folder: Path, load: Callable[[Path], stbtm.Model] = stbtm.load) -> None:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # posts can be private
        self.folder = folder
        self.published = folder / "published"
        self.jobs = Jobs()
        self.collections = Collections(folder / "collections")
        self._demo_jobs = Jobs()
        self._library = Library(folder / "models", load)
        self._fits = Fits(folder / "fits")
        self._updating = threading.Lock()  # apart from the library's, so that pages answer during a change
        self._publishing = threading.Lock()

    def saved_models(self) -> list[SavedModel]:
        return self._library.listed()

    def opened(self) -> SavedModel | None:
        """None while the demo is open."""
        marker = self.folder / "open"
        return self._library.find(marker.read_text("utf-8")) if marker.exists() else None

    def find(self, model_id: str | None) -> SavedModel | None:
        """That model as it is now, by default the open one. None is the demo."""
        if model_id is None:
            return self.opened()
        saved = self._library.find(model_id)
        if saved is None and model_id != DEMO:
            raise stbtm.InputError("The model that this page showed has been deleted. Nothing was changed.")
        return saved

    def model(self, saved: SavedModel | None) -> stbtm.Model:
        return self._library.load(saved) if saved else demo_model()

    def open(self, saved: SavedModel | None) -> None:
        """None opens the demo. A model that does not load raises InputError, and nothing changes."""
        if saved:
            self.model(saved)
        write_text(self.folder / "open", saved.id if saved else "")

    def open_in_place(self, path: Path) -> None:
        """Lists and opens a file of the user's without copying it. No page may take `path` from a visitor."""
        self.open(self._library.link(path))

    def add_model_file(self, name: str, content: BinaryIO) -> None:
        """Keeps and opens an uploaded model. Raises InputError, and keeps nothing, if it is none."""
        self._add(name, lambda path: write_stream(path, content))

    def demo(self) -> Job:
        """The job whose result is the demo model."""
        job = self._demo_jobs.latest("demo")
        return (
            job
            if job and not job.problem
            else self._demo_jobs.start("demo", "Preparing the demo", demo_model)
        )

    def require_room(self, more: int = 0) -> None:
        """Raises InputError if the workspace's files, and so many `more` bytes, pass its limit. This one has none."""

    def publish(self, name: str, write: Callable[[Path], object]) -> Path:
        """Makes a file to download, in the place of the one before."""
        with self._publishing:
            shutil.rmtree(self.published, ignore_errors=True)
            self.published.mkdir(exist_ok=True)
            self._write_within_limit(self.published / name, write)
        return self.published / name

    def _write_within_limit(self, path: Path, write: Callable[[Path], object]) -> None:
        write(path)
        try:
            self.require_room()
        except stbtm.InputError:
            path.unlink()
            raise

    def edit(self, change: Callable[[stbtm.Model], stbtm.Model], model_id: str | None = None) -> SavedModel:
        """As `update`, for a change of the topics' edits alone."""
        return self._change(change, self._library.keep_edits, model_id)

    def update(self, change: Callable[[stbtm.Model], stbtm.Model], model_id: str | None = None) -> SavedModel:
        """Changes a model and its file, or neither, and opens it. The demo becomes a model of the workspace."""
        self.require_room()
        return self._change(change, self._library.rewrite, model_id)

    def delete(self, saved: SavedModel) -> None:
        """Its unfinished refits go with it, and a linked file stays. If it was open, the demo opens."""
        with self._updating:
            for fit in self.unfinished_fits():
                if fit.source == saved.id:
                    self.discard(fit)
            self._library.remove(saved.id)
            shutil.rmtree(self.published, ignore_errors=True)

    def _change(
        self,
        change: Callable[[stbtm.Model], stbtm.Model],
        keep: Callable[[SavedModel, stbtm.Model], SavedModel],
        model_id: str | None,
    ) -> SavedModel:
        with self._updating:
            saved = self.find(model_id)
            self.open(saved)
            changed = change(self.model(saved))
            return keep(saved, changed) if saved else self._add("Demo.stbtm", save_whole(changed))

    def _add(self, name: str, write: Callable[[Path], object], model_id: str | None = None) -> SavedModel:
        saved = self._library.add(name, lambda path: self._write_within_limit(path, write), model_id)
        self.open(saved)
        return saved

    def start_fit(self, files: list[Path], name: str, **settings: Any) -> Job:
        """Fits in the background, then saves the model here and opens it."""
        follows = self.uploaded_follows() if set(files) <= set(self.uploads()) else None
        return self._run(f"Fitting {name}", lambda: self._fits.begin(name, settings, files, follows=follows))

    def start_refit(self, model_id: str | None = None, **changes: Any) -> Job:
        """As `start_fit`, on a model's posts. That model is kept. `changes` are `UnfinishedFit.keywords`."""
        saved = self.find(model_id)
        name, source = (saved.name, saved.id) if saved else ("Demo", None)
        title = "Fitting the chosen posts" if changes.get("where") else f"Fitting {name} again"
        return self._run(title, lambda: self._fits.begin(name, changes, source=source))

    def unfinished_fits(self) -> list[UnfinishedFit]:
        """Those that were cancelled, failed, or ended with their server."""
        stopped = [fit for fit in self._fits.listed() if not fit.is_running()]
        saved = [fit for fit in stopped if self._library.find(fit.id)]  # stopped just before tidying up
        for fit in saved:
            fit.remove()
        return [fit for fit in stopped if fit not in saved]

    def resume(self, fit: UnfinishedFit) -> None:
        self._run(f"Resuming {fit.name}", lambda: fit)

    def discard(self, fit: UnfinishedFit) -> None:
        with fit.claimed():
            self._library.remove(fit.id)  # whatever was written of its model
            fit.remove()
        self.jobs.dismiss(FIT)

    def _run(self, title: str, begin: Callable[[], UnfinishedFit]) -> Job:
        def work(progress: ProgressCallback) -> SavedModel:
            self.require_room()
            fit = begin()
            with fit.claimed():
                self._library.remove(fit.id)
                model = self._fitted(fit, progress)
                progress(Progress("Saving"))
                saved = self._add(f"{model.settings.name}.stbtm", save_whole(model), fit.id)
                fit.remove()
            return saved

        self.jobs.cancel(AUDIT)
        return self.jobs.start(FIT, title, work)

    def _fitted(self, fit: UnfinishedFit, progress: ProgressCallback) -> stbtm.Model:
        keywords: dict[str, Any] = dict(
            fit.keywords, progress=progress, checkpoint=fit.checkpoint, resume=True, memory=self.fit_memory
        )
        if fit.files:
            model = stbtm.fit(fit.files, name=fit.name, **keywords)
            if fit.follows.exists():
                progress(Progress("Adding the follow list"))
                with suppress(stbtm.InputError):  # a list that names no author must not cost the fit
                    model = model.with_follows(fit.follows)
            return model
        source = self._library.find(fit.source)
        if fit.source and source is None:
            raise stbtm.InputError(f"The model {fit.name} is no longer listed. Discard its unfinished fit.")
        model = self.model(source)
        # It goes by the name under which it is listed.
        model = replace(model, fit=replace(model.fit, settings=replace(model.settings, name=fit.name)))
        model = model.counting(keywords.pop("counting", model.settings.counting))
        return model.where(**keywords.pop("where", {})).refit(**keywords)

    def uploads(self) -> list[Path]:
        return sorted(self.folder.glob("upload/[!.]*"))

    def keep_uploads(self, files: Sequence[tuple[str, BinaryIO]]) -> None:
        """Named files take the place of the earlier ones."""
        self.require_room(sum(_size(content) for _, content in files))
        self.remove_uploads()
        (self.folder / "upload").mkdir()
        for name, content in files:
            write_stream(free_path(self.folder / "upload", name), content)

    def uploaded_follows(self) -> Path | None:
        return next(self.folder.glob(_UPLOADED_FOLLOWS), None)

    def start_collecting(self, request: Request) -> Job:
        """The job's key is the name of the collection's folder."""
        folder = self.collections.folder_for(request)
        work = partial(self.collections.collect, request, folder)
        return self.jobs.start(COLLECT, "Collecting posts", work, folder.name)

    def upload_collection(self, collection: Collection) -> None:
        """Copies of its files become the upload, as the collection may go on during a fit."""
        self._require_at_rest(collection)
        purge_deleted(collection)
        name = collection_name(collection.request)[:50].replace(".", " ")
        with collection.posts_file.open("rb") as posts:
            self.keep_uploads([(f"{name}.jsonl", posts)])
        if collection.follows_file:
            shutil.copyfile(collection.follows_file, self.folder / _UPLOADED_FOLLOWS)

    def delete_collection(self, collection: Collection) -> None:
        self._require_at_rest(collection)
        self.collections.remove(collection)
        self.jobs.dismiss(COLLECT)

    def _require_at_rest(self, collection: Collection) -> None:
        """Another tab may have changed things since the page was drawn."""
        job = self.jobs.latest(COLLECT)
        if job and job.running and job.key == collection.folder.name:
            raise stbtm.InputError("These posts are still being collected. Stop that first.")
        if not collection.folder.exists():
            raise stbtm.InputError("These posts have been deleted meanwhile.")

    def form_choices(self) -> dict[str, Any]:
        file = self.folder / "upload" / ".form"
        return json.loads(file.read_bytes()) if file.exists() else {}

    def keep_form_choices(self, changed: dict[str, Any]) -> None:
        write_text(self.folder / "upload" / ".form", json.dumps(self.form_choices() | changed))

    def remove_upload(self, path: Path) -> None:
        """One of `uploads`. The others stay, and so do the form's choices."""
        self._stop_reading_uploads()
        path.unlink(missing_ok=True)

    def remove_uploads(self) -> None:
        self._stop_reading_uploads()
        if (self.folder / "upload").exists():
            shutil.rmtree(self.folder / "upload")

    def _stop_reading_uploads(self) -> None:
        if self.jobs.running(FIT):
            raise stbtm.InputError("A fit is still using the uploaded file. Wait for it, or cancel it.")
        if audit := self.jobs.latest(AUDIT):
            audit.cancel()
            audit.wait()  # Windows cannot delete a file that is being read


def _size(content: BinaryIO) -> int:
    size = content.seek(0, os.SEEK_END)
    content.seek(0)
    return size


_owned: dict[Path, Workspace] = {}
_owning = threading.Lock()


def own_workspace() -> Workspace:
    """One for the command that starts the server and for all its pages, so that a model is read once."""
    with _owning:
        if (folder := home_folder()) not in _owned:
            _owned[folder] = Workspace(folder)
        return _owned[folder]
