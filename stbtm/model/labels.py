"""What a topic is called, and whether it is mixed.

A fit keeps a few `LabelFacts` from a sample of its posts, so that neither answer ever reads a post again.
"""

import os
import re
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from hashlib import blake2b
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from stbtm.corpus.columns import rows_where
from stbtm.corpus.corpus import Corpus, arrow_text
from stbtm.corpus.grouping import largest
from stbtm.corpus.repeats import Status
from stbtm.corpus.tokens import Tokens
from stbtm.corpus.vocabulary import Vocabulary
from stbtm.model.archive import ArchiveReader, ArchiveWriter
from stbtm.model.consistency import require_fitting
from stbtm.model.fit import LABELS, Fit
from stbtm.model.word_scores import marked_down

CANDIDATES = 30  # of a topic's leading words
_TERMS, _LONG_LABEL = 3, 26  # characters, after which two terms will do
_POSTS_READ, _POSTS_OF_A_TOPIC = 40_000, 1_500
_AUTHORS_OF_A_PHRASE, _LONGEST_PHRASE = 5, 4
_PART_IN_A_PHRASE = 0.4  # of a word's uses in its topic
_NEARLY_ALWAYS = 0.7  # as "martin luther" lies in "martin luther king"
_FREQUENT, _OWNING_PART = 15, 0.7
# A topic is mixed if its posts fit it little better than by the toss of a coin, or far worse than others' do.
_LEAST_PROBABILITY, _OF_THE_USUAL = 0.5, 0.9
# With words alone nearly every probability is high, so it goes by the posts that hold a leading word.
_WORDS_TO_HOLD, _LEAST_HOLDING, _OF_THE_USUAL_HOLDING = 10, 0.25, 0.75
_BETWEEN_CLAUSES = (
    r"(?:https?:/|www\.)\S*|\S*[@＠#]\S*|[^\pL\pM\pN '’&\x{200c}\x{200d}-]+| [-&] |['’]s\b|\b\pN+\b"
)


@dataclass(frozen=True, eq=False)
class LabelFacts:
    phrases: pd.DataFrame  # `topic, word, phrase, part`: the phrase holds that part of the word's uses there
    common: tuple[str, ...]  # words that lead many topics, and so tell none apart
    mixed: tuple[int, ...]

    key: ClassVar[str] = LABELS

    @cached_property
    def digest(self) -> str:
        return blake2b(f"{self.phrases.to_csv()} {self.common} {self.mixed}".encode()).hexdigest()

    def write(self, archive: ArchiveWriter) -> dict[str, Any]:
        archive.put_table("phrases", self.phrases)
        return {"common": self.common, "mixed": self.mixed}

    @classmethod
    def read(cls, archive: ArchiveReader, facts: dict[str, Any], corpus: Corpus) -> Self:
        return cls.checked(archive.table("phrases"), facts)

    @classmethod
    def checked(cls, phrases: pd.DataFrame, facts: dict[str, Any]) -> Self:
        phrases = _phrase_table(phrases)
        is_whole = phrases.notna().all(axis=None) and phrases["phrase"].str.strip().ne("").all()
        require_fitting(bool(is_whole), "phrases")
        return cls(phrases, tuple(filter(None, map(str, facts["common"]))), tuple(map(int, facts["mixed"])))


# Labels.


def automatic_labels(fit: Fit, into: np.ndarray, leading: Mapping[int, list[str]]) -> dict[int, str]:
    """`leading` has each topic's `CANDIDATES` words, best first, and `into` says which topics are merged."""
    facts = fit.part(LabelFacts)
    if facts is None:  # format 1
        return {topic: ", ".join(words[:_TERMS]) for topic, words in leading.items()}
    phrases = _leading_phrases(fit, facts.phrases, into)
    return {topic: label_of(words, phrases.get(topic, {}), facts.common) for topic, words in leading.items()}


