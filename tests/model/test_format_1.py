"""Models saved in format version 1 must open, and give these results, in every later release.

They were fitted once, on synthetic posts. Never fit them again or edit results.json to make this test pass.
"""

import json
from pathlib import Path

import pandas as pd
import pytest

import stbtm

FOLDER = Path(__file__).parents[1] / "format_1"
NEW_POSTS = pd.DataFrame(
    {"text": ["waves on the reef", "pizza after the ski lift"], "user": ["author3", None]}
)
RESULTS = {
    "topics": lambda model: model.topics(),
    "topics before the edits": lambda model: model.undo().undo().undo().topics(),
    "top_words": lambda model: model.top_words(0, n=5),
    "post_topics": lambda model: model.post_topics().iloc[::10],
    "posts": lambda model: model.posts.read().iloc[::30],
    "transform": lambda model: model.transform(NEW_POSTS),
    "behaviors": lambda model: model.behaviors(),
    "timeline": lambda model: model.timeline(period="week")[["topic", "time", "posts"]],
    "place_topics": lambda model: model.place_topics(),
    "locate": lambda model: model.locate(NEW_POSTS, top=3),
    "locate by equation 40": lambda model: model.locate(NEW_POSTS, top=3, method="paper"),
    "recommend": lambda model: model.recommend("author3", top=3)[["user", "score"]],
    "a column of the authors' table": lambda model: model.where(columns={"team": ["even"]}).topics(),
    "info": lambda model: pd.DataFrame([model.info])[
        ["kind", "posts", "tokens", "sweeps", "name", "synthetic"]
    ],
}
EXPECTED = json.loads((FOLDER / "results.json").read_text("utf-8"))


def as_json(table):
    return json.loads(table.to_json(orient="records", date_format="iso"))


def assert_gives(model, name):
    """Later releases may add columns."""
    expected = pd.DataFrame(EXPECTED[name])
    found = pd.DataFrame(as_json(RESULTS[name](model)))[expected.columns]
    pd.testing.assert_frame_equal(found, expected, rtol=1e-3, atol=1e-6)


@pytest.mark.parametrize("name", RESULTS)
@pytest.mark.parametrize("file", ["whole.stbtm", "parts.stbtm"])
def test_a_saved_model_gives_its_results(file, name):
    assert_gives(stbtm.load(FOLDER / file), name)


def test_it_loses_nothing_when_saved_again(tmp_path):
    stbtm.load(FOLDER / "parts.stbtm").save(tmp_path / "again.stbtm")
    for name in RESULTS:
        assert_gives(stbtm.load(tmp_path / "again.stbtm"), name)


def test_a_model_saved_for_sharing_gives_its_topics():
    found = stbtm.load(FOLDER / "shared.stbtm").topics()
    assert found[["topic", "label", "posts"]].to_dict("records") == EXPECTED["shared"]
