"""Text → words. Hashtags and emoji stay; links, handles and numbers go."""

import html
import re
import unicodedata
from collections.abc import Iterator
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from stbtm.corpus.segmenters import Segmenter, best_segmenter
from stbtm.corpus.tokens import Tokens
from stbtm.reading.column_values import UNSPACED

_PIECES = r"""
      (?:https?:/|www\.)\S*                                         # a link
    | (?<![a-z0-9.+_-])[a-z0-9.+_-]++(?:@[a-z0-9-]+\.[a-z][a-z0-9.]+     # an e-mail address
                                     |(?<=[a-z0-9]\.[a-z]{2,4})/\S*)     # a link without its scheme
    | (?<![a-z0-9])(?P<handle>@[a-z0-9_]+(?:[.@-][a-z0-9_]+)*)
    | (?P<hashtag>\#[\d_]*+\p{L}\w*)
    | (?P<emoji>\p{Regional_Indicator}{2}
        |(?![©®‼⁉])\p{Extended_Pictographic}(?:\u200d\p{Extended_Pictographic})*)
    | (?P<word>[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:['&\u200c\u200d][\p{L}\p{M}]+)*)
"""
# Weibo closes a hashtag with a second #, and allows Chinese in a handle. Kana tell that it is not Weibo.
_WEIBO_PIECES = r"""
      \#(?=[^\s\#]{0,40}\p{Han}|\w{1,40}\#\p{Han})(?=[\d_]{0,40}\p{L})
        (?P<closed>[^\s\#@/\p{Hiragana}\p{Katakana}]{1,40})(?<=[\w?!”》])\#(?!\w{0,40}[\p{Hiragana}\p{Katakana}])
    | (?<![a-z0-9\p{Hiragana}\p{Katakana}ー])
        (?P<handle>(?:@|(?<=//|回复)@[a-z0-9_-]++)\p{Han}[\p{Han}a-z0-9_-]*+)(?![\p{Hiragana}\p{Katakana}])
"""
_TOKEN = regex.compile(f"{_WEIBO_PIECES}|{_PIECES}", regex.VERBOSE)
_TOKEN_WITHOUT_WEIBO = regex.compile(_PIECES, regex.VERBOSE)  # quicker, and as format 1 read every text
_HAN, _NO_LETTER = regex.compile(r"\p{Han}"), regex.compile(r"\W")
# Skin tones, emoji styles, Arabic vowel marks and stretching, and soft hyphens change no word.
_DECORATION = regex.compile(r"[\p{Emoji_Modifier}\ufe0e\ufe0f\u064b-\u0652\u0640\u00ad™]")
# NFKC takes the Thai and Lao vowel "am" apart, and Python lowers İ to two characters.
_RESPELLINGS = {"’": "'", "İ": "i", "\u0e4d\u0e32": "\u0e33", "\u0ecd\u0eb2": "\u0eb3"}
_UNSPACED_SCRIPT = regex.compile(f"[{UNSPACED}]")
_SCRIPT_RUN = regex.compile(rf"(?:{_UNSPACED_SCRIPT.pattern}|ー)+|(?:(?!{_UNSPACED_SCRIPT.pattern}).)+")
_STRETCHED = regex.compile(r"(\p{L})\1{2,}")
# Numbers and times, and lone letters.
_NO_WORD = regex.compile(r"\p{N}+(?:[ap]m|st|nd|rd|th|s)?|\P{Han}")
# Shortcuts for the chunks that `tokenize` would return whole. `re` is quicker than `regex` on these.
_JUST_A_WORD = re.compile(r"#[a-z]+|(?!.*(.)\1\1)[a-z]{2,}")
_JUST_A_HANDLE = re.compile(r"@[a-z0-9_]+")
_OUTER_PUNCTUATION = '!"(),?*[]'
_REMEMBERED_CHUNKS = 500_000
UNREAD = "/"  # in the place of a link or an e-mail address
PLACE_MARK = "@ "  # before the spelling of a place word; no word has a space


def normalized(text: str) -> str:
    text = html.unescape(text)
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _DECORATION.sub("", text))
        for written, meant in _RESPELLINGS.items():
            text = text.replace(written, meant)
    return text.lower()


