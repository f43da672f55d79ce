"""Read a source so that each of its rows can be answered: none is left out, and none moves."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa

from stbtm.reading.cells import as_text
from stbtm.reading.containers import Container, Source
from stbtm.reading.conversion import Conversion, Piece
from stbtm.reading.evidence import Evidence
from stbtm.reading.ledger import LEFT_OUT, Example, Fate, Ledger
from stbtm.reading.options import ReadOptions
from stbtm.reading.reader import read_posts, refuse_as_empty
from stbtm.reading.several_files import open_posts
from stbtm.reading.verdicts import refuse_if_misread, warn_of_losses


class Rows(NamedTuple):
    """Each has one entry for each row of the source."""

    posts: pd.DataFrame  # a row that holds no post has an empty text
    cells: pd.DataFrame  # the source's own columns, as text
    problems: pd.Series  # why a row holds no post


class _Skipped(Ledger):
    """Passes every entry on, and remembers each line that is left out, not only the first few."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[tuple[int, str]] = []
        self._counting = Ledger()

    def watching(self, container: Container) -> Container:
        def read(ledger: Ledger) -> Iterator[pa.RecordBatch]:
            self._counting = ledger
            yield from container.read(self)

        return replace(container, read=read)

    def add(self, fate: Fate, count: int, file: str, examples: Iterable[tuple[int, object]] = ()) -> None:
        if fate in LEFT_OUT:
            examples = list(examples)
            self.lines += [(line, _problem(fate, Example(file, line, str(text)))) for line, text in examples]
        self._counting.add(fate, count, file, examples)


def posts_by_row(source: Source, **options: Any) -> pd.DataFrame:
    """As `read_posts`, but a file too keeps every row."""
    if isinstance(source, pd.DataFrame):
        return read_posts(source, **options)
    return read_rows(source, **options).posts


def read_rows(source: Source, *, ledger: Ledger | None = None, **options: Any) -> Rows:
    """Of files. The options and errors are those of `read_posts`."""
    settings, own = ReadOptions.from_keywords(**options), Ledger()
    posts: list[pd.DataFrame] = []
    cells, places = [], []
    with open_posts(source, settings) as opened:
        containers = list(opened)
        settings.check_files([container.name for container in containers])
        conversion = Conversion(containers, settings, [], own, Evidence(containers, settings))
        gaps: list[tuple[int, float, str]] = []
        for number, container in enumerate(containers):
            skipped, as_table = _Skipped(), replace(container, is_file=False)
            passed_before = own.counts[Fate.PASSED_OVER]
            for batch in skipped.watching(container).batches(own):
                piece = Piece.of(as_table, number, batch)
                posts += conversion.convert([piece])
                cells.append(pa.table([*map(as_text, piece.records.columns)], piece.records.schema.names))
                places.append(pd.DataFrame({"file": number, "line": piece.lines}))
            if own.counts[Fate.PASSED_OVER] > passed_before:
                continue
            gaps += [(number, line, problem) for line, problem in skipped.lines]
            if container.is_cut_off():
                gaps.append((number, float("inf"), f"{container.name}: {Fate.CUT_OFF}"))
    if not posts:
        refuse_as_empty(containers, own)
    refuse_if_misread(own)
    if ledger is None:
        warn_of_losses(own)
    else:
        ledger.absorb(own)

    # The gaps are numbered after the posts, so reindexing leaves them blank.
    places.append(pd.DataFrame(gaps, columns=["file", "line", "problem"]))
    order = pd.concat(places, ignore_index=True).sort_values(["file", "line"], kind="stable")

    def in_order(parts: list[pd.DataFrame]) -> pd.DataFrame:
        return pd.concat(parts, ignore_index=True).reindex(order.index).reset_index(drop=True)

    filled = in_order([part.astype({"behavior": "str"}) for part in posts])
    filled = filled.fillna({"text": "", "targets": "", "behavior": "post"}).astype({"behavior": "category"})
    problems = order["problem"].astype("str").reset_index(drop=True)
    return Rows(filled, in_order([part.to_pandas() for part in cells]), problems)


def _problem(fate: Fate, example: Example) -> str:
    return str(example._replace(text=f"{fate}: {example.text}".removesuffix(": ")))
