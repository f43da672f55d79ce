"""What leaves a model follows its filter and its edits, and gives no single author away."""

import numpy as np
import pandas as pd
import pytest
from made_up import themed_posts
from test_publishing import body_of_report, unpacked

import stbtm
from stbtm.people.recommender import Recommender


def published(model, folder):
    """The default report and every byte of the shared model."""
    model.shareable().save(folder / "shared.stbtm")
    return (body_of_report(model, folder) + unpacked(folder / "shared.stbtm").decode("latin-1")).lower()


def test_an_export_a_report_and_info_hold_the_filters_posts(themed_model, tmp_path):
    posts, replies = themed_model.posts.read(), themed_model.where(behaviors="reply")
    expected = posts[posts["behavior"] == "reply"]
    replies.export(tmp_path / "posts.parquet")
    found = pd.read_parquet(tmp_path / "posts.parquet")
    assert found["text"].tolist() == expected["text"].tolist()
    assert found["topic"].tolist() == themed_model.post_topics()["topic"][expected.index].tolist()
    assert f"Of {len(expected)} posts that pass a filter" in body_of_report(replies, tmp_path)
    info = replies.info
    assert (info["posts"], info["all_posts"], info["filtered"]) == (len(expected), len(posts), True)
    assert info["authors"] == expected["user"].nunique()


@pytest.mark.parametrize("publish", ["export", "report", "shareable"])
def test_an_empty_selection_is_refused(themed_model, tmp_path, publish):
    paths = {"export": [tmp_path / "posts.csv"], "report": [tmp_path / "report.html"], "shareable": []}
    with pytest.raises(stbtm.InputError, match="nothing to publish"):
        getattr(themed_model.where(start="2099"), publish)(*paths[publish])


def test_a_refit_takes_the_selection_with_the_follows_and_the_authors(themed_model):
    users = [f"author{number}" for number in range(60)]
    follows = pd.DataFrame({"follower": users, "followee": np.roll(users, 1)})
    model = themed_model.with_follows(follows).with_authors(pd.DataFrame({"user": users, "own": users}))
    chosen = model.where(columns={"own": users[10:40]})
    again = chosen.refit()
    assert again.posts.read()["text"].tolist() == chosen.posts.read()["text"].tolist()
    assert again.info["left_out"] == {"outside the selection": len(model.posts) - len(chosen.posts)}
    assert set(again.where(columns={"own": "author20"}).posts.read()["user"]) == {"author20"}
    graph = again.fit.part(Recommender).signals.graph
    edges = zip(*(graph.accounts[ids] for ids in graph.edges.nonzero()), strict=True)
    assert set(edges) == set(follows.itertuples(index=False, name=None))


@pytest.mark.parametrize("kind", ["stbtm", "blda", "lda"])
def test_a_shared_model_has_nothing_of_a_hidden_topic(tmp_path, kind):
    model = stbtm.fit(themed_posts(600), kind, topics=3, sweeps=200)
    hidden, word = model.rename(1, "secretlabel").hide(1), model.shown_words[1][0]
    hidden.shareable().save(tmp_path / "shared.stbtm")
    shared = stbtm.load(tmp_path / "shared.stbtm")
    assert shared.topics()[["topic", "posts"]].equals(hidden.topics()[["topic", "posts"]])
    assert len(shared.posts) == len(hidden.counting("all").counted)
    assert b"secretlabel" not in unpacked(tmp_path / "shared.stbtm")
    assert word not in shared.fit.corpus.vocabulary.words
    for name, table in shared.estimates._asdict().items():
        assert not name.endswith("_topic") or (table[:, 1] < 1e-9).all()
    assert set(shared.transform(themed_posts(90))["topic"].dropna()) == {0, 2}
    assert shared.hide(0).undo().topic_ids.tolist() == [0, 2]
    assert shared.hide(0).shareable().topic_ids.tolist() == [2]
    for way_back in (shared.undo, lambda: shared.show(1)):
        with pytest.raises(stbtm.InputError):
            way_back()


