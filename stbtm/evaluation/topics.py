"""How good a model's topics are."""

import numpy as np
import pandas as pd

from stbtm.cluster.connection import ClusterLike
from stbtm.cluster.executor import executor_for
from stbtm.corpus.repeats import Status
from stbtm.corpus.splits import assign_folds
from stbtm.evaluation.coherence import Coherence, diversity
from stbtm.evaluation.perplexity import frequency_likelihood, held_out_likelihood
from stbtm.evaluation.refit import refit
from stbtm.model.selection import Selection
from stbtm.model.settings import check_whole
from stbtm.progress import ProgressCallback, ignore_progress
from stbtm.topics.tables import topic_table

ONE_ACCOUNT_SHARE = 1 / 3


def evaluate_topics(
    model: Selection,
    *,
    by_topic: bool = False,
    perplexity: bool = True,
    split: str = "post",
    folds: int = 10,
    seed: int = 0,
    threads: int | None = None,
    cluster: "ClusterLike | None" = None,
    progress: ProgressCallback = ignore_progress,
) -> pd.DataFrame:
    """One row for the model, or with `by_topic` one for each topic. docs/topic-quality.md has the measures.

    Perplexity belongs to the model's row. It fits the model again without one of `folds` parts of its posts.
    """
    model.fit.require_posts()
    coherence = Coherence(model.fit.corpus)
    topics = score_topics(model, coherence)
    topics.insert(4, "npmi", [coherence.npmi(words, capped=False) for words in topics["words"]])
    if by_topic:
        return topics
    summary = {
        "kind": model.settings.kind,
        "topics": len(topics),
        "capped_npmi": topics["capped_npmi"].mean(),
        "npmi": topics["npmi"].mean(),
        "diversity": diversity(topics["words"].tolist()),
        "one_account_topics": int((topics["largest_account"] > ONE_ACCOUNT_SHARE).sum()),
    }
    if perplexity:
        folds, seed = check_whole("folds", folds, 2), check_whole("seed", seed, 0)
        threads = None if threads is None else check_whole("threads", threads, 1)
        held = assign_folds(model.fit.corpus, split, folds, seed) == folds - 1
        summary |= executor_for(cluster)(
            _perplexities, model.fit.lean(), [held], threads=threads, progress=progress
        )[0]
    return pd.DataFrame([summary])


def score_topics(model: Selection, coherence: Coherence) -> pd.DataFrame:
    """The measures of each topic that need no further fit."""
    topics = topic_table(model)
    return topics[["topic", "label", "posts"]].assign(
        capped_npmi=[coherence.npmi(words) for words in topics["words"]],
        exclusivity=[_exclusivity(model, topic) for topic in topics["topic"]],
        largest_account=largest_account_shares(model),
        words=topics["words"],
    )


def _exclusivity(model: Selection, topic: int) -> float:
    """The topic's part of a word's probabilities under all topics, as a mean over its shown words."""
    if not model.shown_words[topic]:
        return np.nan
    chances = model.estimates.word_topic[model.fit.corpus.vocabulary.ids(model.shown_words[topic])]
    return float(np.mean(chances[:, topic] / chances[:, np.unique(model.edits.into)].sum(axis=1)))


def largest_account_shares(model: Selection) -> np.ndarray:
    """For each topic, the share of its fitted posts that its busiest account wrote. NaN if it has none."""
    fitted = model.fit.corpus.status == Status.FITTED
    posts = pd.DataFrame({"topic": model.post_topic[fitted], "voice": model.fit.corpus.author_group[fitted]})
    by_account = posts.value_counts().groupby(level="topic")
    return (by_account.max() / by_account.sum()).reindex(model.topic_ids).to_numpy(float)


def _perplexities(
    model: Selection, held: np.ndarray, threads: int | None, progress: ProgressCallback
) -> dict[str, float]:
    trained = refit(model, ~held, locator=False, threads=threads, progress=progress)
    whole, known = model.fit.corpus, trained.corpus
    # A repeat of a post in training would be no test.
    tested = whole.tokens.take(np.flatnonzero(held & (whole.status == Status.FITTED)))
    tested = tested.renumber(known.vocabulary.ids(whole.vocabulary.words.tolist()))
    fitted = known.tokens.take(np.flatnonzero(known.status == Status.FITTED))
    likelihood = held_out_likelihood(model.settings.kind, trained.estimates, trained.run, known.sizes, tested)
    return {
        "perplexity": np.exp(-likelihood),
        "perplexity_without_topics": np.exp(-frequency_likelihood(fitted, known.sizes.words, tested)),
        "vocabulary": known.sizes.words,
    }
