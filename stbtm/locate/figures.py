"""The figures of where a text was written."""

import pandas as pd

from stbtm.charts.drawing import Drawing, Map, Source, figure
from stbtm.charts.wording import counted, shorten
from stbtm.errors import CallError, InputError, advice
from stbtm.locate.charts import (
    COVERED_COLOR,
    LIKELY_COLOR,
    OUTSIDE_COLOR,
    answer_legend,
    painted_answer,
    ranked_place_chart,
)
from stbtm.locate.reasons import covered_area, knows_author
from stbtm.locate.tables import answer_by_level, as_queries, locate, places_outside
from stbtm.model.selection import Selection

PLACES_SHOWN = 6
_NO_FINDING = "Nothing in the text points to a place."
_USE_BARS = advice("Use likely_places.", command="Draw likely_places instead.", page="")


@figure
def likely_places(
    source: Source,
    text: str,
    user: str | None = None,
    behavior: str | None = None,
    time: str | None = None,
    top: int = PLACES_SHOWN,
    method: str = "best",
) -> Drawing:
    """The likeliest places for one text, as bars.

    Parameters
    ----------
    text, user, behavior, time, top, method
        As in `Model.locate`.

    Example
    -------
    >>> model.plot.likely_places("stuck on the subway again")
    """
    title = _title(source, text)
    table = source.ask(locate_text, text, user, behavior, time, top, method)
    note = _covered(source)
    if method != "best":
        color, note = COVERED_COLOR, f"By equation 40 of Qu et al., from the topics alone. {note}"
    elif is_finding(source, text, user, behavior, time):
        color = LIKELY_COLOR
    else:
        color, note = COVERED_COLOR, f"{_NO_FINDING} These are little more than the busiest places. {note}"
    return Drawing(ranked_place_chart(table, color), table, title, note, "Probability (%)")


@figure
def locate_map(
    source: Source,
    text: str,
    user: str | None = None,
    behavior: str | None = None,
    time: str | None = None,
    place: str | None = None,
    whole_area: bool = False,
) -> Drawing:
    """A map of the likeliest places for one text.

    Parameters
    ----------
    text, user, behavior, time
        As in `Model.locate`.
    place
        The id of the place where it was written, if that is known.
    whole_area
        Whether to show all of the model's area, and not only the answer's.

    Example
    -------
    >>> model.plot.locate_map("stuck on the subway again")
    """
    title, question = _title(source, text), (text, user, behavior, time)
    ranked = source.ask(locate_text, *question, PLACES_SHOWN, "best")
    if not source.has_coordinates:
        raise InputError(f"These places have no coordinates, so there is no map. {_USE_BARS}")
    if not is_finding(source, *question):
        ranked = ranked[:0]
    area, true_place = source.ask(covered_area), source.ask(_place, place)
    likely = ranked[ranked["probability"] >= ranked["probability"].max() / 10].dropna(subset=["lat"])
    labels = likely[["lat", "lon"]].assign(text=likely["rank"].astype(str))
    if len(ranked) and len(within := source.ask(answer_by_level, *question).within):
        ranked = pd.concat([ranked, within]).drop_duplicates("place")
        # Far places with a trace of a chance would shrink the region to a dot.
        before = within["probability"].cumsum().shift(fill_value=0)
        likely = pd.concat([ranked[:1], within[before < 0.9 * within["probability"].sum()]])
    painted = painted_answer(area, ranked, true_place)
    framed = [likely, true_place] if len(likely) and not whole_area else []
    if len(outside := source.ask(places_outside, text).dropna()):
        tooltip = outside["name"] + ": outside the model's area"
        outside = outside.assign(place=tooltip, color=OUTSIDE_COLOR, opacity=1.0, tooltip=tooltip)
        painted = pd.concat([outside, painted], ignore_index=True)
        labels = pd.concat([labels, outside[["lat", "lon"]].assign(text=outside["name"])])
        framed = [*(framed or [area]), outside]
    options = {
        "focus": pd.concat(framed)[["lat", "lon"]].dropna() if framed else None,
        "labels": labels,
        "marked": place,
        "weights": painted["posts"].fillna(
            painted["posts"].max()
        ),  # a quiet place in the answer stays visible
    }
    note = "Numbers are ranks, and stronger colors are likelier." if len(ranked) else _NO_FINDING
    table = ranked[["rank", "place", "name", "lat", "lon", "probability"]]
    return Drawing(Map(painted, answer_legend(painted), options), table, title, f"{note} {_covered(source)}")


def locate_text(
    model: Selection,
    text: str,
    user: str | None,
    behavior: str | None,
    time: str | None,
    top: int,
    method: str,
) -> pd.DataFrame:
    return locate(model, as_queries(model, text, user, behavior, time), top, method)


def is_finding(source: Source, text: str, user: str | None, behavior: str | None, time: str | None) -> bool:
    """Whether the text or its author says more than how busy each place is."""
    supported = source.ask(answer_by_level, text, user, behavior, time).supported
    return bool(supported["informative"].iloc[0]) or (user is not None and source.ask(knows_author, user))


def _title(source: Source, text: str) -> str:
    if not isinstance(text, str):
        raise CallError("A figure shows where one text was written. For several, use Model.locate.")
    return f"Where “{shorten(source.ask(_on_one_line, text), 280)}” was likely written"


def _on_one_line(model: Selection, text: str) -> str:
    """An analysis, so that the text passes the privacy policy."""
    return " ".join(text.split())


def _place(model: Selection, place: str | None) -> pd.DataFrame:
    table = model.fit.corpus.places.table
    if (rows := table.loc[table["place"] == place, ["place", "name", "lat", "lon"]]).empty and place:
        raise InputError(f"The model has no place {place!r}.")
    return rows


def _covered(source: Source) -> str:
    places, posts = source.ask(_sizes)
    return (
        f"The model can name only its {counted(places, 'place')}. It was fitted to {counted(posts, 'post')}."
    )


def _sizes(model: Selection) -> tuple[int, int]:
    return len(model.fit.corpus.places.table), model.fit.corpus.posts
