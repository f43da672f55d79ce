import json

import numpy as np
import pytest
from made_up import themed_posts, topic_of
from scipy.stats import entropy

import stbtm
from stbtm.behavior.models import behavior_entropy, behavior_splits, divergences, entropy_summary, split_posts
from stbtm.behavior.tables import behavior_rule, behavior_topics
from stbtm.model.comparison_models import as_kind


@pytest.mark.parametrize(
    ("kinds", "headings"),
    [
        (["topic", "label", "entropy"], ["topic (behavior)", "label (behavior)", "entropy (behavior)"]),
        (["self", "topic", "topic (behavior)"], ["self", "topic (behavior) (behavior)", "topic (behavior)"]),
    ],
)
def test_own_kinds_never_overwrite_a_column(kinds, headings):
    posts = themed_posts()
    themes = ["surf", "snow", "food"]
    posts["behavior"] = posts["theme"].map(dict(zip(themes, kinds, strict=True)))
    model = stbtm.fit(posts, topics=3, sweeps=50)
    table = model.behaviors()
    assert table["topic"].tolist() == [0, 1, 2]
    assert table["label"].tolist() == list(model.labels.values())
    assert (table["entropy"] < 0.2).all()
    for theme, heading in zip(themes, headings, strict=True):
        assert table[heading][topic_of(model, theme)] > 0.95


def test_the_topic_of_replies_leads_replies(themed_model):
    first = behavior_topics(themed_model, top=1).set_index("behavior").loc["reply"]
    replies = themed_posts()["behavior"] == "reply"
    assert first["topic"] == topic_of(themed_model, "food")
    assert first["lift"] == pytest.approx(1 / replies.mean(), rel=0.05)


def test_the_rule_names_the_column_and_what_is_absent(themed_model):
    assert "column “behavior”" in behavior_rule(themed_model)
    assert behavior_rule(themed_model).endswith("Retweet, mention: not in this data.")


def test_divergences_match_scipy():
    random = np.random.default_rng(0)
    these, those = random.dirichlet(np.ones(9), 3), random.dirichlet(np.ones(9), 4)
    assert np.allclose(divergences(these.T, those.T), [[entropy(p, q) for q in those] for p in these])


@pytest.fixture(scope="module")
def coin_model():
    """Behavior is a coin toss, so no model's entropy is near 0."""
    posts = themed_posts()
    posts["behavior"] = np.random.default_rng(1).choice(["post", "reply"], len(posts), p=[0.7, 0.3])
    return stbtm.fit(posts, topics=3, sweeps=50).counting("all"), posts


def test_entropy_is_of_psi_for_blda_and_of_counts_for_twitter_lda(coin_model):
    model, posts = coin_model
    table = behavior_entropy(model)
    psi = as_kind(model.fit, "blda").estimates.behavior_topic
    assert np.allclose(table.query("kind == 'blda'")["entropy"], entropy(psi), atol=1e-5)
    fitted = model.post_topics()["set_aside"].isna().to_numpy()
    counts = (
        posts[fitted].groupby([as_kind(model.fit, "tlda").post_topic[fitted], "behavior"]).size().unstack()
    )
    expected = entropy(counts + 0.01, axis=1)
    assert np.allclose(table.query("kind == 'tlda'")["entropy"], expected)
    assert entropy_summary(table).set_index("kind")["mean"]["tlda"] == pytest.approx(expected.mean())


def test_groups_are_the_topics_with_one_nearest_twitter_lda_topic():
    model = stbtm.fit(themed_posts(), kind="blda", topics=3, sweeps=50)
    assert behavior_splits(model).empty
    model = stbtm.fit(themed_posts(), topics=9, sweeps=50)
    plain = stbtm.Model.of(as_kind(model.fit, "tlda"))
    these, those = (
        {topic: each.estimates.word_topic[:, topic] for topic in np.flatnonzero(each.topic_posts)}
        for each in (model, plain)
    )
    nearest = {
        topic: min((entropy(p, q), each) for each, q in those.items())[1] for topic, p in these.items()
    }
    expected = {topic: each for topic, each in nearest.items() if list(nearest.values()).count(each) > 1}
    splits = behavior_splits(model, "stbtm")
    parts = splits.query("kind == 'stbtm'")
    assert expected
    assert dict(zip(parts["topic"], parts["precedent"], strict=True)) == expected
    assert set(splits.groupby("precedent")["kind"].first()) == {"tlda"}
    assert splits["gap"].is_monotonic_decreasing


def test_one_behavior_is_refused_before_any_fit():
    with pytest.raises(stbtm.InputError, match="same behavior"):
        behavior_entropy(stbtm.fit(themed_posts()[["text"]], topics=3, sweeps=5))


def test_the_command_prints_a_row_a_model(themed_file, command):
    printed = command("behaviors", themed_file, "--table", "entropy", "--format", "json").out
    assert [row["kind"] for row in json.loads(printed)] == ["lda", "tlda", "blda", "stbtm"]


@pytest.mark.parametrize("estimate", ["posts", "fitted", "psi"])
def test_a_topic_without_posts_has_no_shares(themed_model, estimate):
    table = themed_model.where(behaviors="reply").behaviors(estimate)
    empty = table["posts"] == 0
    assert empty.any() and not empty.all()
    shares = table[["post", "retweet", "reply", "mention", "entropy"]]
    assert shares[empty].isna().all(axis=None) and shares[~empty].notna().all(axis=None)


def test_entropies_count_only_the_filtered_posts(coin_model):
    model, posts = coin_model
    table = model.where(behaviors="reply").behavior_entropy()
    assert table.groupby("kind")["posts"].sum().tolist() == [(posts["behavior"] == "reply").sum()] * 4
    assert (table["entropy"] < 0.1).all()


def test_entropies_follow_the_edits(coin_model):
    model = coin_model[0].merge([0, 1]).rename(0, "Both").hide(2)
    table = model.behavior_entropy()
    assert table.query("kind == 'stbtm'")["label"].tolist() == ["Both"]
    assert set(table.groupby("kind")["posts"].sum()) == {coin_model[0].topics()["posts"][:2].sum()}


def test_splits_and_their_posts_follow_the_filter_and_the_edits():
    posts = themed_posts().assign(half=lambda posts: np.where(posts.index % 2, "odd", "even"))
    whole = stbtm.fit(posts, topics=9, sweeps=50).counting("all")
    part = int(whole.behavior_splits("stbtm").query("kind == 'stbtm'").nlargest(1, "posts")["topic"].item())
    model = whole.rename(part, "Renamed").where(columns={"half": "odd"})
    splits = model.behavior_splits("stbtm")
    assert "Renamed" in splits["label"].tolist()
    for row in splits.itertuples():
        topic = as_kind(whole.fit, row.kind).post_topic
        assert row.posts == (topic[1::2] == row.topic).sum()
        shown = split_posts(model, row.kind, row.topic, 5, "reply" if row.reply > 0.5 else "post").index
        assert len(shown) and (shown % 2 == 1).all() and (topic[shown] == row.topic).all()
