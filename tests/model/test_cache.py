import numpy as np
import pandas as pd

from stbtm.model.cache import Cache, cached
from stbtm.privacy.policy import Policy
from stbtm.ui.open_model import OpenModel


def test_the_least_recently_used_result_makes_room(monkeypatch):
    monkeypatch.setattr("stbtm.model.cache._MOST_BYTES", 2500)
    cache = Cache()
    for key in "abac":
        cache.get(key, lambda: np.zeros(1000, np.uint8))
    assert [cache.get(key, lambda: None) is not None for key in "acb"] == [True, True, False]


def test_changing_a_table_does_not_change_the_next_answer(themed_model):
    def table(model):
        return pd.DataFrame({"posts": [1]})

    model = OpenModel(themed_model, Policy(themed_model))
    first = model.ask(table)
    first.loc[0, "posts"] = 2
    assert model.ask(table)["posts"].tolist() == [1]


def test_only_an_edit_that_changes_counts_repeats_a_pass(themed_model):
    passes = []
    count = cached(lambda model: passes.append(len(model.topic_ids)))
    hidden = themed_model.hide(1)
    for model in (themed_model, themed_model.rename(0, "Mine"), hidden, hidden.rename(0, "Mine")):
        count(model)
    assert passes == [3, 2]


def test_leaving_the_edits_out_of_a_slow_analysis_keeps_its_posts(themed_model):
    def posts(model):
        return len(model.posts)

    merged = themed_model.merge([0, 1])
    for model in (merged.where(topics=0), merged.where(exclude={"topics": 0})):
        assert OpenModel(model, Policy(model)).unedited().ask(posts) == len(model.posts)
