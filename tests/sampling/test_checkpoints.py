import errno
import subprocess
import sys
import time

import numpy as np
import pytest
from made_up import assert_same_model, themed_posts

import stbtm
from stbtm.sampling.checkpoints import Checkpoints

POSTS = themed_posts(400)


def stop_at(stage, done):
    def progress(step):
        if (step.stage, step.done) == (stage, done):
            raise KeyboardInterrupt

    return progress


def cut_short(folder, stage="Sampling", done=5, posts=POSTS, **options):
    with pytest.raises(KeyboardInterrupt):
        stbtm.fit(
            posts, topics=3, checkpoint=folder, checkpoint_every=0, progress=stop_at(stage, done), **options
        )


@pytest.mark.parametrize(
    ("stage", "done", "options"),
    [
        ("Finding first topics", 7, {"sweeps": 30}),
        ("Finding first topics", 20, {"sweeps": 30}),
        ("Sampling", 23, {"sweeps": 30, "priors": {"word": "learn"}}),
        ("Sampling", 30, {"sweeps": 30}),
        ("Sampling", 23, {"sweeps": 30, "kind": "lda"}),
        ("Sampling", 95, {}),
    ],
)
def test_a_resumed_fit_ends_as_an_unbroken_one(tmp_path, stage, done, options):
    cut_short(tmp_path, stage, done, **options)
    steps = []
    resumed = stbtm.fit(POSTS, topics=3, checkpoint=tmp_path, resume=True, progress=steps.append, **options)
    assert_same_model(resumed, stbtm.fit(POSTS, topics=3, **options))
    assert all(step.done > done for step in steps if step.stage == stage)


def test_a_killed_command_resumes_and_never_harms_the_earlier_model(tmp_path, command, themed_file):
    posts, output = tmp_path / "posts.csv", tmp_path / "model.stbtm"
    themed_posts(7000, words=12).to_csv(posts, index=False)
    output.write_bytes(themed_file.read_bytes())
    fit = ["fit", str(posts), "--topics", "3", "--sweeps", "400", "--keep-repeats"]
    checkpoints = Checkpoints(tmp_path / "model.stbtm.checkpoint")
    with subprocess.Popen(
        [sys.executable, "-m", "stbtm", *fit, "-o", output, "--checkpoint-every", "0"]
    ) as process:
        while not checkpoints.last_sweep() and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    kept = checkpoints.last_sweep()
    assert 0 < kept < 400
    assert output.read_bytes() == themed_file.read_bytes()

    assert f"Going on from sweep {kept}" in command(*fit, "-o", output, "--resume").err
    command(*fit, "-o", tmp_path / "unbroken.stbtm")
    assert_same_model(stbtm.load(output), stbtm.load(tmp_path / "unbroken.stbtm"))
    assert stbtm.load(output).fit.run.shards > 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model.stbtm", "posts.csv", "unbroken.stbtm"]


def test_a_full_disk_keeps_the_last_checkpoint(tmp_path, monkeypatch):
    savez, room = np.savez, iter([True] * 25)

    def fill_up(file, **arrays):
        if not next(room, False):
            file.write(b"PK half")
            raise OSError(errno.ENOSPC, "No space left on device")
        savez(file, **arrays)

    monkeypatch.setattr(np, "savez", fill_up)
    with pytest.raises(stbtm.InputError, match=r"No space left on device.*make room"):
        stbtm.fit(POSTS, topics=3, sweeps=20, checkpoint=tmp_path, checkpoint_every=0)
    assert Checkpoints(tmp_path).last_sweep() == 5
    resumed = stbtm.fit(POSTS, topics=3, sweeps=20, checkpoint=tmp_path, resume=True)
    assert_same_model(resumed, stbtm.fit(POSTS, topics=3, sweeps=20))


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"seed": 1}, "seed"),
        ({"topics": 4, "sweeps": 50}, "topics and sweeps"),
        ({"stop_words": ["surf"]}, "posts"),
        ({"posts": POSTS.assign(text=POSTS["text"][::-1].to_numpy())}, "posts"),
        ({"posts": POSTS.assign(lat=POSTS["lat"][::-1].to_numpy())}, "posts"),
    ],
)
def test_another_fit_is_not_resumed_and_the_checkpoint_stays(tmp_path, change, named):
    cut_short(tmp_path)
    with pytest.raises(stbtm.InputError, match=f"differs in its {named}"):
        stbtm.fit(**{"posts": POSTS, "topics": 3} | change, checkpoint=tmp_path, resume=True)
    assert Checkpoints(tmp_path).last_sweep() == 5


def test_a_damaged_checkpoint_is_named(tmp_path):
    cut_short(tmp_path)
    [file] = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:-200])
    with pytest.raises(stbtm.InputError, match="is damaged"):
        stbtm.fit(POSTS, topics=3, checkpoint=tmp_path, resume=True)


def test_a_short_fit_writes_no_checkpoint(tmp_path):
    stbtm.fit(POSTS, topics=3, sweeps=5, checkpoint=tmp_path / "kept", resume=True)
    assert list(tmp_path.iterdir()) == []


def test_discarding_leaves_the_users_own_files(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    cut_short(tmp_path)
    Checkpoints(tmp_path).discard()
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"resume": True}, "nothing to resume"),
        ({"checkpoint": "no/such/folder"}, "Checkpoints cannot go in"),
        ({"checkpoint": "kept", "checkpoint_every": -1}, "number of seconds"),
        ({"memory": 0}, "number of gigabytes"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(stbtm.InputError, match=message):
        stbtm.fit(POSTS, **options)
