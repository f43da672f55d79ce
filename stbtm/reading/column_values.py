"""What a column's first values look like: prose, names, times, flags or degrees."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from stbtm.reading.behavior import act_votes
from stbtm.reading.cells import as_values, matches
from stbtm.reading.column_names import meanings
from stbtm.reading.ledger import Fate
from stbtm.reading.times import day_first_votes, parse_times

_SHOWN, _SHOWN_LENGTH = 3, 80
# The scripts that put no space between words, for use inside [ ].
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = rf"[{UNSPACED}]{{1,2}}|[^\s{UNSPACED}]*[^\s!-@{UNSPACED}][^\s{UNSPACED}]*"

NUMBER = r"^[-+−]?\d[\d.,]*(?:[eE][-+]?\d+)?$"
FLAG = r"(?i)^(?:true|false|t|f|yes|no|y|n|[01](?:\.0)?)$"
LINK = r"^(?:(?:\w+://|www\.)\S+[\s,;]*)+$"
DOMAIN = r"^[\w.-]+\.[a-z]{2,}(?:/\S*)?$"
NESTED = r"""^(?:\[(?:\]|[\[{'"]|-?\d.*\]$)|\{(?:\}|['"])|c\(|<a href)"""
CLOCK = r"(?i)^(?:[01]?\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d+)?)?\s*(?:[ap]\.?m\.?)?$"
# Not \pL, which takes longer to compile than a sample takes to search.
_NAME = r"[^\s\d,./:@#-]{3,10}"  # of a month or a weekday
_DATE = (
    rf"^(?:{_NAME}\.?,? )?(?:\d{{4}} ?[-/.年년] ?\d\d? ?[-/.月월] ?\d|\d\d?[-/.]\d\d?[-/.]\d\d|\d{{8}}T\d{{4}}"
    r"|\d\d[A-Za-z]{3}\d{4}"
    rf"|(?:\d\d?:\d\d\D{{1,8}})?(?:\d\d?[a-z.]*[ -](?:de )?{_NAME}\.?,?[ -](?:de )?\d\d"
    rf"|{_NAME}\.? \d\d?[a-z]*,? (?:\d{{4}}|\d\d:\d\d)))(?:.{{0,16}}:\d\d.{{0,45}}|\S*(?: \S+){{0,3}})$"
)
# Seconds or milliseconds from 2001 to 2039. Longer numbers are more often ids.
_UNIX = r"^(?:1\d|2[01])\d{8}(?:\d{3})?(?:\.\d+)?$"


class Times(NamedTuple):
    seconds: np.ndarray  # for each row; NaN where there is none
    has_clock: bool
    has_zone: bool


class Column:
    """The same rows of every column of a layout, so that columns can be compared row by row."""

    def __init__(self, name: str, cells: pa.Array) -> None:
        self.name, self.says, self._raw = name, meanings(name), cells
        self._matched: dict[str, np.ndarray] = {}  # JSON files ask again for each set of keys

    def says_only(self, *allowed: str) -> bool:
        return bool(self.says) and self.says <= {*allowed}

    def says_any(self, *wanted: str) -> bool:
        return not self.says.isdisjoint(wanted)

    @cached_property
    def cells(self) -> pa.Array:
        return as_values(self._raw)

    @cached_property
    def values(self) -> pa.Array:
        return self.cells.drop_null()

    @cached_property
    def distinct(self) -> pa.Array:
        return self.values.unique()

    @cached_property
    def counts(self) -> np.ndarray:
        """Of each distinct value."""
        return np.bincount(pc.index_in(self.values, self.distinct).to_numpy())

    @property
    def filled(self) -> float:
        return len(self.values) / max(1, len(self.cells))

    @property
    def variety(self) -> float:
        """1 if no value repeats."""
        return len(self.distinct) / max(1, len(self.values))

    @property
    def examples(self) -> list[str]:
        return [" ".join(value.split())[:_SHOWN_LENGTH] for value in self.distinct[:_SHOWN].to_pylist()]

    def share(self, pattern: str) -> float:
        """Of the distinct values, so that a placeholder in most rows counts once."""
        return float(self._matches(pattern).sum()) / max(1, len(self.distinct))

    def mostly(self, pattern: str, least: float = 0.9) -> bool:
        return bool(self.counts[self._matches(pattern)].sum() / max(1, len(self.values)) >= least)

    def _matches(self, pattern: str) -> np.ndarray:
        if pattern not in self._matched:
            self._matched[pattern] = matches(self.distinct, pattern)
        return self._matched[pattern]

    @cached_property
    def words(self) -> float:
        """In a filled cell, on average. Scripts without spaces have about two characters to a word."""
        if not len(self.values) or any(map(self.mostly, (NUMBER, LINK, DOMAIN, NESTED))) or self.is_date:
            return 0.0
        return float(pc.mean(pc.count_substring_regex(self.values[:300], _WORD)).as_py())

    @cached_property
    def degrees(self) -> np.ndarray:
        """The values' numbers; none unless the column holds numbers."""
        if not self.mostly(NUMBER):
            return np.zeros(0)
        written = self.values.to_pandas().str.replace(",", ".").str.replace("−", "-")
        return pd.to_numeric(written, errors="coerce").dropna().to_numpy(float)

    @cached_property
    def is_date(self) -> bool:
        """Whether it is written like dates, though perhaps not in a way that can be read."""
        # The pattern takes longer to compile than most columns take to rule out.
        return self.mostly(r"\d.{4,}\d", 0.7) and self.mostly(_DATE, 0.7)

    @cached_property
    def holds_acts(self) -> bool:
        """Words such as "retweet" and "reply"."""
        are_words = len(self.distinct) > 1 and not self.mostly(NUMBER)
        return are_words and bool((act_votes(self.values[:200]) > 0).mean() >= 0.9)

    @cached_property
    def times(self) -> Times | None:
        """Any number can be read as a time, so only a name makes one of more than a likely Unix time."""
        is_named = self.says_any("time", "made") and self.says_only("time", "made", "post")
        if not (self.is_date or self.mostly(_UNIX) or (is_named and len(self.values))):
            return None
        zoneless = []

        def note(fate: Fate, mask: np.ndarray, _: pa.Array | None) -> None:
            zoneless.append(fate is Fate.NO_ZONE and mask.any())

        day_first = bool(day_first_votes(self.cells).sum() >= 0)
        times, date_only = parse_times(self.cells, "UTC", lambda: day_first, note)
        if len(times) - times.null_count < 0.7 * len(self.values):
            return None
        seconds = times.cast(pa.int64()).to_numpy(zero_copy_only=False) / 1e6
        return Times(seconds, not date_only.any(), not date_only.any() and not any(zoneless))

    def equals(self, other: "Column") -> float:
        """The share of filled cells that are the same in both."""
        return float(pc.mean(pc.equal(self.cells, other.cells)).as_py() or 0)

    def follows(self, other: "Column") -> bool:
        """Whether each value of the other has one value here, as an author has one bio and one id."""
        pairs = self._beside(other)
        return bool(len(pairs.drop_duplicates()) <= 1.1 * pairs["other"].nunique())

    def describes(self, author: "Column | None") -> bool:
        """Whether it stays the same over an author's posts, and differs between authors."""
        if author is None:
            return False
        pairs = self._beside(author)
        pairs = pairs[pairs["other"].duplicated(keep=False)]
        authors = pairs["other"].nunique()
        changes = len(pairs.drop_duplicates()) - authors
        return bool(
            authors > 1 and changes <= 0.1 * (len(pairs) - authors) and pairs["own"].nunique() > authors / 2
        )

    def is_quoted_in(self, text: "Column") -> bool:
        """As a search word, a hashtag or an addressee is, and an author is not."""
        pairs = zip(self.cells[:300].to_pylist(), text.cells[:300].to_pylist(), strict=True)
        found = [own.casefold() in other.casefold() for own, other in pairs if other and len(own or "") > 2]
        return sum(found) > len(found) / 2

    def _beside(self, other: "Column") -> pd.DataFrame:
        return pa.table({"own": self.cells, "other": other.cells}).drop_null().to_pandas()
