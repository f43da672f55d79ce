import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

import stbtm
from stbtm.commands.console import note, progress_bar, show
from stbtm.commands.options import (
    Automated,
    Cluster,
    Counting,
    Files,
    Format,
    ModelPath,
    OutputFormat,
    Seed,
    Threads,
    filters_posts,
    pairs,
    reads_posts,
    selected,
)
from stbtm.commands.publishing import Overwrite

NewModel = Annotated[Path, typer.Option("--output", "-o", metavar="MODEL", help="Where to save the model.")]
StopWords = Annotated[list[str] | None, typer.Option(help="More words to leave out. Repeatable.")]
Resume = Annotated[bool, typer.Option("--resume", help="Go on with this same fit, which was cut short.")]
Memory = Annotated[
    float | None, typer.Option(metavar="GB", help="Refuse a fit that needs more. Default: what is free.")
]


@reads_posts
def fit(
    reading: dict[str, Any],
    files: Files,
    output: NewModel,
    kind: Annotated[str, typer.Option(help="stbtm, blda, tlda or lda.")] = "stbtm",
    topics: Annotated[int | None, typer.Option(help="Default: 20, or the preset's.")] = None,
    sweeps: Annotated[int | None, typer.Option(help="Default: until convergence.")] = None,
    seed: Seed = 0,
    threads: Threads = None,
    places: Annotated[str, typer.Option(help="auto, name, or H3 cells such as h3:6.")] = "auto",
    period: Annotated[str, typer.Option(help="auto, hour, day, week or month.")] = "auto",
    timezone: Annotated[str, typer.Option(help="auto, or a zone such as America/New_York.")] = "auto",
    encoder: Annotated[
        str, typer.Option(help="auto, none for words alone, an encoder's name, or a folder.")
    ] = "auto",
    preset: Annotated[str, typer.Option(help="default, or paper for the published settings.")] = "default",
    priors: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="As word=0.05 or word=learn. Repeatable.")
    ] = None,
    stop_words: StopWords = None,
    keep_handles: Annotated[
        bool, typer.Option("--keep-handles", help="Widely used handles are words.")
    ] = False,
    keep_repeats: Annotated[bool, typer.Option("--keep-repeats", help="Fit on repeated posts too.")] = False,
    keep_place_names: Annotated[
        bool, typer.Option("--keep-place-names", help="A post's own town, state and country are words.")
    ] = False,
    min_authors: Annotated[int | None, typer.Option(help="Who must use a word. Default: up to 5.")] = None,
    follows: Annotated[
        Path | None, typer.Option(help="A table of follower, followee, to save with it.")
    ] = None,
    cluster: Cluster = None,
    resume: Resume = False,
    checkpoint_every: Annotated[float, typer.Option(metavar="SECONDS", help="Between checkpoints.")] = 30.0,
    memory: Memory = None,
    overwrite: Overwrite = False,
) -> None:
    """Fit a model to files of posts, and save it."""
    started = time.perf_counter()
    from stbtm.reading.side_tables import read_follows

    _check_output(output, overwrite)
    follow_list = None if follows is None else read_follows(follows)
    with _resumable(output, resume) as checkpoint, progress_bar() as progress:
        model = stbtm.fit(
            files, kind, topics, sweeps, seed, threads, places, period, timezone, cluster,
            encoder=encoder,
            preset=preset,
            priors={name: _number(value) for name, value in pairs("--priors", priors).items()},
            stop_words=stop_words or (),
            keep_handles=keep_handles,
            keep_repeats=keep_repeats,
            keep_place_names=keep_place_names,
            min_authors=min_authors,
            checkpoint=checkpoint,
            checkpoint_every=checkpoint_every,
            resume=resume,
            memory=memory,
            name=files[0].name,
            progress=progress,
            **reading,
        )  # fmt: skip
        progress(stbtm.Progress("Saving"))
        model.save(output, overwrite=overwrite)
    if follow_list is not None:
        model.with_follows(follow_list).save(output)  # a list that names no author must not cost the fit
    _sum_up(model, output, started)


