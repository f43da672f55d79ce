"""The words that rose in each period, and the posts that hold them. Topics play no part in this."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import xlogy

from stbtm.bursts.activity import author_periods, coverage
from stbtm.bursts.baseline import HISTORY, LEAST_AUTHORS, Baseline, predict_words
from stbtm.corpus.corpus import Corpus
from stbtm.corpus.grouping import words_of_groups
from stbtm.corpus.periods import Periods
from stbtm.corpus.repeats import WORDS_OF_A_TEXT, text_signatures
from stbtm.corpus.tokens import sum_rows
from stbtm.model.posts import Posts

WORDS_AT_ONCE = 2_000_000
_LEAST_LIFT = 2  # in a large collection, even a slight rise is significant
_LEAST_WORD_SCORE = 10
_CYCLES = {"hour": (24, 7 * 24), "day": (7,)}
_NEARBY_CYCLES = np.array([-3, -2, -1, 1, 2, 3])
_SHARE_WITH_A_FIXED_WORD = 0.7
_FIXED_PART_OF_A_TEMPLATE = 0.5
_FIXED_PART_OF_A_HEADLINE = 0.75  # too short to be a template: say three words and a slot


class RisingWords(NamedTuple):
    words: pd.DataFrame  # period, word, score, in_template, by_returning
    matches: pd.DataFrame  # rise (a row of `words`), post, author_group, original, wording


def find_rising_words(corpus: Corpus, periods: Periods, posts: Posts, original: np.ndarray) -> RisingWords:
    """Among these posts. Only those that `original` marks, among all input posts, make a word rise."""
    originals = posts.where(posts.of(original))
    active, vocabulary = author_periods(originals, periods), len(corpus.vocabulary.words)
    blocks = words_of_groups(
        corpus.tokens, vocabulary, originals.spread(active.of_post, -1), len(active.period)
    )
    uses = sparse.vstack([*blocks], "csr")
    uses.data = uses.data.astype(np.float32)  # astype on the table would sort it
    baseline = predict_words(uses, active, coverage(corpus, periods) == "whole")
    del uses  # the largest table of the search
    words = _rising_words(baseline, _CYCLES.get(periods.unit, ()))
    words = words[~_names_its_month(corpus, periods, words)].reset_index(drop=True)
    matches = posts_with_words(corpus, periods, posts.spread(), words)
    post = matches["post"].to_numpy()
    texts = corpus.tokens.take(post).distinct()
    matches = matches.assign(
        author_group=corpus.author_group[post], original=original[post], wording=text_signatures(texts)
    )
    words["in_template"] = _in_templates(corpus, matches[matches["original"]], len(words))
    words["by_returning"] = baseline.by_returning[words["period"]]
    return RisingWords(words, matches)


def g_statistic(observed: np.ndarray, expected: np.ndarray, evidence: np.ndarray) -> np.ndarray:
    """G for a count against a prediction from `evidence` times as much text; 0 unless the count is higher."""
    past = expected * evidence
    common = np.maximum((observed + past) / (1 + evidence), 1e-9)
    score = 2 * (xlogy(observed, observed / common) + xlogy(past, expected / common))
    return np.where(observed > expected, score, 0)


def _rising_words(baseline: Baseline, cycles: tuple[int, ...]) -> pd.DataFrame:
    cells = baseline.observed.tocoo()
    tested = cells.data >= LEAST_AUTHORS
    period, word, observed = cells.row[tested], cells.col[tested], cells.data[tested].astype(float)
    # The more words are tested, the higher the best of them scores by chance.
    least_score = max(_LEAST_WORD_SCORE, 2 * np.log(max(len(word), 1)))
    words = pd.DataFrame({"period": period, "word": word, "observed": observed})
    words["expected"] = _at(baseline.expected, period, word)

    def still_rising(words: pd.DataFrame) -> pd.DataFrame:
        observed, expected = words["observed"].to_numpy(), words["expected"].to_numpy()
        score = g_statistic(observed, expected, baseline.evidence[words["period"]])
        return words.assign(score=score)[(score >= least_score) & (observed >= _LEAST_LIFT * expected)]

    def beyond_season(words: pd.DataFrame) -> pd.DataFrame:
        words = still_rising(words)
        seasonal = [np.zeros(len(words)), *(_seasonal_excess(baseline, words, cycle) for cycle in cycles)]
        return still_rising(words.assign(expected=words["expected"] + np.max(seasonal, axis=0)))

    # An event's first day would otherwise pass for normal, and hide its second day and the next event.
    rose = beyond_season(words)
    again = words[words["word"].isin(rose["word"])]
    again = again.assign(expected=again["expected"] * _ordinary_part(baseline, again, rose))
    return beyond_season(again)[["period", "word", "score"]].reset_index(drop=True)


def _names_its_month(corpus: Corpus, periods: Periods, words: pd.DataFrame) -> np.ndarray:
    """The word "April" rises in April and just before, which is no event. A march in June is one."""
    starts, written = (
        periods.starts[words["period"]].tz_localize(None),
        corpus.vocabulary.words[words["word"]],
    )
    months = [(starts + pd.DateOffset(months=ahead)).month_name().str.lower() for ahead in (0, 1)]
    return np.any([name == written for month in months for name in (month, month.str[:3])], axis=0)


def _ordinary_part(baseline: Baseline, words: pd.DataFrame, rose: pd.DataFrame) -> np.ndarray:
    """The share of each word's recent uses that is left without the surplus of the periods in which it rose."""
    cells = rose["period"].to_numpy(), rose["word"].to_numpy()
    surplus = _at(baseline.everyone, *cells) * (1 - rose["expected"] / rose["observed"]).to_numpy()
    before = (words["period"].to_numpy()[:, None] - np.arange(1, HISTORY + 1)).ravel()
    word = words["word"].to_numpy().repeat(HISTORY)

    def recent(table: sparse.csr_array) -> np.ndarray:
        return (_at(table, before.clip(0), word) * (before >= 0)).reshape(-1, HISTORY).sum(axis=1)

    extra = recent(sparse.csr_array((surplus, cells), shape=baseline.everyone.shape))
    return 1 - extra / np.maximum(recent(baseline.everyone), 1)


