import nbformat
import numpy as np
import pandas as pd
import pytest
from made_up import assert_same_model, themed_posts
from nbclient import NotebookClient

import stbtm

TEXTS = themed_posts(300)["text"]


@pytest.mark.parametrize("kind", [list, tuple, np.array, iter, lambda texts: texts.set_axis(texts.index + 7)])
def test_texts_are_fitted_as_their_table_is(kind):
    table = stbtm.fit(TEXTS.to_frame(), topics=3, sweeps=5)
    assert_same_model(stbtm.fit(kind(TEXTS), topics=3, sweeps=5), table)


def test_texts_get_topics_row_by_row_whatever_they_look_like(themed_model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").mkdir()
    texts = [TEXTS[0], "", None, ".", "data", "https://example.org/a.csv", "a\0b", "x" * 5000, TEXTS[1]]
    expected = themed_model.transform(pd.DataFrame({"text": texts}))
    assert len(expected) == len(texts)
    pd.testing.assert_frame_equal(themed_model.transform(texts), expected)
    pd.testing.assert_frame_equal(themed_model.transform(texts[:1]), expected[:1])


@pytest.mark.parametrize("paths", [["absent.csv"], ["here", "absent"], ["my posts.JSONL.gz", "b.xlsx"]])
def test_a_list_of_paths_is_not_taken_for_texts(paths, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TEXTS.to_csv("here")
    with pytest.raises(stbtm.InputError, match=r"absent|my posts"):
        stbtm.fit(paths)


def test_the_summary_has_each_topic_and_keeps_names_as_text(themed_model):
    model = themed_model.rename(1, "<img src=x>").where(behaviors="reply")
    html = model._repr_html_()
    assert "<img" not in html and "&lt;img src=x&gt;" in html
    assert f"{len(model.posts):,} posts" in html and "of the behavior reply" in html
    assert all(f">{posts:,}<" in html for posts in model.topics()["posts"])


def test_a_notebook_shows_a_bar_and_then_the_summary_and_a_script_shows_nothing(capsys):
    code = f"import stbtm\nstbtm.fit({TEXTS.tolist()}, topics=3, sweeps=5)"
    seen = []

    class Watching(NotebookClient):
        def process_message(self, message, *rest):
            seen.append(message["content"].get("data", {}).get("text/html"))
            return super().process_message(message, *rest)

    Watching(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)]), timeout=200).execute()
    *bars, cleared, summary = (html for html in seen if html is not None)
    assert any("<progress" in bar and "Sampling" in bar for bar in bars) and cleared == ""
    assert "3 topics" in summary

    stbtm.fit(TEXTS, topics=3, sweeps=5)
    assert tuple(capsys.readouterr()) == ("", "")