def label_of(words: list[str], phrases: Mapping[str, str], common: Collection[str]) -> str:
    """Up to three terms that say different things. A word gives way to its phrase."""
    telling = [word for word in words if not any(_same_word(word, each) for each in common)] or words
    emoji = [word for word in telling if _is_emoji(word)]
    terms = [f"emoji like {emoji[0]}"] if 2 * len(emoji) > len(telling) else []
    telling = [word for word in telling if word not in emoji]
    ranked = sorted(_without_hashtag_twins(telling), key=lambda word: _rank(telling.index(word), word))
    for word in ranked:
        for term in (phrases.get(word, word), word):
            # "happy birthday" takes the place of "happy", but "high school" must not narrow a leading "school".
            kept = terms[:1] + [each for each in terms[1:] if each not in term.split()]
            if not any(are_twins(new, old) for new in term.split() for old in " ".join(kept).split()):
                terms = [*kept, term]
                break
        if len(terms) == _TERMS or (len(terms) > 1 and len(", ".join(terms)) >= _LONG_LABEL):
            break
    return ", ".join(terms)


def listed_words(fit: Fit, words: list[str]) -> list[str]:
    """A model of format 1 lists the words that it always did."""
    return _without_hashtag_twins(words) if fit.part(LabelFacts) else words


def _without_hashtag_twins(words: list[str]) -> list[str]:
    """Where both a word and its hashtag are listed, the word takes the better of their places."""
    return [*dict.fromkeys(word[1:] if word[0] == "#" and word[1:] in words else word for word in words)]


def are_twins(first: str, second: str) -> bool:
    """Forms of one word, told by spelling alone so that it holds in any language. A false alarm costs little."""
    short, long = sorted((_bare(first), _bare(second)), key=len)
    shared = len(os.path.commonprefix([short, long]))  # noqa: RUF071
    is_stem = _width(short[:shared]) >= 3 and shared >= 0.7 * len(short)
    return is_stem or _same_word(first, second) or (_width(short) >= 5 and short in long)


def _same_word(first: str, second: str) -> bool:
    """Or a hashtag that holds the other."""
    return _bare(first) == _bare(second) or any(
        tag[0] == "#" and _width(_bare(word)) >= 4 and _bare(word) in _bare(tag)
        for tag, word in ((first, second), (second, first))
    )


@lru_cache(4096)
def _bare(word: str) -> str:
    """Without its #, its accents and its echoes: "hahaha" is "ha"."""
    letters = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word.lstrip("#")))
    return re.sub(r"(\D{1,2}?)\1+", r"\1", unicodedata.normalize("NFC", letters))


def _width(word: str) -> int:
    """A Chinese character says as much as two letters."""
    return sum(1 + (unicodedata.east_asian_width(letter) == "W") for letter in word)


def _is_emoji(word: str) -> bool:
    return not any(map(str.isalnum, word))


def _rank(place: int, word: str) -> int:
    """Hashtags, handles and words of two letters are harder to read, so they need to be well ahead."""
    return 3 * (place + 1) if word[0] in "#@" or (word.isalpha() and _width(word) < 3) else place


def _leading_phrases(fit: Fit, phrases: pd.DataFrame, into: np.ndarray) -> dict[int, dict[str, str]]:
    """For each topic as merged, the words that still mostly stand in one phrase."""
    word = fit.corpus.vocabulary.ids(phrases["word"].tolist())
    known = (word >= 0) & (word < len(fit.word_scores)) & phrases["topic"].between(0, len(into) - 1)
    phrases, scores = phrases[known], fit.word_scores[word[known]]
    own = phrases["topic"].to_numpy()
    merged = (scores * (into == into[own, None])).sum(axis=1)
    weight = scores[np.arange(len(own)), own] / np.maximum(merged, 1e-30)
    phrases = phrases.assign(topic=into[own], part=phrases["part"] * weight)
    parts = phrases.groupby(["topic", "word", "phrase"])["part"].sum().sort_values(kind="stable")
    found: dict[int, dict[str, str]] = {}
    for topic, head, phrase in parts[parts >= _PART_IN_A_PHRASE].index:
        found.setdefault(topic, {})[head] = phrase
    return found


