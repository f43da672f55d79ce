"""Offensive words beyond English. One language's insult is another's "fan" or "pot", so a list needs its language."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

import stopwordsiso

from stbtm.corpus.stop_words import ENGLISH

_IN_LATIN_SCRIPT = {
    "cs": "czech", "da": "danish", "de": "german", "eo": "esperanto", "es": "spanish", "fi": "finnish",
    "fr": "french", "hu": "hungarian", "it": "italian", "nl": "dutch", "no": "norwegian", "pl": "polish",
    "pt": "portuguese", "sv": "swedish", "tr": "turkish",
}  # fmt: skip
_WITH_SPACES, _WITHOUT_SPACES = ("arabic", "persian", "russian"), ("chinese", "japanese", "korean", "thai")
_WORD = re.compile(r"[^\W\d_]{2,}")
_WORDS_TO_TELL = 2
_COMMON_SHARE = 0.05
_SHORTEST_IN_LATIN = 3


def listed_words(language: str) -> set[str]:
    source = files("glin_profanity") / "data" / "dictionaries" / f"{language}.json"
    return {word.lower() for word in json.loads(source.read_bytes())["words"]}


def language_of(text: str) -> str | None:
    """By its stop words. None for English, and where they do not tell."""
    words = set(_WORD.findall(text.lower()))
    hits = {code: len(words & stop_words) for code, stop_words in _stop_words().items()}
    best = max(hits, key=hits.__getitem__)
    return best if hits[best] >= max(_WORDS_TO_TELL, len(words & ENGLISH) + 1) else None


def common_languages(texts: Iterable[str]) -> frozenset[str]:
    counts = Counter(map(language_of, texts))
    return frozenset(code for code in counts if code and counts[code] >= _COMMON_SHARE * counts.total())


@cache
def foreign_words(languages: frozenset[str]) -> tuple[str, str]:
    """Patterns for whole words and for any part of a text. Other scripts are always masked, as none is mistaken."""
    latin = {word for code in languages for word in listed_words(_IN_LATIN_SCRIPT[code])}
    latin -= ENGLISH.union(*(_stop_words()[code] for code in languages))
    whole = {word for word in latin if len(word) >= _SHORTEST_IN_LATIN} | _in_their_script(_WITH_SPACES)
    return _any_of(whole), _any_of(_in_their_script(_WITHOUT_SPACES))


def _in_their_script(languages: Iterable[str]) -> set[str]:
    """A single character is part of many ordinary words."""
    words = {word for language in languages for word in listed_words(language)}
    return {word for word in words if len(word) > 1 and not word.isascii()}


def _any_of(words: set[str]) -> str:
    return "|".join(map(re.escape, sorted(words, key=lambda word: (-len(word), word))))


@cache
def _stop_words() -> dict[str, set[str]]:
    return {code: stopwordsiso.stopwords(code) - ENGLISH for code in _IN_LATIN_SCRIPT}
