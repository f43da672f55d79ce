"""The `stbtm` command. Commands import the package only when they run, so that help appears at once."""

import sys
import warnings

import typer

from stbtm.commands import (
    checks,
    collecting,
    comparing,
    dashboard,
    editing,
    evaluate,
    figures,
    fitting,
    publishing,
    results,
    themes,
)
from stbtm.commands.console import note, printable
from stbtm.errors import InputError, reworded

app = typer.Typer(
    help="Find the topics in microblog posts, and see who writes about them, how, when and where.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    dashboard.app,
    collecting.collect,
    fitting.inspect,
    fitting.fit,
    fitting.refit,
    results.topics,
    editing.split,
    results.search,
    themes.themes,
    results.repeats,
    checks.checks,
    comparing.shares,
    comparing.means,
    comparing.effects,
    comparing.wording,
    results.behaviors,
    results.bursts,
    results.locate,
    results.authors,
    results.recommend,
    evaluate.choose_topics,
    figures.plot,
    figures.pin,
    figures.pins,
    figures.unpin,
    publishing.export,
    publishing.report,
    publishing.share,
):
    app.command()(command)
app.add_typer(themes.app, name="theme")
app.add_typer(evaluate.app, name="evaluate")


def main() -> None:
    # On Windows a pipe or a file would get the system's code page, which has no emoji.
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: note(f"Warning: {reworded(message, 'command')}")
            app(prog_name="stbtm")
    except InputError as error:
        sys.exit(f"Error: {printable(reworded(error, 'command'))}")
