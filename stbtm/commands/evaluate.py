"""`stbtm evaluate ...` and `stbtm choose-topics`: commands that score fits on held-out posts."""

from pathlib import Path
from typing import Annotated, Any

import typer

import stbtm
from stbtm.commands.console import note, progress_bar, show
from stbtm.commands.options import (
    Cluster,
    Follows,
    Format,
    ModelPath,
    OutputFormat,
    Seed,
    Tau,
    Threads,
    reads_posts,
)

Split = Annotated[str, typer.Option(help="Hold posts out by post, author or time.")]
Folds = Annotated[int, typer.Option(help="Hold out one part in so many.")]

app = typer.Typer(help="Measure how good a model is.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def topics(
    model: ModelPath,
    by_topic: Annotated[bool, typer.Option("--by-topic", help="A row for each topic.")] = False,
    perplexity: Annotated[bool, typer.Option(help="It takes one more fit.")] = True,
    split: Split = "post",
    folds: Folds = 10,
    seed: Seed = 0,
    threads: Threads = None,
    cluster: Cluster = None,
    output_format: OutputFormat = Format.table,
) -> None:
    """Score the topics: coherence, diversity, single accounts' shares and held-out perplexity."""
    from stbtm.evaluation import evaluate_topics

    with progress_bar() as progress:
        table = evaluate_topics(
            stbtm.load(model),
            by_topic=by_topic,
            perplexity=perplexity,
            split=split,
            folds=folds,
            seed=seed,
            threads=threads,
            cluster=cluster,
            progress=progress,
        )
    show(table, output_format)


@app.command()
def locations(
    model: ModelPath,
    table: Annotated[
        str, typer.Option(help="Which to print: methods, confidence, tests, calibration, folds or priors.")
    ] = "methods",
    split: Split = "author",
    folds: Folds = 5,
    all_folds: Annotated[bool, typer.Option("--all-folds", help="Hold out each part in turn.")] = False,
    sample: Annotated[int, typer.Option(help="Test at most so many posts of a part.")] = 100_000,
    priors: Annotated[
        bool, typer.Option("--priors", help="Search equation 40's priors, a fit a point.")
    ] = False,
    seed: Seed = 0,
    threads: Threads = None,
    cluster: Cluster = None,
    output_format: OutputFormat = Format.table,
) -> None:
    """Locate held-out posts by our method, the paper's and the baselines. Each part takes one more fit."""
    from stbtm.evaluation import evaluate_locations
    from stbtm.evaluation.location_tables import TABLES
    from stbtm.model.settings import check_choice

    check_choice("table", table, TABLES)
    with progress_bar() as progress:
        scores = evaluate_locations(
            stbtm.load(model),
            split=split,
            folds=folds,
            all_folds=all_folds,
            sample=sample,
            priors=priors or table == "priors",
            seed=seed,
            threads=threads,
            cluster=cluster,
            progress=progress,
        )
    unseen, tested = scores.folds[["unseen_place_posts", "test_posts"]].sum()
    note(f"Posts tested: {tested:,}. From a place that training lacks, and so counted as misses: {unseen:,}.")
    show(getattr(scores, table), output_format)


@app.command()
def followees(
    model: ModelPath,
    follows: Follows = None,
    table: Annotated[
        str,
        typer.Option(
            help="methods, by_neighbours, kappa, behavior_driven, tests, cdr, beta or few_followees."
        ),
    ] = "methods",
    runs: Annotated[int, typer.Option(help="Each hides another followee of every user.")] = 10,
    topics: Annotated[int, typer.Option(help="For the paper's three models.")] = 80,
    tau: Tau = 1.0,
    seed: Seed = 0,
    cluster: Cluster = None,
    output_format: OutputFormat = Format.table,
) -> None:
    """Rank hidden followees by our method, the paper's and the baselines. It takes three more fits."""
    from stbtm.evaluation import evaluate_followees
    from stbtm.evaluation.followee_tables import TABLES
    from stbtm.model.settings import check_choice

    check_choice("table", table, TABLES)
    with progress_bar() as progress:
        scores = evaluate_followees(
            stbtm.load(model),
            follows,
            runs=runs,
            topics=topics,
            tau=tau,
            seed=seed,
            cluster=cluster,
            progress=progress,
        )
    source = (
        "follows" if scores.is_follow_list else "replies, retweets and mentions, as there is no follow list"
    )
    note(f"The hidden edges are {source}. Cohen's kappa chose K = {scores.neighbours}.")
    show(getattr(scores, table), output_format)


@reads_posts
def choose_topics(
    reading: dict[str, Any],
    files: Annotated[
        list[Path],
        typer.Argument(metavar="MODEL | FILE...", help="A saved model, or files or folders of posts."),
    ],
    counts: Annotated[
        str | None, typer.Option(help="As 10,20,40. Default: up to seven, from 5 to 60.")
    ] = None,
    rounds: Annotated[int | None, typer.Option(help="Fits of each count. Default: 3 to 10.")] = None,
    encoder: Annotated[
        str | None,
        typer.Option(help="auto, none for words alone, a name or a folder. Default: the model's, or auto."),
    ] = None,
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
    """Fit several counts of topics, each several times, and give the range that suits the posts."""
    from dataclasses import replace

    from stbtm.evaluation.choosing import advice, compare_counts, parse_counts
    from stbtm.evaluation.refit import selected_corpus
    from stbtm.model.fitting import read_corpus
    from stbtm.model.saved import is_saved_model
    from stbtm.model.settings import Settings, check_choice, with_encoder
    from stbtm.reading import read_batches
    from stbtm.sampling.kinds import KINDS

    tried = None if counts is None else parse_counts(counts)
    if kind is not None:
        check_choice("kind", kind, KINDS)
    is_model = len(files) == 1 and files[0].is_file() and is_saved_model(files[0])
    model = stbtm.load(files[0]) if is_model else None
    settings = Settings() if model is None else model.settings
    settings = replace(settings, kind=kind or settings.kind)
    with progress_bar() as progress:
        if model is not None and encoder is None:
            corpus, posts = selected_corpus(model)
        else:
            settings = with_encoder(
                replace(settings, encoder=None), "auto" if encoder is None else encoder, False
            )
            if model is not None:
                model.fit.require_posts()
            batches = read_batches(files, **reading) if model is None else model.posts.batches()
            corpus, posts = read_corpus(batches, settings, threads, progress)
        table = compare_counts(
            corpus, posts, settings, tried,
            rounds=rounds, split=split, folds=folds, seed=seed, threads=threads, cluster=cluster, progress=progress,
        )  # fmt: skip
    show(table, output_format)
    if corpus.encoder_note:
        note(corpus.encoder_note)
    note(advice(table))
