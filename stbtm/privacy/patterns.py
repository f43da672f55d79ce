"""What gets masked. Every pattern reads the same to Python and to Arrow, so there is no look-around."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import groupby

from stbtm.privacy.languages import listed_words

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

_STREET = (
    "street|st|avenue|ave|av|road|rd|boulevard|blvd|drive|dr|lane|ln|place|pl|court|ct|parkway|pkwy|highway|hwy|"
    "terrace|ter|turnpike|tpke|plaza|plz|square|sq|circle|cir|broadway|bowery|expressway|expy"
)
ADDRESS = (
    rf"\b\d{{1,5}}(?:-\d{{1,4}})?[a-z]?,? +(?:(?:[\w'.]+ +){{0,3}}(?:{_STREET})|(?:us-|route |rte? )\d+"
    r"|(?-i:(?:[A-Z]\w+ ){1,3}Way))\b(?:,? (?:apt|unit|suite|ste)\.? ?#?\w+)?"
)
LINK = r"(?:https?://|www\.|\b(?:[a-z0-9-]+\.)+(?:com|co|org|net|ly|me|be|am|gl|app)/)\S+"
PHONE = (
    r"\+\d(?:[ .()-]{0,2}\d){7,14}\b|(?:\(\d{3}\) ?|\b\d{3}[ .-]?)\d{3}[ .-]?\d{4}\b|\b0\d(?:[ .-]?\d){8,9}\b"
)
COORDINATES = r"-?\b\d{1,2}\.\d{3,}°?[ns]?[, ]+-?\d{1,3}\.\d{3,}"
EMAIL = r"\b[\w.+-]{1,64}@[\w-]+\.[a-z][\w.]*"
HANDLE = r"[@＠]\w+(?:[.@-]\w+)*"
# Without an @, only a digit or an underscore tells a handle from a word.
BARE_HANDLE = r"\b(?:[a-z]+[\d_]|[\d_]+[a-z])\w*"


@cache
def offensive() -> tuple[str, ...]:
    listed = {*listed_words("english"), *_MISSING_FROM_THE_LIST.split()} - _ORDINARY
    words = {word for word in listed if word[0].isalnum() and word[-1].isalnum()}
    long = {word.replace(" ", "") for word in words if len(word) >= _SHORTEST_IN_A_HASHTAG}
    return (
        rf"#\w*(?:{_any_of(long | set(_SHORT_IN_HASHTAGS.split()))})\w*",
        rf"\b\w*(?:{_any_of(_ROOTS.split())})\w*",
        rf"\b(?:{_any_of(words)})[sz]*\b",
        r"\ba+ss+es\b",  # apart, or it would take "assess" with it
        "|".join(map(re.escape, sorted(listed - words))),
    )


def _any_of(words: Iterable[str]) -> str:
    return "|".join(map(_stretched, sorted(words, key=lambda word: (-len(word), word))))


def _stretched(word: str) -> str:
    """Any letter may be repeated, and those inside the word may be disguised."""
    runs = [(letter, len(list(run))) for letter, run in groupby(word)]
    inner = range(1, len(runs) - 1)
    return "".join(
        (_LOOK_ALIKES[letter] if at in inner and letter in _LOOK_ALIKES else re.escape(letter)) * times + "+"
        for at, (letter, times) in enumerate(runs)
    )
