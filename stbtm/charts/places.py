"""What is said where: the tables that the map draws, and the bars beside it."""

from collections.abc import Mapping

import pandas as pd
import plotly.graph_objects as go

from stbtm.charts.colors import topic_color
from stbtm.charts.escaping import plotly_text
from stbtm.charts.layout import share_bars, topic_tick
from stbtm.charts.wording import counted, percent, shorten, topic_name

LOCATE_COLOR = "#e76300"


def leading_topics(place_topics: pd.DataFrame) -> pd.DataFrame:
    """Each place's row for the topic that most exceeds its overall share, busiest place first.

    The largest share would paint nearly every place with the largest topic.
    """
    excess = (place_topics["share"] - place_topics["share"] / place_topics["lift"]).fillna(0)
    leading = place_topics.assign(excess=excess).loc[excess.groupby(place_topics["place"]).idxmax()]
    return leading.sort_values("posts", ascending=False, kind="stable")


def painted_by_topic(rows: pd.DataFrame, labels: Mapping[int, str], strength: pd.Series) -> pd.DataFrame:
    """One row a place, in its topic's colour, more solid where `strength` is higher."""
    return rows.assign(
        color=rows["topic"].map({topic: topic_color(topic) for topic in labels}),
        opacity=_opacity(strength),
        tooltip=[
            f"{row.name} ({counted(row.posts, 'post')})\n{topic_name(row.topic, labels[row.topic])}\n"
            f"{percent(row.share)} of posts here, {row.lift:.1f} times the overall share"
            for row in rows.itertuples()
        ],
    )


def painted_by_probability(ranked: pd.DataFrame) -> pd.DataFrame:
    """`Model.locate()` for one text, ready for the map."""
    return ranked.assign(
        color=LOCATE_COLOR,
        opacity=_opacity(ranked["probability"]),
        tooltip=[f"{row.rank}. {row.name}: {percent(row.probability)}" for row in ranked.itertuples()],
    )


def _opacity(strength: pd.Series) -> pd.Series:
    return (0.2 + 0.8 * strength / strength.max()).fillna(0.5)


def place_topic_chart(rows: pd.DataFrame, labels: Mapping[int, str]) -> go.Figure:
    """The largest topics of one place. A click gives [topic]."""
    largest = rows.nlargest(7, "share")
    figure = share_bars(
        [topic_tick(topic, labels[topic]) for topic in largest["topic"]],
        largest["share"].tolist(),
        [plotly_text(f"{percent(row.share)} · {row.lift:.1f}×") for row in largest.itertuples()],
        [topic_color(topic) for topic in largest["topic"]],
    )
    figure.update_xaxes(range=[0, largest["share"].max() * 1.45])
    return figure.update_traces(customdata=[[topic] for topic in largest["topic"].tolist()])


def ranked_place_chart(ranked: pd.DataFrame) -> go.Figure:
    """`Model.locate()` for one text, as a list with bars. A click gives [place]."""
    figure = share_bars(
        [plotly_text(shorten(f"{row.rank}. {row.name}", 38)) + " " for row in ranked.itertuples()],
        ranked["probability"].tolist(),
        [plotly_text(percent(probability)) for probability in ranked["probability"]],
        [LOCATE_COLOR] * len(ranked),
    )
    return figure.update_traces(customdata=[[place] for place in ranked["place"].tolist()])
