"""Saving and opening models. docs/reference/saved-file.md describes the format."""

import os
import struct
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from stbtm.corpus.blocks import MOST_BLOCKS
from stbtm.corpus.build import CorpusSettings
from stbtm.corpus.corpus import Corpus
from stbtm.corpus.periods import Periods
from stbtm.corpus.places import Places
from stbtm.corpus.tokens import PlaceWords, Tokens
from stbtm.corpus.vectors import OwnVectors, Vectors
from stbtm.corpus.vocabulary import Vocabulary
from stbtm.errors import InputError
from stbtm.files import real_path, replacing
from stbtm.model.archive import ArchiveReader, ArchiveWriter
from stbtm.model.cache import Cache
from stbtm.model.coding import Coding, Theme
from stbtm.model.consistency import check_consistency, require_fitting
from stbtm.model.edits import Edits, read_steps
from stbtm.model.fit import Fit, Part
from stbtm.model.post_store import PostStore, part_paths, read_parts, remove_parts, write_parts
from stbtm.model.selection import Selection
from stbtm.model.settings import Origin, Settings
from stbtm.model.splits import check_splits
from stbtm.overwriting import check_overwriting
from stbtm.sampling.estimates import Estimates, Run, without_meaning
from stbtm.sampling.priors import Priors
from stbtm.sampling.schedule import Schedule

FORMAT = "stbtm model"
FORMAT_VERSION = 2
_RESULTS = ("word_scores", "post_topic", "post_probability")
_CORPUS_ARRAYS = ("author", "behavior", "time", "date_only", "status", "repeat_group", "joined_author")
_DAMAGE = (
    ValueError, LookupError, TypeError, AttributeError, RecursionError, NotImplementedError, OSError,
    struct.error, zipfile.BadZipFile, pa.ArrowException,
)  # fmt: skip


def save_model(
    model: Selection, path: str | os.PathLike, *, posts_inside: bool = False, overwrite: bool = False
) -> None:
    """Write the model with its edits, themes, labels, pins and counting, and every post, whatever the filter.

    Parameters
    ----------
    path
        The file to write, usually ending in .stbtm.
    posts_inside
        Posts in several parts, as a cluster reads them, go in a folder beside the file unless this is true.
    overwrite
        Without it, only a model is replaced, and no full model by a shared one.

    Returns
    -------
    Nothing. The file holds the posts and their authors; `shareable` makes a copy that does not.

    Example
    -------
    >>> model.save("demo.stbtm")
    """
    check_saving(path, overwrite, shared=model.is_shared)
    path, parts = real_path(path), model.fit.store.parts
    inside = posts_inside or len(parts) == 1
    earlier, beside = _parts_beside(path), [] if inside else part_paths(path, model.fit.fit_id, len(parts))
    try:
        write_parts(beside, () if inside else parts, path)
        _write_model(model, path, inside)
    except BaseException:
        remove_parts([part for part in beside if part not in _parts_beside(path)])
        raise
    remove_parts([part for part in earlier if part not in beside])


def save_in_place(model: Selection, path: Path) -> None:
    """Over the file that it came from, with its posts where that has them."""
    save_model(model, path, posts_inside=not _parts_beside(real_path(path)))


def check_saving(path: str | os.PathLike, overwrite: bool, *, shared: bool = False) -> None:
    def objection(earlier: Path) -> str | None:
        if not is_saved_model(earlier):
            return "is not a model"
        return (
            "is a full model, whose posts a shared one lacks"
            if shared and not is_shared_file(earlier)
            else None
        )

    check_overwriting(path, overwrite, objection)


def is_shared_file(path: Path) -> bool:
    try:
        return ArchiveReader(path, glance=True).length("tokens/words") == 0
    except _DAMAGE:
        return False


