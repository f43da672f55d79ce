"""The figures of the places."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from stbtm.charts.colors import topic_color
from stbtm.charts.drawing import Drawing, Legend, Map, Source, figure
from stbtm.charts.maps import MOST_PLACES, without_paint
from stbtm.charts.wording import counted, period_name, posts_by, topic_name
from stbtm.errors import InputError, advice
from stbtm.model.settings import check_choice, check_whole
from stbtm.places import charts, profile, tables
from stbtm.places.scales import Scale, count_scale, lift_scale, share_scale
from stbtm.places.tables import STANDS_OUT

# By level: one such place, and several. None stands for the model's own places.
NOUNS = {
    None: ("place", "places"),
    "city": ("city", "cities"),
    "state": ("state", "states"),
    "country": ("country", "countries"),
}
ESTIMATES = {
    "voices": "Shares are of a place's authors, and drawn toward the overall share where they are few.",
    "posts": "Shares are of a place's posts, and drawn toward the overall share where they are few.",
    "theta": "Shares are the model's estimate (θ), from the posts whose topic it puts down to the place.",
}
_BAR_TEXTS = "Beside a bar: the share, and how many times the overall share that is."
TIES_TITLE = "Is a topic tied to authors, places or dates?"
TIES = (
    "The model puts each post's topic down to who wrote it, to where, or to when. “2.0×” under Place means that it "
    "chose the place twice as often for this topic as for all topics. Colored cells are above 1×."
)
_USE_RANKING = advice("Use place_ranking.", command="Draw place_ranking instead.", page="")


class Steps(NamedTuple):
    """The steps of time of a topic's spread."""

    table: pd.DataFrame  # `time_steps`, with the `places` that the topic reaches
    names: list[str]
    chosen: int


@figure
def leading_places(
    source: Source,
    estimate: str | None = None,
    level: str | None = None,
    place: str | None = None,
    places: list[str] | None = None,
) -> Drawing:
    """A map of the topic that stands out in each place.

    Parameters
    ----------
    estimate
        As in `Model.place_topics`. By default "voices", or "posts" for a shared copy.
    level
        "city", "state" or "country", in place of the model's own places.
    place
        The id of a place to mark.
    places
        The ids of places to zoom in on.

    Example
    -------
    >>> model.plot.leading_places()
    """
    estimate = _estimate(source, estimate)
    rows = source.ask(tables.leading_places, estimate, level=level)
    painted = charts.painted_by_topic(rows, source.labels, np.sqrt(rows["lift"].clip(1, 3) - 1))
    note = (
        f"A topic stands out at {STANDS_OUT:g} times its overall share or more; stronger colors stand out more. "
        f"Numbers are the topics'. {ESTIMATES[estimate]} {_size(rows, level)}"
    )
    title = f"The topic that stands out in each {NOUNS[level][0]}"
    return _mapped(painted, charts.topic_legend(rows, source.labels), title, note, place, places)


@figure
def topic_places(
    source: Source,
    topic: int,
    measure: str = "share",
    estimate: str | None = None,
    level: str | None = None,
    place: str | None = None,
    places: list[str] | None = None,
) -> Drawing:
    """A map of one topic's share of each place.

    Parameters
    ----------
    topic
        A topic's id, or a theme's name.
    measure
        "share", or "lift" for the share over the overall share.
    estimate, level, place, places
        As in `plot.leading_places`.

    Example
    -------
    >>> model.plot.topic_places(0, "lift")
    """
    estimate = _estimate(source, estimate)
    rows = source.ask(tables.topic_places, topic, estimate, level=level)
    scale = _scale(source, rows, topic, measure)
    painted = charts.painted_by_scale(rows, source.labels, scale, measure)
    title = f"Where {_quoted(source, topic)} is written about"
    return _mapped(painted, scale, title, f"{ESTIMATES[estimate]} {_size(rows, level)}", place, places)


@figure
def topic_spread(
    source: Source,
    topic: int,
    step: int | None = None,
    level: str | None = None,
    place: str | None = None,
    places: list[str] | None = None,
) -> Drawing:
    """A map of how many authors write on a topic in each place, at one time.

    Parameters
    ----------
    topic
        A topic's id, or a theme's name.
    step
        A `step` of `Model.topic_spread`. By default the one in which the topic reaches the most places.
    level, place, places
        As in `plot.leading_places`.

    Example
    -------
    >>> model.plot.topic_spread(0)
    """
    painted, scale, when = _at_step(source, topic, step, level)
    reached = counted_places(int((painted["topic_posts"] > 0).sum()), level)
    note = f"{counted(painted['topic_posts'].sum(), 'post')} on it at that time, from {reached} of {len(painted):,}."
    title = f"Where {_quoted(source, topic)} is written about: {when}"
    return _mapped(painted, scale, title, note, place, places)


