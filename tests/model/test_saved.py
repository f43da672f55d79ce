import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from made_up import themed_posts

import stbtm
from stbtm.model.archive import ArchiveWriter


@pytest.fixture
def saved(themed_model, tmp_path):
    themed_model.save(tmp_path / "model.stbtm")
    return tmp_path / "model.stbtm"


def rewritten(path, change):
    """A copy of a saved model whose members have passed through `change`."""
    copy = path.with_name("changed.stbtm")
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(copy, "w") as target:
        for name in source.namelist():
            target.writestr(name, change(name, source.read(name)))
    return copy


def test_a_model_reopens_whole(themed_model, saved):
    again = stbtm.load(saved)
    assert again.info == themed_model.info
    assert again.settings == themed_model.settings
    for verb in ("topics", "post_topics", "behaviors", "bursts", "place_topics", "timeline", "typical_posts"):
        pd.testing.assert_frame_equal(getattr(again, verb)(), getattr(themed_model, verb)())
    pd.testing.assert_frame_equal(again.locate("icy slope"), themed_model.locate("icy slope"))
    assert again.posts.read()["theme"].tolist() == themed_posts()["theme"].tolist()


def test_a_model_of_text_alone_reopens(tmp_path):
    model = stbtm.fit(themed_posts(100)[["text"]], topics=2, sweeps=5)
    model.save(tmp_path / "bare.stbtm")
    pd.testing.assert_frame_equal(stbtm.load(tmp_path / "bare.stbtm").typical_posts(), model.typical_posts())


def test_a_model_can_be_saved_over_its_own_file(saved):
    model = stbtm.load(saved)
    model.save(saved)
    pd.testing.assert_frame_equal(stbtm.load(saved).typical_posts(), model.typical_posts())


def test_a_failed_save_leaves_the_earlier_file(themed_model, saved, monkeypatch):
    before = saved.read_bytes()

    def full_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(ArchiveWriter, "put_parquet", full_disk)
    with pytest.raises(stbtm.InputError, match="No space left"):
        themed_model.save(saved)
    assert saved.read_bytes() == before
    assert list(saved.parent.iterdir()) == [saved]


@pytest.mark.parametrize("content", [b"", b"user,text\nann,hello\n", b"PK\x05\x06" + bytes(18)])
def test_a_file_that_is_no_model_is_named_so(tmp_path, content):
    (tmp_path / "other.stbtm").write_bytes(content)
    with pytest.raises(stbtm.InputError, match="not a saved stbtm model"):
        stbtm.load(tmp_path / "other.stbtm")


def test_damage_anywhere_is_refused_or_harmless(themed_model, saved):
    content = saved.read_bytes()
    refused = 0
    for at in np.random.default_rng(0).integers(len(content), size=40):
        damaged = saved.with_name(f"{at}.stbtm")
        damaged.write_bytes(content[:at] + bytes([content[at] ^ 0xFF]) + content[at + 1 :])
        try:
            pd.testing.assert_frame_equal(stbtm.load(damaged).topics(), themed_model.topics())
        except stbtm.InputError:
            refused += 1
    assert refused > 30


def test_a_later_format_asks_for_an_upgrade(saved):
    def later(name, content):
        return json.dumps(json.loads(content) | {"version": 99}) if name == "manifest.json" else content

    with pytest.raises(stbtm.InputError, match="Upgrade"):
        stbtm.load(rewritten(saved, later))


@pytest.mark.parametrize(
    "member", ["tokens/words", "corpus/place", "estimates/word_topic", "ratios/words 0/indices"]
)
def test_members_that_do_not_fit_together_are_refused(saved, tmp_path, member):
    with zipfile.ZipFile(saved) as archive:
        np.save(tmp_path / "other.npy", np.load(archive.open(f"{member}.npy"))[..., None].ravel() + 10**6)
    other = (tmp_path / "other.npy").read_bytes()
    with pytest.raises(stbtm.InputError, match="damaged"):
        stbtm.load(rewritten(saved, lambda name, content: other if name == f"{member}.npy" else content))


def test_a_table_that_would_unpack_hugely_is_refused_unread(saved):
    bomb = pd.DataFrame({"word": np.zeros(3_000_000, np.int8)}).to_parquet()
    with pytest.raises(stbtm.InputError, match="unpack"):
        stbtm.load(rewritten(saved, lambda name, content: bomb if name == "words.parquet" else content))


def test_a_pickled_array_is_refused(saved, tmp_path):
    np.save(tmp_path / "objects.npy", np.array([{}], object))
    pickled = (tmp_path / "objects.npy").read_bytes()
    with pytest.raises(stbtm.InputError, match="damaged"):
        stbtm.load(rewritten(saved, lambda name, content: pickled if name.endswith(".npy") else content))
