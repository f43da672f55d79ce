"""Masks what offends or identifies in texts, words and names. Masking twice changes nothing more."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, cached_property
from hashlib import blake2b

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from stbtm.corpus.places import is_cell
from stbtm.corpus.stop_words import ENGLISH
from stbtm.model.cache import cached
from stbtm.model.fit import Fit
from stbtm.model.selection import Selection
from stbtm.privacy.offensive import common_languages, english_words, foreign_words, language_of
from stbtm.privacy.patterns import (
    ADDRESS,
    BARE_HANDLE,
    COORDINATES,
    DIGITS,
    EMAIL,
    HANDLE,
    LINK,
    without_phones,
)
from stbtm.privacy.words import is_public, private_words

MASK = "•••"
_STAND_IN, _STRANGER = "user", "someone"
_REPLACEMENTS = {
    LINK: f"http://{MASK}",  # a link leads to its author
    EMAIL: "[e-mail]",
    COORDINATES: "[coordinates]",
}
_LIKE_A_HANDLE = r"_*[a-z]{2,}[\d_]\w*"
_SHORTEST_PLAIN_HANDLE = 5
_POSTS_TO_TELL_LANGUAGES, _STRETCHES = 1000, 10
_FEW = 2000  # up to this many names are masked sooner than Arrow compiles the patterns
_MOST_PIECES = 12  # of a name such as posts_of_bob_7


def is_stand_in(name: str) -> bool:
    return re.fullmatch(rf"{_STAND_IN}\d+", name) is not None


@cache
def _compiled(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


def _no_names() -> pd.Index:
    return pd.Index([], dtype="str")


@dataclass(frozen=True, eq=False)
class Masker:
    """Each of `handles` gets a stand-in of its own, and any other account is "someone"."""

    handles: pd.Index = field(default_factory=_no_names)
    plain_handles: frozenset[str] = frozenset()  # of letters alone, and masked even without their @
    languages: frozenset[str] = frozenset()  # whose offensive words are masked in every text
    keeps_offensive: bool = False
    vocabulary: pd.Index = field(default_factory=_no_names)
    place_names: pd.Index = field(default_factory=_no_names)
    private_words: pd.Index = field(default_factory=_no_names)  # masked among words, and not in texts
    guesses_handles: bool = False  # without a model: any word of letters with a digit or an underscore
    salt: str = ""  # a model's, so that its stand-ins cannot be worked out

    def text(self, text: str) -> str:
        for pattern, replacement in _REPLACEMENTS.items():
            text = _compiled(pattern).sub(replacement, text)
        text = without_phones(_compiled(HANDLE, r"\w+").sub(self._account, text))
        text = _compiled(ADDRESS).sub("[address]", text)
        if self.keeps_offensive:
            return text
        whole, anywhere = foreign_words(self.languages.union(filter(None, [language_of(text)])))
        for patterns in (english_words(), [rf"\b(?:{whole})s?\b", anywhere]):
            text = _compiled(*patterns).sub(lambda found: _initial(found[0]) + MASK, text)
        return text

    def texts(self, texts: list[str]) -> list[str]:
        return [*map(self.text, texts)]

    def distinct_texts(self, names: list) -> list:
        """What is not a text stays as it is."""
        return _numbered(names, [self.text(name) if isinstance(name, str) else name for name in names])

    def authors(self, handles: list[str]) -> list[str]:
        """Their stand-ins, which are the same in every table of one model."""
        if not self.salt:
            return [f"{_STAND_IN}{number + 1}" for number in range(len(handles))]
        rows = self.handles.get_indexer([handle.lower() for handle in handles]).tolist()
        return [
            f"{_STAND_IN}{row + 1}" if row >= 0 else self._outsider(handle)
            for handle, row in zip(handles, rows, strict=True)
        ]

    def words(self, values: list[str]) -> list[str]:
        """Words, phrases or labels. Distinct ones stay distinct, so that nothing is counted together."""
        is_word = (self.vocabulary.get_indexer(values) >= 0).tolist()
        shown = [
            self._word(value) if known else self._phrase(value)
            for value, known in zip(values, is_word, strict=True)
        ]
        return _numbered(values, shown)

    def places(self, names: list[str]) -> list[str]:
        """Ids or names. As with words, a place is masked alike wherever it appears."""
        is_known = self.place_names.get_indexer(names) >= 0
        shown = [
            self._masked_places.get(name, name) if known or is_cell(name) else self._of_places.text(name)
            for name, known in zip(names, is_known, strict=True)
        ]
        return _numbered(names, shown)

    def real_author(self, stand_in: str) -> str:
        """For `user12` or `@user12`. Anything else gives a handle that nobody has."""
        found = re.fullmatch(rf"@?{_STAND_IN}(\d{{1,12}})", stand_in.strip().lower())
        return self.handles[int(found[1]) - 1] if found and 0 < int(found[1]) <= len(self.handles) else MASK

    def real_word(self, word: str) -> str:
        """A word is found as it is typed, and as it is shown; a handle only as it is shown."""
        if real := _key_of(self._masked_words, word):
            return real
        if is_stand_in(word.lstrip("@")):
            return "@" * word.startswith("@") + self.real_author(word)
        return word if _compiled(HANDLE, r"\w+").sub(self._account, word) == word else _STRANGER + MASK

    def real_place(self, name: str) -> str:
        return _key_of(self._masked_places, name) or name

    @cached_property
    def _masked_words(self) -> dict[str, str]:
        return self._changes(self.vocabulary)

    @cached_property
    def _private(self) -> frozenset[str]:
        return frozenset(self.private_words.tolist())

    @cached_property
    def _masked_places(self) -> dict[str, str]:
        return self._of_places._changes(self.place_names)

    @cached_property
    def _of_places(self) -> "Masker":
        """An account may be called after a town."""
        return Masker(self.handles, languages=self.languages, keeps_offensive=self.keeps_offensive)

    def _changes(self, names: pd.Index) -> dict[str, str]:
        """Arrow picks out the few names that can change, so a whole vocabulary is quick."""
        if len(names) > _FEW:
            column = pa.array(names, pa.large_string())
            bare = pc.utf8_ltrim(pc.utf8_lower(column), "#")
            found = pc.is_in(bare, pa.array(self.plain_handles, column.type))
            # One at a time: as a single pattern they outgrow Arrow's fast matcher.
            identifying = (*_REPLACEMENTS, ADDRESS, DIGITS, "[@＠_]", BARE_HANDLE)
            for pattern in (*identifying, *english_words(), *foreign_words(self.languages)):
                found = pc.or_(found, pc.match_substring_regex(column, pattern, ignore_case=True))
            names = names[np.asarray(found.fill_null(False))]
        real = names.tolist()
        return {name: new for name, new in zip(real, self.distinct_texts(real), strict=True) if new != name}

    def _word(self, word: str) -> str:
        return self._masked_words.get(word, MASK if word in self._private else word)

    def _phrase(self, phrase: str) -> str:
        def word(found: re.Match[str]) -> str:
            return self._word(found[0]) if found[0] in self.vocabulary else self.text(found[0])

        # An address or a phone number spans words.
        return masker_of(None, self.keeps_offensive).text(re.sub(r"[^\s,]+", word, phrase))

    def _outsider(self, handle: str) -> str:
        """For an account that no post names, such as one of a follow list."""
        if handle == MASK or is_stand_in(handle):
            return handle
        number = int.from_bytes(blake2b(f"{self.salt} {handle}".encode(), digest_size=3).digest())
        return f"{_STAND_IN}{len(self.handles) + 1 + number}"

    def _account(self, found: re.Match[str]) -> str:
        if found[0][0] not in "@＠":
            if self.guesses_handles and _compiled(_LIKE_A_HANDLE).fullmatch(found[0]):
                return found[0] if is_stand_in(found[0]) else _STRANGER
            return self._bare_handles(found[0]) if len(self.handles) else found[0]
        name = found[0][1:].lower()
        for handle in (name, re.split("[.@-]", name)[0]):
            if handle in self.handles:
                return f"@{_STAND_IN}{self.handles.get_loc(handle) + 1}"
        return found[0] if is_stand_in(name) else f"@{_STRANGER}"

    def _bare_handles(self, word: str) -> str:
        """The word itself, or a run of its pieces, as in a file called posts_of_bob_7."""
        pieces = word.split("_", _MOST_PIECES)
        for length in range(len(pieces), 0, -1):
            for start in range(len(pieces) - length + 1):
                name = "_".join(pieces[start : start + length]).lower()
                if name in self.plain_handles or (
                    _compiled(BARE_HANDLE).match(name) and name in self.handles
                ):
                    before, after = "_".join(pieces[:start]), "_".join(pieces[start + length :])
                    stand_in = f"{_STAND_IN}{self.handles.get_loc(name) + 1}"
                    parts = (self._bare_handles(before), stand_in, self._bare_handles(after))
                    return "_".join(filter(None, parts))
        return word


def masker_of(model: Selection | None, keep_offensive: bool = False, publishing: bool = False) -> Masker:
    if model is None:
        return _WITHOUT_A_MODEL[keep_offensive]
    return _masker_of(model.fit, keep_offensive, publishing)


_WITHOUT_A_MODEL = {keeps: Masker(keeps_offensive=keeps) for keeps in (False, True)}


@cached
def _masker_of(fit: Fit, keep_offensive: bool, publishing: bool) -> Masker:
    corpus, model = fit.corpus, Selection.of(fit)
    names, words, places = corpus.author_names, corpus.vocabulary.words, corpus.places.table
    private = private_words(model) if publishing else words[~is_public(fit, model.posts, 1)]
    # An account may be called @houston, and a word that many authors write stays a word.
    plain = names.str.isalpha() & (names.str.len() >= _SHORTEST_PLAIN_HANDLE)
    plain &= (words.get_indexer(names) < 0) | (private.get_indexer(names) >= 0)
    return Masker(
        corpus.handles,
        frozenset(names[plain].tolist()) - ENGLISH - {_STRANGER, *corpus.behaviors},
        common_languages(_some_texts(fit)),
        keep_offensive,
        words,
        pd.Index(places["name"], dtype="str").unique(),
        private,
        salt=fit.fit_id,
    )


def _some_texts(fit: Fit) -> list[str]:
    """A few stretches from all over the posts, as scattered ones are slow to read."""
    posts = 0 if fit.is_shared else fit.corpus.posts
    starts = np.arange(_STRETCHES) * posts // _STRETCHES
    rows = np.unique(starts[:, None] + np.arange(_POSTS_TO_TELL_LANGUAGES // _STRETCHES))
    return fit.store.take(rows[rows < posts], ["text"])["text"].dropna().tolist() if posts else []


def _numbered(real: Iterable, masked: Iterable) -> list:
    """Names that were masked alike get a number: f•••, f•••2."""
    turns: Counter[str] = Counter()
    shown = []
    for name, new in zip(real, masked, strict=True):
        turns[new] += 1
        is_repeat = turns[new] > 1 and new != name
        shown.append(f"{new}{'' if new.endswith(MASK) else MASK}{turns[new]}" if is_repeat else new)
    return shown


def _key_of(changes: dict[str, str], shown: str) -> str | None:
    return next((real for real, masked in changes.items() if masked == shown), None)


def _initial(word: str) -> str:
    return word[: 1 + word.startswith("#")] if len(word) > 1 else ""
