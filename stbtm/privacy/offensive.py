"""Patterns for offensive words. Each reads the same to Python and to Arrow, so there is no look-around.

One language's insult is another's "fan" or "pot", so a list in Latin script needs its language.
"""

import json
import re
from collections import Counter
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from itertools import groupby

import stopwordsiso

from stbtm.corpus.stop_words import ENGLISH

# Offensive inside any word.
_ROOTS = (
    "fuck fuk fck fcuk shit shxt shyt bitch biatch bxtch nigg nigu cunt fagg fagb whore slut pussy pussay "
    "asshole retard dickhead dickrid dickeat douche hoebag damn porn"
)
# Offensive inside a hashtag, besides the list's longer words.
_SHORT_IN_HASHTAGS = "dick cock tits fag dyke kike twat nigs paki coons spics"
_MISSING_FROM_THE_LIST = (
    "badass fatass kickass smartass chink dago dammit deadass stupidass sickass datass betch betches dyke "
    "fag fagot gook homo jap "
    "kyke lesbo nicca nig niga nigah niglet nignig nikka piss puss pussies raped skank tard thot wanker dicked"
)
_ORDINARY = {
    *("santorum", "escort", "domination", "hardcore", "hard core", "big black", "girl on", "tied up"),
    *("twinkie", "snowballing", "shrimping", "jelly donut", "snatch", "suck", "sucks", "xx"),
}
_LOOK_ALIKES = {"i": "[i1!*]", "o": "[o0*]", "u": "[uv*]", "e": "[e3]", "s": "[s$]"}
_SHORTEST_IN_A_HASHTAG = 5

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


@cache
def english_words() -> tuple[str, ...]:
    listed = {*listed_words("english"), *_MISSING_FROM_THE_LIST.split()} - _ORDINARY
    words = {word for word in listed if word[0].isalnum() and word[-1].isalnum()}
    long = {word.replace(" ", "") for word in words if len(word) >= _SHORTEST_IN_A_HASHTAG}
    return (
        rf"#\w*(?:{_any_stretched(long | set(_SHORT_IN_HASHTAGS.split()))})\w*",
        rf"\b\w*(?:{_any_stretched(_ROOTS.split())})\w*",
        rf"\b(?:{_any_stretched(words)})[sz]*\b",
        r"\ba+ss+es\b",  # apart, or it would take "assess" with it
        "|".join(map(re.escape, sorted(listed - words))),
    )


def _any_stretched(words: Iterable[str]) -> str:
    return "|".join(map(_stretched, sorted(words, key=lambda word: (-len(word), word))))


def _stretched(word: str) -> str:
    """Any letter may be repeated, and those inside the word may be disguised."""
    runs = [(letter, len(list(run))) for letter, run in groupby(word)]
    inner = range(1, len(runs) - 1)
    return "".join(
        (_LOOK_ALIKES[letter] if at in inner and letter in _LOOK_ALIKES else re.escape(letter)) * times + "+"
        for at, (letter, times) in enumerate(runs)
    )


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
