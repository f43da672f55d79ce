"""Every figure that can be pinned, of the model with marked handles, addresses and coordinates."""

import inspect
from contextlib import suppress

from test_no_leaks import marks_in, model, numbers_in, posts  # noqa: F401 (two are fixtures)

import stbtm
from stbtm.charts.drawing import FIGURES
from stbtm.charts.paper import for_paper
from stbtm.publishing.pinned import draw_pin

THEME = "bullshit of @secret_2"
ARGUMENTS = {
    "topic": THEME,
    "by": "place",
    "of": "behavior",
    "place": "Denver",
    "words": "bullshit OR zebra OR secretmary",
    "first": {"search": "bullshit"},
    "user": "secret_2",
    "users": ["secret_2", "secret_3"],
    "text": "at 12 Zebra Lane",
    "behavior": "reply",
    "column": "account",
}
REFITTING = ("behavior_entropy", "behavior_splits")


def test_no_pinned_figure_has_a_mark(model, tmp_path):  # noqa: F811
    pinned = model.where(exclude={"users": "secret_3", "search": '"12 zebra lane"'})
    for name, figure in FIGURES.items():
        if name in REFITTING or "evaluation" in figure.__module__:
            continue
        _, *parameters = inspect.signature(figure).parameters.values()
        needed = [each.name for each in parameters if each.default is each.empty or each.name == "topic"]
        arguments = {each: ARGUMENTS[each] for each in needed if each in ARGUMENTS}
        with suppress(stbtm.InputError):
            pinned = pinned.pin(name, "By @secret_2 at 12 Zebra Lane", **arguments)
    names = set(pinned.pins()["figure"])
    assert {"shares", "effects", "search", "topic_places", "compare"} <= names
    assert not any("author" in name for name in names)
    for each in pinned.coding.pins:
        drawn = for_paper(draw_pin(pinned, each)).to_json()
        assert marks_in(drawn + numbers_in(drawn)) == {}, each.figure
    pinned.report(tmp_path / "report.html")
    assert marks_in((tmp_path / "report.html").read_text().split("<body>")[-1]) == {}
