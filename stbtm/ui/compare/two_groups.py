"""Two groups of posts, compared topic by topic."""

import streamlit as st

from stbtm.charts.wording import counted, percent, posts_with_a_topic
from stbtm.comparing import group_figures
from stbtm.topics.charts import in_points
from stbtm.topics.comparison import compare, compared_posts
from stbtm.ui.choices import chosen_topic
from stbtm.ui.compare.controls import control_row
from stbtm.ui.compare.sides import pick_sides
from stbtm.ui.figures import show_figure
from stbtm.ui.open_model import OpenModel
from stbtm.ui.post_list import POSTS_SHOWN, post_list
from stbtm.ui.shaping import topic_controls
from stbtm.ui.text import note, sentence, strong, topic_mention


def two_groups_view(model: OpenModel) -> None:
    headline = st.container()
    overview, detail = st.columns([3, 2], gap="medium")
    with overview, st.container(gap="xsmall"):
        with control_row():
            first, second = pick_sides(model)
        table = model.ask(compare, first.group, second.group)
        topic = chosen_topic(model, default=table["topic"][table["difference"].abs().idxmax()])
        note(group_figures.about_intervals(table))
        show_figure(
            model, group_figures.compare, {"first": first.group, "second": second.group}, shaded=topic
        )
    row = next(table[table["topic"] == topic].itertuples())
    with headline:
        shares = table.set_index("topic").loc[topic]
        sentence(
            topic_mention(model, topic),
            f" is {percent(shares['first'])} of the counted posts in ",
            strong(first.name),
            f" and {percent(shares['second'])} in ",
            strong(second.name),
            f": {in_points(row)}. ",
            group_figures.who_was_compared(table),
        )
    with detail, st.container(gap="xsmall", key="two-lists"):
        topic_controls(model, topic)
        both = model.ask(compared_posts, first.group, second.group, topic, POSTS_SHOWN // 2)
        for which, side, posts in zip(("first", "second"), (first, second), both, strict=True):
            size = posts_with_a_topic(table[f"{which}_all_posts"][0], table[f"{which}_posts"].sum())
            authors = counted(table[f"{which}_authors"][0], "author")
            title = f"{which.capitalize()}, {side.name}: {shares[f'{which}_posts']:,} on this topic ({size}; {authors})"
            post_list(model, title, posts, height=205, marked=True)
