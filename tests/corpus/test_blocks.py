"""Work in blocks, against the same work on the whole corpus; and what a fit may take of memory."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up import themed_posts

import stbtm
from stbtm.corpus import blocks
from stbtm.corpus.repeats import Status


@given(st.lists(st.integers(0, 6), min_size=1, max_size=60), st.integers(1, 20))
def test_blocks_hold_every_row_once_and_split_no_author(authors, size):
    group, rows = np.array(authors), np.arange(len(authors))[::-1]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(blocks, "POSTS_PER_BLOCK", size)
        found = blocks.by_group(group, rows)
    assert np.concatenate(found).tolist() == sorted(rows, key=lambda row: group[row])
    assert sum(len(set(group[block])) for block in found) == len(set(authors))
    assert all(map(len, found))


@pytest.mark.parametrize("kind", ["stbtm", "lda"])
def test_a_fit_in_blocks_is_the_fit_in_one(monkeypatch, kind):
    posts = themed_posts(1200, words=4)  # too short to be varied copies, which are sought within a block
    posts.loc[::9, "user"], posts.loc[::4, "text"] = None, "surf waves beach board"
    whole = stbtm.fit(posts, kind, topics=3, sweeps=15)
    monkeypatch.setattr(blocks, "POSTS_PER_BLOCK", 170)
    cut = stbtm.fit(posts, kind, topics=3, sweeps=15)
    assert {Status.COPY, Status.OWN_REPEAT} < set(whole.fit.corpus.status)
    np.testing.assert_array_equal(cut.fit.corpus.status, whole.fit.corpus.status)
    np.testing.assert_array_equal(cut.estimates.word_topic, whole.estimates.word_topic)
    np.testing.assert_allclose(cut.word_scores, whole.word_scores, rtol=1e-5, atol=1e-7)
    pd.testing.assert_frame_equal(cut.post_topics(), whole.post_topics())


def test_too_many_posts_are_refused_while_they_are_read(monkeypatch, tmp_path):
    themed_posts().to_csv(tmp_path / "posts.csv")
    monkeypatch.setattr("stbtm.reading.containers.BATCH_ROWS", 100)
    monkeypatch.setattr("stbtm.model.memory._BYTES_PER_POST", 10**7)
    with pytest.raises(
        stbtm.InputError, match=r"first 400 posts alone need about 4\.\d GB.* 4\.0 GB are at hand"
    ):
        stbtm.fit(tmp_path / "posts.csv", memory=4)


def test_parquet_that_states_too_many_rows_is_not_read(monkeypatch, tmp_path):
    monkeypatch.setattr("stbtm.model.memory._BYTES_PER_POST", 10**7)
    themed_posts().to_parquet(tmp_path / "posts.parquet")
    steps = []
    with pytest.raises(stbtm.InputError, match=r"These 900 posts alone need about 9\.\d GB"):
        stbtm.fit(tmp_path, memory=4, progress=steps.append)
    assert steps == []


def test_too_large_a_table_is_refused_before_sampling():
    words = ["".join(letters) for letters in np.random.default_rng(0).choice(list("bcdfghjklm"), (40_000, 9))]
    posts = pd.DataFrame({"text": [" ".join(words[start::400]) for start in range(400)]})
    steps = []
    with pytest.raises(stbtm.InputError, match="Fitting 1000 topics to 400 posts needs about"):
        stbtm.fit(posts, topics=1000, min_authors=1, memory=0.8, progress=steps.append)
    assert steps[-1].stage == "Finding repeats"
    assert stbtm.fit(posts, topics=5, sweeps=1, min_authors=1, memory=0.8).info["topics"] == 5
