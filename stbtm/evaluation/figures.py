"""The figures of a model's quality. Those of a test fit the model again, and so take a while."""

import pandas as pd

from stbtm.charts.drawing import Drawing, Source, figure
from stbtm.charts.wording import counted
from stbtm.errors import InputError, advice
from stbtm.evaluation import charts, choosing
from stbtm.evaluation.followees import followee_results
from stbtm.evaluation.locations import evaluate_locations
from stbtm.evaluation.topics import (
    POSTS_SAMPLED,
    edited_stability,
    likelihood_trace,
    quick_scores,
    warnings_of,
    weaknesses,
)
from stbtm.model.settings import check_choice
from stbtm.roles import Role, with_roles

TYPED = "ours_text"  # the method that gets no more than a typed text does
SUBSETS = {"no_check_ins": "Without check-ins", "all": "All posts", "check_ins": "Only check-ins"}
USERS = {"all": "All users", "behavior_driven": "Who follow by behavior", "few_followees": "Who follow few"}
CURVES = {"all": "all", "behavior_driven": "behavior-driven"}  # as the table `cdr` names those users
# Each measure's heading, meaning and format.
COUNT_MEASURES = {
    "gain": (
        "Prediction",
        "how well it predicts new posts; 0% is no better than without topics, 100% the best tried.",
        ".0%",
    ),
    "capped_npmi": ("Coherence", "how often a topic's top words share a post; higher reads better.", ".2f"),
    "diversity": (
        "Diversity",
        "the share of top words that are distinct; it falls as topics overlap.",
        ".0%",
    ),
}
_HELD_OUT = {"author": "of unseen authors", "post": "drawn at random", "time": "from the latest fifth"}
_MRR = "Mean reciprocal rank (1: always first; 0.5: always second)"
_TRY_ALL = advice('Try subset="all".', command='Try the subset "all".', page="Choose “All posts”.")


@figure
def topic_quality(source: Source, stability: bool = False) -> Drawing:
    """Each topic's measures of quality, the weak topics first.

    Parameters
    ----------
    stability
        Whether to add `Model.topic_stability`, which takes more fits.

    Example
    -------
    >>> model.plot.topic_quality()
    """
    scores = scores_with_warnings(source, stability)
    posts = source.info["posts"]
    sampled = f", coherence from a sample of {POSTS_SAMPLED:,}" if posts > POSTS_SAMPLED else ""
    note = (
        "Coherence: how often the top words share a post; 0 is chance, and it is blank where posts are too few. "
        "Exclusivity: how far they belong to this topic alone. "
        "One account: the busiest author's share of the topic's fitted posts. "
        + "Stability: how closely other fits find it again, from 0 to 1. " * stability
        + f"⚠ marks a weak value. From {counted(posts, 'post')}{sampled}."
    )
    chart = charts.measures_chart(scores, weaknesses(scores), source.labels)
    return Drawing(chart, scores, "How sound each topic is", note)


@figure
def convergence(source: Source) -> Drawing:
    """The log-likelihood at each sweep of the fit. It levels off once the fit has settled.

    Example
    -------
    >>> model.plot.convergence()
    """
    trace, info = source.ask(likelihood_trace), source.info
    note = (
        f"It {'settled' if info['converged'] else 'is not known to have settled'} within "
        f"{counted(info['sweeps'], 'sweep')}. It describes the whole fit of {counted(info['all_posts'], 'post')}."
    )
    return Drawing(
        charts.trace_chart(trace), trace, "How the fit settled", note, "Sweep", "Log-likelihood per word"
    )


@figure
def choose_topics(source: Source, counts: list[int] | None = None, measure: str = "gain") -> Drawing:
    """What more topics buy. Each count is fitted several times.

    Parameters
    ----------
    counts
        As in `Model.choose_topics`.
    measure
        "gain", "capped_npmi" for coherence, or "diversity".

    Example
    -------
    >>> model.plot.choose_topics([4, 8])
    """
    check_choice("measure", measure, COUNT_MEASURES)
    heading, meaning, style = COUNT_MEASURES[measure]
    table = source.ask(choosing.choose_topics, counts)
    note = (
        f"{heading}: {meaning} The diamond is the recommended count, and the counts in the shaded range suit "
        f"these {counted(source.info['fitted_posts'], 'fitted post')}."
    )
    return Drawing(
        charts.count_chart(table, measure, style),
        table[["topics", measure, "recommended", "in_range"]],
        f"{heading} for each count of topics",
        note,
        "Topics",
        f"{heading} ({'%' if '%' in style else 'NPMI'})",
    )


