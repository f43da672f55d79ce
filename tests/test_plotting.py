"""Every figure stands alone on paper, and leaves Python as an image."""

import ast
import copy
import doctest
import html
import inspect
import json
import re
import shutil
import struct
import sys

import h3
import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from made_up import themed_follows, themed_posts

import stbtm
from stbtm.charts.colors import CLEAR
from stbtm.charts.drawing import Drawing, Map
from stbtm.charts.layout import blank_figure, row_targets, stacked_bars
from stbtm.charts.paper import PRINT_SCALE, WIDTH, for_paper
from stbtm.plotting import FIGURES, PaperFigure, paper_figure

MARKUP = '<a href="x">$a$</a> %{y}'


def plain(markup):
    return html.unescape(re.sub("<.*?>", "", markup.replace("<br>", " ")))


def written(part):
    """The texts on a figure, without those that only a pointer brings up."""
    if isinstance(part, dict):
        return [
            text
            for name, each in part.items()
            if not name.startswith(("hover", "custom"))
            for text in written(each)
        ]
    if pd.api.types.is_list_like(part):
        return [text for each in part for text in written(each)]
    return [part] if isinstance(part, str) else []


def examples(name, model):
    names = {"stbtm": stbtm, "pd": pd, "model": model}
    for example in doctest.DocTestParser().get_examples(inspect.getdoc(FIGURES[name]) or ""):
        if not isinstance(ast.parse(example.source).body[0], ast.Expr):
            exec(example.source, names)
        elif isinstance(result := eval(example.source, names), PaperFigure):
            yield result


@pytest.fixture(scope="module")
def small_model():
    """For the figures that fit further models, which would take minutes on the demo."""
    model = stbtm.fit(themed_posts(), topics=9, sweeps=30, synthetic=True)
    return model.with_follows(themed_follows())


@pytest.mark.parametrize("name", sorted(FIGURES))
def test_a_figures_example_stands_alone(name, request):
    is_slow = "evaluation" in FIGURES[name].__module__ or name in ("behavior_entropy", "behavior_splits")
    figures = list(examples(name, request.getfixturevalue("small_model" if is_slow else "demo_model")))
    assert figures and f"plot.{name}(" in FIGURES[name].__doc__
    for figure in figures:
        title, note = plain(figure.layout.title.text), plain(figure.layout.title.subtitle.text)
        assert len(title.split()) > 1 and not title.endswith(".")
        assert re.search(r"\d", note) and note.endswith(". Synthetic data.")
        assert [text for text in written(figure.to_plotly_json()) if "…" in text] == []
        assert len(figure.table) and all(isinstance(column, str) for column in figure.table)
        assert figure.layout.width == WIDTH


def test_the_note_names_the_filter_and_the_counting(themed_model):
    chosen = themed_model.rename(1, "Food").where(behaviors="reply", exclude={"topics": 1})
    note = plain(chosen.plot.topics().layout.title.subtitle.text)
    assert note.endswith(
        "Filter: posts of the behavior reply, except those on the topic “Food”. Repeats count in full."
    )


def test_long_words_of_a_user_stay_text_and_leave_the_plot_its_room():
    short, long = (
        for_paper(Drawing(blank_figure(200), pd.DataFrame(), words, words, MARKUP, MARKUP)).layout
        for words in ("Short", f"{MARKUP} {'嵐' * 60} end")
    )
    for text in (long.title.text, long.title.subtitle.text, long.xaxis.title.text, long.yaxis.title.text):
        assert MARKUP in plain(text) and not re.search(r"<a|\$|%", text)
    assert max(line.count("嵐") for line in long.title.text.split("<br>")) * long.title.font.size < WIDTH
    assert long.height - short.height == long.margin.t - short.margin.t > 0


