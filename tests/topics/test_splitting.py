import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from made_up import THEMES, assert_same_model, themed_embeddings, themed_follows, themed_posts, topic_of

import stbtm
from stbtm.evaluation import evaluate_topics
from stbtm.evaluation.topics import edited_stability
from stbtm.model.edits import Edit
from stbtm.workspace.workspace import Workspace

POSTS = pd.concat([themed_posts(), themed_posts()[:30]], ignore_index=True)  # with repeats


@pytest.fixture(scope="module", params=["words", "meaning"])
def coarse(request):
    """Two topics for three themes, so topic 0 has two."""
    embeddings = themed_embeddings(POSTS["theme"]) if request.param == "meaning" else None
    return stbtm.fit(POSTS, topics=2, sweeps=60, embeddings=embeddings)


@pytest.fixture(scope="module")
def divided(coarse):
    return coarse.split(0)


def reopened(model, tmp_path):
    model.save(tmp_path / "model.stbtm")
    return stbtm.load(tmp_path / "model.stbtm")


def assert_identical(left, right):
    assert_same_model(left, right)
    assert left.digest == right.digest


def test_the_parts_are_the_themes_and_the_other_topic_stays(coarse, divided):
    before, after = coarse.post_topics(), divided.post_topics()
    assert pd.crosstab(after["topic"], POSTS["theme"]).max(axis=1).sum() > 0.97 * after["topic"].count()
    assert coarse.fit.corpus.is_repeat[before["topic"].eq(0).fillna(False)].any()
    assert after["topic"].replace({2: 0}).equals(before["topic"])
    assert divided.topic_posts[0] >= divided.topic_posts[2] > 0
    pd.testing.assert_frame_equal(after[after["topic"] == 1], before[before["topic"] == 1])
    rows = [model.topics().set_index("topic").loc[[1]] for model in (coarse, divided)]
    pd.testing.assert_frame_equal(*rows, check_exact=True)
    for theme, words in THEMES.items():
        assert set(divided.shown_words[topic_of(divided, theme)]) <= set(words.split())


def test_it_ignores_filter_and_counting_and_repeats_itself(coarse, divided):
    again = coarse.where(behaviors="reply").counting("all").split(0)
    assert again.filters
    assert_identical(again.unfiltered().counting("fitted"), divided)


def test_fitted_posts_are_transformed_to_their_own_parts(divided):
    embeddings = themed_embeddings(POSTS["theme"]) if divided.fit.vectors else None
    found, own = divided.transform(POSTS, embeddings), divided.post_topics()
    assert found["topic"].equals(own["topic"])
    np.testing.assert_allclose(found["probability"], own["probability"], atol=0.02)


def test_merging_the_parts_gives_the_topics_posts_back(coarse, divided):
    pd.testing.assert_frame_equal(divided.merge([0, 2]).post_topics(), coarse.post_topics(), atol=1e-5)


def test_any_order_of_edits_is_undone_exactly_after_reopening(coarse, tmp_path):
    models = [coarse]
    for edit in (
        lambda model: model.rename(0, "Both"),
        lambda model: model.split(0),
        lambda model: model.merge([2, 1]),
        lambda model: model.hide(0),
        lambda model: model.split(2),
        lambda model: model.rename(3, "Mine"),
        lambda model: model.split(3, into=3),
        lambda model: model.show(0),
    ):
        models.append(edit(models[-1]))
    assert models[-1].topic_ids.tolist() == [0, 2, 3, 4, 5]
    assert "Both" not in models[2].labels.values()
    model = models.pop()
    while models:
        model = reopened(model, tmp_path).undo()
        assert_identical(model, models.pop())


@pytest.mark.parametrize("kind", ["stbtm", "blda", "tlda", "lda"])
def test_a_merged_topic_is_split_into_its_themes(kind):
    whole = stbtm.fit(POSTS, kind=kind, topics=3, sweeps=60).merge([2, 0])
    model = whole.split(2)
    assert model.topic_ids.tolist() == [1, 2, 3]
    assert {topic_of(model, theme) for theme in THEMES} == {1, 2, 3}
    assert model.post_topics()["topic"].replace({3: 2}).equals(whole.post_topics()["topic"])
    np.testing.assert_allclose(model.estimates.user_topic.sum(axis=1), 1, atol=1e-5)
    np.testing.assert_allclose(model.estimates.word_topic.sum(axis=0), 1, atol=1e-5)
    assert len(model.behaviors()) == 3
    stability = edited_stability(model).set_index("topic")["stability"]
    assert stability.index.tolist() == [1, 2, 3] and stability.min() > 0.7


def test_locating_and_recommending_go_by_the_topics_as_fitted(coarse, divided):
    for method in ("best", "paper"):
        pd.testing.assert_frame_equal(*(each.locate("surf", method=method) for each in (coarse, divided)))
    follows = themed_follows()
    expected = coarse.with_follows(follows).recommend("author0")["user"]
    late = divided.with_follows(follows)
    for model in (coarse.with_follows(follows).split(0), late, late.undo()):
        assert model.recommend("author0")["user"].equals(expected)


