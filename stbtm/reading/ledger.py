"""What became of every record, so that nothing vanishes unseen."""

from collections import Counter
from collections.abc import Iterable
from enum import StrEnum
from itertools import islice
from typing import NamedTuple

import pandas as pd

# Each batch of raw records has this column: the line (in a workbook the row, in an array the item) from 1.
LINE = "\x00line"
_EXAMPLES, _EXAMPLE_LENGTH = 5, 160


class Fate(StrEnum):
    # The record is left out:
    DUPLICATE = "duplicate"
    NOTICE = "notice, not a post"
    BROKEN = "broken"
    EMPTY = "empty row"
    # The record is a post:
    NO_TEXT = "no text"
    NO_TIME = "no time"
    UNREADABLE_TIME = "unreadable time"
    NO_PLACE = "no place"
    UNREADABLE_PLACE = "unreadable coordinates"
    BOX_TOO_LARGE = "place too large to locate the post"


LEFT_OUT = (Fate.DUPLICATE, Fate.NOTICE, Fate.BROKEN, Fate.EMPTY)


class Example(NamedTuple):
    file: str
    line: int
    text: str


class Ledger:
    """Reading fills it. Records read are the posts plus those left out."""

    def __init__(self) -> None:
        self.posts = 0
        self.counts: Counter[Fate] = Counter()
        self.examples: dict[Fate, list[Example]] = {fate: [] for fate in Fate}
        self.formats: Counter[str] = Counter()  # files, by the name of their format
        self.mapping: dict[str, str] = {}  # field → column, in the first file

    @property
    def records(self) -> int:
        return self.posts + sum(self.counts[fate] for fate in LEFT_OUT)

    def add(self, fate: Fate, count: int, file: str, examples: Iterable[tuple[int, object]] = ()) -> None:
        """`examples` are (line, text), and only as many are taken as are still wanted."""
        self.counts[fate] += count
        wanted = islice(examples, _EXAMPLES - len(self.examples[fate]))
        self.examples[fate] += [
            Example(file, int(line), str(text)[:_EXAMPLE_LENGTH]) for line, text in wanted
        ]

    def table(self) -> pd.DataFrame:
        """`what, records, kept, examples`: the totals, then each fate that occurred."""
        rows: list[tuple] = [("records read", self.records, None, []), ("posts", self.posts, True, [])]
        for fate in Fate:
            if self.counts[fate]:
                examples = [f"{file}, line {line}: {text}" for file, line, text in self.examples[fate]]
                rows.append((fate.value, self.counts[fate], fate not in LEFT_OUT, examples))
        return pd.DataFrame(rows, columns=["what", "records", "kept", "examples"]).astype({"kept": "boolean"})
