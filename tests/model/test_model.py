import numpy as np
import pandas as pd
import pytest
from made_up import THEMES, themed_posts, topic_of

import stbtm
from stbtm.sampling.kinds import KINDS


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_separates_plain_themes(kind):
    posts = themed_posts()
    model = stbtm.fit(posts, kind=kind, topics=3, sweeps=100)
    found = pd.crosstab(posts["theme"], model.post_topics()["topic"])
    assert found.max(axis=1).sum() > 0.97 * len(posts)
    assert set(model.topics()["words"][topic_of(model, "surf")]) <= set(THEMES["surf"].split())
    assert model.behaviors()["reply"][topic_of(model, "food")] > 0.9


def test_topics_are_numbered_by_size(themed_model):
    topics = themed_model.topics()
    assert topics["topic"].tolist() == [0, 1, 2]
    assert topics["posts"].is_monotonic_decreasing
    assert topics["share"].sum() == pytest.approx(1)


def test_top_words_go_by_probability(themed_model):
    words = themed_model.top_words(topic_of(themed_model, "snow"), n=1000)
    assert words["probability"].is_monotonic_decreasing
    assert words["probability"].sum() == pytest.approx(1, abs=1e-4)
    assert set(words["word"][:10]) <= set(THEMES["snow"].split())


def test_new_posts_take_the_path_of_fitted_ones(themed_model):
    again, fitted = themed_model.transform(themed_posts()), themed_model.post_topics()
    pd.testing.assert_frame_equal(again[["topic", "probability"]], fitted[["topic", "probability"]])


def test_inference_matches_the_formula(themed_model):
    corpus, estimates = themed_model.fit.corpus, themed_model.estimates
    chances = themed_model.fit.inference.probabilities(corpus.observations)
    for post in range(5):
        tables = [estimates.user_topic, estimates.place_topic, estimates.time_topic]
        rows = [corpus.author[post], corpus.places.of_post[post], corpus.periods.of_post[post]]
        weight = sum(estimates.source_switch[3, x] * tables[x][rows[x]].astype(float) for x in range(3))
        weight *= estimates.behavior_topic[corpus.behavior[post]]
        for word in corpus.tokens.of(post):
            background, topical = estimates.word_switch
            weight *= background * estimates.background[word] + topical * estimates.word_topic[word]
        np.testing.assert_allclose(chances[post], weight / weight.sum(), rtol=1e-3, atol=1e-12)


def test_a_post_without_words_keeps_its_row_and_says_why():
    posts = themed_posts(200)
    posts.loc[[3, 7], "text"] = ["@ann https://t.co/x", None]
    found = stbtm.fit(posts, topics=3, sweeps=10).post_topics()
    assert len(found) == 200
    assert found.index[found["topic"].isna()].tolist() == [3, 7]
    assert found["set_aside"][3] == "no usable word"


def test_text_alone_is_enough():
    model = stbtm.fit(themed_posts()[["text"]], topics=3, sweeps=50)
    assert model.info["sources"] == {"user": 1, "place": 0, "time": 0}
    assert model.counting("all").topics()["posts"].sum() == 900
    assert model.bursts().empty
    assert model.place_topics().empty
    with pytest.raises(stbtm.InputError, match="no places"):
        model.locate("surf")


def test_places_show_their_own_topics(themed_model):
    table = themed_model.place_topics()
    assert table.groupby("place")["share"].sum().to_numpy() == pytest.approx(1)
    surf = table[table["topic"] == topic_of(themed_model, "surf")].nlargest(1, "lift").iloc[0]
    assert "Honolulu" in surf["name"]
    assert surf["lift"] > 1.5


def test_typical_posts_come_from_different_authors(themed_model):
    posts = themed_model.typical_posts(topic_of(themed_model, "food"), n=8)
    source = themed_posts().loc[posts.index]
    assert posts["text"].tolist() == source["text"].tolist()
    assert set(source["theme"]) == {"food"}
    assert posts["user"].nunique() == 8


def test_a_callback_cancels_the_fit():
    sweeps = []

    def stop_early(progress):
        if progress.stage == "Sampling":
            sweeps.append(progress.done)
            if progress.done == 3:
                raise stbtm.Cancelled

    with pytest.raises(stbtm.Cancelled):
        stbtm.fit(themed_posts(100), sweeps=50, progress=stop_early)
    assert sweeps == [1, 2, 3]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"kind": "nmf"}, "kind"),
        ({"topics": 1}, "topics"),
        ({"topics": 2.5}, "topics"),
        ({"sweeps": 0}, "sweeps"),
        ({"threads": 0}, "threads"),
        ({"seed": -1}, "seed"),
        ({"places": "h3:99"}, "Places"),
        ({"timezone": "Mars"}, "time zone"),
        ({"priors": {"word": 0}}, "prior 'word'"),
        ({"priors": {"alpha": 1}}, "no prior"),
        ({"cluster": 42}, "Give a Dask client"),
        ({"topic": 3}, "no option"),
    ],
)
def test_a_bad_setting_is_named(options, cause):
    with pytest.raises(stbtm.InputError, match=cause):
        stbtm.fit(themed_posts(20), **options)


def test_posts_without_any_word_are_refused():
    with pytest.raises(stbtm.InputError, match="usable word"):
        stbtm.fit(pd.DataFrame({"text": ["@ann", "the and", "12"]}))