def mixed_topics(fit: Fit, into: np.ndarray) -> np.ndarray:
    """By topic id. A merged topic is mixed if most of its posts come from mixed ones."""
    facts = fit.part(LabelFacts)
    is_mixed = np.isin(np.arange(len(into)), facts.mixed if facts else ())
    drawn = fit.inference.topic_shares
    return 2 * np.bincount(into, drawn * is_mixed, len(into)) > np.bincount(into, drawn, len(into))


# What a fit keeps for them.


def label_facts(fit: Fit) -> LabelFacts:
    leading = [
        best[column[best] > 0] for column in fit.word_scores.T for best in [largest(column, CANDIDATES)]
    ]
    common, rows = _common_words(fit), _sample(fit)
    texts = arrow_text(fit.store.take(rows, ["text"])["text"]).fill_null("")
    tokens, words, text = clauses(texts, fit.corpus.vocabulary)
    phrases = _phrases(fit, tokens, words, rows[text], leading)
    # "york" is nothing without "new", but "test" does without "covid".
    holds_common = np.array([not set(common).isdisjoint(each.split()) for each in phrases["phrase"]], bool)
    phrases = phrases[~holds_common | (phrases["part"] >= _NEARLY_ALWAYS)]
    if fit.vectors:
        is_mixed = _is_low(
            fit.post_probability[rows], fit.post_topic[rows], _LEAST_PROBABILITY, _OF_THE_USUAL
        )
    else:
        is_mixed = _is_low(
            _holds_leading(fit, rows, leading), fit.post_topic[rows], _LEAST_HOLDING, _OF_THE_USUAL_HOLDING
        )
    return LabelFacts(_phrase_table(phrases), tuple(common), tuple(np.flatnonzero(is_mixed).tolist()))


def with_facts_of(fit: Fit, topics: list[int]) -> Fit:
    """Those topics' phrases and marks are found anew, and the others' stay."""
    if (old := fit.part(LabelFacts)) is None:
        return fit
    new = label_facts(fit)
    kept, found = (
        old.phrases[~old.phrases["topic"].isin(topics)],
        new.phrases[new.phrases["topic"].isin(topics)],
    )
    mixed = sorted(set(old.mixed).difference(topics) | set(new.mixed).intersection(topics))
    return fit.with_part(LabelFacts(_phrase_table(pd.concat([kept, found])), old.common, tuple(mixed)))


def _common_words(fit: Fit) -> list[str]:
    """Those among the most frequent in nearly all topics; or in most, unless one topic owns them."""
    frequent = [largest(column, _FREQUENT) for column in fit.inference.word_given_topic.T]
    words, topics = np.unique(np.concatenate(frequent), return_counts=True)
    # Not the fit's scores, by which a filler would seem owned by the one topic that shows it.
    scores = marked_down(fit.estimates.word_topic[words] * fit.inference.topic_shares)
    is_owned = scores.max(axis=1) >= _OWNING_PART * scores.sum(axis=1)
    most = np.maximum(2, len(frequent) * np.where(is_owned, 3 / 4, 1 / 2))
    return fit.corpus.vocabulary.words[words[topics > most]].tolist()


def _is_low(values: np.ndarray, topic: np.ndarray, least: float, of_the_usual: float) -> np.ndarray:
    """By topic id: whether its posts' mean is under `least`, or under that part of the median topic's."""
    posts = np.bincount(topic)
    mean = np.bincount(topic, values) / np.maximum(posts, 1)
    return (posts > 0) & (mean < max(least, of_the_usual * np.median(mean[posts > 0])))


def _holds_leading(fit: Fit, rows: np.ndarray, leading: list[np.ndarray]) -> np.ndarray:
    """Whether each of those posts holds any of the first ten words of its topic."""
    tokens, topics = fit.corpus.tokens.take(rows), len(leading)
    post = tokens.post_of_word()
    cells = _cells([each[:_WORDS_TO_HOLD] for each in leading])
    is_leading = np.isin(tokens.words.astype(np.int64) * topics + fit.post_topic[rows][post], cells)
    return np.bincount(post, is_leading, len(rows)) > 0


