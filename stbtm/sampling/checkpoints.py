"""The state of a long fit on disk, from which it can go on as if it had never stopped."""

import json
import os
import time
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from stbtm.errors import CallError, InputError
from stbtm.files import remove_drafts, replacing
from stbtm.sampling.priors import Priors
from stbtm.sampling.state import Assignments

SECONDS_APART = 30.0


@dataclass
class Chain:
    """All that the sweep loop knows between two sweeps, but for the assignments."""

    priors: Priors
    sweep: int  # negative: starting sweeps to go; otherwise the sweeps done
    last_sweep: int | None  # None until convergence sets it
    seconds: float = 0.0
    trace: list[tuple[int, float]] = field(default_factory=list)
    samples: int = 0
    sums: list[np.ndarray] = field(default_factory=list)  # of the samples' estimates


@dataclass
class Checkpoints:
    """A folder with the latest checkpoint of one fit. A fit that ends within `every` seconds writes none."""

    folder: str | os.PathLike
    resume: bool = False
    every: float = SECONDS_APART

    def __post_init__(self) -> None:
        self._file = Path(self.folder).expanduser() / "checkpoint.npz"
        self._last_written, self._has_written = time.monotonic(), False

    def last_sweep(self) -> int | None:
        """None if there is no checkpoint to go on from."""
        with suppress(InputError), self._opened() as (notes, _):
            return max(notes["chain"]["sweep"], 0)
        return None

    def discard(self) -> None:
        """Whatever else the folder holds stays."""
        if self._file.parent.is_dir():
            remove_drafts(self._file.parent)
            with suppress(OSError):
                self._file.unlink(missing_ok=True)
                self._file.parent.rmdir()

    def is_due(self, at_the_end: bool) -> bool:
        """A long fit keeps its last sweep too, so that a failure to save the model costs no sampling."""
        return time.monotonic() - self._last_written >= self.every or (at_the_end and self._has_written)

    def write(self, fit: Mapping[str, Any], chain: Chain, packed: Mapping[int, Assignments]) -> None:
        """`fit` has all that decides the result, by names that users know."""
        arrays: dict[str, Any] = {f"sum {number}": total for number, total in enumerate(chain.sums)}
        for number, state in packed.items():
            arrays |= {f"{name} {number}": part for name, part in state._asdict().items()}
        notes = {"fit": fit, "shards": len(packed), "chain": vars(chain) | {"sums": len(chain.sums)}}
        try:
            with replacing(self._file, make_folder=True) as file:
                np.savez(file, allow_pickle=False, notes=json.dumps(notes), **arrays)
        except InputError as error:
            # While another program locks this fit's last checkpoint, that one still serves.
            if not (self._has_written and isinstance(error.__cause__, PermissionError)):
                raise
        self._last_written, self._has_written = time.monotonic(), True

    def read(self, fit: Mapping[str, Any]) -> tuple[Chain, dict[int, Assignments]] | None:
        """None where the fit is to start from the beginning."""
        if not (self.resume and self._file.exists()):
            return None
        with self._opened() as (notes, arrays):
            if notes["fit"].keys() != fit.keys():  # by an earlier release, whose sampler differs
                return None
            differing = [
                name for name, value in json.loads(json.dumps(fit)).items() if notes["fit"][name] != value
            ]
            if not differing:
                saved = notes["chain"]
                saved["priors"], saved["trace"] = Priors(*saved["priors"]), list(map(tuple, saved["trace"]))
                saved["sums"] = [arrays[f"sum {number}"] for number in range(saved["sums"])]
                return Chain(**saved), {
                    number: Assignments(*(arrays[f"{name} {number}"] for name in Assignments._fields))
                    for number in range(notes["shards"])
                }
        raise InputError(
            f"The checkpoint in {self.folder} is of a fit that differs in its {' and '.join(differing)}. "
            "Resume with the same files and options as before, or fit without resuming to start anew."
        )

    @contextmanager
    def _opened(self) -> Iterator[tuple[dict[str, Any], Mapping[str, np.ndarray]]]:
        try:
            with self._file.open("rb") as file, np.load(file) as arrays:
                yield json.loads(arrays["notes"].item()), arrays
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise InputError(
                f"The checkpoint in {self.folder} is damaged ({error}). Fit without resuming to start anew."
            ) from error


def choose_checkpoints(folder: str | os.PathLike | None, resume: bool, every: float) -> Checkpoints | None:
    """Check the user's choices before any work is done."""
    if folder is None:
        if resume:
            raise InputError(
                "There is nothing to resume from. Give checkpoint the folder of the earlier fit."
            )
        return None
    if not isinstance(every, int | float) or not every >= 0:
        raise CallError(f"checkpoint_every cannot be {every!r}. Give a number of seconds.")
    path = Path(folder).expanduser()
    if path.is_file() or not path.parent.is_dir():
        raise InputError(f"Checkpoints cannot go in {path}. Name a folder, in a folder that exists.")
    return Checkpoints(folder, resume, every)
