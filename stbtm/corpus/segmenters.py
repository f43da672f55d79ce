"""Where words end in the scripts that put no space between them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from itertools import accumulate, pairwise
from typing import Any

import regex
import stopwordsiso
from icu4py.breakers import WordBreaker

from stbtm.errors import InputError

JIEBA, SUDACHI = "jieba", "sudachi"
INSTALL_JAPANESE = 'In the folder of stbtm, run: pip install ".[japanese]"'
KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")

_LETTER = r"[\p{Han}\p{Hiragana}\p{Katakana}ー]"
# With its numbers, which tell that 人 in 3人 only counts. Sudachi refuses a very long text.
_CHINESE_OR_JAPANESE = regex.compile(
    rf"((?:(?<![\p{{Latin}}\d])\d{{1,20}})?{_LETTER}(?:{_LETTER}|\d){{0,2000}})"
)
_SHORT_HIRAGANA = regex.compile(r"\p{Hiragana}{1,3}")  # mostly grammar
_WORD_CLASSES = {"名詞", "動詞", "形容詞", "形状詞"}  # nouns, verbs and both kinds of adjective
_GRAMMAR = {
    "数詞",
    "非自立可能",
    "助動詞語幹",
}  # of those: numerals, and words that mostly serve as auxiliaries
_LONGEST_KNOWN = 20


@dataclass(frozen=True)
class Segmenter:
    """ICU's dictionaries cut whatever no library in `names` does. Models of format 1 name none."""

    names: tuple[str, ...] = ()
    known: frozenset[str] | None = None  # where Sudachi is missing: the words of the model that it cut

    def cut(self, run: str) -> Iterator[str]:
        """`run` is letters and digits, with no space or punctuation."""
        for at, piece in enumerate(_CHINESE_OR_JAPANESE.split(run) if self.names else [run]):
            if at % 2 and not _is_japanese(piece):
                yield from _by_jieba(piece)
            elif at % 2 and SUDACHI in self.names:
                yield from _by_sudachi(piece) if self.known is None else _longest_known(piece, self.known)
            else:
                yield from (word for word in WordBreaker(piece, "en") if not _SHORT_HIRAGANA.fullmatch(word))


@cache
def best_segmenter() -> Segmenter:
    """Of those installed."""
    return Segmenter(
        (JIEBA, SUDACHI) if find_spec("sudachipy") and find_spec("sudachidict_small") else (JIEBA,)
    )


def _is_japanese(run: str) -> bool:
    """By its kana, or a character such as 県 that only Japanese has.

    The rest of the post has no say, so that a name is cut alike in a post, a place and a list of stop words.
    """
    return bool(KANA.search(run)) or any(map(_is_only_japanese, run))


@cache
def _is_only_japanese(character: str) -> bool:
    japanese, *chinese = (character.encode(each, "ignore") for each in ("shift_jis", "gb2312", "big5"))
    return bool(japanese) and not any(chinese)


# Chinese.


def _by_jieba(run: str) -> list[str]:
    """Its dictionary is in simplified characters, so it is shown those. The words stay as they were written."""
    import rjieba

    simple = "".join(map(_simplified, run))
    lengths = [
        len(part)
        for word in rjieba.cut(simple)
        for part in ([word] if len(word) < 3 or rjieba.has_word(word) else _without_grammar(word))
    ]
    return [run[start:end] for start, end in pairwise(accumulate(lengths, initial=0))]


def _without_grammar(guessed: str) -> list[str]:
    """jieba's guess at a new word often takes in the particle after it, as in 微博上, "on Weibo"."""
    return [guessed[:-1], guessed[-1]] if guessed[-1] in _chinese_stop_words() else [guessed]


@cache
def _chinese_stop_words() -> set[str]:
    return stopwordsiso.stopwords("zh")


@cache
def _simplified(character: str) -> str:
    return _to_simplified().convert(character)


@cache
def _to_simplified() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")


# Japanese.


def _by_sudachi(run: str) -> Iterator[str]:
    """In their dictionary forms, and without the grammar."""
    for morpheme in _sudachi().tokenizer().tokenize(run):  # a tokenizer serves one thread only
        word_class, subclass, *_ = morpheme.part_of_speech()
        if word_class in _WORD_CLASSES and subclass not in _GRAMMAR:
            word = morpheme.dictionary_form()
            if not _SHORT_HIRAGANA.fullmatch(word) or (word_class == "名詞" and not morpheme.is_oov()):
                yield word


@cache
def _sudachi() -> Any:
    if SUDACHI not in best_segmenter().names:
        raise InputError(f"A worker of the cluster lacks the Japanese dictionary. {INSTALL_JAPANESE}")
    from sudachipy import Dictionary

    return Dictionary(dict="small")


def _longest_known(run: str, known: frozenset[str]) -> Iterator[str]:
    start = 0
    while start < len(run):
        pieces = (run[start : start + length] for length in range(_LONGEST_KNOWN, 0, -1))
        if word := next(filter(known.__contains__, pieces), ""):
            yield word
        start += len(word) or 1