@figure
def topic_reach(source: Source, topic: int, step: int | None = None, level: str | None = None) -> Drawing:
    """How many places a topic reaches as time goes by.

    Parameters
    ----------
    topic, step, level
        As in `plot.topic_spread`. That step is drawn darker.

    Example
    -------
    >>> model.plot.topic_reach(0)
    """
    table, names, step = spread_steps(source, topic, step, level)
    posts = source.ask(tables.topic_spread, topic, level=level)["posts"].sum()
    several = NOUNS[level][1]
    return Drawing(
        charts.reach_chart(table, names, step, topic_color(topic)),
        table[["time", "last_time", "places"]],
        f"How many {several} {_quoted(source, topic)} reaches",
        f"From {counted(posts, 'post')} on it with a place and a time. The darker bar is {names[step]}.",
        f"Time ({source.info['timezone']})",
        f"{several.capitalize()} with a post on it",
    )


@figure
def place_ranking(
    source: Source,
    topic: int | None = None,
    measure: str = "share",
    estimate: str | None = None,
    level: str | None = None,
    step: int | None = None,
    top: int = 18,
) -> Drawing:
    """The places that lead on a topic, as bars. It needs no coordinates.

    Parameters
    ----------
    topic
        A topic's id, or a theme's name. Without one: the busiest places, with their leading topics.
    measure
        "share", "lift", or "spread" for the authors on the topic in one step of time.
    estimate, level, step
        As in `plot.leading_places` and `plot.topic_spread`.
    top
        How many places to draw.

    Example
    -------
    >>> model.plot.place_ranking(0, "lift", top=10)
    """
    check_choice("measure", measure, ("share", "lift", "spread"))
    estimate, top = _estimate(source, estimate), check_whole("top", top, 1)
    if topic is None:
        rows, column = source.ask(tables.leading_places, estimate, level=level), "all_posts"
        title, x_title = f"The busiest {NOUNS[level][1]}, with their leading topics", "Posts"
        note = f"A topic stands out at {STANDS_OUT:g} times its overall share or more."
    elif measure == "spread":
        rows, _, when = _at_step(source, topic, step, level)
        column, note = f"topic_{_counted_noun(source)}s", ""
        title = f"Where most is written on {_quoted(source, topic)}: {when}"
        x_title = f"{_counted_noun(source).capitalize()}s on the topic"
    else:
        rows, column = source.ask(tables.topic_places, topic, estimate, level=level), measure
        most = "has the largest share" if measure == "share" else "most exceeds its overall share"
        title, note = f"Where {_quoted(source, topic)} {most}", f"{_BAR_TEXTS} {ESTIMATES[estimate]}"
        x_title = "Estimated share of the place (%)" if measure == "share" else "Times the overall share"
    ranked = without_paint(charts.ranked_places(rows, column, top))
    chart = charts.place_ranking(ranked, column, source.labels, topic)
    return Drawing(chart, ranked, title, f"{note} {_size(rows, level)}".strip(), x_title)


@figure
def place_profile(
    source: Source, place: str, estimate: str | None = None, level: str | None = None, top: int = 7
) -> Drawing:
    """The largest topics of one place.

    Parameters
    ----------
    place
        A place's id.
    estimate, level
        As in `plot.leading_places`.
    top
        How many topics to draw.

    Example
    -------
    >>> model.plot.place_profile(model.leading_places()["place"][0])
    """
    estimate = _estimate(source, estimate)
    table = source.ask(profile.place_profile, place, estimate, level=level).query("topic_posts > 0")
    table, (name, size) = table.head(check_whole("top", top, 1)), _about(source, place, level)
    return Drawing(
        charts.place_topic_chart(table, source.labels),
        table,
        f"What is written about in {name}",
        f"{_BAR_TEXTS} {ESTIMATES[estimate]} {size}",
        "Estimated share of the place (%)",
    )


@figure
def place_words(source: Source, place: str, n: int = 7, level: str | None = None) -> Drawing:
    """The words that more of a place's authors use than elsewhere.

    Parameters
    ----------
    place, n, level
        As in `Model.place_words`.

    Example
    -------
    >>> model.plot.place_words(model.leading_places()["place"][0])
    """
    table, (name, size) = source.ask(profile.place_words, place, n, level=level), _about(source, place, level)
    note = (
        f"“2.0×” means that twice as many authors use the word here as its use in all places suggests. {size}"
    )
    title = f"The words that set {name} apart"
    return Drawing(charts.place_word_chart(table), table, title, note, "Authors who use the word")


