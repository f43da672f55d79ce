"""How many topics? Every count is fitted several times, so that a difference can be told from chance."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stbtm.cluster.connection import ClusterLike
from stbtm.cluster.executor import executor_for
from stbtm.corpus.corpus import Corpus
from stbtm.corpus.repeats import Status
from stbtm.corpus.splits import assign_folds
from stbtm.corpus.tokens import Tokens
from stbtm.errors import InputError
from stbtm.evaluation.coherence import Coherence, diversity
from stbtm.evaluation.perplexity import frequency_likelihood, held_out_likelihood, word_frequencies
from stbtm.evaluation.refit import as_stage, check_test, selected_corpus, with_meaning_of
from stbtm.meaning.embedding import with_known_vectors
from stbtm.model.fitting import fit_corpus
from stbtm.model.post_store import PostStore
from stbtm.model.selection import Selection
from stbtm.model.settings import MOST_TOPICS, Settings, check_whole
from stbtm.progress import Progress, ProgressCallback, ignore_progress

COUNTS = (5, 10, 15, 20, 30, 40, 60)
ENOUGH_GAIN = 0.98
POSTS_A_TOPIC = 50  # on average; with fewer, a topic's ten words rest on a few posts each
_SMALL_COUNTS, _FEWEST_COUNTS = (2, 3, 4), 3
_FEWEST_ROUNDS, _MOST_ROUNDS, _POSTS_IN_ALL_ROUNDS = 3, 10, 60_000
_CONFIDENCE = 0.95


class Round(NamedTuple):
    """A split and a seed, which all counts share."""

    training: Corpus
    posts: PostStore
    tested: Tokens
    settings: Settings


def choose_topics(model: Selection, counts: Iterable[int] | None = None, **options: Any) -> pd.DataFrame:
    """Fits several counts of topics to the posts that pass the model's filter, and gives a range that suits them.

    Parameters
    ----------
    counts
        At least two. By default those of 5, 10, 15, 20, 30, 40 and 60 that the posts can bear.
    rounds
        How often each count is fitted. By default from 10 times for few posts to 3 for many.
    split, folds, seed
        Each round has its own seed, and leaves out one of `folds` (10) parts, chosen by "post", "author" or "time".
    threads, cluster, progress
        As in `fit`.

    Returns
    -------
    `topics, perplexity, gain, capped_npmi, diversity, recommended, in_range, margin, enough_posts`, a row for each
    count. Those `in_range` cannot be told from the best, and the fewest of them is `recommended`.

    Example
    -------
    >>> from stbtm.evaluation import choose_topics
    >>> choose_topics(stbtm.fit(model.typical_posts(n=300)[["text"]], topics=3), counts=[2, 4], rounds=3)
    """
    counts = None if counts is None else check_counts(counts)
    corpus, store = selected_corpus(model)
    if model.filters:
        progress = options.get("progress", ignore_progress)
        corpus = with_meaning_of(model.fit, model.posts, corpus, store, None, progress)
    return compare_counts(corpus, store, model.settings, counts, **options)


def compare_counts(
    corpus: Corpus,
    posts: PostStore,
    settings: Settings,
    counts: Iterable[int] | None = None,
    *,
    rounds: int | None = None,
    split: str = "post",
    folds: int = 10,
    seed: int = 0,
    threads: int | None = None,
    cluster: "ClusterLike | None" = None,
    progress: ProgressCallback = ignore_progress,
) -> pd.DataFrame:
    """A row for each count, with one `recommended`. docs/methods.md has the rule."""
    folds, seed, threads = check_test(folds, seed, threads)
    fitted = fitted_posts(corpus)
    counts = usual_counts(fitted) if counts is None else check_counts(counts)
    require_posts_for(counts, fitted)
    rounds = usual_rounds(fitted) if rounds is None else check_whole("rounds", rounds, 2)
    if settings.kind != "stbtm":
        corpus = replace(corpus, vectors=None)

    fold, prepared = assign_folds(corpus, split, folds, seed), []
    for number in range(rounds):
        progress(Progress("Choosing the posts to test on", number, rounds))
        # By time only the latest posts are a fair test, so those rounds differ in their seeds alone.
        held = fold == folds - 1 - (0 if split == "time" else number % folds)
        tested = corpus.tokens.take(np.flatnonzero((corpus.status == Status.FITTED) & held))
        seeded = replace(settings, seed=seed * rounds + number)
        prepared.append(Round(without_posts(corpus, held, threads), posts, tested, seeded))

    tasks = list(product(range(rounds), counts))
    tried = executor_for(cluster)(try_count, prepared, tasks, threads=threads, progress=progress)
    likelihoods, gains = np.reshape([each[:2] for each in tried], (rounds, -1, 2)).transpose(2, 0, 1)
    coherence = Coherence(corpus)
    reading = [(pd.Series(map(coherence.npmi, words)).mean(), diversity(words)) for *_, words in tried]
    npmi, distinct = np.reshape(reading, (rounds, -1, 2)).mean(axis=0).T
    table = pd.DataFrame({"topics": counts, "perplexity": np.exp(-likelihoods.mean(axis=0))})
    verdict = judge(gains, np.array(counts) <= most_topics(fitted))
    return table.assign(gain=verdict.pop("gain"), capped_npmi=npmi, diversity=distinct).join(verdict)


def without_posts(corpus: Corpus, held: np.ndarray, threads: int | None) -> Corpus:
    """To the sampler, a held-out post is one without words. Nor has it any part in the vectors."""
    training = replace(corpus, status=np.where(held, np.int8(Status.NO_WORDS), corpus.status))
    if corpus.vectors is None:
        return training
    return with_known_vectors(training, corpus.vectors, np.where(held, -1, np.arange(corpus.posts)), threads)


def try_count(
    rounds: list[Round], task: tuple[int, int], threads: int | None, progress: ProgressCallback
) -> tuple[float, float, list[list[str]]]:
    """The held-out log-likelihood of a word, the topics' gain in it, and their shown words."""
    number, topics = task
    training, posts, tested, settings = rounds[number]
    report = as_stage(progress, f"Round {number + 1} of {len(rounds)}, {topics} topics")
    fit = fit_corpus(training, posts, replace(settings, topics=topics), threads, report)
    likelihood = partial(held_out_likelihood, settings.kind, fit.estimates, fit.run, training.sizes, tested)
    # Each topic brings its own prior, so more topics guess rare words better even where they mean nothing.
    # For the gain, all counts therefore get the same frequencies.
    fitted, words = (
        training.tokens.take(np.flatnonzero(training.status == Status.FITTED)),
        training.sizes.words,
    )
    gain = likelihood(word_frequencies(fitted, words)) - frequency_likelihood(fitted, words, tested)
    return likelihood(), gain, list(Selection.of(fit).shown_words.values())