def test_a_shared_model_has_only_the_filters_posts_places_and_periods(themed_model, tmp_path):
    corpus = themed_model.fit.corpus
    chosen = themed_model.where(places=corpus.places.table["place"][0], start=corpus.periods.starts[2])
    shared = chosen.shareable()
    assert shared.topics()["posts"].tolist() == chosen.topics()["posts"].tolist()
    assert len(shared.fit.corpus.places.table) == 1
    assert shared.fit.corpus.periods.starts[0] >= corpus.periods.starts[2]
    assert (shared.info["shared"], shared.info["authors"], chosen.info["shared"]) == (True, None, False)
    assert "shared copy" in body_of_report(shared, tmp_path)


@pytest.mark.parametrize("keep_repeats", [False, True])
@pytest.mark.parametrize(
    "copy", ["RT @mother: {}", "{}", "so sad {{comment}} RT @mother: zorblat quuxley tel2125550199"]
)
def test_copies_of_a_private_post_count_as_one_author(tmp_path, keep_repeats, copy):
    posts = themed_posts(300).drop(columns="behavior", errors="ignore")
    text = "zorblat quuxley missing since tuesday please phone tel2125550199"
    comments = ["pizza pasta", "reef waves", "ski slope", "bread soup", "lift icy", "surf sand"]
    posts.loc[0, ["user", "text"]] = "mother", text
    posts.loc[1:6, "text"] = [copy.format(text).replace("{comment}", each) for each in comments]
    posts.loc[1:6, "user"] = [f"author{number}" for number in range(6)]
    if "comment" in copy:
        posts["behavior"] = ["post", *["retweet"] * 6, *["post"] * 293]
    model = stbtm.fit(posts, topics=6, sweeps=30, keep_repeats=keep_repeats)
    assert "zorblat" in model.fit.corpus.vocabulary.words[: model.fit.corpus.vocabulary.size]
    everything = published(model, tmp_path)
    for private in ("zorblat", "quuxley", "2125550199"):
        assert private not in everything


def test_posts_without_authors_publish_no_place(tmp_path):
    model = stbtm.fit(themed_posts(300).drop(columns="user"), topics=3, sweeps=10)
    assert model.has_places and not model.shareable().has_places
    assert "no map" in body_of_report(model, tmp_path)
    with pytest.raises(stbtm.InputError, match="known authors"):
        model.export(tmp_path / "places.geojson")


def test_no_name_of_a_place_a_model_or_a_word_gives_an_account_away(tmp_path):
    posts = themed_posts(400).drop(columns=["lat", "lon"])
    posts["place"] = ["@janedoe's flat, 12 Some Lane", "Town"] * 200
    posts.loc[:79, "text"] = "RT@gluedname " + posts["text"][:80] + " tel2125550199"
    posts.loc[399, "user"] = "janedoe"
    model = stbtm.fit(posts, topics=3, sweeps=20, name="JaneDoe_tweets")
    assert {"gluedname", "tel2125550199"} <= set(model.fit.corpus.vocabulary.words)
    everything = published(model, tmp_path)
    assert "town" in everything
    for private in ("janedoe", "some lane", "gluedname", "2125550199"):
        assert private not in everything


def test_an_account_named_after_a_common_word_changes_no_label(tmp_path):
    posts = themed_posts(400)
    word = stbtm.fit(posts, topics=3, sweeps=30).shown_words[0][0]
    posts["user"] = posts["user"].replace("author3", word)
    model = stbtm.fit(posts, topics=3, sweeps=30)
    assert any(word in words for words in model.shown_words.values())
    page = body_of_report(model, tmp_path)
    for topic, words in model.shown_words.items():
        assert f"{topic} · {model.labels[topic]}" in page and ", ".join(words) in page
    assert model.shareable().labels == model.labels
