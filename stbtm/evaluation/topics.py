"""How good a model's topics are, and which to doubt."""

from functools import partial

import numpy as np
import pandas as pd

from stbtm.cluster.connection import ClusterLike
from stbtm.cluster.executor import executor_for
from stbtm.corpus.repeats import Status
from stbtm.corpus.splits import assign_folds
from stbtm.evaluation.coherence import Coherence, diversity
from stbtm.evaluation.perplexity import frequency_likelihood, held_out_likelihood
from stbtm.evaluation.refit import as_stage, check_test, refit, refit_with, selected_corpus
from stbtm.model.cache import cached
from stbtm.model.fit import Fit
from stbtm.model.matching import match_topics
from stbtm.model.posts import Posts
from stbtm.model.selection import Selection
from stbtm.model.settings import check_whole
from stbtm.progress import ProgressCallback, ignore_progress

ONE_ACCOUNT_SHARE = 1 / 3
REFITS = 3
POSTS_SAMPLED = 250_000
_POSTS_TO_JUDGE = 1_000
# Rules of thumb. Concentration in one account is weak above its limit, the others below.
LIMITS = {"capped_npmi": 0.0, "exclusivity": 0.25, "largest_account": ONE_ACCOUNT_SHARE, "stability": 0.7}
WARNINGS = {
    "capped_npmi": "Its top words seldom share a post, so it may mix several subjects.",
    "exclusivity": "Other topics use its top words too, so it may overlap with them.",
    "largest_account": "One account wrote over a third of it.",
    "stability": "It changes from fit to fit, so another may not find it.",
}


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
    """Scores the topics on the posts that pass the model's filter. docs/reference/measures.md has the measures.

    Parameters
    ----------
    by_topic
        Give a row for each topic, and not one for the model.
    perplexity
        Add it to the model's row. It takes one more fit.
    split, folds, seed
        That fit leaves out one of `folds` parts, chosen by "post", "author" or "time".
    threads, cluster, progress
        As in `fit`.

    Returns
    -------
    `kind, topics, capped_npmi, npmi, diversity, one_account_topics`, and then `perplexity,
    perplexity_without_topics, vocabulary`. By topic, `topic, label, posts, capped_npmi, npmi, exclusivity,
    largest_account, words`.

    Example
    -------
    >>> from stbtm.evaluation import evaluate_topics
    >>> evaluate_topics(model, by_topic=True)
    """
    model.fit.require_posts()
    coherence = Coherence(model.fit.corpus, model.posts.rows)
    topics = _labelled(model, _measures(model, coherence))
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
        folds, seed, threads = check_test(folds, seed, threads)
        held = assign_folds(selected_corpus(model)[0], split, folds, seed) == folds - 1
        shared = model.fit.lean(), model.posts
        summary |= executor_for(cluster)(_perplexities, shared, [held], threads, progress)[0]
    return pd.DataFrame([summary])


def quick_scores(model: Selection) -> pd.DataFrame:
    """The measures that need no further fit, with the coherence of a large corpus taken from a sample.

    A small topic has no coherence where only a lack of posts may keep its words apart.
    """
    return _labelled(model, _sampled_measures(model))


@cached
def _sampled_measures(model: Selection) -> pd.DataFrame:
    rows = model.posts.rows
    if len(rows) > POSTS_SAMPLED:
        rows = np.sort(np.random.default_rng(0).choice(rows, POSTS_SAMPLED, replace=False))
    coherence = Coherence(model.fit.corpus, rows)
    measures = _measures(model, coherence)
    # Among few posts even a sound topic's words seldom meet, which drags its score far below chance.
    doubted = measures.index[(measures["capped_npmi"] < 0) & (measures["posts"] < _POSTS_TO_JUDGE)]
    words = list(model.shown_words.values())
    measures.loc[[row for row in doubted if coherence.npmi(words[row], lenient=True) >= 0], "capped_npmi"] = (
        np.nan
    )
    return measures


def _measures(model: Selection, coherence: Coherence) -> pd.DataFrame:
    return pd.DataFrame({"posts": model.topic_posts[model.topic_ids]}).assign(
        capped_npmi=[coherence.npmi(words) for words in model.shown_words.values()],
        exclusivity=[_exclusivity(model, topic) for topic in model.shown_words],
        largest_account=largest_account_shares(model),
    )


def _labelled(model: Selection, measures: pd.DataFrame) -> pd.DataFrame:
    return model.labelled().join(measures).assign(words=[*map(list, model.shown_words.values())])


