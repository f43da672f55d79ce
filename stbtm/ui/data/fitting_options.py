"""How to fit an upload: the number of topics, and the settings that most people leave alone."""

from typing import Any

import pandas as pd
import streamlit as st

from stbtm.corpus.periods import choose_timezone
from stbtm.meaning.embedding import AUTO
from stbtm.ui.data.reading_options import kept, time_zones

METHODS = {
    "stbtm": "Space-time (recommended)",
    "blda": "Authors and behaviors (B-LDA)",
    "tlda": "Authors alone (Twitter-LDA)",
    "lda": "A topic for each word (LDA)",
}
_BASES = {"meaning": "By meaning and words", "words": "By words alone"}
_PLACES = {
    "auto": "Automatic",
    "name": "The file's place names",
    "h3:3": "Regions (120 km)",
    "h3:4": "Metro areas (45 km)",
    "h3:5": "Cities (17 km)",
    "h3:6": "Towns (6 km)",
    "h3:7": "Districts (2.5 km)",
    "h3:8": "Neighborhoods (1 km)",
}
_PERIODS = {"auto": "Automatic", "hour": "Hours", "day": "Days", "week": "Weeks", "month": "Months"}


def fitting_options(posts: pd.DataFrame | None, version: str) -> dict[str, Any]:
    """Keywords for `fit`. `posts` are the upload's first rows, and `version` names it."""

    def choice(label: str, name: str, options: dict[str, str], explanation: str) -> str:
        return st.selectbox(
            label, list(options), format_func=options.__getitem__, help=explanation, **kept(name, version)
        )

    topics = st.number_input(
        "Topics",
        2,
        500,
        20,
        help="How many to find. More give narrower subjects. Later you can merge and split them, and the Quality "
        "page can suggest a number.",
        width=130,
        **kept("topics", version),
    )
    guess = "UTC" if posts is None else choose_timezone(posts["lat"], posts["lon"], "auto")
    with st.popover("Fitting options"), st.container(width=300, gap="xsmall"):
        settings = {
            "timezone": choice(
                "Time zone",
                "timezone",
                {"auto": f"Automatic ({guess})"} | {zone: zone for zone in time_zones()},
                "Days begin at midnight in this zone. Automatic takes the zone in which most posts lie, or UTC "
                "without coordinates. The zone shown is that of the first rows; the fit looks at all of them.",
            ),
            "period": choice("Periods", "period", _PERIODS, "The steps of time in timelines and bursts."),
            "places": choice(
                "Places", "places", _PLACES, "Coordinates are gathered into hexagons of about this width."
            ),
            "kind": choice(
                "Method",
                "kind",
                METHODS,
                "The space-time model takes a post's author, place and time as hints at its topic. The others "
                "are older methods, to compare it with.",
            ),
        }
        encoder = _encoder(version) if settings["kind"] == "stbtm" else None
    return settings | {"topics": topics, "encoder": encoder}


def _encoder(version: str) -> str | None:
    """Nothing that is typed or sent here can name an encoder."""
    basis = st.radio(
        "Topics go by",
        list(_BASES),
        format_func=_BASES.__getitem__,
        label_visibility="collapsed",
        **kept("basis", version),
    )
    return AUTO if basis == "meaning" else None
