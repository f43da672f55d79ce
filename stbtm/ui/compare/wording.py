"""How two groups word the same topic."""

import pandas as pd
import streamlit as st

from stbtm.comparing import effect_figures
from stbtm.ui.choices import subject_id
from stbtm.ui.compare.controls import NONE, control_row, pick, subjects_of, words
from stbtm.ui.compare.groupings import offered, usual_column
from stbtm.ui.compare.results import show_explained, show_table
from stbtm.ui.compare.sides import Side, pick_sides
from stbtm.ui.frame import missing
from stbtm.ui.open_model import OpenModel
from stbtm.ui.text import sentence, strong

_WORDS_NAMED = 4


def wording_view(model: OpenModel) -> None:
    if model.is_shared:
        missing("A shared copy has no posts whose words could be compared.", "Open the whole model.")
    headline, subjects = st.container(), subjects_of(model)
    by_id = {subject_id(subject): subject for subject in subjects}
    with control_row():
        names = {NONE: "All topics"} | {key: subjects[subject] for key, subject in by_id.items()}
        key = pick("subject", names)
        words("in two groups")
        first, second = pick_sides(model, usual_column(offered(model)))
    arguments = {"first": first.group, "second": second.group, "topic": by_id.get(key)}
    table = show_explained(model, effect_figures.wording, arguments, grows=0.5)
    clear = table[table["p_adjusted"] < 0.05]
    sides = [_typical(first, clear[clear["score"] > 0]), _typical(second, clear[clear["score"] < 0][::-1])]
    with headline:
        on = ["Over all topics, "] if key == NONE else ["On ", strong(names[key]), ", "]
        if clear.empty:
            apart = ["no word tells ", strong(first.name), " from ", strong(second.name), " beyond chance."]
            sentence(*on, *apart)
        else:
            sentence(*on, *sides[0], "; " * all(sides), *sides[1], ".")
    show_table(table, "wording")


def _typical(side: Side, rows: pd.DataFrame) -> list[str]:
    named = ", ".join(f"“{word}”" for word in rows["word"][:_WORDS_NAMED])
    subject = f"the word {named} is" if len(rows) == 1 else f"the words {named} are"
    return [f"{subject} typical of ", strong(side.name)] if named else []
