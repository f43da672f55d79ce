import errno
import io
import shutil

import numpy as np
import pytest
from made_up import themed_posts
from test_ui_data_page import upload, widget

from stbtm.errors import Cancelled
from stbtm.sampling.checkpoints import Checkpoints
from stbtm.ui.session import current_workspace
from stbtm.workspace.workspace import FIT, Workspace

SETTINGS = {"topics": 4, "sweeps": 12}
POSTS = themed_posts().to_csv(index=False).encode()


@pytest.fixture
def stop_with(monkeypatch):
    """Every sweep writes a checkpoint, and `stop_with(act)` calls `act` once, after that of sweep 5 or later."""
    acts, write = [], Checkpoints.write

    def write_and_stop(checkpoints, *state):
        write(checkpoints, *state)
        if acts and checkpoints.last_sweep() >= 5:
            acts.pop()()

    monkeypatch.setattr(Checkpoints, "is_due", lambda *_, **__: True)
    monkeypatch.setattr(Checkpoints, "write", write_and_stop)
    return acts.append


@pytest.fixture
def cancelled(workspace, stop_with):
    """A fit of an upload that was cancelled midway."""
    stop_with(lambda: workspace.jobs.cancel(FIT))
    return start(workspace)


def start(workspace, **changes):
    if not workspace.uploads():
        workspace.keep_uploads([("mine.csv", io.BytesIO(POSTS))])
    job = workspace.start_fit(workspace.uploads(), "mine", **SETTINGS | changes)
    assert job.wait(120)
    return job


def resume(app, workspace):
    widget(app.button, "Resume").click().run()
    job = workspace.jobs.latest(FIT)
    assert job.wait(120) and job.state == "done", job.problem
    return workspace.model(workspace.opened())


def assert_same(model, unbroken):
    np.testing.assert_array_equal(model.estimates.word_topic, unbroken.estimates.word_topic)
    np.testing.assert_array_equal(model.fit.post_topic, unbroken.fit.post_topic)


def test_a_killed_servers_fit_goes_on_after_another_upload_and_ends_as_an_unbroken_one(
    workspace, stop_with, visit, html_of, tmp_path, monkeypatch
):
    stop_with(lambda: shutil.copytree(workspace.folder, tmp_path / "as killed"))
    unbroken = workspace.model(start(workspace).result)
    monkeypatch.setenv("STBTM_HOME", str(tmp_path / "as killed"))
    app = visit("data")
    widget(app.button, "Use another file").click().run()
    upload(app, "Posts", "mine.csv", b"text\nsomething else\n")
    restarted = current_workspace()
    [fit] = restarted.unfinished_fits()
    sweep, written = fit.last_sweep(), []
    assert f"4 topics from mine.csv. It reads the posts again and goes on from pass {sweep} over" in html_of(
        app
    )
    monkeypatch.setattr(Checkpoints, "write", lambda _, __, chain, ___: written.append(chain.sweep))
    assert_same(resume(app, restarted), unbroken)
    assert min(written) >= sweep >= 5
    assert not list((restarted.folder / "fits").iterdir())
    assert "unfinished" not in html_of(app.run())


def test_a_full_disk_while_saving_is_explained_and_loses_no_fit(workspace, visit, html_of, monkeypatch):
    def fill_up(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = workspace.saved_models()
    with monkeypatch.context() as full:
        full.setattr("stbtm.model.archive.ArchiveWriter.put_arrays", fill_up)
        assert start(workspace).state == "failed"
    app = visit("data")
    assert "No space left" in html_of(app) and workspace.saved_models() == before
    assert resume(app, workspace).settings.name == "mine"


def test_a_cancelled_refit_ends_as_an_unbroken_one(workspace, stop_with, visit, html_of):
    model = workspace.model(workspace.opened())
    words = model.shown_words[0][:1]
    stop_with(lambda: workspace.jobs.cancel(FIT))
    assert workspace.start_refit(stop_words=words).wait(120)
    app = visit("data")
    assert f"It leaves out: {words[0]}." in html_of(app)
    assert_same(resume(app, workspace), model.refit(words))


def test_deleting_a_model_warns_of_its_unfinished_refit(workspace, stop_with, visit, html_of):
    stop_with(lambda: workspace.jobs.cancel(FIT))
    assert workspace.start_refit().wait(120)
    app = visit("data")
    assert "Its unfinished refit is discarded too." in html_of(app)
    widget(app.button, "Delete for good").click().run()
    assert not workspace.unfinished_fits()


def test_discarding_leaves_only_the_upload(cancelled, workspace, visit, html_of):
    app = visit("data")
    widget(app.button, "Discard for good").click().run()
    assert "unfinished" not in html_of(app) and not list((workspace.folder / "fits").iterdir())
    assert workspace.uploads()[0].read_bytes() == POSTS


def test_a_fit_with_other_settings_keeps_the_unfinished_one(cancelled, workspace):
    assert start(workspace, topics=3).state == "done"
    assert [fit.keywords for fit in workspace.unfinished_fits()] == [SETTINGS]


def test_asking_for_the_same_fit_again_finishes_it(cancelled, workspace):
    [fit] = workspace.unfinished_fits()
    assert start(workspace).result.id == fit.id
    assert not workspace.unfinished_fits()


def test_a_fit_that_runs_on_another_server_is_not_offered(workspace, stop_with):
    seen = []

    def look():
        seen.append(Workspace(workspace.folder).unfinished_fits())
        raise Cancelled

    stop_with(look)
    start(workspace)
    assert seen == [[]] and len(Workspace(workspace.folder).unfinished_fits()) == 1
