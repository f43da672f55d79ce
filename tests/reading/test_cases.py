"""Small synthetic files that fail as real ones did. `cases/expected.json` says what is right."""

import json
from pathlib import Path

import pandas as pd
import pytest

import stbtm
from stbtm.corpus.tokenizer import tokenize
from stbtm.reading import Ledger

FOLDER = Path(__file__).with_name("cases")
CASES = {
    name: case
    for name, case in json.loads((FOLDER / "expected.json").read_text("utf-8")).items()
    if isinstance(case["right"], dict)  # the others have tests of their own
}
# What a refusal must name, where the file is allowed one.
CAUSES = {"unquoted_commas_most.txt": "comma"}


@pytest.mark.parametrize("name", CASES)
def test_a_case_is_read_rightly(name):
    right, options = CASES[name]["right"], CASES[name].get("options", {})
    try:
        posts = stbtm.read_posts(FOLDER / name, ledger=Ledger(), **options)
    except stbtm.InputError as error:
        if name not in CAUSES or CAUSES[name] not in str(error):
            raise
        return
    assert (len(posts), posts["user"].nunique()) == (right["posts"], right["users"])
    first = posts["time"].min()
    assert first == pd.Timestamp(right["first_time"]) if right["first_time"] else pd.isna(first)
    assert posts["behavior"].astype(str).value_counts().to_dict() == right["behaviors"]
    assert (posts["text"] != "").sum() >= right.get("with_text", 1)
    assert posts["text"].str.contains(right.get("text_holds", ""), regex=False).any()
    assert "first_id" not in right or posts["id"][0] == right["first_id"]
    words = {word for text in posts["text"] for word in tokenize(text)}
    assert words >= set(right.get("words", ())) and words.isdisjoint(right.get("no_words", ()))
    if hidden := right.get("no_topic_words"):
        topics = stbtm.fit(posts, topics=2, sweeps=20).topics()
        assert set(topics["words"].explode()).isdisjoint(hidden)
