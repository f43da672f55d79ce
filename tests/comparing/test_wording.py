"""Wording, on synthetic posts with planted words."""

import numpy as np
import pandas as pd
import pytest
from made_up import themed_posts, topic_of

import stbtm
from stbtm.charts.drawing import draw
from stbtm.comparing import effect_figures
from stbtm.errors import InputError
from stbtm.privacy.answers import Answers
from stbtm.privacy.policy import Policy

GREEN, BLUE = ({"columns": {"party": party}} for party in ("Green", "Blue"))


@pytest.fixture(scope="module")
def model():
    """On surf, Greens say "coral" and Blues "hotel". One Green says "bitcoin" all the time, and three others once."""
    posts = themed_posts(3000, authors=120)
    loud = themed_posts(900, seed=1).query("theme == 'surf'").assign(user="author0")
    posts = pd.concat([posts, loud], ignore_index=True)
    is_green = posts["user"].str.removeprefix("author").astype(int) % 2 == 0
    says = (posts["theme"] == "surf") & (np.random.default_rng(0).random(len(posts)) < 0.5)
    posts["text"] += np.where(says, np.where(is_green, " coral", " hotel"), "")
    once = posts[is_green & (posts["theme"] == "surf")].drop_duplicates("user").index[:3]
    posts.loc[(posts["user"] == "author0") | posts.index.isin(once), "text"] += " bitcoin"
    posts["party"] = np.where(is_green, "Green", "Blue")
    return stbtm.fit(posts, topics=3, sweeps=50, keep_repeats=True)


def test_planted_words_lead_and_one_loud_account_does_not(model):
    table = model.wording(GREEN, BLUE, topic_of(model, "surf"), n=100)
    assert table["score"].is_monotonic_decreasing and "bitcoin" in table["word"].tolist()
    assert table.loc[table["p_adjusted"] < 0.001, "word"].tolist() == ["coral", "hotel"]
    assert table.set_index("word").loc["bitcoin", "p_adjusted"] > 0.05
    assert not (model.wording(GREEN, BLUE, topic_of(model, "snow"))["p_adjusted"] < 0.05).any()


def test_counts_and_rates_are_those_of_the_posts(model):
    topic = topic_of(model, "surf")
    table = model.where(end="2024-03-15").wording(GREEN, topic=topic).set_index("word")
    posts = model.where(end="2024-03-15").counted.on_topic(topic).read()
    for side, party in ("first", "Green"), ("second", "Blue"):
        own = posts[posts["party"] == party]
        words = own.assign(word=own["text"].str.split()).explode("word", ignore_index=True)
        rates = (
            pd.crosstab(words["user"], words["word"], normalize="index")
            .reindex(columns=table.index)
            .fillna(0)
        )
        weights = np.log1p(own.groupby("user").size())
        assert table[f"{side}_authors"].tolist() == (rates > 0).sum().tolist()
        np.testing.assert_allclose(table[f"{side}_rate"], 1000 * np.average(rates, 0, weights))
        assert set(table[f"{side}_all_posts"]) == {len(own)}


def test_swapping_the_groups_turns_the_scores(model):
    one, other = model.wording(GREEN, BLUE), model.wording(BLUE, GREEN)[::-1]
    np.testing.assert_allclose(one["score"], -other["score"])


def test_a_theme_stands_for_a_topic(model):
    themed = model.with_theme("Sea", search="waves OR surf OR beach")
    table = themed.wording(GREEN, BLUE, "Sea")
    assert table["word"].iloc[[0, -1]].tolist() == ["coral", "hotel"]
    drawing = draw(Answers(themed, Policy(themed)), effect_figures.wording, first=GREEN, topic="Sea", n=15)
    assert "“Sea”" in drawing.title and drawing.table["word"].tolist() == table["word"].tolist()


def test_too_few_authors_and_a_shared_copy_are_refused(model):
    with pytest.raises(InputError, match="first group has too few authors"):
        model.wording({"users": ["author1", "author2"]})
    with pytest.raises(InputError, match="first group has too few authors"):
        model.wording({"topics": 0}, topic=1)
    with pytest.raises(InputError, match="shared"):
        model.shareable().wording({"behaviors": "reply"})


@pytest.mark.parametrize("presenting", [False, True])
def test_the_figure_names_its_groups_unless_presenting(model, presenting):
    drawing = draw(
        Answers(model, Policy(model, presenting)), effect_figures.wording, first=GREEN, second=BLUE
    )
    bars = [value for trace in drawing.chart.select_traces({"type": "bar"}) for value in trace.x]
    assert bars == drawing.table["score"].tolist()
    assert ("party is Green" in drawing.chart.to_json()) != presenting
