import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from made_up import themed_posts

import stbtm
from stbtm.model.word_scores import without_choosing_words
from stbtm.publishing.methods import methods
from stbtm.refitting import default_topics


@pytest.fixture(scope="module")
def parent():
    posts = themed_posts()
    marked = np.arange(len(posts)) % 4 > 0
    posts["text"] = posts["text"].where(~marked, posts["text"] + " hurricane")
    return stbtm.fit(posts, topics=3, sweeps=20, name="All")


@pytest.fixture(scope="module")
def child(parent):
    return parent.where(search="hurricane OR pizza", exclude={"users": "author41"}).refit()


def test_a_refit_has_its_own_name_and_says_where_it_came_from(parent, child, tmp_path):
    assert parent.info["origin"] is None
    assert child.info["name"] == f"All, {child.info['posts']:,} chosen posts"
    child.refit(name="Again").save(tmp_path / "m.stbtm")
    again = stbtm.load(tmp_path / "m.stbtm")
    assert again.info["name"] == "Again"
    assert again.info["origin"] == {"model": child.info["name"], "filter": "", "origin": child.info["origin"]}
    assert child.info["origin"]["model"] == "All"
    assert all(word in child.info["origin"]["filter"] for word in ("hurricane OR pizza", "author41"))
    assert "hurricane OR pizza" in methods(again)


def test_an_author_who_was_left_out_is_not_published(child, tmp_path):
    child.shareable().save(tmp_path / "shared.stbtm")
    with zipfile.ZipFile(tmp_path / "shared.stbtm") as file:
        manifest = file.read("manifest.json").decode()
    for published in (manifest, methods(child)):
        assert "hurricane" in published and "author41" not in published


def test_a_word_that_chose_the_posts_leads_only_a_topic_that_it_tells_apart(child):
    leading = [word for words in child.shown_words.values() for word in words]
    assert "hurricane" not in leading and leading.count("pizza") == 1
    assert all("hurricane" not in child.top_words(topic)["word"].tolist() for topic in child.topic_ids)
    assert len(child.search("hurricane")) == 3


def test_scores_are_kept_only_where_the_word_is_far_commoner(parent):
    words = parent.fit.corpus.vocabulary.words
    scores = np.full((parent.fit.corpus.vocabulary.size, 3), 100, np.float32)
    scores[1] = [90, 5, 5]
    kept = without_choosing_words(scores, parent.fit.corpus, [words[0], words[1], "unknown"])
    assert kept[:3].tolist() == [[0, 0, 0], [90, 0, 0], [100, 100, 100]]


def test_a_small_selection_gets_few_topics(parent):
    assert default_topics(parent) == 3
    assert default_topics(parent.where(users="author41")) == 2


def test_an_encoder_brings_todays_cleaning_to_an_old_model():
    old = stbtm.load(Path(__file__).parents[1] / "format_1" / "whole.stbtm")
    same, new = old.refit().settings, old.refit(encoder="auto").settings
    assert (same.encoder, same.counting, same.corpus.keep_place_names) == (None, "all", True)
    assert (new.encoder, new.counting, new.corpus.keep_place_names) == ("auto", "fitted", False)


def test_bad_requests_are_refused(parent):
    with pytest.raises(stbtm.InputError, match="name cannot be"):
        parent.refit(name=" ")
    with pytest.raises(stbtm.InputError, match="nothing to fit"):
        parent.where(start="2031").refit()


def test_commands_take_the_filter(command, themed_model, themed_file):
    options = "--search", "pizza OR snow", "--exclude", "user=author41", "--exclude", "behavior=reply"
    printed = json.loads(command("topics", themed_file, *options, "--format", "json").out)
    chosen = themed_model.where(search="pizza OR snow", exclude={"users": "author41"})
    expected = chosen.where(exclude={"behaviors": "reply"}).topics()["posts"].tolist()
    assert [row["posts"] for row in printed] == expected and 0 < sum(expected) < len(themed_model.counted)
    for bad, message in (("topic=x", "names no topic"), ("colour=red", "no part"), ("bob", "equals sign")):
        with pytest.raises(SystemExit, match=message):
            command("topics", themed_file, "--exclude", bad)


def test_authors_keeps_its_own_search_option(command, themed_file):
    printed = command("authors", themed_file, "--search", "author4", "--user", "author41", "--format", "json")
    assert [row["user"] for row in json.loads(printed.out)] == ["author41"]


@pytest.mark.parametrize("table", ["topics", "timeline", "places"])
def test_the_search_command_counts_the_posts_found(command, themed_model, themed_file, table):
    printed = json.loads(command("search", themed_file, "pizza", "--table", table, "--format", "json").out)
    holding = themed_model.counted.read()["text"].str.contains(r"\bpizza\b")
    assert pd.DataFrame(printed)["posts"].sum() == holding.sum() > 0


def test_the_refit_command_saves_a_new_model_and_spares_the_old(command, themed_model, tmp_path):
    old, new = tmp_path / "old.stbtm", tmp_path / "new.stbtm"
    themed_model.save(old)
    command("refit", old, "-o", new, "--topic", 0, "--topics", 2, "--name", "First")
    info = stbtm.load(new).info
    assert (info["name"], info["topics"], info["posts"]) == ("First", 2, len(themed_model.posts.on_topic(0)))
    with pytest.raises(SystemExit, match="would replace"):
        command("refit", old, "-o", old, "--topic", 0)
