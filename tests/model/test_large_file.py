"""A saved model past the size up to which it is read whole."""

import zipfile

import numpy as np
import pandas as pd
import pytest
from made_up import assert_same_model, themed_posts

import stbtm


@pytest.fixture(autouse=True)
def every_file_is_large(monkeypatch):
    monkeypatch.setattr("stbtm.model.archive._READ_WHOLE", 0)


def test_arrays_are_used_where_they_lie_and_never_change_the_file(themed_model, themed_file):
    before, model = themed_file.read_bytes(), stbtm.load(themed_file)
    assert_same_model(model, themed_model)
    for array in (*model.fit.corpus.tokens, *model.estimates[:5], model.fit.corpus.time):
        assert not array.flags.owndata
        assert array.ctypes.data % 64 == 0
    model.fit.corpus.tokens.words[:] = 0
    assert themed_file.read_bytes() == before


def test_damaged_posts_are_told_when_they_are_shown(themed_file, tmp_path):
    with zipfile.ZipFile(themed_file) as archive:
        member = archive.getinfo("posts.parquet")
    content = bytearray(themed_file.read_bytes())
    content[member.header_offset + member.file_size // 3] ^= 1
    (tmp_path / "m.stbtm").write_bytes(content)
    model = stbtm.load(tmp_path / "m.stbtm")
    assert len(model.topics()) == 3
    with pytest.raises(stbtm.InputError, match="posts are damaged"):
        model.fit.store.take(np.arange(5))


def test_scattered_rows_are_those_of_the_whole_table(monkeypatch):
    monkeypatch.setattr("stbtm.model.post_store._ROWS_PER_GROUP", 7)
    posts = stbtm.fit(themed_posts(), topics=2, sweeps=1).fit.store
    for size in (0, 1, 500):
        rows = np.random.default_rng(size).integers(len(posts), size=size)
        pd.testing.assert_frame_equal(posts.take(rows), posts.read().iloc[rows])
