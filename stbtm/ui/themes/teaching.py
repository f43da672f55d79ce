"""Teaching a theme, and how it is coming along."""

import numpy as np
import pandas as pd
import streamlit as st

from stbtm import Model
from stbtm.charts.drawing import Drawing
from stbtm.charts.wording import counted
from stbtm.themes.charts import size_chart
from stbtm.themes.checks import population
from stbtm.ui.figures import show_drawing
from stbtm.ui.open_model import OpenModel
from stbtm.ui.text import note, sentence, strong
from stbtm.ui.themes.labelling import Sitting, ask_next, labels_given, sitting_of

_LATELY = 20  # labels


def teach_view(model: OpenModel, theme: str) -> None:
    question, progress = st.columns([3, 2], gap="large")
    sitting, labels = sitting_of(model, theme, False), dict(model.ask(_labels, theme))
    with question:
        if (row := ask_next(model, theme, check=False)) is not None:
            sitting.guesses[row] = model.ask(_holds, theme, row)
    with progress, st.container(gap="xsmall"):
        yes = sum(labels.values())
        sentence(strong(counted(len(labels), "label")), f" so far: {yes:,} yes and {len(labels) - yes:,} no.")
        _guesses(sitting, labels)
        _size(model, theme, sitting, len(labels))
        note(
            "It asks about the posts that it is least sure of, so it guesses worse here than on most posts. "
            "When its size holds still, go to Check to learn how often it is right."
        )


def _guesses(sitting: Sitting, labels: dict[int, bool]) -> None:
    right = [sitting.guesses[row] == label for row, label in labels.items() if row in sitting.guesses]
    if lately := right[-_LATELY:]:
        sentence("Its guess was right for ", strong(f"{sum(lately)} of the last {len(lately)}"), ".")


def _size(model: OpenModel, theme: str, sitting: Sitting, labels: int) -> None:
    posts = model.ask(_count_members, theme)
    sizes = sitting.sizes = {n: size for n, size in sitting.sizes.items() if n < labels} | {labels: posts}
    since = max((n for n in sizes if n <= labels - _LATELY), default=min(sizes))
    moved = posts - sizes[since]
    change = f"{abs(moved):,} {'more' if moved > 0 else 'fewer'} than" if moved else "as many as"
    ago = f", {change} {counted(labels - since, 'label')} ago" * (since < labels)
    sentence("The theme holds ", strong(counted(posts, "post")), f"{ago}.")
    if len(sizes) > 1:
        table = pd.DataFrame({"labels": sizes.keys(), "posts": sizes.values()})
        title, about = (
            "The theme's size after each label",
            "It holds the posts that are more likely about it than not.",
        )
        # Only this sitting knows the earlier sizes, so no figure of the model has them.
        show_drawing(
            Drawing(size_chart(table), table, title, about, "Labels", "Posts"), "theme_sizes", grows=0.3
        )


def _labels(model: Model, theme: str) -> list[tuple[int, bool]]:
    return list(labels_given(model, theme, check=False).items())


def _holds(model: Model, theme: str, row: int) -> bool:
    return bool(model.coding.theme(theme).members(model.fit)[row])


def _count_members(model: Model, theme: str) -> int:
    return int(np.count_nonzero(population(model, theme).of(model.coding.theme(theme).members(model.fit))))