def _exclusivity(model: Selection, topic: int) -> float:
    """The topic's part of a word's probabilities under all topics, as a mean over its shown words."""
    if not model.shown_words[topic]:
        return np.nan
    chances = model.estimates.word_topic[model.fit.corpus.vocabulary.ids(model.shown_words[topic])]
    return float(np.mean(chances[:, topic] / chances[:, np.unique(model.edits.into)].sum(axis=1)))


def largest_account_shares(model: Selection) -> np.ndarray:
    """For each topic, the share of its fitted posts that its busiest account wrote. NaN if it has none."""
    fitted = model.counted.where(model.counted.status == Status.FITTED)
    posts = pd.DataFrame({"topic": fitted.topic, "author": fitted.author_group})
    by_account = posts.value_counts().groupby(level="topic")
    return (by_account.max() / by_account.sum()).reindex(model.topic_ids).to_numpy(float)


def _perplexities(
    shared: tuple[Fit, Posts], held: np.ndarray, threads: int | None, progress: ProgressCallback
) -> dict[str, float]:
    fit, posts = shared
    trained = refit(fit, posts.where(~held), threads, progress)
    known = trained.corpus
    # A repeat of a post in training would be no test.
    tested = posts.where(held & (posts.status == Status.FITTED)).tokens()
    tested = tested.renumber(known.vocabulary.ids(fit.corpus.vocabulary.words.tolist()))
    fitted = known.tokens.take(np.flatnonzero(known.status == Status.FITTED))
    likelihood = held_out_likelihood(fit.settings.kind, trained.estimates, trained.run, known.sizes, tested)
    return {
        "perplexity": np.exp(-likelihood),
        "perplexity_without_topics": np.exp(-frequency_likelihood(fitted, known.sizes.words, tested)),
        "vocabulary": known.sizes.words,
    }


def topic_stability(
    model: Selection,
    *,
    refits: int = REFITS,
    threads: int | None = None,
    cluster: "ClusterLike | None" = None,
    progress: ProgressCallback = ignore_progress,
) -> pd.DataFrame:
    """Tells whether each topic comes back when only the seed changes.

    It tests the fit itself: all its posts, whatever the filter, and its topics before any edit.
    The posts keep their vectors, so it does not tell whether another encoder would find the topic.

    Parameters
    ----------
    refits
        How many more fits to make, with the next seeds.
    threads, cluster, progress
        As in `fit`.

    Returns
    -------
    `topic, stability`: the mean similarity, from 0 to 1, to the topic's matches in those fits.

    Example
    -------
    >>> from stbtm.evaluation import topic_stability
    >>> topic_stability(stbtm.fit(model.typical_posts(n=300)[["text"]], topics=3), refits=1)
    """
    refits = check_whole("refits", refits, 1)
    model.fit.require_posts()
    work, numbers = partial(_match_refit, refits), range(1, refits + 1)
    matches = executor_for(cluster)(work, model.fit.lean(), numbers, threads=threads, progress=progress)
    return pd.concat(matches).groupby("topic", as_index=False).agg(stability=("similarity", "mean"))


def _match_refit(
    refits: int, fit: Fit, number: int, threads: int | None, progress: ProgressCallback
) -> pd.DataFrame:
    again = refit_with(
        fit, threads, as_stage(progress, f"Fit {number} of {refits}"), seed=fit.settings.seed + number
    )
    return match_topics(Selection.of(fit), Selection.of(again))


def edited_stability(model: Selection, progress: ProgressCallback = ignore_progress) -> pd.DataFrame:
    """`topic_stability`, where a merged topic has the mean of its parts. An edit needs no new fits."""
    table = model.cache.get(topic_stability, lambda: topic_stability(model, progress=progress))
    return table.assign(topic=model.edits.into[table["topic"]]).groupby("topic", as_index=False).mean()


def likelihood_trace(model: Selection) -> pd.DataFrame:
    return pd.DataFrame(model.fit.run.trace, columns=["sweep", "log_likelihood"])


def weaknesses(scores: pd.DataFrame) -> pd.DataFrame:
    """A column for each measure that `scores` has: whether the topic is past its limit."""
    return pd.DataFrame(
        {
            measure: scores[measure] > limit if measure == "largest_account" else scores[measure] < limit
            for measure, limit in LIMITS.items()
            if measure in scores
        }
    )


def warnings_of(scores: pd.DataFrame) -> pd.Series:
    """Plain sentences for each topic; empty for a sound one."""
    weak = weaknesses(scores)
    texts = [" ".join(WARNINGS[measure] for measure in weak.columns[row]) for row in weak.to_numpy()]
    return pd.Series(texts, scores.index).mask(scores["posts"] == 0, "It has no posts.")
