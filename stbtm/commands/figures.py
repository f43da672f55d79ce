"""Commands that draw a figure to a file, or pin it for the report."""

import inspect
import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, get_args, get_origin

import typer

from stbtm.commands.console import note, show
from stbtm.commands.options import (
    Automated,
    Counting,
    Format,
    ModelPath,
    OutputFormat,
    filters_posts,
    selected,
)
from stbtm.commands.publishing import Overwrite
from stbtm.errors import InputError

Name = Annotated[
    str, typer.Argument(metavar="FIGURE", help="As in Python's model.plot: shares, timeline, ...")
]
Arguments = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[NAME=VALUE]...",
        help="The figure's arguments. Repeat one for a list, as by=state by=month, and use a dot for a mapping, "
        "as events.2012-10-29=landfall. A value may be JSON.",
    ),
]
_FORMATS = ("svg", "png", "pdf", "html")
_PARTS_WITHOUT_TEXT = ("topics", "automated")  # of a filter. All else in a mapping is text, even as age=30


@filters_posts
def plot(
    where: dict[str, Any],
    model: ModelPath,
    figure: Name,
    output: Annotated[
        Path, typer.Option("--out", "--output", "-o", help="A .svg, .png, .pdf or .html file to write.")
    ],
    arguments: Arguments = None,
    counting: Counting = None,
    automated: Automated = True,
    overwrite: Overwrite = False,
) -> None:
    """Draw any figure of the dashboard to a file."""
    from stbtm.files import replacing
    from stbtm.model.settings import check_choice
    from stbtm.overwriting import check_overwriting

    file_format = output.suffix.lower().removeprefix(".")
    check_choice("The ending of --out", file_format, _FORMATS)
    check_overwriting(output, overwrite, lambda _: "may be other work")
    given = _read_arguments(figure, arguments or [])
    drawn = getattr(selected(model, counting, automated, where).plot, figure)(**given)
    content = drawn.to_html().encode() if file_format == "html" else drawn.to_image(file_format)
    with replacing(output) as file:
        file.write(content)
    note(f"Wrote {output}.")


@filters_posts
def pin(
    where: dict[str, Any],
    model: ModelPath,
    figure: Name,
    arguments: Arguments = None,
    caption: Annotated[str, typer.Option(help="Your words under the figure.")] = "",
    counting: Counting = None,
    automated: Automated = True,
    output_format: OutputFormat = Format.table,
) -> None:
    """Keep a figure for the report, save the model, and list its pins. The filter is the figure's alone."""
    given = _read_arguments(figure, arguments or [])
    pinned = selected(model, None, automated, where)
    own_counting = pinned.settings.counting
    pinned = pinned.counting(counting or own_counting).pin(figure, caption, **given).counting(own_counting)
    pinned.save(model)
    show(pinned.pins(), output_format)


def pins(model: ModelPath, output_format: OutputFormat = Format.table) -> None:
    """List the figures that are pinned for the report."""
    from stbtm import load

    show(load(model).pins(), output_format)


def unpin(
    model: ModelPath,
    number: Annotated[int, typer.Argument(help="As `stbtm pins` lists it.")],
    output_format: OutputFormat = Format.table,
) -> None:
    """Take a figure out of the report, save the model, and list the pins that are left."""
    from stbtm import load

    left = load(model).unpin(number)
    left.save(model)
    show(left.pins(), output_format)


def _read_arguments(figure: str, pairs: list[str]) -> dict[str, Any]:
    from stbtm.model.settings import check_choice
    from stbtm.plotting import FIGURES

    check_choice("FIGURE", figure, sorted(FIGURES))
    _, *own = inspect.signature(FIGURES[figure], eval_str=True).parameters.values()
    parameters, given = {each.name: each for each in own}, dict[str, Any]()
    takes = f"The figure {figure} takes: {', '.join(parameters) or 'nothing'}."
    for pair in pairs:
        path, equals, text = pair.partition("=")
        name, *keys = path.split(".")
        if not equals or name not in parameters:
            raise InputError(f"{pair} is not NAME=VALUE for one of the figure's arguments. {takes}")
        is_text = keys[-1] not in _PARTS_WITHOUT_TEXT if keys else _kinds(parameters[name]) == {str}
        _put(given, [name, *keys], (text if is_text else _json_or_text(text)) if text else None, pair)
    for name, parameter in parameters.items():
        if name not in given and parameter.default is parameter.empty:
            raise InputError(f"{name}=VALUE is missing. {takes}")
        if name in given and _kinds(parameter) <= {list, Sequence} and not isinstance(given[name], list):
            given[name] = [given[name]]
    return given


def _kinds(parameter: inspect.Parameter) -> set[Any]:
    annotation = parameter.annotation
    members = get_args(annotation) if isinstance(annotation, UnionType) else [annotation]
    return {get_origin(member) or member for member in members} - {NoneType}


def _json_or_text(text: str) -> Any:
    with suppress(ValueError):
        return json.loads(text)
    return text


def _put(mapping: dict[str, Any], path: list[str], value: Any, pair: str) -> None:
    key, *rest = path
    if rest:
        if not isinstance(inner := mapping.setdefault(key, {}), dict):
            raise InputError(f"{pair} makes {key} a mapping, but it has a value already.")
        _put(inner, rest, value, pair)
    elif key in mapping:
        mapping[key] = [*(mapping[key] if isinstance(mapping[key], list) else [mapping[key]]), value]
    else:
        mapping[key] = value
