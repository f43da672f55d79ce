"""How each topic's share goes with a trait, when others are held equal."""

from typing import Any

import pandas as pd
import streamlit as st

from stbtm.comparing import effect_figures
from stbtm.comparing.effects import effects
from stbtm.comparing.groups import MOST_NUMBERS
from stbtm.topics.charts import in_points
from stbtm.ui.compare.controls import (
    NONE,
    control_row,
    given,
    pick,
    pick_cuts,
    pick_events,
    pick_several,
    pick_subjects,
    words,
)
from stbtm.ui.compare.groupings import (
    SOME_GROUPS,
    grouping_names,
    how_to_add_columns,
    is_period,
    is_phase,
    lacks_columns,
    names_beside,
    offered,
    usual_column,
    usual_period,
)
from stbtm.ui.compare.results import show_explained, show_table, subject_mention
from stbtm.ui.open_model import OpenModel
from stbtm.ui.text import note, sentence, strong

_LEVEL = 0.05


def effects_view(model: OpenModel) -> None:
    ways = offered(model)
    if ways.empty:
        lacks_columns(model, "These posts have no trait that could have an effect.")
    names, headline = grouping_names(ways), st.container()
    with control_row():
        words("Effect of")
        trait = pick("trait", names, _usual_trait(ways))
        others = names_beside(ways, trait)
        for_trait = control_row(width="content")
        words("holding equal")
        period = usual_period(ways, SOME_GROUPS)
        controls = pick_several("controls", others, "Nothing", [period] if period else [])
    with control_row():
        words("on")
        topics = pick_subjects(model, "All topics")
        words("separately by")
        within = pick("interaction", {NONE: "Nothing"} | others)
        cuts = pick_cuts(model) if any(is_phase(ways, name) for name in (trait, within, *controls)) else None
        is_over_time = within != NONE and is_period(ways, within)
        events = pick_events(model) if is_over_time else {}
    arguments = given(of=trait if within == NONE else f"{trait}*{within}", controls=controls, cuts=cuts)
    with for_trait:
        arguments |= _pick_reference(model, ways, trait, cuts)
    table = model.ask(effects, **arguments, topics=topics or None)
    show_explained(model, effect_figures.effects, arguments | given(topics=topics, events=events))
    with headline:
        _finding(
            model,
            table,
            [names[name].removeprefix("Column: ").lower() for name in controls if name != within],
        )
        if not (ways["kind"] == "column").any():
            note(how_to_add_columns(model))
    show_table(
        table.sort_values("low", key=pd.isna, kind="stable"), "effects"
    )  # those without intervals last


def _usual_trait(ways: pd.DataFrame) -> str | None:
    few = ways[(ways["kind"] != "time") & (ways["groups"] <= SOME_GROUPS)].index
    return usual_column(ways) or (
        "behavior" if "behavior" in few else next(iter(few), usual_period(ways, SOME_GROUPS))
    )


def _pick_reference(model: OpenModel, ways: pd.DataFrame, trait: str, cuts: Any) -> dict[str, Any]:
    """The arguments that say what the trait's groups are compared with."""
    codes = {}
    if ways["numeric"][trait]:
        if (
            ways["groups"][trait] > MOST_NUMBERS
            or pick("numbers", {"amounts": "as amounts", "codes": "as codes"}) == "amounts"
        ):
            return {}
        codes = {"categories": [trait]}
    plain = model.ask(
        effects, trait, topics=int(model.topic_ids[0]), cuts=cuts if is_phase(ways, trait) else None, **codes
    )
    groups = [plain["reference"].iloc[0], *plain["group"]]
    words("against")
    reference = pick("reference", dict(zip(groups, groups, strict=True)))
    return codes | ({} if reference == groups[0] else {"reference": reference})


def _finding(model: OpenModel, table: pd.DataFrame, controls: list[str]) -> None:
    held = f", with {' and '.join(controls)} held equal" if controls else ""
    clear = table[table["p_adjusted"] < _LEVEL]
    if clear.empty and table["p_adjusted"].notna().any():
        sentence(f"No topic's share differs by more than chance would explain{held}.")
        return
    # The near end of the interval: a huge difference among a few authors is not the finding.
    size = table["estimate"].abs() if clear.empty else clear[["low", "high"]].abs().min(axis=1)
    row = table.loc[size.idxmax()]
    direction = "higher" if row["estimate"] > 0 else "lower"
    points = f" is {100 * abs(row['estimate']):.{_decimals(row)}f} points {direction} "
    if pd.isna(row["reference"]) or "for each 1 more" in row["term"]:
        compared = ["for ", strong(row["term"])]
    else:
        compared = ["for ", strong(row["group"]), " than for ", strong(row["reference"])]
        compared += [" in " if "within" in table else ", ", strong(_level(row))] if _level(row) else []
    if clear.empty:
        ending = [". There are no intervals, as the authors are too few or unknown."]
    else:
        low, high = sorted(100 * row[["low", "high"]].abs())
        ending = [
            f" (95% interval {low:.{_decimals(row)}f} to {high:.{_decimals(row)}f}).",
            *_other_end(table, row),
            f" Differences that are unlikely to be chance: {len(clear):,} of {table['p_adjusted'].count():,}.",
        ]
    sentence("The share of ", subject_mention(model, row), points, *compared, held, *ending)


def _level(row: pd.Series) -> str:
    """Of an interaction, as its term ends."""
    return str(row["term"]).removeprefix(f"{row['group']} vs {row['reference']}").removeprefix(", ")


def _other_end(table: pd.DataFrame, row: pd.Series) -> list[str]:
    """Where an interaction's gap is least like that of `row`. A pooled figure hides it."""
    if "within" not in table or pd.isna(row["reference"]):
        return []
    is_alike = (table["topic"] == row["topic"]) & (table["group"] == row["group"])
    others = table[is_alike].drop(index=row.name).dropna(subset="low")
    if others.empty:
        return []
    other = others.loc[others["high"].idxmin() if row["estimate"] > 0 else others["low"].idxmax()]
    return [
        " In ",
        strong(_level(other)),
        f" the difference is {in_points(other.rename({'estimate': 'difference'}))}.",
    ]


def _decimals(row: pd.Series) -> int:
    """The effect of one more like is tiny."""
    return next((places for places in range(1, 9) if 100 * abs(row["estimate"]) >= 10**-places), 1)
