"""How many topics? A fit for each count, all on one split."""

from collections.abc import Iterable
from dataclasses import replace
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
from stbtm.evaluation.perplexity import frequency_likelihood, held_out_likelihood
from stbtm.evaluation.refit import as_stage, check_test, selected_corpus
from stbtm.model.fitting import fit_corpus
from stbtm.model.post_store import PostStore
from stbtm.model.selection import Selection
from stbtm.model.settings import MOST_TOPICS, Settings, check_whole
from stbtm.progress import ProgressCallback, ignore_progress

COUNTS = (5, 10, 15, 20, 30, 40, 60)
ENOUGH_GAIN = 0.98


class Trial(NamedTuple):
    """All that the fit of one count needs."""

    training: Corpus
    posts: PostStore
    tested: Tokens
    settings: Settings


def choose_topics(model: Selection, counts: Iterable[int] = COUNTS, **options: Any) -> pd.DataFrame:
    """Fits several counts of topics to the posts that pass the model's filter, and recommends one.

    Parameters
    ----------
    counts
        At least two.
    split, folds, seed
        Each fit leaves out the same one of `folds` (10) parts, chosen by "post", "author" or "time".
    threads, cluster, progress
        As in `fit`.

    Returns
    -------
    `topics, perplexity, gain, capped_npmi, diversity, recommended`, a row for each count.

    Example
    -------
    >>> from stbtm.evaluation import choose_topics
    >>> choose_topics(stbtm.fit(model.typical_posts(n=300)[["text"]], topics=3), counts=[2, 4])
    """
    return compare_counts(*selected_corpus(model), model.settings, counts, **options)


def compare_counts(
    corpus: Corpus,
    posts: PostStore,
    settings: Settings,
    counts: Iterable[int] = COUNTS,
    *,
    split: str = "post",
    folds: int = 10,
    seed: int = 0,
    threads: int | None = None,
    cluster: "ClusterLike | None" = None,
    progress: ProgressCallback = ignore_progress,
) -> pd.DataFrame:
    """A row for each count, with one `recommended`. docs/choosing-topics.md has the columns and the rule."""
    counts = check_counts(counts)
    folds, seed, threads = check_test(folds, seed, threads)
    held = assign_folds(corpus, split, folds, seed) == folds - 1
    fitted = corpus.status == Status.FITTED
    tested = corpus.tokens.take(np.flatnonzero(fitted & held))
    baseline = frequency_likelihood(
        corpus.tokens.take(np.flatnonzero(fitted & ~held)), corpus.sizes.words, tested
    )
    # To the sampler, a held-out post is one without words.
    training = replace(corpus, status=np.where(held, np.int8(Status.NO_WORDS), corpus.status))
    trial = Trial(training, posts, tested, replace(settings, seed=seed))

    tried = executor_for(cluster)(try_count, trial, counts, threads=threads, progress=progress)
    likelihoods, words = zip(*tried, strict=True)

    coherence = Coherence(corpus)
    gain = share_of_best_gain(np.array(likelihoods), baseline)
    return pd.DataFrame(
        {
            "topics": counts,
            "perplexity": np.exp(-np.array(likelihoods)),
            "gain": gain,
            "capped_npmi": [pd.Series(map(coherence.npmi, topics)).mean() for topics in words],
            "diversity": [diversity(topics) for topics in words],
            "recommended": np.arange(len(counts)) == np.argmax(gain >= ENOUGH_GAIN),
        }
    )


def try_count(
    trial: Trial, topics: int, threads: int | None, progress: ProgressCallback
) -> tuple[float, list[list[str]]]:
    """The held-out log-likelihood of a word, and each topic's shown words. No count depends on another."""
    settings, report = replace(trial.settings, topics=topics), as_stage(progress, f"Fitting {topics} topics")
    fit = fit_corpus(trial.training, trial.posts, settings, threads, report)
    likelihood = held_out_likelihood(settings.kind, fit.estimates, fit.run, fit.corpus.sizes, trial.tested)
    return likelihood, list(Selection.of(fit).shown_words.values())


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


def share_of_best_gain(likelihoods: np.ndarray, baseline: float) -> np.ndarray:
    """0 predicts as well as no topics, and 1 as the best count. All 0 where no count beats having none."""
    gains = likelihoods - baseline
    return gains / gains.max() if gains.max() > 0 else np.zeros(len(gains))


def advice(table: pd.DataFrame) -> str:
    """The recommendation in words, with what limits it."""
    counts, count = table["topics"], table.loc[table["recommended"], "topics"].item()
    if table["gain"].max() <= 0:
        return (
            f"No count predicts unseen posts better than having no topics. Use {count} at most, or add posts."
        )
    text = (
        f"Use about {count} topics: the fewest that reach {ENOUGH_GAIN:.0%} of the best gain on unseen posts."
    )
    if count == counts.max():
        return f"{text} It is the largest count tried, so more may predict better still."
    if count == counts.min():
        return f"{text} It is the smallest count tried, so fewer may do."
    return text