def _seasonal_excess(baseline: Baseline, words: pd.DataFrame, cycle: int) -> np.ndarray:
    """The authors by which a word usually exceeds its prediction at this point of the cycle, say on Sundays."""
    period, count = words["period"].to_numpy(), len(baseline.exposure)
    others = period[:, None] + cycle * _NEARBY_CYCLES
    inside = (others >= 0) & (others < count)
    others = others.clip(0, count - 1)
    cells = others.ravel(), words["word"].to_numpy().repeat(len(_NEARBY_CYCLES))
    excess = (_at(baseline.observed, *cells) - _at(baseline.expected, *cells)).reshape(others.shape)
    exposure = baseline.exposure[others]
    # Never scaled down: users who join the collection thin a weekly word's rate, but take none of its authors.
    scale = np.maximum(
        baseline.exposure[period, None] / np.where(inside & (exposure > 0), exposure, np.nan), 1
    )
    return pd.DataFrame(excess * scale).median(axis=1).fillna(0).to_numpy()


def _at(table: sparse.csr_array, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """Entries of a table, a row at a time: scipy would search or sort each long row."""
    values, dense = np.zeros(len(rows)), np.zeros(table.shape[1])
    for row, asked in pd.Series(rows).groupby(rows).indices.items():
        span = slice(table.indptr[row], table.indptr[row + 1])
        dense[table.indices[span]] = table.data[span]
        values[asked] = dense[columns[asked]]
        dense[table.indices[span]] = 0
    return values


def posts_with_words(
    corpus: Corpus, periods: Periods, counted: np.ndarray, words: pd.DataFrame
) -> pd.DataFrame:
    """`rise, post`: the counted posts that hold the `word` of a row of `words`, in its `period`."""
    tokens, vocabulary = corpus.tokens, len(corpus.vocabulary.words)
    ever_rose = np.zeros(vocabulary, bool)
    ever_rose[words["word"]] = True
    keys = pd.Index(words["period"].astype(np.int64) * vocabulary + words["word"])
    blocks = []
    for start in range(0, max(len(tokens.words), 1), WORDS_AT_ONCE):
        at = start + np.flatnonzero(ever_rose[tokens.words[start : start + WORDS_AT_ONCE]])
        post = np.searchsorted(tokens.offsets, at, "right") - 1
        period = periods.of_post[post].astype(np.int64)
        rise = keys.get_indexer(period * vocabulary + tokens.words[at])
        kept = (rise >= 0) & counted[post]
        blocks.append(pd.DataFrame({"rise": rise[kept], "post": post[kept].astype(np.int32)}))
    return pd.concat(blocks).drop_duplicates(ignore_index=True)


def _in_templates(corpus: Corpus, matches: pd.DataFrame, rises: int) -> np.ndarray:
    """Which words rose inside one text with slots, too varied for its posts to have been marked as copies."""
    rise = matches["rise"].to_numpy()
    texts = corpus.tokens.take(matches["post"].to_numpy()).distinct()
    with_word = sum_rows(texts.counts(len(corpus.vocabulary.words)), rise, rises).tocoo()
    fixed = with_word.data >= _SHARE_WITH_A_FIXED_WORD * np.bincount(rise, minlength=rises)[with_word.row]
    fixed_words = np.bincount(with_word.row, fixed, rises)
    fixed_uses = np.bincount(with_word.row, with_word.data * fixed, rises)
    all_uses = np.bincount(with_word.row, with_word.data, rises)
    least_part = np.where(
        fixed_words >= WORDS_OF_A_TEXT, _FIXED_PART_OF_A_TEMPLATE, _FIXED_PART_OF_A_HEADLINE
    )
    return (fixed_words > 1) & (fixed_uses >= least_part * all_uses)
