"""Masks texts, columns and tables."""

import re
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from stbtm.corpus.corpus import Corpus
from stbtm.corpus.stop_words import ENGLISH
from stbtm.corpus.vocabulary import Vocabulary
from stbtm.model.selection import Selection
from stbtm.privacy.languages import common_languages, foreign_words, language_of
from stbtm.privacy.patterns import ADDRESS, BARE_HANDLE, COORDINATES, EMAIL, HANDLE, LINK, PHONE, offensive

MASK = "•••"
_STAND_IN, _STRANGER = "user", "someone"
_REPLACEMENTS = {
    LINK: f"http://{MASK}",  # a link leads to its author
    EMAIL: "[e-mail]",
    COORDINATES: "[coordinates]",
    PHONE: "[phone]",
    ADDRESS: "[address]",
}
_SHORTEST_PLAIN_HANDLE = 5
_POSTS_TO_TELL_LANGUAGES, _STRETCHES = 1000, 10


def stand_ins(numbers: np.ndarray) -> pd.Index:
    """For accounts, by their ids."""
    return _STAND_IN + pd.Index(pc.cast(pa.array(numbers + 1), pa.string()).to_pandas(), dtype="str")


def is_stand_in(name: str) -> bool:
    return re.fullmatch(rf"{_STAND_IN}\d+", name) is not None


@cache
def _compiled(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


@dataclass(frozen=True)
class MaskedVocabulary(Vocabulary):
    real: Vocabulary

    def ids(self, words: list[str]) -> np.ndarray:
        """A word is found as it is typed, and as it is shown."""
        typed = self.real.ids(words)
        return np.where(typed >= 0, typed, super().ids(words))


@dataclass(frozen=True, eq=False)
class Masker:
    """Each of `handles` gets a stand-in of its own, and any other account is "someone"."""

    handles: pd.Index = field(default_factory=lambda: pd.Index([], dtype="str"))
    plain_handles: frozenset[str] = frozenset()  # of letters alone, and masked even without their @
    languages: frozenset[str] = frozenset()  # whose offensive words are masked in every text
    keeps_offensive: bool = False

    @classmethod
    def of(cls, model: Selection, keep_offensive: bool = False) -> "Masker":
        corpus = model.fit.corpus
        names, words = corpus.author_names, corpus.vocabulary.words[: corpus.vocabulary.size]
        # An account may be called @sandy, and a word of the topics stays a word.
        plain = names.str.isalpha() & (names.str.len() >= _SHORTEST_PLAIN_HANDLE)
        plain_handles = frozenset(names[plain & (words.get_indexer(names) < 0)].tolist()) - ENGLISH
        return cls(corpus.handles, plain_handles, common_languages(_some_texts(model)), keep_offensive)

    def text(self, text: str) -> str:
        for pattern, replacement in _REPLACEMENTS.items():
            text = _compiled(pattern).sub(replacement, text)
        text = _compiled(HANDLE, r"\w+").sub(self._account, text)
        if self.keeps_offensive:
            return text
        whole, anywhere = foreign_words(self.languages.union(filter(None, [language_of(text)])))
        for patterns in (offensive(), [rf"\b(?:{whole})s?\b", anywhere]):
            text = _compiled(*patterns).sub(lambda found: _initial(found[0]) + MASK, text)
        return text

    def texts(self, texts: pd.Series) -> pd.Series:
        """Words and short names. Arrow picks out the few that can change, so a whole vocabulary is quick."""
        column = pa.array(texts, pa.large_string())
        found = pc.is_in(pc.utf8_ltrim(pc.utf8_lower(column), "#"), pa.array(self.plain_handles, column.type))
        # One at a time: as a single pattern they outgrow Arrow's fast matcher.
        for pattern in (*_REPLACEMENTS, "[@＠]", BARE_HANDLE, *offensive(), *foreign_words(self.languages)):
            found = pc.or_(found, pc.match_substring_regex(column, pattern, ignore_case=True))
        rows = np.flatnonzero(found.fill_null(False))
        masked = texts.to_numpy(object, copy=True)
        masked[rows] = [self.text(text) for text in masked[rows]]
        return pd.Series(masked, texts.index, "str", texts.name)

    def names(self, names: pd.Index) -> pd.Index:
        """Distinct names stay distinct, so that nothing is counted together: f•••, f•••2."""
        real = pd.Series(names, dtype="str")
        masked = self.texts(real)
        changed = masked[masked != real]
        turn = changed.groupby(changed).cumcount() + 1
        masked[turn.index[turn > 1]] = (changed + turn.astype("str"))[turn > 1]
        return pd.Index(masked, dtype="str")

    def users(self, users: pd.Series) -> pd.Series:
        """A cell that is a known handle becomes its stand-in."""
        ids = self.handles.get_indexer(users.str.lower())
        return users.mask(ids >= 0, stand_ins(ids).to_numpy())

    def table(self, table: pd.DataFrame) -> pd.DataFrame:
        masked = table.copy()
        for name in table.select_dtypes(["str", "string"]):
            codes, values = table[name].factorize()
            if name == "text":
                masked[name] = [text if pd.isna(text) else self.text(text) for text in table[name]]
            elif name == "user":
                masked[name] = self.users(table[name])
            elif name != "behavior":
                shown = self.names(pd.Index(self.users(pd.Series(values))))
                masked[name] = shown.array.take(codes, allow_fill=True)
        return masked

    def corpus(self, corpus: Corpus) -> Corpus:
        """With its words and the names of its places masked."""
        vocabulary, places = corpus.vocabulary, corpus.places.table
        of_places = replace(self, handles=self.handles[:0], plain_handles=frozenset())
        named = {column: of_places.names(pd.Index(places[column])).array for column in ("place", "name")}
        return replace(
            corpus,
            vocabulary=MaskedVocabulary(self.names(vocabulary.words), vocabulary.size, vocabulary),
            places=replace(corpus.places, table=places.assign(**named)),
        )

    def _account(self, found: re.Match[str]) -> str:
        sign = "@" * (found[0][0] in "@＠")
        name = found[0][len(sign) :].lower()
        if not (sign or name in self.plain_handles or _compiled(BARE_HANDLE).match(name)):
            return found[0]
        for handle in (name, re.split("[.@-]", name)[0]):
            if handle in self.handles:
                return f"{sign}{_STAND_IN}{self.handles.get_loc(handle) + 1}"
        return f"@{_STRANGER}" if sign and not is_stand_in(name) else found[0]


def _some_texts(model: Selection) -> list[str]:
    """A few stretches from all over the posts, as scattered ones are slow to read."""
    posts = model.fit.corpus.posts
    starts = np.arange(_STRETCHES) * posts // _STRETCHES
    rows = np.unique(starts[:, None] + np.arange(_POSTS_TO_TELL_LANGUAGES // _STRETCHES))
    return model.fit.store.take(rows[rows < posts], ["text"])["text"].dropna().tolist()


def _initial(word: str) -> str:
    return word[: 1 + word.startswith("#")] if len(word) > 1 else ""
