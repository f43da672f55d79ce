"""The groups of repeated posts, and the times, accounts and texts of one."""

import pandas as pd
import streamlit as st

from stbtm.charts.wording import counted, moment, percent
from stbtm.topics import figures
from stbtm.topics.repeats import repeat_posts, repeat_totals, repeats
from stbtm.topics.tables import count_posts
from stbtm.ui.choices import chosen, picker
from stbtm.ui.figures import show_figure
from stbtm.ui.open_model import OpenModel
from stbtm.ui.post_list import POSTS_SHOWN, post_list
from stbtm.ui.text import note, sentence

_GROUPS_LISTED, _ACCOUNTS_DRAWN = 200, 4


def repeats_view(model: OpenModel) -> None:
    if model.is_shared:
        note("This model was saved for sharing. It holds no posts, so it cannot list the repeated ones.")
        return
    groups, totals = model.ask(repeats, _GROUPS_LISTED), model.ask(repeat_totals)
    if groups.empty:
        sentence("None of these posts repeats another, retweets aside.")
        return
    sentence(
        f"{counted(totals['groups'], 'group')} of repeats: {counted(totals['posts'], 'post')}, "
        f"{percent(totals['posts'] / model.ask(count_posts))} of all. "
        f"The topics' shares count {totals['counted']:,} of them. Click a group to read it."
    )
    ids = groups["group"].tolist()
    group = chosen("repeat", ids, ids[0])
    texts = groups["text"].str.replace(r"\s+", " ", regex=True)
    overview, detail = st.columns([3, 2], gap="medium")
    with overview, st.container(gap="xsmall"):
        note("Posts in each group" + ", and by how many accounts" * model.has_authors)
        show_figure(model, figures.repeats, {"marked": group}, chooses=["repeat"], grows=0.8)
        if model.info["counting"] == "fitted":
            note("To count every copy, switch on “Count every repeat” under Filter.")
    with detail, st.container(gap="xsmall"):
        picker(
            "repeat", {each: f"{each} · {text[:80]}" for each, text in zip(ids, texts, strict=True)}, group
        )
        _describe(model, group, groups.set_index("group").loc[group])


def _describe(model: OpenModel, group: int, row: pd.Series) -> None:
    days = dict.fromkeys(moment(time, date_only=True) for time in row[["start", "end"]].dropna())
    by = f" by {counted(row['authors'], 'account')}" if row["authors"] else ""
    note(f"{counted(row['posts'], 'post')}{by}, {row['counted']:,} counted. {' to '.join(days)}")
    if days:
        show_figure(model, figures.repeat_timeline, {"group": group}, height=130, grows=0.3)
    if row["authors"]:
        show_figure(model, figures.repeat_authors, {"group": group, "top": _ACCOUNTS_DRAWN})
    post_list(model, "Its wordings", model.ask(repeat_posts, group, POSTS_SHOWN), height=215)