def _cells(leading: list[np.ndarray]) -> np.ndarray:
    """Their positions in a table of words by topics."""
    return np.concatenate([words * len(leading) + topic for topic, words in enumerate(leading)])


def _sample(fit: Fit) -> np.ndarray:
    """Fitted posts in order, as many of each topic."""
    rows = rows_where((fit.corpus.status == Status.FITTED.value) & fit.has_topic)
    topic, most = fit.post_topic[rows], min(_POSTS_OF_A_TOPIC, _POSTS_READ // fit.settings.topics)
    chance = (most / np.maximum(np.bincount(topic), 1)).astype(np.float32)
    return rows[np.random.default_rng(0).random(len(rows), np.float32) < chance[topic]]


def clauses(texts: pa.Array, vocabulary: Vocabulary) -> tuple[Tokens, list[str], np.ndarray]:
    """The runs of words that nothing but spaces parts, stop words included; those words; and each run's text."""
    split, tokenizer = pc.split_pattern_regex(texts, _BETWEEN_CLAUSES), vocabulary.tokenizer()
    return tokenizer.encode(split.flatten()), tokenizer.words, pc.list_parent_indices(split).to_numpy()


def _phrases(
    fit: Fit, tokens: Tokens, words: list[str], rows: np.ndarray, leading: list[np.ndarray]
) -> pd.DataFrame:
    """Each leading word's commonest phrase, if that holds enough of its uses. An author counts once.

    `tokens` and `words` are those of `clauses`, and `rows` has the post of each clause.
    """
    vocabulary, clause = fit.corpus.vocabulary, tokens.post_of_word()
    word, row = vocabulary.ids(words)[tokens.words], rows[clause]
    topic, author = fit.post_topic[row].astype(np.int64), fit.corpus.author_group[row]
    heads = np.flatnonzero(np.isin(word * len(leading) + topic, _cells(leading)))
    can_end = (word >= 0) & (word < vocabulary.size)

    def uses(head: np.ndarray, **more: Any) -> pd.DataFrame:
        return pd.DataFrame({"topic": topic[head], "word": word[head], "author": author[head], **more})

    runs, run = [], tokens.words.astype(np.int64)  # numbers the distinct runs of each length, by their start
    for length in range(2, _LONGEST_PHRASE + 1):
        run = pd.factorize(run[:-1] * len(words) + tokens.words[length - 1 :])[0]
        first, last = slice(len(run)), slice(length - 1, None)
        whole = (clause[first] == clause[last]) & can_end[first] & can_end[last] & (word[first] != word[last])
        for offset in range(length):
            start = heads[(heads >= offset) & (heads - offset < len(run))] - offset
            start = start[whole[start]]
            runs.append(uses(start + offset, length=length, run=run[start], start=start))
    key = ["topic", "word", "length", "run"]
    found = pd.concat(runs).drop_duplicates([*key, "author"]).groupby(key)["start"].agg(["size", "first"])
    found = found[found["size"] >= _AUTHORS_OF_A_PHRASE].reset_index()
    found = found.join(uses(heads).drop_duplicates().groupby(key[:2]).size().rename("all"), on=key[:2])
    found = found[found["size"] >= _PART_IN_A_PHRASE * found["all"]]
    found = found[found["size"] >= _NEARLY_ALWAYS * found.groupby(key[:2])["size"].transform("max")]
    found = found.sort_values(["length", "size"], ascending=False, kind="stable").drop_duplicates(key[:2])
    spans = zip(found["first"], found["first"] + found["length"], strict=True)
    return _phrase_table(
        found.assign(
            word=vocabulary.words[found["word"].to_numpy()],
            phrase=[" ".join(words[each] for each in tokens.words[start:end]) for start, end in spans],
            part=found["size"] / found["all"],
        )
    )


def _phrase_table(table: pd.DataFrame) -> pd.DataFrame:
    types = {"topic": "int64", "word": "str", "phrase": "str", "part": "float64"}
    return table[list(types)].astype(types).sort_values(["topic", "word"], ignore_index=True)
