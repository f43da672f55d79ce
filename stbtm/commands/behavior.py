"""How topics are posted."""

from enum import StrEnum
from typing import Annotated

import typer

import stbtm
from stbtm.commands.console import note, progress_bar, show
from stbtm.commands.options import Cluster, Format, ModelPath, OutputFormat


class Table(StrEnum):
    shares = "shares"
    top = "top"
    entropy = "entropy"
    splits = "splits"


def behaviors(
    model: ModelPath,
    table: Annotated[Table, typer.Option(help="entropy and splits fit other models first.")] = Table.shares,
    estimate: Annotated[str, typer.Option(help="For shares: posts, fitted or psi.")] = "posts",
    top: Annotated[int, typer.Option(help="For top: how many topics a behavior.")] = 4,
    by_topic: Annotated[bool, typer.Option("--by-topic", help="For entropy: a row for each topic.")] = False,
    kind: Annotated[str, typer.Option(help="For splits: whose topics to group, blda or stbtm.")] = "blda",
    cluster: Cluster = None,
    output_format: OutputFormat = Format.table,
) -> None:
    """Show which topics get posted, retweeted and replied to."""
    from stbtm.behavior.models import entropy_summary
    from stbtm.behavior.tables import behavior_rule

    fitted = stbtm.load(model)
    with progress_bar() as progress:
        if table == Table.shares:
            result = fitted.behaviors(estimate)
        elif table == Table.top:
            result = fitted.behavior_topics(top)
        elif table == Table.splits:
            result = fitted.behavior_splits(kind, progress, cluster=cluster)
        else:
            entropies = fitted.behavior_entropy(progress, cluster=cluster)
            result = entropies if by_topic else entropy_summary(entropies)
    note(behavior_rule(fitted))
    show(result, output_format)
