"""Which topics to doubt, and why."""

import pandas as pd

from stbtm.evaluation.coherence import Coherence
from stbtm.evaluation.topics import ONE_ACCOUNT_SHARE, score_topics
from stbtm.model.selection import Selection

POSTS_SAMPLED = 250_000
# Rules of thumb. Concentration in one account is weak above its limit, the others below.
LIMITS = {"capped_npmi": 0.0, "exclusivity": 0.25, "largest_account": ONE_ACCOUNT_SHARE, "stability": 0.7}
WARNINGS = {
    "capped_npmi": "Its top words seldom share a post, so it may mix several subjects.",
    "exclusivity": "Other topics use its top words too, so it may overlap with them.",
    "largest_account": "One account wrote over a third of it.",
    "stability": "It changes with the seed, so another fit may not find it.",
}


def quick_scores(model: Selection) -> pd.DataFrame:
    """`score_topics`, with the coherence of a large corpus taken from a sample."""
    return score_topics(model, Coherence(model.fit.corpus, POSTS_SAMPLED))


def with_stability(model: Selection, scores: pd.DataFrame, stability: pd.DataFrame) -> pd.DataFrame:
    """A merged topic gets the mean of its parts."""
    shown = stability["stability"].groupby(model.shown_as(stability["topic"].to_numpy())).mean()
    return scores.assign(stability=scores["topic"].map(shown))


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
