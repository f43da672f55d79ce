"""One post at a time, yes or no: for teaching and for checking alike."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import pandas as pd
import streamlit as st

from stbtm import InputError, Model
from stbtm.charts.wording import counted, shorten, topic_name
from stbtm.themes.checks import check_labels
from stbtm.topics.posts import show_posts
from stbtm.ui.actions import Change, Turn
from stbtm.ui.choices import shown_model_id, subject_id
from stbtm.ui.open_model import OpenModel
from stbtm.ui.post_list import asked_post
from stbtm.ui.text import Html, note, sentence, strong

# Or the keys would type into the list of themes. It runs again when the subject, and so its text, changes.
_LEAVE_THE_PICKER = """<script>/* {} */
if (document.activeElement.closest(".st-key-theme-picker")) document.querySelector(".asked")?.focus();
</script>"""


class Step(NamedTuple):
    row: int
    label: bool | None  # None for a skip


@dataclass
class Sitting:
    """What this tab has done for one subject. The labels themselves are the model's."""

    steps: list[Step] = field(default_factory=list)
    turns: int = 0
    guesses: dict[int, bool] = field(default_factory=dict)  # by row, from before it was labelled
    sizes: dict[int, int] = field(default_factory=dict)  # by the number of labels

    @property
    def skipped(self) -> tuple[int, ...]:
        return tuple(step.row for step in self.steps if step.label is None)

    def add(self, step: Step) -> None:
        self.steps.append(step)
        self.turns += 1

    def forget(self, *rows: int) -> None:
        self.steps = [step for step in self.steps if step.row not in rows]
        self.turns += 1


def sitting_of(model: OpenModel, subject: int | str, check: bool) -> Sitting:
    key = shown_model_id(), subject, check, model.filters
    return st.session_state.setdefault("sittings", {}).setdefault(key, Sitting())


def subject_mention(model: OpenModel, subject: int | str) -> Html:
    if isinstance(subject, str):
        return strong(model.themes[subject])
    return strong(topic_name(subject, model.labels[subject]))


def labels_given(model: Model, subject: int | str, check: bool) -> dict[int, bool]:
    """By row, in the order given."""
    return check_labels(model, subject) if check else dict(model.coding.theme(str(subject)).labels)


def ask_next(model: OpenModel, subject: int | str, check: bool) -> int | None:
    """Draws the next post with its buttons, and returns its row."""
    sitting, turn = sitting_of(model, subject, check), Turn()
    post, labels = model.ask(_next_post, subject, check, sitting.skipped), model.ask(_rows, subject, check)
    row = None if post.empty else int(post.index[0])
    if row is None:
        sentence("No post is left to label." if check else "No post that passes the filter is left to label.")
    else:
        sentence("Is this post about ", subject_mention(model, subject), "?")
        asked_post(model, post)

    def button(
        label: str,
        shortcut: str,
        change: Change | None,
        then: Callable[[], None],
        disabled: bool = row is None,
    ) -> None:
        def pressed() -> None:
            turn.take(change, then)

        # The key names the post, so a press that comes late finds no button, and never the next post's.
        key = f"once-{label}-{shown_model_id()}-{subject_id(subject)}-{check}-{row}-{sitting.turns}"
        st.button(label, key, on_click=pressed, shortcut=shortcut, disabled=disabled, width=130)

    with st.container(horizontal=True, gap="xsmall"):
        for name, says_yes in (("Yes", True), ("No", False)):
            change = partial(Model.with_labels, subject=subject, labels={row: says_yes}, check=check)
            button(name, name[0], change, partial(sitting.add, Step(row or 0, says_yes)))
        button("Skip", "S", None, partial(sitting.add, Step(row or 0, None)))
        if sitting.steps and sitting.steps[-1].label is None:
            button("Undo", "U", None, partial(sitting.forget, sitting.steps[-1].row), disabled=False)
        else:
            last = labels[-1] if labels else -1
            change = partial(_without_label, subject=subject, check=check, row=last)
            button("Undo", "U", change, partial(sitting.forget, last), disabled=not labels)
    if labels:
        saved = model.ask(_last_label, subject, check).iloc[0]
        note("Saved: ", strong("yes" if saved["yes"] else "no"), f" to “{shorten(saved['text'], 90)}”")
    else:
        note("Press Y or N. Each label is saved with the model at once.")
    _skipped(sitting, check)
    st.html(_LEAVE_THE_PICKER.format(subject_id(subject)), unsafe_allow_javascript=True)
    return row


def _skipped(sitting: Sitting, check: bool) -> None:
    if skipped := sitting.skipped:
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            why = " Leaving out the hard ones would bend the figures." * check
            note(f"You skipped {counted(len(skipped), 'post')}.{why}")
            st.button("Ask again", type="tertiary", on_click=sitting.forget, args=skipped)


def _rows(model: Model, subject: int | str, check: bool) -> list[int]:
    return list(labels_given(model, subject, check))


def _next_post(model: Model, subject: int | str, check: bool, skipped: tuple[int, ...]) -> pd.DataFrame:
    rows = model.to_label(subject, len(skipped) + 1, check)["row"]
    return show_posts(model, model.unfiltered().posts.where(rows[~rows.isin(skipped)].to_numpy()[:1]))


def _last_label(model: Model, subject: int | str, check: bool) -> pd.DataFrame:
    row, says_yes = labels_given(model, subject, check).popitem()
    return model.unfiltered().posts.where(slice(row, row + 1)).read(["text"]).fillna("").assign(yes=says_yes)


def _without_label(model: Model, subject: int | str, check: bool, row: int) -> Model:
    if _rows(model, subject, check)[-1:] != [row]:
        raise InputError(
            "The labels have changed in another tab, so nothing was undone. The last one is below."
        )
    return model.without_last_label(subject, check)
