import os
import time
from dataclasses import replace

import psutil
import pytest
from made_up import themed_follows, themed_posts
from pandas.testing import assert_frame_equal
from planted_topics import word_embeddings
from small_clusters import cluster_in_process
from threadpoolctl import threadpool_info, threadpool_limits

import stbtm
from stbtm.cluster import executor
from stbtm.cluster.executor import executor_for
from stbtm.evaluation import (
    choose_topics,
    evaluate_followees,
    evaluate_locations,
    evaluate_topics,
    locations,
    topic_stability,
)
from stbtm.progress import Progress


@pytest.fixture(scope="module")
def model():
    """Too few sweeps to settle, so that any difference between two fits shows."""
    return stbtm.fit(themed_posts(), topics=5, sweeps=10)


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def assert_same_on_cluster(cluster, evaluate):
    steps = []
    there, here = evaluate(cluster=cluster, progress=steps.append), evaluate()
    assert "Fitting on the cluster" in {step.stage for step in steps}
    for ours, theirs in zip(here, there, strict=True):
        assert_frame_equal(ours, theirs, check_exact=True)


@pytest.mark.parametrize(
    "evaluate", [evaluate_topics, topic_stability, stbtm.Model.behavior_entropy, stbtm.Model.behavior_splits]
)
def test_a_table_from_the_cluster_is_the_local_one(model, cluster, evaluate):
    edited = model.merge([0, 1])
    assert_same_on_cluster(cluster, lambda **where: [evaluate(edited, **where)])


@pytest.mark.parametrize("options", [{"all_folds": True}, {"priors": True}])
def test_locations_on_the_cluster_are_the_local_ones(model, cluster, options, monkeypatch):
    monkeypatch.setattr(locations, "GRID", {"place": (1000.0, 0.1)})

    def evaluate(**where):
        scores = evaluate_locations(model, folds=2, **options, **where)
        return scores.outcomes, scores.folds, scores.priors

    assert_same_on_cluster(cluster, evaluate)


def test_a_model_with_meaning_is_evaluated_on_the_cluster_as_here(cluster):
    posts = themed_posts()
    model = stbtm.fit(posts, topics=5, sweeps=10, embeddings=word_embeddings(posts["text"]))

    def evaluate(**where):
        return [
            choose_topics(model, [2, 4], rounds=2, **where),
            evaluate_topics(model, **where),
            topic_stability(model, refits=1, **where),
            evaluate_locations(model, folds=2, **where).outcomes,
            evaluate_followees(model, themed_follows(), runs=1, topics=4, **where).ranks,
        ]

    assert_same_on_cluster(cluster, evaluate)


def test_followees_on_the_cluster_are_the_local_ones(model, cluster):
    assert_same_on_cluster(
        cluster,
        lambda **where: [evaluate_followees(model, themed_follows(), runs=1, topics=4, **where).ranks],
    )


@pytest.mark.parametrize(
    ("verb", "options"),
    [
        ("choose-topics", "--counts=2,3 --rounds=2"),
        ("evaluate topics", ""),
        ("evaluate locations", ""),
        ("behaviors", "--table=entropy"),
    ],
)
def test_commands_take_a_schedulers_address(themed_file, cluster, command, verb, options):
    arguments = *verb.split(), themed_file, *options.split(), "--format=json"
    there = command(*arguments, "--cluster", cluster.scheduler.address)
    assert "Fitting on the cluster" in there.err
    assert there.out == command(*arguments).out


def test_bad_input_found_on_a_worker_reads_as_it_does_locally(model, cluster):
    errors = []
    for where in (None, cluster):
        with pytest.raises(stbtm.InputError) as caught:
            evaluate_followees(model, themed_follows(), topics=1, cluster=where)
        errors.append(str(caught.value))
    assert errors[0] == errors[1]


def nap(shared, seconds, threads, progress):
    time.sleep(seconds)
    return {"seconds": seconds, "data": (os.getpid(), id(shared)), "threads": threads}


def test_results_keep_their_order_and_each_worker_gets_the_data_once(cluster):
    cluster.wait_for_workers(2, timeout=120)
    naps = executor_for(cluster)(nap, [1, 2, 3], [0.3, 0.0, 0.02, 0.01], threads=8)
    assert [each["seconds"] for each in naps] == [0.3, 0.0, 0.02, 0.01]
    assert len({each["data"] for each in naps}) == 2
    assert {each["threads"] for each in naps} == {1}


@pytest.mark.parametrize(("fits", "threads"), [(1, 4), (2, 2), (3, 1), (9, 1)])
def test_fits_on_one_worker_divide_its_threads(fits, threads):
    with cluster_in_process(workers=1, threads=4) as one_worker:
        assert [each["threads"] for each in executor_for(one_worker)(nap, None, [0] * fits)] == [
            threads
        ] * fits


def test_local_work_multiplies_matrices_on_one_thread_as_workers_do():
    def blas_threads(*given):
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        assert executor_for(None)(blas_threads, None, [0]) == [{1}]


def endless(folder, name, threads, progress):
    (folder / name).touch()
    try:
        for step in range(3000):
            progress(Progress("Waiting", step))
            time.sleep(0.02)
    finally:
        (folder / name).unlink()


def test_cancelling_stops_the_fits_that_are_running(cluster, tmp_path):
    def cancel_once_started(progress):
        if any(tmp_path.iterdir()):
            raise stbtm.Cancelled

    with pytest.raises(stbtm.Cancelled):
        executor_for(cluster)(endless, tmp_path, "abcd", progress=cancel_once_started)
    wait_until(lambda: not cluster.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)))
    wait_until(lambda: not any(tmp_path.iterdir()))


def test_a_worker_that_joins_with_other_source_is_refused(cluster, monkeypatch):
    monkeypatch.setattr(executor, "source_digest", lambda: "other")
    with pytest.raises(stbtm.InputError, match=r"worker at tcp.* another version of stbtm"):
        executor_for(cluster)(nap, None, [0])


def test_a_killed_worker_costs_time_but_not_the_result(model, cluster):
    schedule = model.settings.schedule._replace(sweeps=600)
    slow, killed = model.of(replace(model.fit, settings=replace(model.settings, schedule=schedule))), []

    def pid_if_fitting(dask_worker):
        return os.getpid() if any("fit" in task.key for task in dask_worker.state.executing) else None

    def kill_every_fitting_worker_once(progress):
        if not killed:
            killed.extend(filter(None, cluster.run(pid_if_fitting).values()))
            for pid in killed:
                psutil.Process(pid).kill()

    table = choose_topics(slow, [2, 4], rounds=2, cluster=cluster, progress=kill_every_fitting_worker_once)
    cluster.wait_for_workers(2, timeout=120)
    assert killed and not set(killed) & set(cluster.run(os.getpid).values())
    assert_frame_equal(table, choose_topics(slow, [2, 4], rounds=2), check_exact=True)
