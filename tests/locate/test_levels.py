import io

import pandas as pd
import pytest
from made_up import themed_posts
from spread_posts import posts_across_states
from typer.testing import CliRunner

import stbtm
from stbtm.cli import app
from stbtm.locate.tables import answer_by_level
from stbtm.places.regions import regions_of_places

TEXTS = ["salty reef waves", "icy glacier slope", "hello there"]


@pytest.fixture(scope="module")
def model():
    return stbtm.fit(posts_across_states(), topics=3, sweeps=20)


@pytest.mark.parametrize("method", ["best", "paper"])
@pytest.mark.parametrize("level", ["city", "state", "country"])
def test_a_region_has_the_sum_of_its_places(model, level, method):
    region = regions_of_places(model.fit)[level].set_axis(model.fit.corpus.places.table["place"])
    places = model.locate(TEXTS, top=99, method=method)
    expected = places.groupby(["query", places["place"].map(region).rename("name")])["probability"].sum()
    found = model.locate(TEXTS, top=99, method=method, level=level)
    pd.testing.assert_series_equal(
        found.set_index(["query", "name"])["probability"].sort_index(), expected, atol=1e-5
    )
    assert (found.groupby("query")["probability"].diff().dropna() <= 0).all()
    assert set(found["level"]) == {level}


def test_each_text_is_answered_at_the_level_that_it_supports(model):
    found = model.locate(TEXTS, top=5, level="auto")
    first = found[found["rank"] == 1]
    # The last would be in the United States for certain, as every post is.
    assert first["level"].tolist() == ["state", "place", "place"]
    assert first["name"].tolist()[:2] == ["Texas", "Denver"]
    assert found["query"].value_counts(sort=False).tolist() == [3, 5, 5]


def test_an_answer_selects_its_posts_and_has_its_places(model):
    texas = model.locate(TEXTS[0], top=1, level="auto").iloc[0]
    assert len(model.where(places=texas["place"]).posts) == (posts_across_states()["lat"] < 33).sum()
    within = answer_by_level(model, TEXTS[0], None, None, None).within
    assert len(within) == 5
    assert within["probability"].sum() == pytest.approx(texas["probability"], abs=1e-5)


def test_a_level_must_exist_and_be_known(model):
    with pytest.raises(stbtm.InputError, match="country"):
        model.locate("surf", level="county")
    posts = themed_posts().drop(columns=["lat", "lon"])
    wards = stbtm.fit(posts.assign(place="Ward of " + posts["theme"]), topics=3, sweeps=20)
    assert wards.locate("salty reef", top=1, level="auto")["name"].item() == "Ward of surf"
    with pytest.raises(stbtm.InputError, match="state of none"):
        wards.locate("surf", level="state")


def test_the_command_takes_a_level(model, tmp_path):
    model.save(path := tmp_path / "model.stbtm")
    (file := tmp_path / "new.csv").write_text("text\n" + "\n".join(TEXTS))
    for asked in (TEXTS[0], file):
        result = CliRunner().invoke(
            app, ["locate", str(path), str(asked), "--level", "auto", "--format", "csv"]
        )
        assert pd.read_csv(io.StringIO(result.stdout)).loc[0, ["level", "name"]].tolist() == [
            "state",
            "Texas",
        ]
