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
_MOST_ROWS_FOLDED = 500  # rich would take minutes over a long table


def note(message: str) -> None:
    print(printable(message), file=sys.stderr)


def printable(text: str) -> str:
    """A post, or the name of a column, must not steer the terminal."""
    return _CONTROL_CHARACTERS.sub(" ", text)


def show(table: "pd.DataFrame", output_format: Format) -> None:
    from stbtm.publishing.spreadsheets import as_csv, with_zoned_times

    if output_format == Format.json:
        print(with_zoned_times(table).to_json(orient="records", double_precision=15))
    elif output_format == Format.csv:
        sys.stdout.buffer.write(as_csv(table, for_file=False))
    else:
        _print_table(table)


def _print_table(table: "pd.DataFrame") -> None:
    from pandas.api.types import is_numeric_dtype

    columns = [[_cell(value) for value in (name, *column)] for name, column in table.items()]
    numeric = [is_numeric_dtype(dtype) for dtype in table.dtypes]
    if sys.stdout.isatty() and len(table) <= _MOST_ROWS_FOLDED:
        _print_folded(columns, numeric)
    else:
        for row in zip(*map(_padded, columns, numeric), strict=True):
            print("  ".join(row).rstrip())


def _padded(cells: list[str], to_the_right: bool) -> list[str]:
    width = max(map(len, cells))
    return [cell.rjust(width) if to_the_right else cell.ljust(width) for cell in cells]


def _print_folded(columns: list[list[str]], numeric: list[bool]) -> None:
    """To the width of the terminal."""
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    drawn = Table(box=None, pad_edge=False)
    names, *rows = zip(*columns, strict=True)
    for name, to_the_right in zip(names, numeric, strict=True):
        drawn.add_column(Text(name), justify="right" if to_the_right else "left", overflow="fold")
    for row in rows:
        drawn.add_row(*map(Text, row))
    Console().print(drawn)


def _cell(value: Any) -> str:
    import pandas as pd

    if isinstance(value, list):
        return " ".join(map(_cell, value))
    if pd.isna(value):
        return ""
    if isinstance(value, pd.Timestamp):
        return value.strftime(
            "%Y-%m-%d %H:%M %Z" if value.hour or value.minute or value.second else "%Y-%m-%d"
        )
    if isinstance(value, float):
        return f"{value:.3f}" if value == 0 or abs(value) >= 0.001 else f"{value:.1e}"
    return printable(str(value))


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
