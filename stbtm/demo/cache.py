"""The demo's fitted model, kept on disk between runs."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_cache_path

import stbtm
from stbtm.demo.generator import generate
from stbtm.demo.recipe import RECIPE_FOLDER
from stbtm.errors import InputError
from stbtm.progress import Progress, ProgressCallback, ignore_progress

if TYPE_CHECKING:
    from stbtm import Model

PACKAGE_FOLDER = Path(__file__).resolve().parents[1]


def demo_model(progress: ProgressCallback = ignore_progress) -> "Model":
    """The model of the synthetic demo: fitted on the first call, then read from the cache."""
    path = cache_path()
    with suppress(InputError, OSError):  # absent or damaged
        return stbtm.load(path)
    progress(Progress("Writing the synthetic posts"))
    demo = generate()
    model = stbtm.fit(
        demo.posts,
        topics=len(demo.topics),
        name="Synthetic demo",
        synthetic=True,
        encoder=None,
        progress=progress,
    ).with_follows(demo.follows)
    with suppress(InputError, OSError):  # without a cache, the next run fits again
        path.parent.mkdir(parents=True, exist_ok=True)
        model.save(path, overwrite=True)
        for outdated in set(path.parent.glob(f"demo-{'[0-9a-f]' * 16}.stbtm")) - {path}:
            outdated.unlink()
    return model


def cache_path() -> Path:
    """Named after the recipe and the package's source, so that a change to either means a new fit."""
    digest = hashlib.sha256()
    for file in [*sorted(RECIPE_FOLDER.glob("*.toml")), *sorted(PACKAGE_FOLDER.rglob("*.py"))]:
        digest.update(file.read_bytes())
    folder = Path(os.environ.get("STBTM_CACHE") or user_cache_path("stbtm"))
    return folder / f"demo-{digest.hexdigest()[:16]}.stbtm"
