"""Fits on a real cluster of worker processes, against the same fits on this machine."""

import logging
import os
from dataclasses import replace

import numpy as np
import pandas as pd
import psutil
import pytest
from distributed import Client
from made_up import assert_same_model, themed_embeddings, themed_posts
from small_clusters import cluster_in_process

import stbtm
from stbtm.cluster import reading
from stbtm.cluster.worker_pool import Change
from stbtm.corpus import build
from stbtm.reading import ReadOptions
from stbtm.reading.parts import split_source

OPTIONS = {"topics": 3, "sweeps": 25}


@pytest.fixture(scope="module", autouse=True)
def small_blocks_and_shards():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("stbtm.corpus.blocks.POSTS_PER_BLOCK", 700)
        patch.setattr("stbtm.sampling.shards.shard_count", lambda words, sizes: 4)
        yield


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    """Parts that overlap, differ in format and columns, and include one that only repeats others."""
    posts = themed_posts(2000).rename_axis("id").reset_index()
    posts["id"] = (posts["id"] + 10**12).astype(str)
    posts.loc[::3, "user"], posts.loc[::7, "lat"] = "prolific", np.nan
    posts.loc[::5, "text"] += " @author1 @outsider"
    folder = tmp_path_factory.mktemp("parts")
    posts[:800].drop(columns="theme").to_parquet(folder / "a.parquet", index=False)
    posts[700:1500].to_json(folder / "b.jsonl", orient="records", lines=True, date_format="iso")
    posts[100:200].to_parquet(folder / "c.parquet", index=False)
    posts[1500:].to_json(folder / "d.jsonl.gz", orient="records", lines=True, date_format="iso")
    return folder


@pytest.fixture(scope="module")
def local(parts):
    return stbtm.fit(parts, **OPTIONS)


@pytest.fixture(scope="module")
def spread(parts, cluster):
    return stbtm.fit(parts, cluster=cluster, **OPTIONS)


def kill_at(cluster, moments):
    """A progress callback that kills a worker at each (stage, done)."""

    def progress(step):
        if (step.stage, step.done) in moments:
            moments.remove((step.stage, step.done))
            cluster.wait_for_workers(2, timeout=120)
            psutil.Process(min(cluster.run(lambda: psutil.Process().pid).values())).kill()

    return progress


def test_workers_that_read_the_parts_give_the_local_model(local, spread):
    assert (local.info["posts"], local.info["left_out"], local.fit.run.shards) == (
        2000,
        {"duplicate": 200},
        4,
    )
    assert_same_model(spread, local)


def test_a_model_with_meaning_is_the_local_one_though_a_worker_is_lost(parts, cluster, monkeypatch):
    monkeypatch.setattr("stbtm.cluster.sampler.SECONDS_AT_RISK", 0)
    themes = themed_posts(2000)["theme"].mask(np.arange(2000) % 50 == 0, "none")
    options = OPTIONS | {"embeddings": themed_embeddings(themes)}
    moments = [("Sampling", 13)]
    spread = stbtm.fit(parts, cluster=cluster, progress=kill_at(cluster, moments), **options)
    assert moments == []
    assert_same_model(spread, stbtm.fit(parts, **options))
    cluster.wait_for_workers(2, timeout=120)


def test_the_client_reads_and_tokenizes_nothing(parts, cluster, local, monkeypatch):
    monkeypatch.delattr(build, "Tokenizer")
    monkeypatch.delattr("stbtm.sampling.sampler.Sampler")
    assert_same_model(stbtm.fit(parts, cluster=cluster, **OPTIONS), local)


@pytest.mark.parametrize("kind", ["stbtm", "lda"])
def test_a_table_is_sent_to_the_workers(cluster, kind):
    posts = themed_posts(1500)
    assert_same_model(stbtm.fit(posts, kind, cluster=cluster, **OPTIONS), stbtm.fit(posts, kind, **OPTIONS))


@pytest.mark.parametrize("refusing", [1, 2])
def test_the_client_reads_the_files_that_a_worker_may_not_look_at(
    parts, cluster, local, monkeypatch, refusing
):
    barred, sizes = sorted(cluster.run(os.getpid).values())[:refusing], reading._sizes

    def sizes_unless_barred(paths):
        if os.getpid() in barred:
            raise PermissionError(paths[0])
        return sizes(paths)

    monkeypatch.setattr(reading, "_sizes", sizes_unless_barred)
    monkeypatch.setattr(reading, "read_on_workers", None)
    assert_same_model(stbtm.fit(parts, cluster=cluster, **OPTIONS), local)


def test_no_answer_does_not_mean_that_workers_see_the_files(parts, cluster):
    files = split_source(parts, ReadOptions.from_keywords(), 4)
    assert reading.workers_can_read(cluster, files)
    with cluster_in_process(workers=0) as empty, Client(empty, set_as_default=False) as client:
        assert not reading.workers_can_read(client, files)


