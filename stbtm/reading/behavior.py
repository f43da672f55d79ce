"""What kind of act a post is, and whom it addresses."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from stbtm.reading.cells import (
    Bytes,
    as_names,
    as_values,
    flags,
    folded,
    is_beyond_ascii,
    matches,
    null_where,
    votes,
)

BEHAVIORS = ("post", "retweet", "reply", "mention")

_SPELLINGS = {
    "post": "post, posts, tweet, tweets, original, original tweet, original post, status, toot",
    "retweet": "retweet, retweets, retweeted, re tweet, rt, repost, reposts, reposted, reblog, boost, "
    "quote, quotes, quoted, quote tweet, quoted tweet, quote post, qt",
    "reply": "reply, replies, replied, replied to, replies to, reply to, @reply",
    "mention": "mention, mentions, mentioned, @mention",
}
_SYNONYMS = {word: behavior for behavior, words in _SPELLINGS.items() for word in words.split(", ")}
_OTHER_ACTS = ("share", "comment", "like", "favorite", "forward", "checkin", "check in")
_UNSET = ("false", "f", "no", "n", "0", "0.0", "-1", "[]", "{}", "root")

# Only Latin letters count, since Chinese and Japanese put no space around a handle.
_LETTER = r"[\p{Latin}0-9_]"
_DOMAIN = r"[\w-]+(?:\.[\w-]+)*\.(?:social|com|org|net|app|dev|io|gov|edu)\b"
TWITTER_HANDLE = rf"{_DOMAIN}|{_LETTER}+"
# Weibo's names are mostly Chinese, and end at a space or a punctuation mark.
WEIBO_HANDLE = r"[\p{Han}\p{Latin}0-9_·-]+"
# A repost ends in the posts that it came by, each after "//@name:". A reply starts with the word for it.
_WEIBO_RETWEET = rf"// ?@{WEIBO_HANDLE} ?[:：]"
_WEIBO_REPLY = rf"^回[复覆復] ?@{WEIBO_HANDLE}"
_RETWEET = rf'^(?:(?i:RT):? ?@{_LETTER}|[“"]@[\w.-]+:|(?:转发|轉發)(?:微博|理由))'
_REPLY = rf"^@{_LETTER}|{_WEIBO_REPLY}"


def act_votes(column: pa.Array) -> np.ndarray:
    """Which cells are words for acts, and which hold something else."""
    words = _lower_case(column)
    # On Facebook a "status" is a post without a photo or a link.
    known = flags(pc.is_in(_spaced(words), pa.array([*_SYNONYMS.keys() - {"status"}, *_OTHER_ACTS])))
    return votes(known, flags(words.is_valid()) & ~known)


def find_behaviors(
    text: pa.Array,
    targets: pa.Array,
    stated: pa.Array,
    retweet_markers: Sequence[pa.Array],
    reply_markers: Sequence[pa.Array],
) -> pd.Categorical:
    """The stated behavior where there is one; else retweet before reply before mention before post."""
    has_targets = flags(pc.not_equal(targets, ""))
    reposts = matches(text, _WEIBO_RETWEET, has_targets & is_beyond_ascii(text))
    rules = {
        "retweet": np.any([reposts, matches(text, _RETWEET), *map(is_set, retweet_markers)], axis=0),
        "reply": np.any([matches(text, _REPLY), *map(is_set, reply_markers)], axis=0),
        "mention": has_targets,
    }
    codes = np.select(list(rules.values()), [BEHAVIORS.index(name) for name in rules], 0)

    words = _lower_case(stated).dictionary_encode()
    spellings = zip(words.dictionary.to_pylist(), _spaced(words.dictionary).to_pylist(), strict=True)
    names = [_SYNONYMS.get(spaced, word) for word, spaced in spellings]
    categories = behavior_categories(names)
    codes[flags(words.is_valid())] = categories.get_indexer(names)[words.indices.drop_null().to_numpy()]
    return pd.Categorical.from_codes(codes, categories)


def behavior_categories(names: Sequence[str]) -> pd.Index:
    return pd.Index([*BEHAVIORS, *sorted(set(names) - set(BEHAVIORS))])


def _lower_case(column: pa.Array) -> pa.Array:
    return folded(as_names(column))


def _spaced(words: pa.Array) -> pa.Array:
    return pc.utf8_trim(pc.replace_substring_regex(pc.utf8_normalize(words, "NFKC"), r"[\s_-]+", " "), ". ")


def is_set(marker: pa.Array) -> np.ndarray:
    values = pc.ascii_lower(as_values(marker))
    return flags(values.is_valid()) & ~flags(pc.is_in(values, pa.array(_UNSET)))


def find_targets(text: pa.Array, addressees: Sequence[pa.Array], handle: str | None) -> pa.Array:
    """Each post's handles, space-separated and without repeats: those in marker columns, then the text's."""
    found = [*map(_listed_handles, addressees)]
    if handle == TWITTER_HANDLE and (weibo := _is_like_weibo(text)).any():
        found.append(_written_handles(null_where(text, ~weibo), WEIBO_HANDLE))
        text = null_where(text, weibo)
    if handle:
        found.append(_written_handles(text, handle))
    if not found:
        return pa.repeat("", len(text))
    rows = np.concatenate([rows for rows, _ in found]).astype(np.int64)
    handles = pc.utf8_lower(pa.concat_arrays([handles for _, handles in found])).dictionary_encode()
    _, first = np.unique(rows * len(handles.dictionary) + handles.indices.to_numpy(), return_index=True)
    order = first[np.lexsort((first, rows[first]))]
    offsets = np.searchsorted(rows[order], np.arange(len(text) + 1)).astype(np.int32)
    return pc.binary_join(pa.ListArray.from_arrays(offsets, handles.take(order).dictionary_decode()), " ")


def _is_like_weibo(text: pa.Array) -> np.ndarray:
    """In Japanese, @ before a word means "at"."""
    among = is_beyond_ascii(text) & (Bytes.of(text).occurrences("@") > 0)
    found = matches(text, rf"@\p{{Han}}|{_WEIBO_RETWEET}|{_WEIBO_REPLY}", among)
    return found & ~matches(text, r"[\p{Hiragana}\p{Katakana}]", found)


def _written_handles(text: pa.Array, handle: str) -> tuple[np.ndarray, pa.Array]:
    written = Bytes.of(text)
    signs = written.find("@")
    rows = np.searchsorted(written.offsets, signs, "right") - 1
    # The texts, cut before each @.
    cuts = pa.py_buffer(np.insert(written.offsets, rows + 1, signs))
    pieces = pa.LargeStringArray.from_buffers(len(text) + len(signs), cuts, pa.py_buffer(written.data))
    before = rows + np.arange(len(signs))
    # An @ straight after a letter is part of an e-mail address or of a word such as "tod@s".
    is_apart = ~matches(pieces.take(before), rf"{_LETTER}$")
    found = pc.extract_regex(pieces.take(before[is_apart] + 1), f"^@(?P<handle>{handle})")
    handles = pc.struct_field(found, "handle").cast(pa.string())
    return rows[is_apart][flags(handles.is_valid())], handles.drop_null()


def _listed_handles(column: pa.Array) -> tuple[np.ndarray, pa.Array]:
    # Lists of objects and counts of mentions go by the same column names, and hold no bare handles.
    cells = as_values(column)
    usable = is_set(cells) & ~matches(pc.replace_substring_regex(cells, r"\bdid:\S+", ""), "[{:]")
    split = pc.split_pattern_regex(null_where(cells, ~usable), r"""[\s,;|\[\]'"]+""")
    words = pc.utf8_ltrim(split.flatten(), "@")
    is_handle = matches(words, r"[\pL_]")
    return pc.list_parent_indices(split).to_numpy()[is_handle], words.filter(is_handle)
