import pytest
from streamlit.testing.v1 import AppTest

from stbtm.resources import ROOT
from stbtm.ui.session import current_workspace


@pytest.fixture(autouse=True)
def no_components(monkeypatch):
    """Each AppTest would search all installed packages for components, of which we use none."""
    manager = "streamlit.components.v2.component_manager.BidiComponentManager"
    monkeypatch.setattr(f"{manager}.discover_and_register_components", lambda *_, **__: None)


@pytest.fixture
def workspace(tmp_path, monkeypatch, themed_file):
    """A workspace of the test's own, with the themed model open."""
    monkeypatch.setenv("STBTM_HOME", str(tmp_path / "home"))
    workspace = current_workspace()
    with themed_file.open("rb") as file:
        workspace.add_model_file("themed.stbtm", file)
    return workspace


@pytest.fixture
def visit(workspace):
    """Open a page in a new session, as a reload does."""

    def open_page(name, **query):
        app = AppTest.from_file(ROOT / "app.py", default_timeout=120)
        app.query_params.update(query)
        app.switch_page(f"pages/{name}.py").run()
        assert not app.exception
        return app

    return open_page


@pytest.fixture
def html_of():
    return lambda app: "\n".join(
        each.proto.body for each in app.get("html") if "<style>" not in each.proto.body
    )
