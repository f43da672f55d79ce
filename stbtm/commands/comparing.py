"""Commands that compare groups of posts."""

from typing import Annotated, Any

import typer

from stbtm.commands.console import show
from stbtm.commands.options import (
    Automated,
    Counting,
    Format,
    ModelPath,
    OutputFormat,
    filters_posts,
    group,
    pairs,
    selected,
)
from stbtm.errors import InputError

_GROUPINGS = (
    "hour, day, week, month, year, phase, place, city, state, country, behavior, or a column of yours"
)
By = Annotated[list[str] | None, typer.Option(metavar="NAME", help=f"Group by {_GROUPINGS}. Once or twice.")]
Of = Annotated[
    list[str] | None,
    typer.Option(metavar="TOPIC_OR_THEME", help="A topic's id or a theme's name. Repeatable. Default: all."),
]
Cuts = Annotated[
    list[str] | None,
    typer.Option(
        metavar="[NAME=]DATE",
        help="For phase: where a stretch of time begins, as 2012-10-26 or During=2012-10-26. "
        "The first may be named without a date, as Before=. Repeatable.",
    ),
]


def _subject(text: str) -> int | str:
    return int(text) if text.isdecimal() else text


def _subjects(of: list[str] | None) -> list[int | str] | None:
    return [*map(_subject, of)] if of else None


def _cuts(given: list[str] | None) -> list[str] | dict[str, str | None] | None:
    if not any("=" in cut for cut in given or []):
        return given or None
    named = pairs("--cuts", given)
    if len(named) < len(given or []):
        raise InputError("Two stretches of time have the same name. Give each its own.")
    return {name: start or None for name, start in named.items()}


@filters_posts
def shares(
    where: dict[str, Any],
    model: ModelPath,
    by: By,
    of: Of = None,
    cuts: Cuts = None,
    counting: Counting = None,
    automated: Automated = True,
    output_format: OutputFormat = Format.table,
) -> None:
    """Give each topic's or theme's share of the posts in each group, with intervals."""
    fitted = selected(model, counting, automated, where)
    show(fitted.shares(by or (), _subjects(of), _cuts(cuts)), output_format)


@filters_posts
def means(
    where: dict[str, Any],
    model: ModelPath,
    column: Annotated[str, typer.Argument(help="A column of numbers, such as likes.")],
    by: By = None,
    of: Of = None,
    cuts: Cuts = None,
    counting: Counting = None,
    automated: Automated = True,
    output_format: OutputFormat = Format.table,
) -> None:
    """Give the mean of a column by topic or theme, and by group."""
    fitted = selected(model, counting, automated, where)
    show(fitted.means(column, by or (), _subjects(of), _cuts(cuts)), output_format)


@filters_posts
def effects(
    where: dict[str, Any],
    model: ModelPath,
    of: Annotated[
        str, typer.Argument(metavar="TRAIT", help="As party, or 'party*month' for its effect in each month.")
    ],
    controls: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="What to hold equal. Repeatable.")
    ] = None,
    reference: Annotated[
        str | None,
        typer.Option(help="The group that others are compared with. Default: the largest, or the first."),
    ] = None,
    topics: Of = None,
    categories: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Its numbers are codes, and not amounts. Repeatable."),
    ] = None,
    cuts: Cuts = None,
    counting: Counting = None,
    automated: Automated = True,
    output_format: OutputFormat = Format.table,
) -> None:
    """Estimate how each topic's share differs with a trait, with others held equal."""
    fitted = selected(model, counting, automated, where)
    table = fitted.effects(
        of,
        controls or (),
        reference=reference,
        topics=_subjects(topics),
        categories=categories or (),
        cuts=_cuts(cuts),
    )
    show(table, output_format)


@filters_posts
def wording(
    where: dict[str, Any],
    model: ModelPath,
    first: Annotated[
        list[str],
        typer.Option(
            metavar="PART=VALUE",
            help="The first group, by a column of yours or a part of the filter: party=Green, behavior=reply. "
            "Repeatable.",
        ),
    ],
    second: Annotated[
        list[str] | None, typer.Option(metavar="PART=VALUE", help="Likewise. Default: all other posts.")
    ] = None,
    topic: Annotated[
        str | None,
        typer.Option(metavar="TOPIC_OR_THEME", help="A topic's id or a theme's name. Default: all."),
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="How many words for each group.")] = 15,
    counting: Counting = None,
    automated: Automated = True,
    output_format: OutputFormat = Format.table,
) -> None:
    """List the words that tell two groups apart when they write about the same topic."""
    fitted = selected(model, counting, automated, where)
    groups = group("--first", first), group("--second", second) if second else None
    subject: Any = _subject(topic) if topic else None
    show(fitted.wording(*groups, topic=subject, n=top), output_format)
