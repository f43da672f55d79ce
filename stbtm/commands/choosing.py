"""`stbtm choose-topics`: how many topics do these posts bear?"""

from pathlib import Path
from typing import Annotated, Any

import typer

import stbtm
from stbtm.commands.console import note, progress_bar, show
from stbtm.commands.evaluate import Folds, Split
from stbtm.commands.options import Cluster, Format, OutputFormat, Seed, Threads, reads_posts


@reads_posts
def choose_topics(
    reading: dict[str, Any],
    files: Annotated[
        list[Path],
        typer.Argument(metavar="MODEL | FILE...", help="A saved model, or files or folders of posts."),
    ],
    counts: Annotated[str | None, typer.Option(help="As 10,20,40. Default: seven from 5 to 60.")] = None,
    kind: Annotated[
        str | None, typer.Option(help="stbtm, blda, tlda or lda. Default: the model's, or stbtm.")
    ] = None,
    split: Split = "post",
    folds: Folds = 10,
    seed: Seed = 0,
    threads: Threads = None,
    cluster: Cluster = None,
    output_format: OutputFormat = Format.table,
) -> None:
    """Fit several counts of topics on one split, and recommend one."""
    from dataclasses import replace

    from stbtm.evaluation.choosing import COUNTS, advice, compare_counts, parse_counts
    from stbtm.evaluation.refit import selected_corpus
    from stbtm.model.fitting import read_corpus
    from stbtm.model.saved import is_saved_model
    from stbtm.model.settings import Settings, check_choice
    from stbtm.reading import read_batches
    from stbtm.sampling.kinds import KINDS

    tried = COUNTS if counts is None else parse_counts(counts)
    if kind is not None:
        check_choice("kind", kind, KINDS)
    with progress_bar() as progress:
        if len(files) == 1 and files[0].is_file() and is_saved_model(files[0]):
            model = stbtm.load(files[0])
            (corpus, posts), settings = selected_corpus(model), model.settings
        else:
            settings = Settings()
            corpus, posts = read_corpus(read_batches(files, **reading), settings, progress=progress)
        table = compare_counts(
            corpus, posts, replace(settings, kind=kind or settings.kind), tried,
            split=split, folds=folds, seed=seed, threads=threads, cluster=cluster, progress=progress,
        )  # fmt: skip
    show(table, output_format)
    note(advice(table))
