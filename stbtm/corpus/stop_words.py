"""Which words carry no topic, in the languages that the posts are written in."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd
import stopwordsiso

from stbtm.corpus.informal_words import INFORMAL
from stbtm.corpus.tokenizer import is_unspaced, tokenize
from stbtm.corpus.tokens import Tokens, sum_rows

# Our own list, because the published English ones drop "fire", "bill", "work", "AI" and "UK".
_ENGLISH_TEXT = """
about above across actually after again against ago ain't all almost along already also although always am
among an and another any anybody anymore anyone anything anyway anyways anywhere are aren't around as at away
back be became because become been before behind being below between both but by came can can't cannot come
comes coming could couldn't did didn't do does doesn't doing don't done down during each either else enough
especially etc even ever every everybody everyone everything few for from get gets getting give gives giving
go goes going gone got gotten had hadn't has hasn't have haven't having he her here hers herself him himself
his how however i'm i've i'll i'd if in instead into is isn't it it'll it'd its itself just keep know knows
least less let lets like lot lots made make makes making many may maybe me might mine more most much must my
myself need needs neither never next no nobody none nor not nothing now of off often oh ok okay on once one
ones only onto or other others our ours ourselves out over own per put quite rather really said same say
saying says see seem seems seen shall she should shouldn't since so some somebody someone something sometimes
somewhere soon still such sure take takes taking tell than that that'll the their theirs them themselves then
there these they they're they've they'll they'd thing things think this those though through throughout till
to too took toward towards two under unless until up upon us very via want wanted wants was wasn't way we
we're we've we'll we'd well went were weren't what whatever when whenever where whether which while who
whoever whole whom whose why will with within without won't would wouldn't yes yet you you're you've you'll
you'd your yours yourself he'll she'll he'd she'd who've would've could've should've
rt mt amp im ive ill hes shes thats whats theres dont cant wont didnt doesnt isnt wasnt arent aint couldnt
wouldnt shouldnt havent youre theyre ur ya yall y'all gonna wanna gotta tho thru cuz bc til yeah yea soo
"""
ENGLISH = frozenset(_ENGLISH_TEXT.split())
_WORDS_TO_TELL_A_LANGUAGE = 2


@cache
def _lists() -> list[frozenset[str]]:
    """English first, so that it wins ties."""
    from opencc import OpenCC

    others = {
        language: {*map(_as_tokenized, stopwordsiso.stopwords(language)), *INFORMAL.get(language, ())}
        for language in sorted({*stopwordsiso.langs(), *INFORMAL} - {"en"})
    }
    others["zh"] |= set(OpenCC("s2tw").convert(" ".join(others["zh"])).split())  # in traditional characters
    return [ENGLISH, *map(frozenset, others.values())]


def _as_tokenized(word: str) -> str:
    return word if word.isascii() or is_unspaced(word) else "".join(tokenize(word))


def find_stop_words(tokens: Tokens, words: pd.Index) -> np.ndarray:
    """Mark each word that is mostly used in posts whose language lists it.

    So "war" and "die" are dropped from German posts, and kept in an English corpus that has a few.
    """
    lists = _lists()
    candidates = np.flatnonzero(words.isin(list(frozenset().union(*lists))))
    candidate_words = words[candidates].tolist()
    listed = np.array([[word in each for word in candidate_words] for each in lists], np.float32)
    uses = tokens.counts(len(words))[:, candidates]

    hits = uses @ listed.T
    language = hits.argmax(axis=1)
    clear = hits.max(axis=1) >= _WORDS_TO_TELL_A_LANGUAGE
    main_language = np.bincount(language[clear], minlength=1).argmax()
    language[~clear & (hits[:, main_language] > 0)] = main_language
    latin = np.array([word < "\u0250" for word in candidate_words], bool)
    # One Latin-script word tells no language, as lists hold each other's ordinary words.
    language[~clear & (uses @ latin > 0)] = main_language

    uses_by_language = sum_rows(uses, language, len(lists)).toarray()
    uses_by_language[main_language] += 0.5  # decides the words that these posts lack
    mostly_listed = (uses_by_language * listed).sum(axis=0) > uses_by_language.sum(axis=0) / 2
    is_stop_word = np.zeros(len(words), bool)
    is_stop_word[candidates] = mostly_listed | (listed[0] > 0)
    return is_stop_word


def share_in_other_languages(texts: Sequence[str]) -> float:
    """Of the texts whose script or stop words tell, those that are not in English."""
    lists, english, others = _lists(), 0, 0
    for text in texts:
        words = {word for word in tokenize(text) if word[0].isalpha()}
        hits = [len(words & each) for each in lists]
        is_latin = 2 * sum(word < "\u0250" for word in words) >= len(words)
        is_other = not is_latin or max(hits[1:]) >= max(hits[0] + 1, _WORDS_TO_TELL_A_LANGUAGE)
        english, others = english + (hits[0] > 0 and not is_other), others + is_other
    return others / max(english + others, 1)