def _write_model(model: Selection, path: Path, posts_inside: bool) -> None:
    settings = asdict(model.settings) | {"schedule": model.settings.schedule._asdict()}
    marks = settings.pop("source_marks")
    with replacing(path) as file, ArchiveWriter(file) as archive:
        archive.put_manifest(
            {
                "format": FORMAT,
                "version": FORMAT_VERSION,
                "fit_id": model.fit.fit_id,
                "edits": model.edits.steps,
                "fixed_edits": model.edits.fixed,
                "coding": model.coding.as_json(),
                "parts_beside": 0 if posts_inside else len(model.fit.store.parts),
                "has_author_table": model.fit.author_table is not None,
                "settings": settings,
                "source_marks": [] if model.is_shared else marks,
                "run": model.fit.run._asdict() | {"priors": model.fit.run.priors._asdict()},
                "corpus": _put_corpus(archive, model.fit.corpus),
                **{key: part.write(archive) for key, part in model.fit.parts.items()},
            }
        )
        archive.put_arrays("estimates", model.fit.estimates._asdict())
        archive.put_arrays("results", {name: getattr(model.fit, name) for name in _RESULTS})
        if model.fit.author_table is not None:
            archive.put_table("author_table", model.fit.author_table)
        for number, part in enumerate(model.fit.store.parts if posts_inside else ()):
            archive.put_parquet(f"posts-{number:05}" if number else "posts", part)


def _parts_beside(path: Path) -> list[Path]:
    """Those of the model at that path, if there is one."""
    try:
        manifest = ArchiveReader(path, glance=True).manifest()
        return part_paths(path, manifest["fit_id"], min(manifest["parts_beside"], MOST_BLOCKS))
    except _DAMAGE:
        return []


def is_saved_model(path: Path) -> bool:
    try:
        return ArchiveReader(path, glance=True).manifest()["format"] == FORMAT
    except _DAMAGE:
        return False


def load_model(
    path: str | os.PathLike, parts: Iterable[type[Part]], read_theme: Callable[[dict[str, Any]], Theme]
) -> tuple[Fit, Edits, Coding]:
    """`parts` are the kinds that the file may hold."""
    path = Path(path).expanduser()
    if not path.is_file():
        raise InputError(f"There is no file at {path}. Give the path of a saved model.")
    if not is_saved_model(path):
        raise InputError(
            f"{path.name} is not a saved stbtm model, or is a cut or damaged one. "
            "Choose a .stbtm file that a fit has written; a file of posts must be fitted first."
        )
    try:
        archive = ArchiveReader(path)
        manifest = archive.manifest()
        if manifest["version"] > FORMAT_VERSION:
            raise InputError(
                f"{path.name} has format version {manifest['version']}, and this stbtm reads up to version "
                f"{FORMAT_VERSION}. Upgrade stbtm to open it."
            )
        fit = _read_model(archive, manifest, path)
        check_consistency(fit)
        for kind in parts:
            if facts := manifest.get(kind.key):
                fit = fit.with_part(kind.read(archive, facts, fit.corpus))
        steps, fixed = read_steps(manifest["edits"]), read_steps(manifest.get("fixed_edits", []))
        edits = Edits(fit.settings.topics, steps, fixed)
        require_fitting(
            all(0 <= topic < edits.topics for step in edits.every_step for topic in step.topics), "edits"
        )
        check_splits(fit, edits)
        coding = Coding.read(manifest.get("coding", {}), read_theme)
        require_fitting(all(0 <= row < fit.corpus.posts for row in coding.rows()), "labels")
        return fit, edits, coding
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"{path.name} is a damaged stbtm model ({error}). Copy or download it again, or fit it anew."
        ) from error