@filters_posts
def refit(
    where: dict[str, Any],
    model: ModelPath,
    output: NewModel,
    name: Annotated[str | None, typer.Option(help="Default: the model's, with a few words added.")] = None,
    topics: Annotated[
        int | None, typer.Option(help="Default: the model's, or as many as the chosen posts can bear.")
    ] = None,
    encoder: Annotated[str, typer.Option(help="same, auto, none, an encoder's name, or a folder.")] = "same",
    stop_words: StopWords = None,
    keep_handles: Annotated[
        bool | None, typer.Option(help="Whether widely used handles are words. Default: the model's.")
    ] = None,
    counting: Counting = None,
    automated: Automated = True,
    resume: Resume = False,
    memory: Memory = None,
    overwrite: Overwrite = False,
) -> None:
    """Fit a model's posts again, or those that pass a filter, and save the new model."""
    started = time.perf_counter()
    _check_output(output, overwrite)
    chosen = selected(model, counting, automated, where)
    if not overwrite and output.exists() and output.samefile(model):
        raise stbtm.InputError(
            f"The new model would replace {model}. Give -o another name, or add --overwrite."
        )
    with _resumable(output, resume) as checkpoint, progress_bar() as progress:
        new = chosen.refit(
            stop_words or (), keep_handles, topics, progress,
            name=name, encoder=encoder, checkpoint=checkpoint, resume=resume, memory=memory,
        )  # fmt: skip
        progress(stbtm.Progress("Saving"))
        new.save(output, overwrite=overwrite)
    _sum_up(new, output, started)


def _sum_up(model: "stbtm.Model", output: Path, started: float) -> None:
    info = model.info
    note(f"Fitted {info['topics']} topics to {info['posts']:,} posts in {info['sweeps']} sweeps.")
    if info["encoder_note"]:
        note(f"  {info['encoder_note']}")
    if info["fit_no_topic"]:
        note(f"  Posts that fit no topic: {info['fit_no_topic']:,}")
    for fate, records in info["left_out"].items():
        where_to_look = "" if info["origin"] else "; stbtm inspect shows them"
        note(f"  Records left out: {records:,} ({fate}){where_to_look}")
    for reason, posts in info["set_aside"].items():
        if posts:
            note(f"  Posts not used to find topics: {posts:,} ({reason})")
    note(f"Saved {output} after {time.perf_counter() - started:.1f} s.")


@reads_posts
def inspect(
    reading: dict[str, Any],
    files: Files,
    timezone: Annotated[str, typer.Option(help="The zone in which days begin.")] = "auto",
    thorough: Annotated[
        bool, typer.Option("--thorough", help="Find near repeats among more than 250,000 posts too. Slower.")
    ] = False,
    output_format: OutputFormat = Format.table,
) -> None:
    """Show how files are read, what became of each record, and what stands out in the posts."""
    from stbtm.inspection.tables import findings
    from stbtm.reading import Fate
    from stbtm.reading.layouts import find_layouts

    with progress_bar() as progress:
        audit = stbtm.inspect(files, timezone, progress, thorough=thorough, **reading)
        are_several = audit.ledger.formats.total() + audit.ledger.counts[Fate.PASSED_OVER] > 1
        layouts = find_layouts(files, **reading) if are_several else []
    show(findings(audit, layouts), output_format)


@contextmanager
def _resumable(output: Path, resume: bool) -> Iterator[Path]:
    """The folder for checkpoints, which goes once the block has ended well."""
    from stbtm.sampling.checkpoints import Checkpoints

    folder = output.with_name(f"{output.name}.checkpoint")
    checkpoints = Checkpoints(folder)
    earlier = checkpoints.last_sweep()
    if resume and not folder.exists():
        note(f"There is no checkpoint in {folder}, so the fit starts from the beginning.")
    elif not resume and earlier is not None:
        note(
            f"Starting anew. To go on from sweep {earlier} of an earlier fit, press Ctrl-C now and add --resume."
        )
    try:
        yield folder
    except BaseException:
        if (sweep := checkpoints.last_sweep()) not in (None, earlier):
            note(f"Sweep {sweep} is kept in {folder}. To go on, run the same command with --resume.")
        raise
    checkpoints.discard()


def _check_output(output: Path, overwrite: bool) -> None:
    """Before the work, so that a slip costs neither the fit nor a file of posts."""
    from stbtm.model.saved import check_saving

    if not output.parent.is_dir():
        raise stbtm.InputError(f"The folder {output.parent} does not exist. Make it, or choose another.")
    if output.is_dir():
        raise stbtm.InputError(f"{output} is a folder and is not a model. Give -o the name of a file.")
    check_saving(output, overwrite)


def _number(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text