def test_tables_evaluations_and_refits_have_the_parts(divided):
    for table in (
        divided.behaviors(),
        divided.timeline(),
        divided.topic_map(),
        divided.topic_drivers(),
        divided.place_topics(),
        evaluate_topics(divided, by_topic=True),
    ):
        assert set(table["topic"]) == {0, 1, 2}
    for table in (
        divided.topic_spread(2),
        divided.distinctive_words(2),
        divided.typical_posts(2),
        divided.topic_authors(2),
    ):
        assert len(table)
    assert divided.behavior_entropy()["entropy"].notna().all()
    assert "Mine" in divided.rename(2, "Mine").refit().labels.values()


def test_a_shared_copy_has_the_parts_but_not_the_way_back(divided, tmp_path):
    shared = reopened(divided.shareable(), tmp_path)
    assert shared.topics()["posts"].equals(divided.topics()["posts"])
    assert [topic_of(shared, theme) for theme in THEMES] == [topic_of(divided, theme) for theme in THEMES]
    assert b"splits/" not in (tmp_path / "model.stbtm").read_bytes()
    with pytest.raises(stbtm.InputError, match="shared copy"):
        shared.split(0)
    for model in (divided, shared):
        model.report(tmp_path / "report.html")
        page = (tmp_path / "report.html").read_text()
        assert "fitted 2 topics" in page and "Topic 0 was split" in page and "topics 0 and 2." in page


def test_refusals(coarse):
    for topic, into, message in ((7, 2, "no topic 7"), (0, 1, "from 2 to 20"), (0, 2.5, "whole number")):
        with pytest.raises(stbtm.InputError, match=message):
            coarse.split(topic, into)
    with pytest.raises(stbtm.InputError, match="no topic 0"):
        coarse.hide(0).split(0)
    with pytest.raises(stbtm.InputError, match="too few posts"):
        stbtm.fit(POSTS[:90], topics=3, sweeps=20).split(0, into=9)
    alike = pd.DataFrame({"text": ["big waves beach", "deep snow hills"] * 40})
    with pytest.raises(stbtm.InputError, match="too alike"):
        stbtm.fit(alike, topics=2, sweeps=20, keep_repeats=True).split(0)


def test_a_file_whose_steps_and_splits_differ_is_damaged(coarse, divided, tmp_path):
    for model in (
        replace(divided, edits=replace(divided.edits, steps=())),
        replace(coarse, edits=replace(coarse.edits, steps=(Edit("split", (0, 1)),))),
    ):
        with pytest.raises(stbtm.InputError, match="damaged"):
            reopened(model, tmp_path)


def test_a_model_of_format_1_is_split(tmp_path):
    old = stbtm.load(Path(__file__).parents[1] / "format_1" / "whole.stbtm")
    model = reopened(old.split(int(old.topic_ids[0])), tmp_path)
    assert len(model.topic_ids) == len(old.topic_ids) + 1
    assert_identical(model.undo(), old)


def test_the_command(command, themed_file, tmp_path):
    path = shutil.copy(themed_file, tmp_path)
    printed = command("split", path, 1, "--into", 3, "-o", tmp_path / "new.stbtm", "--format", "json").out
    assert sorted(row["topic"] for row in json.loads(printed)) == [1, 3, 4]
    assert len(stbtm.load(tmp_path / "new.stbtm").topic_ids) == 5
    assert len(stbtm.load(path).topic_ids) == 3
    command("split", path, 1)
    assert len(stbtm.load(path).topic_ids) == 4


def restarted(workspace):
    again = Workspace(workspace.folder)
    return again.model(again.opened())


def test_a_workspace_keeps_splits_and_their_undoing_and_leaves_a_linked_file_alone(coarse, tmp_path):
    coarse.save(path := tmp_path / "mine.stbtm")
    content, workspace, expected = path.read_bytes(), Workspace(tmp_path / "home"), coarse
    workspace.open_in_place(path)
    for edit in (
        lambda model: model.rename(1, "Mine"),
        lambda model: model.split(0),
        lambda model: model.hide(2),
        stbtm.Model.undo,
        stbtm.Model.undo,
        lambda model: model.merge([0, 1]).split(0, into=3),
    ):
        workspace.edit(edit)
        assert_identical(restarted(workspace), expected := edit(expected))
    assert path.read_bytes() == content


def test_a_linked_file_that_gains_or_loses_a_split_still_opens(coarse, divided, tmp_path):
    divided.save(path := tmp_path / "mine.stbtm")
    workspace = Workspace(tmp_path / "home")
    workspace.open_in_place(path)
    workspace.edit(lambda model: model.rename(2, "Mine"))
    for other in (coarse, coarse.merge([0, 1]).split(0, into=3)):
        other.save(path)
        assert_identical(restarted(workspace), coarse)
    divided.save(path)
    assert restarted(workspace).labels[2] == "Mine"