def judge(gains: np.ndarray, enough_posts: np.ndarray) -> pd.DataFrame:
    """`gains` is rounds by counts: the held-out log-likelihood beyond that of having no topics.

    A count is out of the range once it falls short of the best by more than chance would explain.
    """
    from scipy.stats import t  # slow to import

    rounds, mean = len(gains), gains.mean(axis=0)
    # Some posts are harder for every count. What is left when that is taken out is the noise of a comparison.
    noise = gains - mean - gains.mean(axis=1, keepdims=True) + mean.mean()
    freedom = (rounds - 1) * (len(mean) - 1)
    margin = t.ppf((1 + _CONFIDENCE) / 2, freedom) * np.sqrt(2 * np.square(noise).sum() / freedom / rounds)
    best = mean[enough_posts].max()
    helps = best > margin  # if not, the words tell nothing of which count is better
    close = np.flatnonzero(enough_posts & (~helps | (mean >= ENOUGH_GAIN * best - margin)))
    position = np.arange(len(mean))
    return pd.DataFrame(
        {
            "gain": mean / best if helps else 0.0,
            "recommended": position == close[0],
            "in_range": (position >= close[0]) & (position <= close[-1]),
            "margin": margin / best if helps else np.nan,
            "enough_posts": enough_posts,
        }
    )


def fitted_posts(corpus: Corpus) -> int:
    return int(np.count_nonzero(corpus.status == Status.FITTED.value))


def most_topics(fitted: int) -> int:
    return max(2, fitted // POSTS_A_TOPIC)


def usual_counts(fitted: int) -> list[int]:
    """Those of `COUNTS` that so many fitted posts can bear, and smaller ones where that leaves few."""
    counts = [count for count in COUNTS if count <= most_topics(fitted)]
    if len(counts) >= _FEWEST_COUNTS:
        return counts
    return [count for count in (*_SMALL_COUNTS, *counts) if count <= max(most_topics(fitted), 3)]


def usual_rounds(fitted: int) -> int:
    """Few posts make for noisy tests, and for quick fits."""
    return int(np.clip(_POSTS_IN_ALL_ROUNDS // max(fitted, 1), _FEWEST_ROUNDS, _MOST_ROUNDS))


def require_posts_for(counts: list[int], fitted: int) -> None:
    if counts[0] > most_topics(fitted):
        raise InputError(
            f"{fitted:,} different posts bear at most {most_topics(fitted)} topics, at {POSTS_A_TOPIC} posts a "
            "topic. Try smaller counts, or add posts."
        )


def parse_counts(text: str) -> list[int]:
    """Counts typed with commas or spaces between them."""
    try:
        counts = [int(part) for part in text.replace(",", " ").split()]
    except ValueError:
        raise InputError(f"The counts cannot be {text!r}. Write whole numbers, as 10,20,40.") from None
    return check_counts(counts)


def check_counts(counts: Iterable[int]) -> list[int]:
    checked = sorted({check_whole("A count of topics", count, 2, MOST_TOPICS) for count in counts})
    if len(checked) < 2:
        raise InputError("There is nothing to compare. Give at least two different counts of topics.")
    return checked


def advice(table: pd.DataFrame) -> str:
    """The range in words, with what limits it."""
    borne, suited = table.loc[table["enough_posts"], "topics"], table.loc[table["in_range"], "topics"]
    low, high = suited.min(), suited.max()
    if table["gain"].max() <= 0:
        text = (
            "No count predicts the words of unseen posts clearly better than having no topics, so the counts "
            f"cannot be told apart. Choose {low if low == high else f'from {low} to {high}'} and judge by "
            "reading the posts, or add posts."
        )
    elif low == high:
        text = f"Use about {low} topics."
        if len(borne) > 1:
            text += " The other counts clearly predict unseen posts less well."
        if low == table["topics"].max():
            text += " It is the largest count tried, so more may predict better still. Fewer give broader subjects."
        elif low == table["topics"].min():
            text += " It is the smallest count tried, so fewer may do."
    else:
        text = (
            f"Use {low} to {high} topics. These counts cannot be told apart on unseen posts, so start with "
            f"{low}, and take more if you want finer subjects."
        )
        if high == table["topics"].max():
            text += " No larger count was tried."
    if len(borne) < len(table):
        too_many = table.loc[~table["enough_posts"], "topics"].min()
        text += (
            f" There are too few posts for {too_many} topics or more: a topic needs about {POSTS_A_TOPIC}."
        )
    return text
