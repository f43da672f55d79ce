"""The views that fit the same posts under other models."""

import pandas as pd
import streamlit as st

from stbtm.behavior.charts import entropy_chart, split_chart, split_names
from stbtm.behavior.models import behavior_entropy, behavior_splits, entropy_summary
from stbtm.behavior.tables import share_columns
from stbtm.charts.wording import counted
from stbtm.model.comparison_models import as_kind
from stbtm.model.selection import Selection
from stbtm.progress import ProgressCallback
from stbtm.sampling.kinds import KINDS
from stbtm.ui.behavior.topics import behavior_posts
from stbtm.ui.choices import chosen, picker, switch
from stbtm.ui.figures import PANEL_HEIGHT, show_chart
from stbtm.ui.on_request import on_request
from stbtm.ui.open_model import OpenModel
from stbtm.ui.text import note, sentence, strong

_MEASURES = {"entropy": "As in the paper", "counted_entropy": "Counted alike"}
_HEADINGS = {"kind": "model", "counted_mean": "counted alike", "weighted_mean": "by posts"}


def entropy_view(model: OpenModel) -> None:
    cost = "Fits the same posts under the three other models, to see whose topics keep most to one behavior."
    entropies = on_request(model, "Compare the models", cost, behavior_entropy)
    if entropies is None:
        return
    lead = st.container()
    picture, numbers = st.columns([3, 2], gap="medium")
    with picture:
        measure = switch("measure", _MEASURES, "entropy")
        show_chart(entropy_chart(entropies, measure), "Behavior entropy of each model's topics")
    means = entropies.groupby("kind")[measure].mean().sort_values()
    lowest, *others = (f"{KINDS[kind]} ({mean:.2f})" for kind, mean in means.items())
    with lead:
        sentence("Mean entropy is lowest under ", strong(lowest), f", then {', '.join(others)}.")
    with numbers:
        summary = entropy_summary(entropies).drop(columns=["topics", "median"]).replace({"kind": KINDS})
        st.dataframe(summary.round(2).rename(columns=_HEADINGS), hide_index=True)
        note(
            "A dot is a topic: the lower, the more its posts keep to one behavior. The paper reads B-LDA's shares "
            "from its ψ and counts those of the others. “Counted alike” counts them for every model, and "
            "“by posts” weighs the mean by topic size. Each model is fitted once, so a small gap may be chance."
        )


def splits_view(model: OpenModel) -> None:
    kind = switch("splitter", {each: KINDS[each] for each in ("blda", "stbtm")}, "blda")
    cost = f"Fits Twitter-LDA, which ignores behavior, and finds the topics that {KINDS[kind]} splits."
    found = on_request(model, "Find split topics", cost, _splits_and_models, kind=kind)
    if found is None:
        return
    splits, models = found
    if splits.empty:
        sentence("No topic is split: each is nearest to a Twitter-LDA topic of its own.")
        return
    sentence(
        f"{KINDS[kind]} splits {counted(splits['precedent'].nunique(), 'topic')} of Twitter-LDA, which ignores "
        "behavior. Those whose parts behave most differently come first. Click a bar to read its posts."
    )
    overview, detail = st.columns([3, 2], gap="medium")
    with overview, st.container(height=PANEL_HEIGHT, border=False, gap="xsmall"):
        for precedent, group in splits.groupby("precedent", sort=False):
            shares = group[share_columns(model)].set_axis(list(model.behaviors), axis="columns")
            note(
                strong(group["label"].iloc[0]),
                f" parts differ by up to {100 * group['gap'].iloc[0]:.0f} points",
            )
            show_chart(
                split_chart(group, shares), f"Parts of topic {precedent}", chooses=["part", "behavior"]
            )
    with detail, st.container(gap="xsmall"):
        names = split_names(splits)
        row = chosen("part", names, 1)
        picker("part", names, row)
        behavior_posts(model, models[splits["kind"].iloc[row]], int(splits["topic"].iloc[row]))


def _splits_and_models(
    model: OpenModel, kind: str, progress: ProgressCallback
) -> tuple[pd.DataFrame, dict[str, Selection]]:
    """The models stay with the result, so that showing their posts never starts a fit."""
    return behavior_splits(model, kind, progress), {each: as_kind(model, each) for each in (kind, "tlda")}
