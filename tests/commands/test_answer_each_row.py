import json

import pandas as pd
import pytest

SNOW, REEF = "fresh powder snow", "salty reef"
FILE = f"""id,text,place,wave
1,{SNOW},home,a
1,{SNOW},home,b
2,too,many,cells,in,here
,,,
1,{REEF},away,c
"""


@pytest.fixture
def path(tmp_path):
    (tmp_path / "new.csv").write_text(FILE)
    return tmp_path / "new.csv"


@pytest.fixture
def located(command, themed_file):
    return lambda path: json.loads(command("locate", themed_file, path, "--top", 1, "--format", "json").out)


def test_the_command_answers_each_row_beside_its_own_columns(located, path):
    rows = located(path)
    assert [(row["query"], row["wave"], row["place (original)"], row["name"]) for row in rows] == [
        (0, "a", "home", "Denver"),
        (1, "b", "home", "Denver"),
        (2, None, None, None),
        (3, None, None, None),
        (4, "c", "away", "Honolulu"),
    ]
    assert rows[2]["problem"].startswith("new.csv, line 4: broken: 6 cells")


@pytest.mark.parametrize(
    ("name", "header", "whole", "broken"),
    [("a.csv", "id,text\n", f"1,{REEF}\n", "1,a,b,c\n"), ("a.jsonl", "", f'{{"text":"{REEF}"}}\n', '{"te\n')],
)
def test_any_number_of_broken_lines_keep_their_places(located, tmp_path, name, header, whole, broken):
    (tmp_path / name).write_text(header + (whole * 2 + broken) * 8 + whole)
    assert [row["name"] for row in located(tmp_path / name)] == ["Honolulu", "Honolulu", None] * 8 + [
        "Honolulu"
    ]


@pytest.mark.parametrize("as_table", [False, True])
def test_python_answers_each_row(themed_model, path, as_table):
    table = pd.DataFrame({"id": 1, "text": [SNOW, SNOW, None, "", REEF]}, index=[9, 9, 3, 2, 1])
    source = table if as_table else path
    places, topics = themed_model.locate(source, top=1), themed_model.transform(source)
    assert places["query"].tolist() == [0, 1, 2, 3, 4]
    assert places["name"][places["informative"]].to_dict() == {0: "Denver", 1: "Denver", 4: "Honolulu"}
    pd.testing.assert_frame_equal(topics, themed_model.transform(table.reset_index(drop=True)))
