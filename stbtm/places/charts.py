"""What is said where: the tables that the map draws, and the bars beside it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import ArrayLike
from pandas.api.extensions import ExtensionArray

from stbtm.charts.colors import CLEAR, NEUTRAL, behavior_color, topic_color
from stbtm.charts.drawing import Legend
from stbtm.charts.layout import (
    blank_figure,
    name_tick,
    row_targets,
    share_bars,
    topic_rows,
    topic_tick,
    wrap,
)
from stbtm.charts.lines import wall_clock
from stbtm.charts.maps import HATCHED
from stbtm.charts.wording import counted, percent, posts_by, topic_name
from stbtm.places.scales import BLANK, FAINTEST, Scale
from stbtm.places.tables import DRIVERS, STANDS_OUT

MOST_COLORS = 6  # that the eye can tell apart on a map
_TIED = "63, 144, 218"  # one hue for all topics, so that the tints can be compared
_DRIVER_HEADS = dict(zip(DRIVERS, ("Author", "Place", "Date"), strict=True))


def colored_topics(rows: pd.DataFrame) -> list[int]:
    """The few topics of `leading_places()` that matter: they draw the most authors beyond their overall share."""
    leads = rows[rows["lift"] >= STANDS_OUT]
    size = leads.get("authors", leads["posts"]).fillna(leads["posts"])  # a shared copy knows no authors
    excess = size * leads["share"] * (1 - 1 / leads["lift"])
    return excess.groupby(leads["topic"]).sum().nlargest(MOST_COLORS).index.tolist()


def painted_by_topic(rows: pd.DataFrame, labels: Mapping[int, str], strength: pd.Series) -> pd.DataFrame:
    """One row a place, in its topic's colour if it is among `colored_topics`, more solid with more `strength`."""
    stands_out = rows["lift"] >= STANDS_OUT
    colors = rows["topic"].map({topic: topic_color(topic) for topic in colored_topics(rows)})
    opacity = _opacity(strength).where(colors.notna(), HATCHED[1])
    return rows.assign(
        color=colors.where(stands_out & colors.notna(), NEUTRAL),
        opacity=opacity.where(stands_out, FAINTEST),
        mark=rows["topic"].astype(str).where(stands_out & colors.notna(), ""),
        tooltip=_share_tooltips(rows, labels).where(stands_out, _headings(rows) + "No topic stands out"),
    )


def topic_legend(rows: pd.DataFrame, labels: Mapping[int, str]) -> Legend:
    """For `painted_by_topic`."""
    topics, stands_out = colored_topics(rows), rows["lift"] >= STANDS_OUT
    paints = {topic_name(topic, labels[topic]): (topic_color(topic), 1.0) for topic in topics}
    if others := rows.loc[stands_out, "topic"].nunique() - len(topics):
        paints[counted(others, "other topic")] = HATCHED
    if not stands_out.all():
        paints["none"] = (NEUTRAL, FAINTEST)
    return Legend("Topic that stands out", list(paints), list(paints.values()))


def painted_by_scale(
    rows: pd.DataFrame, labels: Mapping[int, str], scale: Scale, column: str
) -> pd.DataFrame:
    """`topic_places()`, coloured by `share` or `lift`. A place with no post on the topic stays blank."""
    painted, has_post = scale.paint(rows, column), rows["topic_posts"] > 0
    painted.loc[~has_post, ["color", "opacity"]] = BLANK
    return painted.assign(
        tooltip=_share_tooltips(rows, labels).where(has_post, _headings(rows) + "No post on the topic")
    )


def painted_by_step(places: pd.DataFrame, step: pd.DataFrame, scale: Scale, noun: str) -> pd.DataFrame:
    """All `places`, so that the view holds still, coloured by the authors or posts in a step of `topic_spread()`."""
    counts = (
        step.groupby("place")[["posts", "authors"]].sum(min_count=1).reindex(places["place"], fill_value=0)
    )
    shown = counts[f"{noun}s"].to_numpy(int)
    rows = places.drop(columns=["topic", "share", "lift"], errors="ignore").assign(
        **{"topic_posts": counts["posts"].to_numpy(), f"topic_{noun}s": shown},
        essential=shown > 0,
        tooltip=_headings(places)
        + _each(shown, lambda number: f"{counted(number, noun)} on the topic at this time"),
    )
    return scale.paint(rows, f"topic_{noun}s")


