import io
import json
import shutil

import pandas as pd
import pytest
from made_up import themed_posts

import stbtm


@pytest.fixture(scope="module")
def model():
    posts = themed_posts().rename(columns={"theme": "subject"})
    number = posts["user"].str.removeprefix("author").astype(int)
    posts = posts.assign(party=(number % 2).map({0: "Green", 1: "Blue"}), likes=posts.index % 40)
    return stbtm.fit(posts, topics=3, sweeps=20).with_theme("Waves", search="waves")


@pytest.fixture
def saved(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    model.save("m.stbtm")
    return "m.stbtm"


GREEN, CUTS = {"columns": {"party": "Green"}}, {"Before": None, "After": "2024-03-10"}
TWINS = {
    "shares --by party --by week --of 1 --of Waves": lambda m: m.shares(["party", "week"], [1, "Waves"]),
    "shares --by phase --cuts Before= --cuts After=2024-03-10": lambda m: m.shares("phase", cuts=CUTS),
    "shares --by phase --cuts 2024-03-10 --behavior post": lambda m: m.where(behaviors="post").shares(
        "phase", cuts=["2024-03-10"]
    ),
    "means likes --by party --of 0": lambda m: m.means("likes", "party", 0),
    "effects party*week --reference Blue --topics 2": lambda m: m.effects(
        "party*week", reference="Blue", topics=2
    ),
    "effects party --controls week --controls likes": lambda m: m.effects("party", ["week", "likes"]),
    "wording --first party=Green --topic 0 --top 3": lambda m: m.wording(GREEN, topic=0, n=3),
    "wording --first behavior=reply --second party=Green --second end=2024-03-10": lambda m: m.wording(
        {"behaviors": "reply"}, GREEN | {"end": "2024-03-10"}
    ),
}


@pytest.mark.parametrize("line", TWINS)
def test_a_command_prints_the_table_of_python(line, command, saved, model):
    name, *options = line.split()
    printed = pd.read_json(io.StringIO(command(name, saved, *options, "--format", "json").out))
    expected = TWINS[line](model)
    assert list(printed) == list(expected) and len(expected)
    numbers = expected.select_dtypes("number")
    pd.testing.assert_frame_equal(printed[list(numbers)], numbers, check_dtype=False)


def test_plot_draws_with_the_arguments_and_the_filter(command, saved, tmp_path):
    arguments = "shares by=day of=Waves events.2024-03-10=landfall --behavior post --out f.html"
    command("plot", saved, *arguments.split())
    page = (tmp_path / "f.html").read_text("utf-8").replace(r"\u003cbr\u003e", " ")  # the note is wrapped
    assert all(text in page for text in ("Waves", "landfall", "of the behavior post"))
    assert '<script src="http' not in page


def test_plot_writes_an_image(command, saved, tmp_path):
    pytest.importorskip("kaleido")
    if not any(map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))):
        pytest.skip("there is no Chromium on PATH")
    command("plot", saved, "compare", "first.columns.party=Green", "--out", "f.svg")
    assert "Green" in (tmp_path / "f.svg").read_text("utf-8")


def test_plot_leaves_an_earlier_file_unless_told(command, saved, tmp_path):
    (tmp_path / "f.html").write_text("my notes")
    with pytest.raises(SystemExit, match="--overwrite"):
        command("plot", saved, "topics", "--out", "f.html")
    assert (tmp_path / "f.html").read_text() == "my notes"
    command("plot", saved, "topics", "--out", "f.html", "--overwrite")
    assert "Plotly.newPlot" in (tmp_path / "f.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("plot share --out f.html", "shares"),
        ("plot shares --out f.html", "by=VALUE is missing"),
        ("plot shares party --out f.html", "takes: by, of"),
        ("plot shares by=day by.a=b --out f.html", "has a value already"),
        ("plot shares by=day --out f.doc", "svg"),
        ("shares --by partie", "party"),
        ("shares --by phase --cuts A= --cuts A=2024-03-10", "same name"),
        ("wording --first Green", "equals sign"),
        ("unpin 1", "no pin"),
    ],
)
def test_a_mistake_is_explained_and_writes_nothing(line, says, command, saved, tmp_path):
    name, *options = line.split()
    with pytest.raises(SystemExit, match=says):
        command(name, saved, *options)
    assert [path.name for path in tmp_path.iterdir()] == [saved]


def test_a_pin_keeps_its_filter_and_the_model_keeps_its_posts(command, saved, model):
    options = "shares by=party by=week of=1 --behavior post --counting all --caption Mine"
    command("pin", saved, *options.split())
    [row] = json.loads(command("pins", saved, "--format", "json").out)
    assert json.loads(row["arguments"]) == {"by": ["party", "week"], "of": 1}
    assert (row["caption"], row["filter"]) == ("Mine", "of the behavior post")
    assert stbtm.load(saved).info == model.info
    command("unpin", saved, 1)
    assert stbtm.load(saved).pins().empty