@figure
def location_methods(
    source: Source, split: str = "author", subset: str = "no_check_ins", priors: bool = False
) -> Drawing:
    """How well each method locates held-out posts. It runs `Model.evaluate_locations`.

    Parameters
    ----------
    split, priors
        As in `Model.evaluate_locations`.
    subset
        Which held-out posts count: "no_check_ins", "check_ins" or "all".

    Example
    -------
    >>> model.plot.location_methods()
    """
    table, note = _location_test(source, "methods", split, subset, priors)
    title = "How high each method ranks a post's true place"
    note += f" Methods: {'; '.join(charts.full_names(table['method'], charts.METHOD_NAMES))}."
    return Drawing(charts.method_chart(table), table, title, note, _MRR)


@figure
def location_calibration(
    source: Source, split: str = "author", subset: str = "no_check_ins", priors: bool = False
) -> Drawing:
    """Whether the top place for a text is right as often as the model says. It runs `Model.evaluate_locations`.

    Parameters
    ----------
    split, subset, priors
        As in `plot.location_methods`.

    Example
    -------
    >>> model.plot.location_calibration()
    """
    table, note = _location_test(source, "calibration", split, subset, priors)
    table = table[table["method"] == TYPED]
    return Drawing(
        charts.calibration_chart(table),
        table,
        "How often the top place is right, against what the model says",
        f"On the dotted line it is right as often as it says. A larger dot holds more posts. {note}",
        "Stated probability (%)",
        "Right (% of posts)",
    )


@figure
def followee_methods(source: Source, among: str = "all") -> Drawing:
    """How well each method finds followees that were hidden from it. It runs `Model.evaluate_followees`.

    Parameters
    ----------
    among
        Which users count: "all", "behavior_driven" or "few_followees".

    Example
    -------
    >>> model.plot.followee_methods()
    """
    table, note = _followee_test(source, among)
    title = "How high each method ranks a hidden followee"
    return Drawing(charts.followee_chart(table), table, title, note, _MRR)


@figure
def followee_ranks(source: Source, among: str = "all") -> Drawing:
    """The share of users whose hidden followees rank at least so well (CDR). It runs `Model.evaluate_followees`.

    Parameters
    ----------
    among
        Which users count: "all" or "behavior_driven".

    Example
    -------
    >>> model.plot.followee_ranks()
    """
    check_choice("among", among, CURVES)
    _, note = _followee_test(source, among)
    curves = source.ask(followee_results)[0]["cdr"]
    table = curves[curves["users"] == CURVES[among]]
    title, x_title = (
        "How many users' hidden followees rank at least so well",
        "Mean rank of the hidden followee",
    )
    return Drawing(charts.cdr_chart(table), table, title, note, x_title, "Users (%)")


def scores_with_warnings(source: Source, stability: bool) -> pd.DataFrame:
    """The topics with a warning come first."""
    scores = source.ask(quick_scores)
    if stability:
        scores = scores.merge(source.ask(edited_stability), how="left", on="topic")
    scores = with_roles(scores.assign(warning=warnings_of(scores)), warning=Role.PLAIN)
    return scores.sort_values("warning", key=lambda warning: warning == "", kind="stable")


def of_subset(table: pd.DataFrame, subset: str) -> pd.DataFrame:
    return table[table["subset"] == subset].drop(columns="subset")


def followee_table(tables: dict[str, pd.DataFrame], among: str) -> pd.DataFrame:
    return tables["methods" if among == "all" else among]


def _location_test(
    source: Source, name: str, split: str, subset: str, priors: bool
) -> tuple[pd.DataFrame, str]:
    """One of its tables, and a sentence on the posts tested."""
    check_choice("subset", subset, SUBSETS)
    scores = source.ask(evaluate_locations, split=split, priors=priors)
    if (methods := of_subset(scores.methods, subset)).empty:
        raise InputError(f"None of the tested posts is of this sort. {_TRY_ALL}")
    posts = counted(int(methods.set_index("method").at[TYPED, "posts"]), "held-out post")
    places = counted(scores.folds["places"].iloc[0], "place")
    note = f"{SUBSETS[subset]}: {posts} {_HELD_OUT[split]}, each with {places} to choose among."
    return of_subset(getattr(scores, name), subset), note


def _followee_test(source: Source, among: str) -> tuple[pd.DataFrame, str]:
    check_choice("among", among, USERS)
    tables, neighbours = source.ask(followee_results)
    if (table := followee_table(tables, among)).empty:
        raise InputError("No tested user is in this group.")
    users = counted(int(table.set_index("method").at["best", "users"]), "user")
    return table, (
        f"{USERS[among]}: {users}, each with a followee hidden among up to 1,000 other authors. "
        f"The methods of Qiu et al. use K = {neighbours}. "
        f"Methods: {'; '.join(charts.full_names(table['method'], charts.FOLLOWEE_NAMES))}."
    )
