"""Commands that list, change and label a saved model's themes. Those that change the model save it in place."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import stbtm
from stbtm.commands.console import note, printable, show
from stbtm.commands.options import Automated, Counting, Format, ModelPath, OutputFormat, selected
from stbtm.commands.publishing import Output, Overwrite

if TYPE_CHECKING:
    from stbtm import Model

app = typer.Typer(help="Add, teach, check and remove themes.", no_args_is_help=True, rich_markup_mode=None)

Name = Annotated[str, typer.Argument(help="The theme's name.", show_default=False)]
Subject = Annotated[
    str, typer.Argument(help="A theme's name, or to check it, a topic's id.", show_default=False)
]
Check = Annotated[bool, typer.Option("--check", help="Random posts, which check it and teach nothing.")]
Posts = Annotated[int, typer.Option("--posts", "-n", min=1, help="How many posts.")]
_ANSWERS = {"y": True, "yes": True, "n": False, "no": False}


def themes(
    model: ModelPath,
    counting: Counting = None,
    automated: Automated = True,
    output_format: OutputFormat = Format.table,
) -> None:
    """List a model's themes."""
    table = selected(model, counting, automated).themes()
    if table.empty:
        note("The model has no themes. stbtm theme add makes one.")
    show(table, output_format)


@app.command()
def add(
    model: ModelPath,
    name: Name,
    description: Annotated[
        str | None, typer.Argument(help="What its posts are about. Default: the name.")
    ] = None,
    search: Annotated[str | None, typer.Option(help="A search that finds some of its posts.")] = None,
) -> None:
    """Add a theme, or describe one anew."""
    changed = _saved(stbtm.load(model).with_theme(name, description, search), model)
    show(changed.themes(), Format.table)


@app.command()
def remove(
    model: ModelPath,
    name: Name,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask before its labels are deleted.")] = False,
) -> None:
    """Remove a theme, with its labels."""
    from stbtm.charts.wording import counted

    fitted = stbtm.load(model)
    labels = len(fitted.coded_posts(name))
    if labels and not yes:
        typer.confirm(f"This deletes {counted(labels, 'label')}. Go on?", abort=True, err=True)
    _saved(fitted.without_theme(name), model)
    note(f"Removed {name}.")


@app.command()
def label(model: ModelPath, subject: Subject, check: Check = False, posts: Posts = 20) -> None:
    """Say of one post after another whether it is about a theme. Each answer is saved at once."""
    fitted, about, given = stbtm.load(model), _subject(subject), 0
    while given < posts and len(asked := fitted.to_label(about, 1, check)):
        name = about if isinstance(about, str) else fitted.labels[about]
        print(f"\n{given + 1}/{posts}  {printable(str(asked['text'][0]))}")
        answer = typer.prompt(f"Is it about {printable(name)}? [y]es, [n]o, [u]ndo, [q]uit").strip().lower()
        if answer in ("q", "quit"):
            break
        if answer in ("u", "undo") and given:
            fitted, given = _saved(fitted.without_last_label(about, check), model), given - 1
        elif answer in _ANSWERS:
            labels = {asked["row"][0]: _ANSWERS[answer]}
            fitted, given = _saved(fitted.with_labels(about, labels, check), model), given + 1
    note(f"Labels saved: {given}.")


@app.command()
def sheet(
    model: ModelPath,
    subject: Subject,
    output: Output,
    check: Check = False,
    posts: Posts = 100,
    overwrite: Overwrite = False,
) -> None:
    """Write posts to label elsewhere, as .csv, .xlsx or .parquet."""
    stbtm.load(model).export_sheet(output, _subject(subject), posts, check, overwrite=overwrite)
    note(f"Wrote {output}. Write yes or no in its column label, then run stbtm theme import.")


@app.command("import")
def import_labels(
    model: ModelPath,
    subject: Subject,
    file: Annotated[Path, typer.Argument(help="A table of row, text, label.", show_default=False)],
    check: Annotated[bool, typer.Option("--check", help="They check, where the table does not say.")] = False,
) -> None:
    """Add the labels of a sheet."""
    about = _subject(subject)
    coded = _saved(stbtm.load(model).with_labels(about, file, check), model).coded_posts(about)
    note(
        f"Labels of {subject} that teach: {(~coded['check']).sum():,}. That check: {coded['check'].sum():,}."
    )


def _subject(text: str) -> int | str:
    return int(text) if re.fullmatch(r"\d+", text) else text


def _saved(model: "Model", path: Path) -> "Model":
    from stbtm.model.saved import save_in_place

    save_in_place(model, path)
    return model