def test_bars_are_hatched_a_hidden_axis_is_titled_and_click_targets_go():
    bars = [stacked_bars(pd.Series([0.5]), [0], name=name, marker_color="#ff0000") for name in "ab"]
    chart = blank_figure(100).add_traces([*bars, row_targets([0], ["hover"])])
    chart.update_layout(barmode="stack", xaxis_visible=False)
    figure = for_paper(Drawing(chart, pd.DataFrame(), "Title", "Note", "Share (%)"))
    assert [trace.marker.pattern.shape for trace in figure.data] == ["", "/"]
    assert [plain(each.text) for each in figure.layout.annotations] == ["Share (%)"]
    assert chart.data[-1].marker.color == CLEAR  # the page's chart is as it was


def test_a_map_does_not_tell_where_in_a_cell_people_posted():
    def drawn(shift):
        cells = [h3.latlng_to_cell(40.7, lon, 7) for lon in (-74, -73.9)]
        lat, lon = np.array([*map(h3.cell_to_latlng, cells)]).T + shift
        places = pd.DataFrame({"place": cells, "name": "", "lat": lat, "lon": lon})
        points = places[["lat", "lon"]]
        options = {"focus": points, "labels": points.assign(text=["1", "2"])}
        chart = Map(places.assign(color="#ff0000", tooltip=""), None, options)
        return Drawing(chart, places, "Title", "Note")

    centred, exact, exported = (
        json.loads(each.to_json())
        for each in (for_paper(drawn(0)), for_paper(drawn(0.003)), paper_figure(drawn(0.003)))
    )
    assert exported == centred != exact
    pd.testing.assert_frame_equal(paper_figure(drawn(0.003)).table, drawn(0).table)


def test_a_figure_is_plotlys_with_a_table(themed_model):
    figure = themed_model.plot.topics().update_layout(width=500)
    assert isinstance(figure, go.Figure)
    assert copy.deepcopy(figure).table["posts"].tolist() == themed_model.topics()["posts"].tolist()


def test_plot_lists_its_figures_and_explains_mistakes(themed_model):
    plot = themed_model.plot
    assert {name for name in dir(plot) if name[0] != "_"} == FIGURES.keys()
    assert all(f"plot.{name}(" in shown for name in FIGURES for shown in (repr(plot), plot._repr_html_()))
    with pytest.raises(AttributeError, match="Did you mean topics"):
        plot.topicss()
    with pytest.raises(stbtm.InputError, match=r"'colour'. Call it as plot.topics\("):
        plot.topics(colour="red")
    with pytest.raises(stbtm.InputError, match="Name a figure"):
        plot()


def test_a_missing_extra_or_a_wrong_ending_is_explained(themed_model, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "kaleido", None)
    with pytest.raises(stbtm.InputError, match=r"stbtm\[images\]"):
        themed_model.plot.topics().write_image(tmp_path / "figure.png")
    with pytest.raises(stbtm.InputError, match="svg, pdf"):
        themed_model.plot.topics().write_image(tmp_path / "figure.eps")
    assert not list(tmp_path.iterdir())


def test_a_missing_chrome_is_explained(themed_model, tmp_path, monkeypatch):
    pytest.importorskip("kaleido")
    monkeypatch.setenv("BROWSER_PATH", str(tmp_path / "absent"))
    with pytest.raises(stbtm.InputError, match="Chrome or Chromium"):
        themed_model.plot.topics().write_image(tmp_path / "figure.png")


def test_an_image_has_print_resolution_and_its_page_fetches_nothing(themed_model, tmp_path, monkeypatch):
    kaleido = pytest.importorskip("kaleido")
    if not any(map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))):
        pytest.skip("there is no Chromium on PATH")
    pages, generate = [], kaleido.PageGenerator.generate_index
    monkeypatch.setattr(
        kaleido.PageGenerator, "generate_index", lambda *given: pages.append(generate(*given)) or pages[-1]
    )
    themed_model.plot.topics().write_image(tmp_path / "figure.png")
    assert struct.unpack(">I", (tmp_path / "figure.png").read_bytes()[16:20]) == (WIDTH * PRINT_SCALE,)
    sources = re.findall(r'src="(\w+):', "".join(pages))
    assert sources and set(sources) == {"file"}
