"""Results go to standard output, and progress to standard error."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from stbtm.commands.options import Format
from stbtm.progress import Progress, ProgressCallback

if TYPE_CHECKING:
    import pandas as pd

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def note(message: str) -> None:
    print(message, file=sys.stderr)


def show(table: "pd.DataFrame", output_format: Format) -> None:
    from stbtm.analysis.spreadsheets import flattened, with_zoned_times

    if output_format == Format.json:
        print(with_zoned_times(table).to_json(orient="records"))
    elif output_format == Format.csv:
        sys.stdout.buffer.write(flattened(table).to_csv(index=False, lineterminator="\n").encode())
    else:
        _print_table(table)


def _print_table(table: "pd.DataFrame") -> None:
    from pandas.api.types import is_numeric_dtype
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    drawn = Table(box=None, pad_edge=False)
    for name, column in table.items():
        drawn.add_column(
            Text(_cell(name)), justify="right" if is_numeric_dtype(column) else "left", overflow="fold"
        )
    for row in table.itertuples(index=False):
        drawn.add_row(*(Text(_cell(value)) for value in row))
    Console(width=None if sys.stdout.isatty() else 10_000).print(drawn)


def _cell(value: Any) -> str:
    import pandas as pd

    if isinstance(value, list):
        return " ".join(map(_cell, value))
    if pd.isna(value):
        return ""
    if isinstance(value, pd.Timestamp):
        return value.strftime("%Y-%m-%d %H:%M %Z")
    if isinstance(value, float):
        return f"{value:.3f}" if value == 0 or abs(value) >= 0.001 else f"{value:.1e}"
    return _CONTROL_CHARACTERS.sub(" ", str(value))  # a post must not steer the terminal


@contextmanager
def progress_bar() -> Iterator[ProgressCallback]:
    """A bar on a terminal; elsewhere a line for each stage."""
    from rich import progress as bars
    from rich.console import Console

    console = Console(stderr=True)
    columns = bars.TextColumn("{task.description}"), bars.BarColumn(), bars.MofNCompleteColumn()
    with bars.Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:

        def report(progress: Progress) -> None:
            if not bar.tasks or bar.tasks[0].description != progress.stage:
                for task in bar.task_ids:
                    bar.remove_task(task)
                bar.add_task(progress.stage, total=None)
                if bar.disable:
                    note(f"{progress.stage}...")
            bar.update(bar.task_ids[0], completed=progress.done, total=progress.total)

        yield report
