"""Undo what tools did to a text on its way into a file. Only the cells that show a sign of it pass through Python."""

import ast
import html
import re
import warnings
from contextlib import suppress
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc

from stbtm.reading.cells import Bytes, matches

_BYTES_LITERAL = r"""^\s*b(?:'(?:[ -&(-\[\]-~]|\\[ -~])*'|"(?:[ !#-\[\]-~]|\\[ -~])*")\s*$"""
# Python writes bytes as \xe2, and R as <e2>. R goes on with <U+00A0> where a byte is also a character.
_BYTES = r"(?:\\x[89a-f][0-9a-f])+|<[89a-f][0-9a-f]>(?:<[89a-f][0-9a-f]>|<U\+00[89AB][0-9A-F]>)*"
_CODE_POINT = r"<U\+(?:(?:00)?(?:0[0-9A-F]|10))?[0-9A-F]{4}>|\\(?:u|U000[0-9a-f])[0-9A-Fa-f]{4}"
_LINE_BREAK = r"(?:<CR>)?<LF>|<CR>|<NEWLINE>|NEWLINE_TOKEN|_x000D_\n?"
# YouTube gives its comments as HTML. A post about the tag has a space before it.
_HTML_BREAKS, _HTML_LINK = r"([^\s>])((?:<br ?/?>)+)", r'<a href="https?://[^"<>]*"[^<>]*>([^<>]*)</a>'
# In a Windows path or in code, \n is no line break.
_SPELLED_BREAK, _OTHER_BACKSLASH = r"(?:\\r)?\\n", r"""\\[^nr]|\b[A-Z]:\\|["']\\n["']|\n"""
# It keeps a spreadsheet from taking the text for a formula.
_APOSTROPHE = r"^\s*'([=+@-]|RT @)"
_INNER_APOSTROPHE = r"(\w)\\'"
_ESCAPES = "|".join(
    (_INNER_APOSTROPHE, _BYTES_LITERAL, _BYTES, _CODE_POINT, _LINE_BREAK, _SPELLED_BREAK, _APOSTROPHE,
     _HTML_BREAKS, _HTML_LINK)
)  # fmt: skip
# As which UTF-8 is commonly misread.
_MISREADINGS = ("cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "mac_roman")

# The semicolon is required, or "?a=1&copy=2" in a link would gain a ©.
_ENTITY = r"&(?:[A-Za-z][A-Za-z0-9]{1,30}|#[0-9]{1,7}|#[xX][0-9A-Fa-f]{1,6});"
# &amp; comes last, so that "&amp;lt;" is undone only once.
_TWITTER_ENTITIES = {"&lt;": "<", "&gt;": ">", "&amp;": "&"}


def repaired(text: pa.Array, escapes: bool) -> pa.Array:
    """Without mojibake, such as cafÃ© for café.

    `escapes` also undoes Python's b'…' and \\u2019, R's <U+2019> and <e2>, marks for line breaks, and a
    spreadsheet's apostrophe.
    """
    damaged = matches(text, f"{_ESCAPES}|{_mojibake_signs()}" if escapes else _mojibake_signs())
    if not damaged.any():
        return text
    distinct = text.filter(damaged).dictionary_encode()
    mended = [
        _decoded_again(_unescaped(each) if escapes else each) for each in distinct.dictionary.to_pylist()
    ]
    return pc.replace_with_mask(text, pa.array(damaged), pa.array(mended, pa.string()).take(distinct.indices))


def without_entities(text: pa.Array) -> pa.Array:
    escaped = matches(text, _ENTITY, Bytes.of(text).occurrences("&") > 0)
    if not escaped.any():
        return text
    originals = undone = text.filter(escaped)
    for entity, character in _TWITTER_ENTITIES.items():
        undone = pc.replace_substring(undone, entity, character)
    # Any other entity is rare enough for Python.
    rare = matches(undone, _ENTITY)
    by_python = [
        re.sub(_ENTITY, lambda m: html.unescape(m[0]), t) for t in originals.filter(rare).to_pylist()
    ]
    undone = pc.replace_with_mask(undone, pa.array(rare), pa.array(by_python, pa.string()))
    return pc.replace_with_mask(text, pa.array(escaped), undone)


def _unescaped(text: str) -> str:
    if re.match(_BYTES_LITERAL, text):
        with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
            return _from_utf8(ast.literal_eval(text.strip()), "replace")
    text = re.sub(_CODE_POINT, _character, re.sub(_BYTES, _characters, text))
    text = re.sub(_INNER_APOSTROPHE, r"\1'", re.sub(_HTML_LINK, r"\1", text))
    text = re.sub(_HTML_BREAKS, lambda found: found[1] + "\n" * found[2].count("<"), text)
    if not re.search(_OTHER_BACKSLASH, text):
        text = re.sub(_SPELLED_BREAK, "\n", text)
    text = re.sub(_APOSTROPHE, r"\1", re.sub(_LINE_BREAK, "\n", text))
    # An emoji may have been written as the two halves of a surrogate pair.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _character(found: re.Match[str]) -> str:
    return chr(int(found[0].strip("<>\\uU+"), 16))


def _characters(found: re.Match[str]) -> str:
    written = bytes.fromhex("".join(re.findall(r"(?:\\x|<U\+00|<)(\w\w)", found[0])))
    with suppress(UnicodeDecodeError):
        return _from_utf8(written, "strict")
    if len(written) > 2:
        return _from_utf8(written, "replace")
    # Within a word it is a Western accent, as in "caf<e9>". Elsewhere it may be anything, such as HTML's <dd>.
    in_word = found.string[: found.start()][-1:].isalpha() and found[0] != "<dd>"
    return written.decode("cp1252", "replace") if in_word else found[0]


def _from_utf8(written: bytes, errors: str) -> str:
    """Also where each half of a surrogate pair is encoded by itself, as R and Java do."""
    from ftfy.bad_codecs.utf8_variants import IncrementalDecoder

    return IncrementalDecoder(errors).decode(written, final=True)


@cache
def _mojibake_signs() -> str:
    """A control character, or the first byte of a UTF-8 sequence before one that continues it."""

    def characters(first: int, last: int, encoding: str) -> str:
        return f"[{bytes(range(first, last + 1)).decode(encoding, 'ignore')}]"

    signs = [r"[\x{80}-\x{9f}]", "[ÃÂ] ", "â€"]
    for encoding in _MISREADINGS:
        further = characters(0x80, 0xBF, encoding)
        signs.append(characters(0xC2, 0xDF, encoding) + further)
        signs.append(f"{characters(0xE0, 0xF4, encoding)}(?:{further}{{2}}|{further}\ufffd| {further})")
    return "|".join(signs)


def _decoded_again(text: str) -> str:
    import ftfy

    # The last byte of ” has no character in Windows' encoding, and is often lost.
    text = ftfy.fix_encoding(re.sub("â€(?=[ -~\n]|$)", "â€\x9d", text))
    # ftfy does not notice the emoji that Excel for Mac has garbled, where nothing else is.
    return re.sub(
        "\uf8ffü[^\0-\x7f]{2}",
        lambda emoji: emoji[0].encode("mac_roman", "replace").decode(errors="replace"),
        text,
    )
