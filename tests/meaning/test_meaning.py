"""Models with meaning, on synthetic embeddings. test_encoders.py has those that need an encoder."""

import numpy as np
import pandas as pd
import pytest
from made_up import THEMES, assert_same_model, themed_embeddings, themed_posts

import stbtm
from stbtm.meaning import embedding
from stbtm.sampling import shards

POSTS = themed_posts(600)
EMBEDDINGS = themed_embeddings(POSTS["theme"])


def purity(model, themes):
    topics = model.post_topics()["topic"]
    return pd.crosstab(topics, themes).max(axis=1).sum() / len(themes)


def fit(posts=POSTS, embeddings=EMBEDDINGS, **options):
    return stbtm.fit(posts, **{"topics": 3, "sweeps": 30, "embeddings": embeddings} | options)


@pytest.fixture(scope="module")
def model():
    return fit()


@pytest.fixture(scope="module")
def with_strays():
    """The last 30 posts are of no theme, in their words or in their meaning."""
    random, posts = np.random.default_rng(1), POSTS[["text", "theme"]].copy()
    every_word = " ".join(THEMES.values()).split()
    posts.loc[570:, "text"] = [" ".join(random.choice(every_word, 5)) for _ in range(30)]
    posts.loc[570:, "theme"] = "none"
    return fit(posts, themed_embeddings(posts["theme"], dimensions=384))


def test_meaning_finds_themes_that_words_do_not_tell():
    posts = POSTS[["text"]].sample(frac=1, random_state=0, ignore_index=True)
    assert purity(fit(posts), POSTS["theme"]) > 0.95
    assert purity(fit(posts, None), POSTS["theme"]) < 0.5


def test_a_post_that_fits_no_topic_gets_none_and_says_so(with_strays):
    table = with_strays.post_topics()
    unfit = table["set_aside"] == "fits no topic"
    assert unfit[570:].all() and not unfit[:570].any()
    assert table["topic"].isna().equals(unfit) and table["probability"].isna().equals(unfit)
    assert with_strays.info["fit_no_topic"] == 30
    assert with_strays.counting("all").topics()["posts"].sum() == 570


def test_hiding_merging_and_sharing_keep_the_reason(with_strays):
    for changed in (with_strays.merge([0, 1]), with_strays.hide(2), with_strays.merge([0, 2]).shareable()):
        assert (changed.post_topics()["set_aside"] == "fits no topic").sum() == 30


def test_probability_falls_as_a_post_strays_from_its_theme(model):
    surf = themed_embeddings(["surf"] * 50, seed=2)
    stray = themed_embeddings(["none"] * 50, seed=3)
    posts = pd.DataFrame({"text": ["surf waves beach"] * 50})
    near, far = (model.transform(posts, embeddings=surf + part * stray)["probability"] for part in (0, 2))
    assert near.mean() > 0.95 and far.fillna(0).mean() < near.mean() - 0.1


def test_a_saved_model_gives_topics_to_new_posts_by_their_words(model, tmp_path):
    model.save(tmp_path / "model.stbtm")
    opened, new = stbtm.load(tmp_path / "model.stbtm"), themed_posts(90, seed=5)
    assert_same_model(opened, model)
    assert opened.info["encoder"] == "own embeddings"
    found = opened.transform(new[["text"]])
    pd.testing.assert_frame_equal(found, model.transform(new[["text"]]))
    assert found["topic"].notna().all() and (found.groupby(new["theme"])["topic"].nunique() == 1).all()
    assert found["topic"].equals(model.shareable().transform(new[["text"]])["topic"])


def test_a_shared_copy_holds_no_vector_of_a_post(model):
    assert len(model.shareable().fit.vectors.own.table) == 0


def test_a_refit_keeps_the_meaning_that_the_user_brought():
    posts = POSTS[["text", "behavior"]].assign(text=POSTS["text"].sample(frac=1, random_state=0).to_numpy())
    again = fit(posts).where(behaviors="post").refit(topics=2)
    assert purity(again, POSTS["theme"][POSTS["behavior"] == "post"].reset_index(drop=True)) > 0.95


def test_posts_beyond_the_graph_are_placed_in_it(monkeypatch):
    monkeypatch.setattr(embedding, "MOST_ENCODED", 150)
    model = fit(POSTS[["text"]].sample(frac=1, random_state=0, ignore_index=True))
    assert model.fit.vectors.in_graph == 150 and purity(model, POSTS["theme"]) > 0.95


def test_threads_change_nothing(monkeypatch):
    monkeypatch.setattr(shards, "shard_count", lambda *_: 4)
    assert_same_model(fit(threads=1), fit(threads=3))


@pytest.mark.parametrize("sweep", [7, 23, 30])
def test_a_resumed_fit_ends_as_an_unbroken_one(model, tmp_path, sweep):
    def stop(step):
        if (step.stage, step.done) == ("Sampling", sweep):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit(checkpoint=tmp_path, checkpoint_every=0, progress=stop)
    steps = []
    assert_same_model(fit(checkpoint=tmp_path, resume=True, progress=steps.append), model)
    assert sum(step.stage == "Sampling" for step in steps) == 30 - sweep // 10 * 10


def test_a_checkpoint_of_other_embeddings_is_refused(tmp_path):
    fit(checkpoint=tmp_path, checkpoint_every=0)
    with pytest.raises(stbtm.InputError, match="differs in its encoder"):
        fit(embeddings=EMBEDDINGS[::-1], checkpoint=tmp_path, resume=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"embeddings": EMBEDDINGS[:-1]}, "599 embeddings for 600 posts"),
        ({"embeddings": EMBEDDINGS[:, 0]}, "a row for each post"),
        ({"embeddings": EMBEDDINGS * np.nan}, "no missing value"),
        ({"embeddings": [["a", "b"]]}, "table of numbers"),
        ({"encoder": "some/name"}, "not both"),
        ({"kind": "blda"}, 'kind "stbtm"'),
        ({"preset": "paper"}, "default preset"),
        ({"embeddings": None, "encoder": 3}, "encoder cannot be 3"),
    ],
)
def test_bad_embeddings_and_encoders_are_named(options, message):
    with pytest.raises(stbtm.InputError, match=message):
        fit(**options)


def test_the_comparison_models_go_by_words_alone(model):
    words_alone = fit(embeddings=None).behavior_entropy().query("kind != 'stbtm'")
    pd.testing.assert_frame_equal(model.behavior_entropy().query("kind != 'stbtm'"), words_alone)