def tokenize(text: str, keep_handles: bool = False, segmenter: Segmenter | None = None) -> list[str]:
    """The words of one text, stop words included. To meet a model's words, give its vocabulary's `segmenter`."""
    words, segmenter = [], segmenter or best_segmenter()
    for kind, piece in _pieces(text, bool(segmenter.names)):
        if kind == "word":
            spellings = map(_spelling, segmenter.cut(piece) if is_unspaced(piece) else [piece])
            words += [word for word in spellings if not _NO_WORD.fullmatch(word)]
        elif kind and (keep_handles or kind != "handle"):
            words.append(piece)
    return words


def every_word(text: str) -> list[str]:
    """As a search reads a text: with handles, numbers and lone letters, and a script without spaces undivided."""
    words: list[str] = []
    for kind, piece in _pieces(text):
        if kind == "word":
            words += map(_spelling, _SCRIPT_RUN.findall(piece) if is_unspaced(piece) else [piece])
        else:
            words.append(piece if kind else UNREAD)
    return words


def is_unspaced(word: str) -> bool:
    return not word.isascii() and _UNSPACED_SCRIPT.search(word) is not None


def _pieces(text: str, weibo: bool = True) -> Iterator[tuple[str | None, str]]:
    """Each with its group's name in the pattern."""
    text = normalized(text)
    is_chinese = weibo and not text.isascii() and _HAN.search(text)
    for match in (_TOKEN if is_chinese else _TOKEN_WITHOUT_WEIBO).finditer(text):
        if match.lastgroup == "closed":
            yield "hashtag", "#" + _NO_LETTER.sub("", match["closed"])
        else:
            yield match.lastgroup, match[0]


def _spelling(word: str) -> str:
    return _STRETCHED.sub(r"\1\1", word.removesuffix("'s"))


class Tokenizer:
    """`tokenize` for whole columns. Words are numbered as they are first met.

    Arrow cuts the texts at spaces, and only each distinct chunk passes through Python.
    """

    def __init__(self, keep_handles: bool = False, segmenter: Segmenter | None = None) -> None:
        self._keep_handles, self._segmenter = keep_handles, segmenter
        self._word_ids: dict[str, int] = {}
        self._chunk_ids: dict[str, tuple[int, ...]] = {}

    @property
    def words(self) -> list[str]:
        return list(self._word_ids)

    def encode(self, texts: pa.Array) -> Tokens:
        split = pc.utf8_split_whitespace(texts.fill_null(""))
        chunks = pc.ascii_rtrim(pc.ascii_trim(pc.ascii_lower(split.flatten()), _OUTER_PUNCTUATION), ".:")
        is_link = pc.or_(pc.starts_with(chunks, "https://"), pc.starts_with(chunks, "http://"))
        encoded = chunks.filter(pc.invert(is_link)).dictionary_encode()
        if len(self._chunk_ids) > _REMEMBERED_CHUNKS:
            self._chunk_ids.clear()
        ids = [self._ids(chunk) for chunk in encoded.dictionary.to_pylist()]
        words_of_distinct = Tokens.from_lengths(
            np.fromiter(map(len, ids), np.int64, len(ids)), np.fromiter(chain.from_iterable(ids), np.int32)
        )
        words_of_chunks = words_of_distinct.take(encoded.indices.to_numpy())
        kept_before = np.append(0, np.cumsum(~is_link.to_numpy(zero_copy_only=False)))
        return Tokens(words_of_chunks.offsets[kept_before[split.offsets.to_numpy()]], words_of_chunks.words)

    def mark(self, tokens: Tokens, is_place_word: np.ndarray) -> Tokens:
        """Those words get numbers of their own, spelled with `PLACE_MARK`."""
        spellings, words = self.words, tokens.words.copy()
        distinct, of_word = np.unique(words[is_place_word], return_inverse=True)
        ids = [
            self._word_ids.setdefault(PLACE_MARK + spellings[word], len(self._word_ids)) for word in distinct
        ]
        words[is_place_word] = np.array(ids, np.int32)[of_word]
        return Tokens(tokens.offsets, words)

    def _ids(self, chunk: str) -> tuple[int, ...]:
        ids = self._chunk_ids.get(chunk)
        if ids is None:
            if _JUST_A_WORD.fullmatch(chunk):
                words = [chunk]
            elif _JUST_A_HANDLE.fullmatch(chunk):
                words = [chunk] * self._keep_handles
            else:
                words = tokenize(chunk, self._keep_handles, self._segmenter)
            ids = tuple([self._word_ids.setdefault(word, len(self._word_ids)) for word in words])
            self._chunk_ids[chunk] = ids
        return ids
