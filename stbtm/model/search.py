"""The search language, and which posts a search finds.

The posts' tokens answer for a word of the vocabulary. Only other words, stems and phrases need the texts.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from stbtm.corpus.corpus import Corpus, arrow_text
from stbtm.corpus.terms import Term, Texts, Word
from stbtm.corpus.tokenizer import UNREAD, every_word, is_unspaced
from stbtm.errors import InputError
from stbtm.model.cache import cached
from stbtm.model.fit import Fit

QUOTES = '"“”„«»＂'
_PART = re.compile(rf"(-?)(?:[{QUOTES}]([^{QUOTES}]*)[{QUOTES}]|([^\s{QUOTES}]+))")
_MASKED = "•••"  # the privacy policy's, for what a presenter may not look for
_LONGEST_WORD, _MOST_WORDS = 200, 500
_STRAY_OR = "OR needs a word or a phrase on each side, without a minus, as in: storm OR hurricane."


class Search(NamedTuple):
    wanted: tuple[tuple[Term, ...], ...]  # a post must hold one term of each
    unwanted: tuple[Term, ...]

    @property
    def wanted_terms(self) -> list[Term]:
        return [term for choice in self.wanted for term in choice]


def parse(query: str) -> Search:
    """OR binds its neighbours, so `a b OR c` asks for a, and for b or c."""
    if not isinstance(query, str) or not query.strip():
        raise InputError("The search is empty. Give words, hashtags or emoji.")
    if sum(map(query.count, QUOTES)) % 2:
        raise InputError('A quotation mark is not closed. Put one at each end of a phrase, as in "no power".')
    wanted: list[tuple[Term, ...]] = []
    unwanted: list[Term] = []
    follows_wanted = follows_or = False
    for minus, phrase, word in _PART.findall(query):
        if word == "NOT":
            raise InputError("To leave a word out, put a minus before it, as in: storm -ad.")
        if "(" in word or ")" in word:
            raise InputError(
                "A search takes no brackets. OR joins its neighbours, as in: power out OR outage."
            )
        if (follows_or and (minus or word == "AND")) or (word == "OR" and not follows_wanted):
            raise InputError(_STRAY_OR)
        if word in ("OR", "AND") and not minus:
            follows_wanted, follows_or = False, word == "OR"
            continue
        term = _term(phrase or word)
        if minus:
            unwanted.append(term)
        else:
            wanted.append((*wanted.pop(), term) if follows_or else (term,))
        follows_wanted, follows_or = not minus, False
    if follows_or:
        raise InputError(_STRAY_OR)
    search = Search(tuple(wanted), tuple(unwanted))
    if not wanted and not unwanted:
        raise InputError("AND needs a word or a phrase on each side.")
    if sum(map(len, (*search.wanted_terms, *unwanted))) > _MOST_WORDS:
        raise InputError(
            f"A search takes at most {_MOST_WORDS} words. Shorten it, or use * for a word's endings."
        )
    return search


def _term(typed: str) -> Term:
    """What punctuation divides, such as covid-19, is a phrase too."""
    if typed == "-":
        raise InputError("A minus must touch the word that it leaves out, as in: storm -ad.")
    if not (term := tuple(word for chunk in typed.split() for word in _words(chunk))):
        raise InputError(f"“{typed}” holds no word. Search for words, numbers, hashtags, handles or emoji.")
    return term


def _words(typed: str) -> Iterator[Word]:
    typed = typed.rstrip(",;")
    if _MASKED in typed:
        yield Word(_MASKED)
        return
    core = typed.strip("*")
    spellings = every_word(core)
    if "*" in core or ("*" in typed and not spellings):
        raise InputError("A * stands at the start or the end of a word, as in: evacu* or *storm.")
    if UNREAD in spellings:
        raise InputError("Links and e-mail addresses are not searched. Search for words.")
    if len(core) > _LONGEST_WORD:
        raise InputError(f"A word of a search has at most {_LONGEST_WORD} characters.")
    for at, spelling in enumerate(spellings):
        is_within = (
            is_unspaced(spelling) and spelling[0] not in "#@"
        )  # such a script does not show where words end
        open_start = at == 0 and typed.startswith("*") and spelling[0] not in "#@"
        open_end = at == len(spellings) - 1 and typed.endswith("*")
        yield Word(spelling, open_start or is_within, open_end or is_within)


def positive_words(fit: Fit, query: str) -> list[str]:
    """The vocabulary's words that a search asks for, in the vocabulary's order. Not those after a minus."""
    ids = [word_ids(fit.corpus, word) for term in parse(query).wanted_terms for word in term]
    return fit.corpus.vocabulary.words[np.unique(np.concatenate([np.zeros(0, int), *ids]))].tolist()


def word_ids(corpus: Corpus, word: Word) -> np.ndarray:
    """The vocabulary's words that it matches, the commonest first."""
    if word.open_start or word.open_end:
        return np.flatnonzero(corpus.vocabulary.words.str.fullmatch(word.pattern))
    ids = corpus.vocabulary.ids([word.spelling])
    return ids[ids >= 0]


def matches(fit: Fit, query: str) -> np.ndarray:
    """For each input post."""
    return found_by(fit, parse(query))


@cached
def found_by(fit: Fit, search: Search) -> np.ndarray:
    fit.require_posts()
    sure, possible = {}, {}
    for term in {*search.wanted_terms, *search.unwanted}:
        sure[term], possible[term] = _by_tokens(fit.corpus, term)

    def passing(wanted: dict[Term, np.ndarray], unwanted: dict[Term, np.ndarray]) -> np.ndarray:
        passes = np.ones(fit.corpus.posts, bool)
        for choice in search.wanted:
            passes &= np.logical_or.reduce([wanted[term] for term in choice])
        for term in search.unwanted:
            passes &= ~unwanted[term]
        return passes

    undecided = passing(possible, sure) & ~passing(sure, possible)
    start = 0
    for batch in fit.store.batches(["text"]) if undecided.any() else ():
        texts, rows = Texts(arrow_text(batch["text"])), slice(start, start + len(batch))
        for term, holds in sure.items():
            if (among := undecided[rows] & possible[term][rows] & ~holds[rows]).any():
                holds[start + texts.holding(term, among)] = True
        start += len(batch)
    return passing(sure, sure)


def _by_tokens(corpus: Corpus, term: Term) -> tuple[np.ndarray, np.ndarray]:
    """The posts that surely hold it, and those that may."""
    sure, possible = np.zeros(corpus.posts, bool), np.ones(corpus.posts, bool)
    for word in term:
        ids, is_whole = word_ids(corpus, word), not (word.open_start or word.open_end)
        if len(ids) and (is_whole or len(term) == 1):
            holds = _holding(corpus, ids)
            sure = holds if len(term) == 1 else sure
            possible = possible & holds if is_whole else possible
    return sure, possible


def _holding(corpus: Corpus, ids: np.ndarray) -> np.ndarray:
    tokens, place_words, holds = corpus.tokens, corpus.place_words, np.zeros(corpus.posts, bool)
    is_wanted = np.zeros(len(corpus.vocabulary.words), bool)
    is_wanted[ids] = True
    uses = np.flatnonzero(tokens.words == ids[0].item() if len(ids) == 1 else is_wanted[tokens.words])
    holds[np.searchsorted(tokens.offsets, uses, "right") - 1] = True
    holds[place_words.post[is_wanted[place_words.word]]] = True
    return holds