def _each(values: ArrayLike, write: Callable[[Any], str]) -> ExtensionArray:
    """Text for each value. Many places share a value, which is then written once."""
    distinct, position = np.unique(values, return_inverse=True)
    return pd.array([write(value) for value in distinct.tolist()], "str").take(position)


def _headings(rows: pd.DataFrame) -> pd.Series:
    posts = _each(rows["all_posts"], lambda number: f"\n{counted(number, 'post')}")
    topical = pd.Series(_each(rows["posts"], ", {:,} counted".format), rows.index)
    authors = _each(rows["authors"], lambda n: "\n" if pd.isna(n) else f", by {counted(int(n), 'author')}\n")
    return rows["name"] + posts + topical.where(rows["posts"] < rows["all_posts"], "") + authors


def _share_tooltips(rows: pd.DataFrame, labels: Mapping[int, str]) -> pd.Series:
    return (
        _headings(rows)
        + _each(rows["topic"], lambda topic: topic_name(topic, labels[topic]) + "\n")
        + _each(rows["topic_posts"], lambda number: f"{counted(number, 'post')} on it; estimated share ")
        + _each(rows["share"].round(4), percent)
        + _each(rows["lift"].round(1), ", {} times the overall share".format)
    )


def _share_text(row: Any) -> str:
    return f"{percent(row.share)} · {row.lift:.1f}×"


def _with_hover(figure: go.Figure, texts: Iterable[str]) -> go.Figure:
    return figure.update_traces(hovertext=[wrap(text, 44) for text in texts], hoverinfo="text")


def _posts_on_it(rows: pd.DataFrame) -> list[str]:
    return [f"{counted(posts, 'post')} on the topic" for posts in rows["topic_posts"]]


def _opacity(strength: pd.Series) -> pd.Series:
    return (0.2 + 0.8 * strength / strength.max()).fillna(0.5)


def place_topic_chart(largest: pd.DataFrame, labels: Mapping[int, str]) -> go.Figure:
    """Rows of `place_profile()`. A click gives [topic]."""
    ticks = [topic_tick(topic, labels[topic]) for topic in largest["topic"]]
    texts, colors = map(_share_text, largest.itertuples()), list(map(topic_color, largest["topic"]))
    figure = share_bars(ticks, largest["share"], texts, colors, ids=largest["topic"])
    return _with_hover(figure, _posts_on_it(largest))


def named_bars(
    names: Sequence[str],
    values: pd.Series,
    texts: Sequence[str],
    colors: str | Sequence[str],
    ids: Sequence[str],
) -> go.Figure:
    """Bars whose names and texts are plain text. A click gives [id]."""
    return share_bars([name_tick(name, 32) for name in names], values, texts, colors, ids=ids)


def place_word_chart(words: pd.DataFrame) -> go.Figure:
    """`place_words()`. A click gives [word]."""
    names = words["word"].tolist()
    texts = [f"{counted(row.authors, 'author')} · {row.lift:.1f}×" for row in words.itertuples()]
    return named_bars(names, words["authors"], texts, NEUTRAL, names)


def place_behavior_chart(behaviors: pd.DataFrame) -> go.Figure:
    """`place_behaviors()`. A click gives [behavior]."""
    names = behaviors["behavior"].tolist()
    texts = [f"{percent(row.share)} (overall {percent(row.overall)})" for row in behaviors.itertuples()]
    return named_bars(names, behaviors["share"], texts, [behavior_color(name) for name in names], names)


def ranked_places(rows: pd.DataFrame, column: str, n: int) -> pd.DataFrame:
    """The first n of the rows that have a post on their topic."""
    return rows[rows["topic_posts"] > 0].nlargest(n, column)


