"""A word or a phrase of a search, and which texts hold it. Python reads only the texts that leave a doubt."""

import re
import unicodedata
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stbtm.corpus.tokenizer import every_word, normalized

_BEFORE, _AFTER = r'(?:^|\s)["“(]?', r'[.,!?:;…"”)]*(?:\s|$)'
_NO_LETTER = "[^a-z0-9à-öø-ž]"
_GAP = rf"(?:{_NO_LETTER}|&#?\w+;|['’]s)*"
_END = "(?:[^a-z0-9à-öø-ž'’]|$|['’](?:s|[^a-z]|$))"  # "i" does not end in "i'm"
_LINK, _HANDLE = r"\bhttps?://[!-~]*", r"\B@[a-z0-9_]+"
_DOUBLED = re.compile(r"(\w)\1")
_JOINERS = re.compile("['&]")  # a post may write them as ’ or &amp;
_SOFT_HYPHEN, _EMOJI_STYLES = "\u00ad", "\ufe0e"
_RAREST_FIRST = b"zqjxkvbywgpfmcudlhrsnioate"


class Word(NamedTuple):
    spelling: str  # as the tokenizer gives it
    open_start: bool = False
    open_end: bool = False

    @property
    def pattern(self) -> str:
        """For a whole word of `every_word`. Only a word with an @ matches a handle."""
        start = "[^ @]*" if self.open_start else "#?" if self.open_end else ""
        return start + re.escape(self.spelling) + "[^ ]*" * self.open_end

    @property
    def sure_pattern(self) -> str:
        """For the plainest ways to write it."""
        spelling = re.escape(self.spelling).replace("'", "['’]")
        if self.open_start or self.open_end:
            return (
                "#?" * self.spelling[0].isalpha()
                + "[a-z]*" * self.open_start
                + spelling
                + "[a-z]*" * self.open_end
            )
        return spelling

    @property
    def loose_pattern(self) -> str:
        """For every way to write it, and some more."""
        parts = (_DOUBLED.sub(r"\1\1+", re.escape(part)) for part in _JOINERS.split(self.spelling))
        return r"\S*" * self.open_start + _GAP.join(parts) + r"\S*" * self.open_end


Term = tuple[Word, ...]  # in a row, with nothing but spaces and punctuation between them


class Texts:
    """A batch of posts' texts, to look for terms in."""

    def __init__(self, texts: pa.Array) -> None:
        self._written = texts.fill_null("")
        self._lower = pc.ascii_lower(self._written)
        offsets, data = self._lower.buffers()[1:]
        self._starts = np.frombuffer(offsets, np.int64, len(texts) + 1)
        self._bytes = np.frombuffer(data, np.uint8, self._starts[-1])

    def holding(self, term: Term, among: np.ndarray) -> np.ndarray:
        """The rows that hold it, of those that `among` marks."""
        spelled = "".join(word.spelling for word in term)
        disguised = self._disguising(spelled) & among
        rows = np.flatnonzero(self._containing(_literal_part(term)) & among & ~disguised)
        is_sure = self._match(rows, _BEFORE + " ".join(word.sure_pattern for word in term) + _AFTER)
        rest, loose = rows[~is_sure], _GAP.join(word.loose_pattern for word in term)
        if spelled.isascii():
            loose = f"(?:^|{_NO_LETTER})" * spelled[0].isalnum() + loose + _END
        rest = rest[self._match(rest, loose)]
        rest = rest[self._match(rest, loose, without=_LINK if "@" in spelled else f"{_LINK}|{_HANDLE}")]
        doubtful = np.append(rest, np.flatnonzero(disguised))
        exact = re.compile(f" {' '.join(word.pattern for word in term)} ")
        texts = self._written.take(doubtful).to_pylist()
        holds = np.array([bool(exact.search(f" {' '.join(every_word(text))} ")) for text in texts], bool)
        return np.append(rows[is_sure], doubtful[holds])

    def _match(self, rows: np.ndarray, pattern: str, without: str = "") -> np.ndarray:
        texts = self._lower.take(rows)
        texts = pc.replace_substring_regex(texts, without, " ") if without else texts
        return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)

    def _containing(self, literal: str) -> np.ndarray:
        """Several times quicker than Arrow's search. It may also mark a text that the literal only starts in."""
        wanted = literal.encode()
        first, *others = sorted(range(len(wanted)), key=lambda at: (_RAREST_FIRST.find(wanted[at]), -at))
        starts = np.flatnonzero(self._bytes[first:] == wanted[first])
        for at in others:
            starts = starts[self._bytes.take(starts + at, mode="clip") == wanted[at]]
        return self._rows_at(starts)

    def _disguising(self, spelled: str) -> np.ndarray:
        """Texts with a character that may be part of those words once it is normalized, such as É or 𝐞."""
        starts, codes = self._other_characters

        def may_be_part(character: str) -> bool:
            meant = normalized(character)
            if not meant and character >= _EMOJI_STYLES:
                return "\u200d" in spelled  # only a joined emoji has skin tones and styles within it
            if not meant or unicodedata.combining(meant[0]):
                return character == _SOFT_HYPHEN or not spelled.isascii()
            return meant != character and not set(meant).isdisjoint(spelled.replace("'", ""))

        present = np.flatnonzero(np.bincount(codes)).tolist()
        found = self._rows_at(starts[np.isin(codes, [code for code in present if may_be_part(chr(code))])])
        return found if spelled.isascii() else found | self._match(np.arange(len(found)), r"&#\w+;|&\w{4,};")

    @cached_property
    def _other_characters(self) -> tuple[np.ndarray, np.ndarray]:
        """Where each character beyond ASCII starts, and its code."""
        at = np.flatnonzero(self._bytes >= 0x80)
        encoded = self._bytes[at]
        return at[encoded >= 0xC0], np.frombuffer(encoded.tobytes().decode().encode("utf-32-le"), np.int32)

    def _rows_at(self, positions: np.ndarray) -> np.ndarray:
        return np.diff(np.searchsorted(positions, self._starts)) > 0


def _literal_part(term: Term) -> str:
    """The longest piece that a post must spell out. It may stretch a doubled letter, as in "sooo"."""
    pieces = (_DOUBLED.sub(r"\1\1'\1\1", word.spelling) for word in term)
    return max(_JOINERS.split("'".join(pieces)), key=len)