def _read_model(archive: ArchiveReader, manifest: dict[str, Any], path: Path) -> Fit:
    beside = _parts_beside(real_path(path))
    if not all(part.is_file() for part in beside):  # the folder may lie beside a link to the file
        beside = _parts_beside(path)
    parts = archive.paged_parquets("posts") or read_parts(beside)
    settings, run = manifest["settings"], manifest["run"]
    settings["source_marks"] = tuple(manifest.get("source_marks", ()))
    origins = settings.get("origins", ())
    settings["origins"] = tuple(Origin(**each | {"words": tuple(each["words"])}) for each in origins)
    if manifest["version"] == 1:
        settings["counting"], settings["corpus"]["keep_place_names"] = "all", True
    cleaning = CorpusSettings(**settings["corpus"] | {"stop_words": tuple(settings["corpus"]["stop_words"])})
    corpus = _read_corpus(archive, manifest["corpus"])
    results: dict[str, Any] = archive.arrays("results")
    return Fit(
        fit_id=manifest["fit_id"],
        settings=Settings(**settings | {"schedule": Schedule(**settings["schedule"]), "corpus": cleaning}),
        corpus=corpus,
        cache=Cache(corpus.posts),
        author_table=archive.table("author_table") if manifest["has_author_table"] else None,
        store=PostStore(*parts),
        estimates=Estimates(**without_meaning(settings["topics"]) | archive.arrays("estimates")),
        run=Run(**run | {"priors": Priors(**run["priors"]), "trace": list(map(tuple, run["trace"]))}),
        **results,
    )


def _put_corpus(archive: ArchiveWriter, corpus: Corpus) -> dict[str, Any]:
    """Write the arrays and tables, and return the rest for the manifest."""
    arrays = {name: array for name in _CORPUS_ARRAYS if (array := getattr(corpus, name)) is not None}
    archive.put_arrays("corpus", arrays | {"place": corpus.places.of_post, "period": corpus.periods.of_post})
    archive.put_arrays("tokens", corpus.tokens._asdict())
    archive.put_arrays("place_words", corpus.place_words._asdict())
    archive.put_arrays("targets", corpus.targets._asdict())
    archive.put_table("handles", pd.DataFrame({"handle": corpus.other_handles}))
    archive.put_table("words", pd.DataFrame({"word": corpus.vocabulary.words}))
    archive.put_table("authors", pd.DataFrame({"user": corpus.author_names}))
    archive.put_table("places", corpus.places.table)
    archive.put_table("periods", pd.DataFrame({"start": corpus.periods.starts}))
    if vectors := corpus.vectors:
        own = vectors.own._asdict()
        archive.put_arrays(
            "vectors", {"centre": vectors.centre, "axes": vectors.axes, "words": vectors.words, **own}
        )
    return {
        "vectors": vectors and {name: getattr(vectors, name) for name in ("encoder", "in_graph", "is_whole")},
        "encoder_note": corpus.encoder_note,
        "topic_words": corpus.vocabulary.size,
        "segmenters": corpus.vocabulary.segmenters,
        "behaviors": corpus.behaviors,
        "place_scheme": corpus.places.scheme,
        "period": corpus.periods.unit,
        "timezone": corpus.periods.timezone,
    }


def _read_corpus(archive: ArchiveReader, facts: dict[str, Any]) -> Corpus:
    arrays = archive.arrays("corpus")
    arrays.setdefault("date_only", np.zeros(len(arrays["time"]), bool))  # older models do not say
    starts = pd.DatetimeIndex(archive.table("periods")["start"]).rename(None)
    vectors = None
    if facts.get("vectors"):
        saved: dict[str, Any] = archive.arrays("vectors")
        vectors = Vectors(own=OwnVectors(saved.pop("row"), saved.pop("table")), **saved, **facts["vectors"])
    return Corpus(
        vectors=vectors,
        encoder_note=facts.get("encoder_note", ""),
        vocabulary=Vocabulary(
            pd.Index(archive.table("words")["word"].array),
            facts["topic_words"],
            tuple(map(str, facts.get("segmenters", ()))),
        ),
        tokens=Tokens(**archive.arrays("tokens")),
        place_words=PlaceWords(**archive.arrays("place_words")),
        author_names=pd.Index(archive.table("authors")["user"].array),
        targets=Tokens(**archive.arrays("targets")),
        other_handles=pd.Index(archive.table("handles")["handle"].array),
        behaviors=tuple(facts["behaviors"]),
        places=Places(archive.table("places"), arrays.pop("place"), facts["place_scheme"]),
        periods=Periods(starts, arrays.pop("period"), facts["period"], facts["timezone"]),
        **arrays,
    )
