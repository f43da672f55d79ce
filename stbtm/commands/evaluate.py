"""`stbtm evaluate ...`: can this model be trusted?"""

from typing import Annotated

import typer

import stbtm
from stbtm.commands.console import progress_bar, show
from stbtm.commands.options import Format, ModelPath, OutputFormat, Seed, Threads

app = typer.Typer(help="Measure how good a model is.", no_args_is_help=True, rich_markup_mode=None)


@app.command()
def topics(
    model: ModelPath,
    by_topic: Annotated[bool, typer.Option("--by-topic", help="A row for each topic.")] = False,
    perplexity: Annotated[bool, typer.Option(help="It takes one more fit.")] = True,
    split: Annotated[str, typer.Option(help="Hold posts out by post, author or time.")] = "post",
    folds: Annotated[int, typer.Option(help="Hold out one part in so many.")] = 10,
    seed: Seed = 0,
    threads: Threads = None,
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
            progress=progress,
        )
    show(table, output_format)
