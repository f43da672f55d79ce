import io
import json
import os
import subprocess
import sys

import pandas as pd
import pytest
from made_up import themed_posts

import stbtm
from stbtm.commands.console import show
from stbtm.commands.options import Format
from stbtm.publishing.spreadsheets import as_csv, flattened


def test_fit_saves_what_python_would(command, tmp_path):
    themed_posts().rename(columns={"text": "said"}).to_csv(tmp_path / "posts.csv", index=False)
    out, err = command(
        "fit", tmp_path / "posts.csv", "-o", tmp_path / "m.stbtm", "--topics", 3, "--sweeps", 20,
        "--columns", "text=said", "--priors", "word=0.05",
    )  # fmt: skip
    expected = stbtm.fit(themed_posts(), topics=3, sweeps=20, priors={"word": 0.05})
    pd.testing.assert_frame_equal(stbtm.load(tmp_path / "m.stbtm").topics(), expected.topics())
    assert out == ""
    assert "Sampling" in err


def test_fit_does_not_write_over_a_file_of_posts(command, tmp_path):
    (tmp_path / "posts.csv").write_text("text\nhello world\n")
    with pytest.raises(SystemExit, match="is not a model"):
        command("fit", tmp_path / "posts.csv", "-o", tmp_path / "posts.csv")
    assert (tmp_path / "posts.csv").read_text() == "text\nhello world\n"


def test_topics_print_in_each_format(command, themed_model, themed_file):
    topics = themed_model.topics()
    assert topics["label"][0] in command("topics", themed_file).out
    as_json = json.loads(command("topics", themed_file, "--format", "json").out)
    assert [topic["words"] for topic in as_json] == topics["words"].tolist()
    read = pd.read_csv(io.StringIO(command("topics", themed_file, "--format", "csv").out))
    assert read["posts"].tolist() == topics["posts"].tolist()


def test_locate_ranks_places(command, themed_file):
    places = json.loads(command("locate", themed_file, "fresh powder on the slope", "--format", "json").out)
    assert "Denver" in places[0]["name"]


def test_bursts_print_even_when_there_are_none(command, themed_file):
    assert "paper_score" in command("bursts", themed_file, "--format", "csv").out


def test_bad_input_is_one_message_and_a_failure(tmp_path):
    result = subprocess.run(
        [sys.executable, "-m", "stbtm", "topics", tmp_path / "no"], capture_output=True, text=True
    )
    assert result.returncode == 1
    assert result.stderr.startswith("Error: There is no file")
    assert result.stderr.count("\n") == 1


def test_the_package_loads_no_slow_library_that_most_commands_do_without():
    slow = {"streamlit", "plotly", "pydeck", "numba", "scipy.optimize", "scipy.spatial"}
    code = f"import stbtm, sys; stbtm.Model; print({slow} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_no_cell_becomes_a_formula_and_times_keep_their_zone():
    times = pd.to_datetime(["2024-01-01T12:00Z", None, "2024-07-01T12:00Z"]).tz_convert("America/St_Johns")
    table = flattened(pd.DataFrame({"=name": ["=1+1", "-3.5", "@ann hi"], "time": times}))
    assert table["'=name"].tolist() == ["'=1+1", "-3.5", "'@ann hi"]
    assert table["time"].fillna("").tolist() == ["2024-01-01T08:30:00-03:30", "", "2024-07-01T09:30:00-02:30"]


def test_no_text_starts_a_cell_or_a_row_of_its_own():
    texts = ['say "hi", then\r=1+1', "two\nlines;=2", "\u00a0=3"]
    table = pd.DataFrame({"text": [*texts, None], "share": [0.1, 1 / 3, 1e-12, None]})
    read = pd.read_csv(io.BytesIO(as_csv(table)))
    pd.testing.assert_frame_equal(read, table.replace(texts[2], f"'{texts[2]}"))


def test_a_pipe_gets_utf_8_whatever_the_systems_code_page():
    line = [sys.executable, "-m", "stbtm", "recommend", "--help"]
    assert "β_K" in subprocess.check_output(line, env=os.environ | {"PYTHONIOENCODING": "cp1252"}).decode()


def test_a_table_is_aligned_and_cannot_steer_the_terminal(capsys):
    show(pd.DataFrame({"text": ["a\x1b[2Jb", "c"], "posts": [5, 123456]}), Format.table)
    assert capsys.readouterr().out == "text     posts\na [2Jb       5\nc       123456\n"


def test_locate_takes_a_file(command, themed_file, tmp_path):
    (tmp_path / "new.csv").write_text("id,text\n71,fresh powder snow\n72,salty reef\n")
    places = json.loads(
        command("locate", themed_file, tmp_path / "new.csv", "--top", 1, "--format", "json").out
    )
    assert [(place["id"], place["name"]) for place in places] == [("71", "Denver"), ("72", "Honolulu")]
    with pytest.raises(SystemExit, match="no file"):
        command("locate", themed_file, "mistyped.csv")