@figure
def place_behaviors(source: Source, place: str, level: str | None = None) -> Drawing:
    """How a place's posts divide among the behaviors.

    Parameters
    ----------
    place, level
        As in `Model.place_behaviors`.

    Example
    -------
    >>> model.plot.place_behaviors(model.leading_places()["place"][0])
    """
    table, (name, size) = (
        source.ask(profile.place_behaviors, place, level=level),
        _about(source, place, level),
    )
    x_title = "Share of the place's posts with a topic (%)"
    return Drawing(charts.place_behavior_chart(table), table, f"How people post in {name}", size, x_title)


@figure
def topic_drivers(source: Source) -> Drawing:
    """Whether each topic is tied to authors, places or dates. It describes the whole fit, whatever the filter.

    Example
    -------
    >>> model.plot.topic_drivers()
    """
    table = source.ask(tables.topic_drivers).dropna()
    table = table.sort_values("places" if "places" in table else "people", ascending=False)
    posts = counted(source.info["all_posts"], "post")
    note = f"{TIES} It describes the whole fit of {posts}, whatever the filter."
    return Drawing(charts.driver_chart(table, source.labels), table, TIES_TITLE, note)


def spread_steps(source: Source, topic: int, step: int | None, level: str | None) -> Steps:
    """Without a `step`, the one in which the topic reaches the most places is chosen."""
    steps, unit = source.ask(tables.time_steps), source.info["period"]
    if steps.empty:
        raise InputError("These posts have no times, so a topic cannot be followed over time.")
    names = [
        " to ".join(dict.fromkeys(period_name(time, unit) for time in (row.time, row.last_time)))
        for row in steps.itertuples()
    ]
    reach = np.bincount(source.ask(tables.topic_spread, topic, level=level)["step"], minlength=len(steps))
    step = int(reach.argmax()) if step is None else check_whole("step", step, 0, len(steps) - 1)
    return Steps(steps.assign(places=reach), names, step)


def counted_places(number: int, level: str | None) -> str:
    return f"{number:,} {NOUNS[level][number != 1]}"


def _estimate(source: Source, estimate: str | None) -> str:
    return estimate or ("posts" if source.is_shared else "voices")


def _counted_noun(source: Source) -> str:
    return "post" if source.is_shared else "author"


def _quoted(source: Source, topic: int) -> str:
    label = source.labels[topic]
    return f"“{label}”" if source.theme else f"topic “{topic_name(topic, label)}”"


def _size(rows: pd.DataFrame, level: str | None) -> str:
    return f"{counted(rows['posts'].sum(), 'counted post')} from {counted_places(len(rows), level)}."


def _about(source: Source, place: str, level: str | None) -> tuple[str, str]:
    """Its name, and its size as a sentence."""
    sizes = source.ask(tables.place_sizes, level=level)
    if (rows := sizes[sizes["place"] == place]).empty:
        raise InputError("None of the chosen posts with a topic is from that place.")
    here = rows.iloc[0]
    return here["name"], f"From {posts_by(here['posts'], here['authors'])}."


def _scale(source: Source, rows: pd.DataFrame, topic: int, measure: str) -> Scale:
    check_choice("measure", measure, ("share", "lift"))
    if measure == "lift":
        return lift_scale(topic_color(topic), source.dark)
    overall = (rows["share"] / rows["lift"]).max()
    return share_scale(topic_color(topic), source.dark, overall, rows["share"].max())


def _at_step(
    source: Source, topic: int, step: int | None, level: str | None
) -> tuple[pd.DataFrame, Scale, str]:
    """Every place, painted; the scale, which all steps share; and the step's name."""
    _, names, step = spread_steps(source, topic, step, level)
    spread, noun = source.ask(tables.topic_spread, topic, level=level), _counted_noun(source)
    scale = count_scale(
        topic_color(topic), source.dark, int(spread[f"{noun}s"].to_numpy().max(initial=0)), noun
    )
    places = source.ask(tables.place_sizes, level=level)
    return charts.painted_by_step(places, spread[spread["step"] == step], scale, noun), scale, names[step]


def _mapped(
    painted: pd.DataFrame, legend: Legend, title: str, note: str, place: str | None, places: list[str] | None
) -> Drawing:
    if not (located := int(painted["lat"].count())):
        raise InputError(f"No place of these posts has coordinates, so there is no map. {_USE_RANKING}")
    if located > MOST_PLACES:
        note += f" The busiest {MOST_PLACES:,} are drawn."
    if located < len(painted):
        note += f" Not drawn, for lack of coordinates: {len(painted) - located:,}."
    focus = painted[painted["place"].isin([places] if isinstance(places, str) else places or [])]
    chart = Map(painted, legend, {"weights": painted["posts"], "focus": focus, "marked": place})
    return Drawing(chart, without_paint(painted), title, note)
