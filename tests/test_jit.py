import importlib.util
import sys
import tempfile

import pytest

from stbtm.jit import compiled, needs_compiling

SOURCE = """
from pathlib import Path
from stbtm.jit import dispatcher_of

def double(number):
    return 2 * number

double = dispatcher_of(double, helpers=[Path(__file__).with_name("helper.py")])
"""


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Import a compiled function afresh, as a new process does, beside a helper with that text."""
    monkeypatch.setattr("numba.config.CACHE_DIR", "")
    (tmp_path / "doubling.py").write_text(SOURCE, encoding="utf-8")

    def load(helper="first"):
        (tmp_path / "helper.py").write_text(helper, encoding="utf-8")
        spec = importlib.util.spec_from_file_location("doubling", tmp_path / "doubling.py")
        module = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, "doubling", module)
        spec.loader.exec_module(module)
        return module.double

    return load


def test_the_second_start_loads_what_the_first_compiled(start):
    first = start()
    assert needs_compiling(first)
    assert first(2) == 4
    second = start()
    assert not needs_compiling(second)
    assert second(3) == 6
    assert (second.stats.cache_hits.total(), second.stats.cache_misses.total()) == (1, 0)


def test_an_edited_helper_removes_the_stale_files(start, tmp_path):
    start()(2)
    assert len(list(tmp_path.glob("__pycache__/*.nb[ic]"))) == 2
    assert needs_compiling(start(helper="edited"))
    assert not list(tmp_path.glob("__pycache__/*.nb[ic]"))


def test_a_new_numba_compiles_again(start, monkeypatch):
    start()(2)
    monkeypatch.setattr("numba.__version__", "99.0")
    assert needs_compiling(start())


def test_without_a_writable_folder_every_start_compiles(start, monkeypatch):
    def refuse(**_):
        raise PermissionError

    monkeypatch.setattr(tempfile, "TemporaryFile", refuse)  # numba's test of a folder
    monkeypatch.setattr("os.makedirs", lambda *_, **__: None)
    first = start()
    assert first(2) == 4
    assert not needs_compiling(first)
    assert needs_compiling(start())


@compiled
def _halved(number):
    return number / 2


@compiled
def _quartered(number):
    return _halved(_halved(number))


def test_a_compiled_function_can_call_another():
    assert _quartered(10.0) == 2.5
    assert _halved.signatures