def place_ranking(rows: pd.DataFrame, column: str, labels: Mapping[int, str], topic: int | None) -> go.Figure:
    """`ranked_places()`, with bars of their `column`. Without a `topic`, each has its own. A click gives [place]."""

    places, ids, listed = rows["name"].tolist(), rows["place"].tolist(), list(rows.itertuples())
    if topic is not None:
        texts = [
            _share_text(row)
            if column in ("share", "lift")
            else posts_by(row.topic_posts, getattr(row, "topic_authors", np.nan))
            for row in listed
        ]
        return _with_hover(
            named_bars(places, rows[column], texts, topic_color(topic), ids), _posts_on_it(rows)
        )
    leads = [row.topic if row.lift >= STANDS_OUT else None for row in listed]
    names = ["no topic stands out" if lead is None else topic_name(lead, labels[lead]) for lead in leads]
    ticks = [
        f"<b>{name_tick(place, 32)}</b><br>{name_tick(name, 32)}"
        for place, name in zip(places, names, strict=True)
    ]
    colors = [NEUTRAL if lead is None else topic_color(lead) for lead in leads]
    return share_bars(
        ticks, rows[column], [counted(posts, "post") for posts in rows[column]], colors, ids=ids
    )


def reach_chart(table: pd.DataFrame, names: Sequence[str], chosen: int, color: str) -> go.Figure:
    """The `places` that a topic reaches in the step that starts at each `time`. A click gives [step]."""
    steps, reach, times = range(len(table)), table["places"].to_numpy(), wall_clock(table["time"])
    figure = blank_figure(220)
    figure.add_bar(
        x=times,
        y=reach,
        marker={"color": color, "opacity": [1 if step == chosen else 0.4 for step in steps]},
        hoverinfo="skip",
    )
    figure.add_bar(  # unseen and of full height, so that a low bar is as easy to click as a high one
        x=times,
        y=[reach.max()] * len(steps),
        marker_color=CLEAR,
        customdata=[[step] for step in steps],
        hovertext=[f"{name}: {counted(places, 'place')}" for name, places in zip(names, reach, strict=True)],
        hoverinfo="text",
    )
    figure.update_xaxes(automargin=True).update_yaxes(automargin=True, tickformat=",d", nticks=4)
    return figure.update_layout(barmode="overlay", bargap=0.05)


def driver_chart(table: pd.DataFrame, labels: Mapping[int, str]) -> go.Figure:
    """`topic_drivers()` as a table, whose cells above 1× are tinted. A click gives [topic]."""
    ids, drivers = table["topic"].tolist(), [driver for driver in DRIVERS if driver in table]
    figure, rows, width = topic_rows(ids, labels, header=28), list(range(len(ids))), 1 / len(drivers)
    for column, driver in enumerate(drivers):
        middle, tints = (column + 0.5) * width, 0.6 * (table[driver] - 1).clip(0, 1) ** 0.7
        figure.add_bar(
            x=[0.96 * width] * len(ids),
            y=rows,
            base=middle - 0.48 * width,
            orientation="h",
            width=0.88,
            marker_color=[f"rgba({_TIED}, {tint:.2f})" for tint in tints],
            hoverinfo="skip",
        )
        texts = [f"{ratio:.1f}×" for ratio in table[driver]]
        figure.add_scatter(
            x=[middle] * len(ids), y=rows, mode="text", text=texts, textfont_size=12, hoverinfo="skip"
        )
        figure.add_annotation(
            x=middle, y=1, yref="paper", yanchor="bottom", text=_DRIVER_HEADS[driver], showarrow=False
        )
    hover = [
        ", ".join(f"{_DRIVER_HEADS[driver]} {row[driver]:.2f}×" for driver in drivers)
        for row in table.to_dict("records")
    ]
    return figure.add_trace(row_targets(ids, hover)).update_xaxes(visible=False, range=[0, 1])
