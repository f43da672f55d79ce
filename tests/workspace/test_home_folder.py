import pytest

from stbtm.workspace.files import home_folder


@pytest.fixture
def unwritable(tmp_path, monkeypatch):
    """A folder that cannot be made. Streamlit is not really started."""
    monkeypatch.setattr("streamlit.web.cli.main", lambda *_, **__: None)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    (tmp_path / "file").touch()
    return str(tmp_path / "file" / "home")


def test_without_a_writable_home_the_dashboard_says_where_models_go(command, unwritable, monkeypatch):
    monkeypatch.setenv("STBTM_HOME", "")
    monkeypatch.setattr("platformdirs.user_data_dir", lambda name: unwritable)
    said = command("app").err
    assert home_folder().is_dir() and f"keeps its models in {home_folder()}." in said


def test_a_chosen_home_that_is_not_writable_is_refused(command, unwritable, monkeypatch):
    monkeypatch.setenv("STBTM_HOME", unwritable)
    with pytest.raises(SystemExit, match="Name another folder in STBTM_HOME"):
        command("app")
