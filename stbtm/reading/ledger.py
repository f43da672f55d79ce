"""What became of every record, so that nothing vanishes unseen."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

# Each batch of raw records has this column: the line (in a workbook the row, in an array the item) from 1.
LINE = "\x00line"
_EXAMPLES, _EXAMPLE_LENGTH = 5, 160


class Fate(StrEnum):
    # The record is left out:
    DUPLICATE = "duplicate"
    NOTICE = "notice, not a post"
    BROKEN = "broken"
    EMPTY = "empty row"
    CUT_OFF = "cut off, with the rest of its file"
    PASSED_OVER = "file without posts, passed over"
    # The record is a post:
    SHORT = "row without its last cells"
    MAYBE_MERGED = "text that may be several rows"
    REJOINED = "text with commas but no quotes"
    BAD_BYTES = "line with bytes that are no text"
    NO_TEXT = "no text"
    NO_TIME = "no time"
    UNREADABLE_TIME = "unreadable time"
    NO_ZONE = "time without a zone"
    NO_PLACE = "no place"
    UNREADABLE_PLACE = "unreadable coordinates"
    SWAPPED = "latitude beyond 90"
    BOX_TOO_LARGE = "place too large to locate the post"


LEFT_OUT = (Fate.DUPLICATE, Fate.NOTICE, Fate.BROKEN, Fate.EMPTY, Fate.CUT_OFF, Fate.PASSED_OVER)

# Records a fate for the rows of one batch where the mask holds; the values, one a row, are the examples.
Note = Callable[[Fate, np.ndarray, pa.Array | None], None]


class Example(NamedTuple):
    file: str
    line: int
    text: str

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}: {self.text}"


def spell_rows(records: pa.RecordBatch) -> Iterator[str]:
    """Each record's values, as an example shows them."""
    for row in range(len(records)):
        cells = (records[name][row] for name in records.schema.names if name != LINE)
        yield ", ".join(str(cell) for cell in cells if cell.is_valid)


class Ledger:
    """Reading fills it. Records read are the posts plus those left out."""

    def __init__(self) -> None:
        self.posts = 0
        # Of the posts. A longitude is far if it could not be a latitude.
        self.with_time = self.with_point = self.with_far_longitude = 0
        self.counts: Counter[Fate] = Counter()
        self.examples: dict[Fate, list[Example]] = {fate: [] for fate in Fate}
        self.formats: Counter[str] = Counter()  # files, by the name of their format
        self.mapping: dict[str, str] = {}  # field → column, in the first file
        self.reasons: dict[str, str] = {}  # field → why that column was taken
        self.zone = ""  # in which the times without one were read

    @property
    def records(self) -> int:
        return self.posts + sum(self.counts[fate] for fate in LEFT_OUT)

    def add(self, fate: Fate, count: int, file: str, examples: Iterable[tuple[int, object]] = ()) -> None:
        """`examples` are (line, text), and only as many are taken as are still wanted."""
        self.counts[fate] += count
        wanted = islice(examples, self.wanted(fate))
        self.examples[fate] += [
            Example(file, int(line), str(text)[:_EXAMPLE_LENGTH]) for line, text in wanted
        ]

    def add_posts(self, posts: pd.DataFrame) -> None:
        self.posts += len(posts)
        self.with_time += int(posts["time"].count())
        self.with_point += int(posts["lat"].count())
        self.with_far_longitude += int((posts["lon"].abs() > 90).sum())

    def wanted(self, fate: Fate) -> int:
        """How many more examples of this fate are kept."""
        return _EXAMPLES - len(self.examples[fate])

    def absorb(self, other: "Ledger") -> None:
        """Take over what another ledger has counted."""
        self.posts += other.posts
        self.with_time += other.with_time
        self.with_point += other.with_point
        self.with_far_longitude += other.with_far_longitude
        self.formats += other.formats
        self.mapping = self.mapping or other.mapping
        self.reasons = self.reasons or other.reasons
        self.zone = self.zone or other.zone
        self.counts += other.counts
        for fate, examples in other.examples.items():
            self.examples[fate] = (self.examples[fate] + examples)[:_EXAMPLES]

    def totals(self) -> dict[str, int]:
        """The counts of `table` as a plain dict."""
        fates = {fate.value: int(self.counts[fate]) for fate in Fate if self.counts[fate]}
        return {"records read": int(self.records), "posts": self.posts, **fates}

    def table(self) -> pd.DataFrame:
        """`what, records, kept, examples`: the totals, then each fate that occurred."""
        rows: list[tuple] = [("records read", self.records, None, []), ("posts", self.posts, True, [])]
        for fate in Fate:
            if self.counts[fate]:
                examples = [str(example) for example in self.examples[fate]]
                what = f"{fate}, read as {self.zone}" if fate is Fate.NO_ZONE else fate.value
                rows.append((what, self.counts[fate], fate not in LEFT_OUT, examples))
        return pd.DataFrame(rows, columns=["what", "records", "kept", "examples"]).astype({"kept": "boolean"})