def test_killed_workers_cost_no_fit(parts, cluster, local, monkeypatch):
    monkeypatch.setattr("stbtm.cluster.sampler.SECONDS_AT_RISK", 0.1)
    moments = {("Choosing words", 0), ("Sampling", 12)}
    assert_same_model(stbtm.fit(parts, cluster=cluster, progress=kill_at(cluster, moments), **OPTIONS), local)
    assert not moments


def test_a_local_checkpoint_is_resumed_on_a_cluster_by_the_command(parts, cluster, local, tmp_path, command):
    def interrupt(step):
        if (step.stage, step.done) == ("Sampling", 9):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        stbtm.fit(
            parts,
            checkpoint=tmp_path / "m.stbtm.checkpoint",
            checkpoint_every=0,
            progress=interrupt,
            **OPTIONS,
        )
    options = "--topics", 3, "--sweeps", 25, "--cluster", cluster.scheduler.address, "--resume"
    assert "Going on from sweep 9" in command("fit", parts, "-o", tmp_path / "m.stbtm", *options).err
    np.testing.assert_array_equal(
        stbtm.load(tmp_path / "m.stbtm").estimates.word_topic, local.estimates.word_topic
    )


def test_a_sweep_sends_only_changed_counts(parts, cluster, caplog):
    with caplog.at_level(logging.DEBUG, "stbtm.cluster.worker_pool"):
        model = stbtm.fit(parts, cluster=cluster, **OPTIONS)
    _, to_workers, back = caplog.records[-1].args
    sizes = model.fit.corpus.sizes
    assert 0 < max(to_workers, back) / 2 <= 6 * 4 * (sum(sizes) - sizes.authors + 10)


def test_posts_are_saved_as_parts_beside_the_file(spread, local, tmp_path):
    spread.save(tmp_path / "m.stbtm")
    assert len(pd.read_parquet(tmp_path / "m.stbtm.posts")) == 2000
    loaded, rows = stbtm.load(tmp_path / "m.stbtm"), np.array([1999, 0, 800, 799, 1500, 800])
    assert_same_model(loaded, local)
    pd.testing.assert_frame_equal(loaded.posts.where(rows).read(), local.posts.read().iloc[rows])

    loaded.save(tmp_path / "whole.stbtm", posts_inside=True)
    (tmp_path / "m.stbtm").rename(tmp_path / "moved.stbtm")
    assert_same_model(stbtm.load(tmp_path / "whole.stbtm"), local)
    with pytest.raises(stbtm.InputError, match=r"moved\.stbtm\.posts.* is missing"):
        stbtm.load(tmp_path / "moved.stbtm")
    local.save(tmp_path / "m.stbtm")
    assert len(pd.read_parquet(tmp_path / "m.stbtm.posts")) == 2000  # those of moved.stbtm


def test_a_failed_save_keeps_the_earlier_parts_and_a_good_one_drops_them(
    spread, local, tmp_path, monkeypatch
):
    path = tmp_path / "m.stbtm"
    spread.save(path)
    before = sorted(tmp_path.rglob("*"))
    with monkeypatch.context() as patch:
        patch.setattr("stbtm.model.saved._put_corpus", lambda *_: 1 / 0)
        for model in (spread, replace(spread, fit=replace(spread.fit, fit_id="another"))):
            with pytest.raises(ZeroDivisionError):
                model.save(path)
    assert sorted(tmp_path.rglob("*")) == before
    local.save(path)
    assert list(tmp_path.iterdir()) == [path]


def test_too_little_memory_on_the_workers_is_refused(cluster, monkeypatch):
    monkeypatch.setattr("stbtm.model.memory._BYTES_PER_WORD", 10**12)
    with pytest.raises(stbtm.InputError, match="on the workers, and together they have"):
        stbtm.fit(themed_posts(50), cluster=cluster)


def test_a_bad_part_is_named(cluster, tmp_path):
    themed_posts(50).to_parquet(tmp_path / "a.parquet")
    (tmp_path / "b.parquet").write_bytes((tmp_path / "a.parquet").read_bytes()[:-50])
    with pytest.raises(stbtm.InputError, match=r"b\.parquet is damaged"):
        stbtm.fit(tmp_path, cluster=cluster)


@pytest.mark.parametrize("largest", [100, 2**31 - 1])
def test_a_change_turns_one_table_into_the_other(largest):
    before, after = np.random.default_rng(0).integers(-largest, largest, (2, 500), np.int32)
    after[::2] = before[::2]
    change = Change.between(before, after)
    change.add_to(before)
    np.testing.assert_array_equal(before, after)
    assert change.nbytes <= 250 * (6 if largest == 100 else 8)
