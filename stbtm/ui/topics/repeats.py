"""The groups of repeated posts, and the times, accounts and texts of one."""

import pandas as pd
import streamlit as st

from stbtm.charts.layout import name_tick, share_bars
from stbtm.charts.wording import counted, moment, percent
from stbtm.inspection.charts import volume_chart
from stbtm.topics.repeats import repeat_authors, repeat_posts, repeat_timeline, repeat_totals, repeats
from stbtm.topics.tables import count_posts
from stbtm.ui.choices import chosen, picker
from stbtm.ui.figures import show_chart
from stbtm.ui.open_model import OpenModel
from stbtm.ui.post_list import POSTS_SHOWN, post_list
from stbtm.ui.text import note, sentence

_GROUPS_LISTED, _GROUPS_DRAWN, _ACCOUNTS_DRAWN = 200, 20, 4
_COLOR, _CHOSEN_COLOR = "#94a4a2", "#3f90da"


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
        f"{percent(totals['posts'] / model.ask(count_posts))} of all. Shares count {totals['counted']:,} of them. "
        "Click a group to read it."
    )
    ids = groups["group"].tolist()
    group = chosen("repeat", ids, ids[0])
    texts = groups["text"].str.replace(r"\s+", " ", regex=True)
    overview, detail = st.columns([3, 2], gap="medium")
    with overview, st.container(gap="xsmall"):
        drawn = groups.head(_GROUPS_DRAWN)
        chart = share_bars(
            [name_tick(text, 50) for text in texts.head(_GROUPS_DRAWN)],
            drawn["posts"],
            [_size(row.posts, row.authors) for row in drawn.itertuples()],
            [_CHOSEN_COLOR if each == group else _COLOR for each in drawn["group"]],
            ids=drawn["group"],
            room=2,
            row_height=25,
        )
        show_chart(chart, "The largest groups of repeats", ["repeat"], data=groups)
        if model.info["counting"] == "fitted":
            note("To count every copy, switch on “Count every repeat” under Filter.")
    with detail, st.container(gap="xsmall"):
        picker(
            "repeat", {each: f"{each} · {text[:80]}" for each, text in zip(ids, texts, strict=True)}, group
        )
        _describe(model, group, groups.set_index("group").loc[group])


def _describe(model: OpenModel, group: int, row: pd.Series) -> None:
    days = dict.fromkeys(moment(time, date_only=True) for time in row[["start", "end"]].dropna())
    note(f"{_size(row['posts'], row['authors'])}, {row['counted']:,} counted. {' to '.join(days)}")
    if days:
        periods = model.ask(repeat_timeline, group)
        show_chart(volume_chart(periods).update_layout(height=130), "The group's timeline", data=periods)
    if len(accounts := model.ask(repeat_authors, group)):
        drawn = accounts.head(_ACCOUNTS_DRAWN)
        chart = share_bars(
            [name_tick(f"@{user}", 25) for user in drawn["user"]],
            drawn["posts"],
            [f"{each.posts:,}{' · looks automated' * each.automated}" for each in drawn.itertuples()],
            _CHOSEN_COLOR,
            room=2,
        )
        show_chart(chart, "The group's busiest accounts", data=accounts)
    post_list(model, "Its wordings", model.ask(repeat_posts, group, POSTS_SHOWN), height=215)


def _size(posts: int, accounts: int) -> str:
    return counted(posts, "post") + (f" by {counted(accounts, 'account')}" if accounts else "")
