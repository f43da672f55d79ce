"""What "Show the code" gives makes the same table and figure as the page's Export button."""

import json

import pandas as pd
import pytest
from crawling import Crawler

import stbtm
from stbtm.model.filters import Filter
from stbtm.plotting import PaperFigure, paper_figure
from stbtm.ui.figure_dialog import Recipe
from stbtm.ui.figure_script import figure_script
from stbtm.ui.navigation import PAGES
from stbtm.workspace.files import safe_file_name

FILTER = {"not-search": ["coffee"], "not-topics": ["3"], "counting": ["all"]}


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a script, and gives its names. Another test writes real images."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(PaperFigure, "to_image", lambda *_: b"")

    def run_script(script):
        exec(script, names := {})
        return names

    return run_script


@pytest.fixture(scope="module")
def edited_demo(demo_model, tmp_path_factory):
    path = tmp_path_factory.mktemp("edited") / "edited.stbtm"
    demo_model.rename(0, "It's <b>").merge([1, 2]).with_theme("Surf", "waves at the beach").save(path)
    return path


def check_views(crawler, run, file, page, **query):
    scripts = set()
    for steps, _ in crawler.views(page, **query):
        for recipe in crawler.figures.values():
            assert isinstance(recipe, Recipe), steps
            if (script := recipe.script(str(file))) not in scripts:
                scripts.add(script)
                made, shown = run(script)["figure"], paper_figure(recipe.on_paper())
                pd.testing.assert_frame_equal(made.table, shown.table, obj=script)
                assert made.to_json() == shown.to_json(), script
    return scripts


@pytest.mark.parametrize("page", [page for page in PAGES if page not in ("quality", "data")])
def test_every_view_of_the_demo(page, visit, workspace, monkeypatch, run, edited_demo):
    workspace.open_in_place(edited_demo)
    saved = stbtm.load(edited_demo)
    monkeypatch.setattr(stbtm, "load", {str(edited_demo): saved}.__getitem__, raising=False)  # read once
    crawler = Crawler(visit, workspace, monkeypatch, presses_buttons=False)
    assert check_views(crawler, run, edited_demo, page, filter=json.dumps(FILTER))


@pytest.mark.parametrize("page", ["behavior", "quality"])
def test_the_views_behind_a_slow_button(page, visit, workspace, monkeypatch, run, themed_file):
    assert check_views(Crawler(visit, workspace, monkeypatch), run, themed_file, page)


def test_every_part_of_a_filter_is_kept(run, edited_demo):
    model = stbtm.load(edited_demo)
    users = model.authors()["user"][:200].tolist()
    both = Filter(search="coffee", behaviors=("reply",))
    chosen = model.where(
        start="2025-01-05",
        end="2025-03",
        places="United States",
        behaviors=["post", "reply"],
        automated=False,
        users=users,
        exclude=[
            {"start": "2025-01-10", "end": "2025-01-11", "topics": 4, "search": '"it\'s" OR \\n*'},
            both,
        ],
    ).where(theme="Surf", topics=model.topic_ids)
    again = run(figure_script(str(edited_demo), "all", chosen.filters, "topics", {}))["model"]
    assert again.digest == chosen.counting("all").digest


def downloaded_name(workspace):
    return safe_file_name(f"{workspace.opened().name}.stbtm")


def code_shown(visit):
    app = visit("topics")
    app.session_state["show-code"] = True
    return app.button("export-topics").click().run().code[0].value


def test_the_script_loads_a_file_that_has_the_pages_edits(visit, workspace, themed_file, run):
    workspace.open_in_place(themed_file)
    assert repr(str(themed_file)) in code_shown(visit)

    workspace.edit(lambda model: model.rename(0, "Renamed"))
    script = code_shown(visit)
    assert str(themed_file) not in script
    workspace.model(workspace.opened()).save(downloaded_name(workspace))
    assert "Renamed" in run(script)["figure"].table["label"].tolist()


def test_the_demos_script_needs_no_file(visit, workspace, demo_model, run):
    workspace.open(None)
    assert run(code_shown(visit))["figure"].table["posts"].sum() == demo_model.topics()["posts"].sum()


def test_a_visitor_sees_no_path_of_the_server(visit, workspace, themed_file, monkeypatch):
    workspace.open_in_place(themed_file)
    monkeypatch.setattr("stbtm.ui.figure_dialog.is_visitor", lambda: True)
    assert f"stbtm.load({downloaded_name(workspace)!r})" in code_shown(visit)
