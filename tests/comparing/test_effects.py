"""Effects, against statsmodels and a plain CR2 on the posts themselves. All posts are synthetic."""

import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from made_up import themed_posts, topic_of
from scipy import linalg, sparse
from statsmodels.stats.multitest import multipletests

import stbtm
from stbtm.charts.drawing import draw
from stbtm.comparing import effect_figures
from stbtm.comparing.regression import Regression
from stbtm.errors import InputError
from stbtm.model.filters import Filter
from stbtm.privacy.answers import Answers
from stbtm.privacy.policy import Policy


@pytest.fixture(scope="module")
def model():
    """Most authors who write on surf are Greens. Author 0 has no party, and two are Pirates."""
    posts = themed_posts(3000, authors=150)
    posts["likes"] = np.random.default_rng(1).poisson(3, len(posts))
    number = np.arange(150)
    party = np.where((number % 3 == 0) ^ (number % 7 == 0), "Green", "Blue")
    authors = pd.DataFrame(
        {"user": [f"author{each}" for each in number], "party": party, "age": 20 + number % 41}
    )
    authors = authors.assign(wing=authors["party"] + " wing", planet="Earth", ward=number % 4)
    authors["list"] = authors["party"].mask(number == 0).mask((number == 1) | (number == 2), "Pirate")
    return stbtm.fit(posts, topics=3, sweeps=50).counting("all").with_authors(authors)


@pytest.fixture(scope="module")
def posts(model):
    posts, authors = model.counted.read(), model.fit.author_table.take(model.counted.author)
    return posts.assign(
        topic=model.counted.topic,
        likes=posts["likes"].astype(float),
        party=authors["party"].to_numpy(),
        age=authors["age"].astype(float).to_numpy(),
        author=model.counted.author,
        week=posts["time"].dt.tz_convert(model.fit.corpus.periods.timezone).dt.strftime("%G-%V"),
    )


@pytest.mark.parametrize(
    ("of", "controls", "formula", "prefix"),
    [
        ("party", [], "party", "party"),
        ("party", ["week", "likes"], "party + week + likes", "party"),
        ("party", ["week*age"], "party + week*age", "party"),
        ("age", ["party"], "age + party", "age"),
        ("party*week", ["age"], "week + week:party + age", ":party"),
        ("likes*party", [], "party + party:likes", ":likes"),
        ("party*age", [], "party * center(age)", "party"),
    ],
)
def test_effects_agree_with_statsmodels_on_the_posts(model, posts, of, controls, formula, prefix):
    for topic, rows in model.effects(of, controls).groupby("topic"):
        fit = smf.ols(f"on ~ {formula}", posts.assign(on=1.0 * (posts["topic"] == topic))).fit(
            cov_type="cluster", cov_kwds={"groups": posts["author"]}, use_t=True
        )
        names = [name for name in fit.params.index if prefix in name]
        np.testing.assert_allclose(rows["estimate"], fit.params[names], atol=1e-10)
        widths = (rows["high"] - rows["low"]) / fit.conf_int().loc[names].diff(axis=1)[1].to_numpy()
        assert widths.between(0.98, 1.35).all()  # ours allow for few authors, and have a floor


def test_with_many_like_authors_the_interval_and_p_are_those_of_statsmodels(model, posts):
    for row in model.effects("age").itertuples():
        fit = smf.ols("on ~ age", posts.assign(on=1.0 * (posts["topic"] == row.topic))).fit(
            cov_type="cluster", cov_kwds={"groups": posts["author"]}, use_t=True
        )
        assert row.high - row.low == pytest.approx(np.ptp(fit.conf_int().loc["age"]), rel=0.05)
        assert row.p == pytest.approx(fit.pvalues["age"], abs=0.03)


@pytest.mark.parametrize("cells", [5, 60])
def test_the_variance_is_that_of_a_plain_cr2(cells):
    random = np.random.default_rng(0)
    author = np.repeat(np.arange(8), [90, 40, 20, 10, 10, 10, 10, 10])
    cell, on = random.permutation(200) % cells, random.random((200, 2)) < 0.3
    design = np.column_stack([random.random((cells, 3)), np.ones(cells)])
    errors = Regression(design, cell, author, sparse.coo_array(on)).errors(np.arange(3))

    solver = np.linalg.pinv(design[cell])
    rest = np.eye(200) - design[cell] @ solver
    scores = [
        solver[:3, own] @ linalg.inv(linalg.sqrtm(rest[np.ix_(own, own)])) @ (rest @ on)[own]
        for own in (author == each for each in range(8))
    ]
    np.testing.assert_allclose(errors.clustered, np.sum(np.square(scores), axis=0))
    assert (errors.freedom < 7).all()


def test_a_planted_gap_is_found_and_the_reference_turns_it(model):
    table = model.effects("party").set_index("topic")
    surf = table.loc[topic_of(model, "surf")]
    assert (surf["term"], surf["posts"], surf["authors"]) == ("Green vs Blue", len(model.counted), 150)
    assert surf["low"] > 0.3 and surf["p_adjusted"] < 1e-6
    turned = model.effects("party", reference="Green").set_index("topic")
    assert set(turned["term"]) == {"Blue vs Green"}
    np.testing.assert_allclose(turned[["estimate", "low"]], -table[["estimate", "high"]])


def test_choosing_a_topic_does_not_lighten_its_correction(model):
    table = model.effects("ward", categories="ward", reference="0")
    assert table["term"].unique().tolist() == ["1 vs 0", "2 vs 0", "3 vs 0"]
    np.testing.assert_allclose(table["p_adjusted"], multipletests(table["p"], method="fdr_bh")[1])
    one = model.effects("ward", categories="ward", reference="0", topics=1)
    pd.testing.assert_frame_equal(one, table[table["topic"] == 1].reset_index(drop=True))


def test_a_theme_has_the_gap_of_its_shares(model):
    themed = model.with_theme("Waves", search="waves OR surf").where(start="2024-03-05")
    table = themed.effects("party", topics=["Waves", 0])
    shares = themed.shares("party", of=["Waves", 0]).set_index(["party", "topic"])["share"]
    assert table["topic"].tolist() == ["Waves", 0]
    np.testing.assert_allclose(table["estimate"], shares["Green"] - shares["Blue"])


def test_missing_values_are_counted_and_a_small_group_has_no_interval(model, posts):
    table = model.effects("list", topics=0).set_index("group")
    assert (table["posts_left_out"] == np.sum(posts["user"] == "author0")).all()
    assert table["estimate"].notna().all()
    assert table["low"].isna().to_dict() == {"Green": False, "Pirate": True}


def test_a_few_authors_who_pass_a_topic_by_are_no_finding(model, posts):
    absent = posts.groupby("user")["topic"].agg(lambda topics: np.mean(topics == 0)).nsmallest(5).index
    users = posts["user"].unique()
    marked = model.with_authors(
        pd.DataFrame({"user": users, "few": np.where(np.isin(users, absent), "yes", "no")})
    )
    row = marked.effects("few", topics=0).iloc[0]
    assert row["estimate"] < -0.25 and row["p"] > 0.01


def test_controls_that_repeat_each_other_do_no_harm(model):
    both, one = model.effects("age", ["party", "wing", "planet"]), model.effects("age", "party")
    pd.testing.assert_frame_equal(both, one)


def test_a_period_that_lacks_a_group_has_no_gap(model):
    lacking = model.where(exclude=[Filter(end="2024-03-10", columns=(("party", ("Green",)),))])
    table = lacking.effects("party*week", topics=0)
    assert table["estimate"].isna().tolist() == [True, True, False, False]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"of": "party", "controls": "wing"}, "cannot be told apart from that of wing"),
        ({"of": "party", "controls": "party"}, "out of the controls"),
        ({"of": "planet"}, "the same planet"),
        ({"of": "party*party"}, "two different"),
        ({"of": "party*week*age"}, "two different"),
        ({"of": "party + age"}, "cannot be grouped"),
        ({"of": ["party"]}, "names no variable"),
        ({"of": "party*hour"}, "too many combinations"),
        ({"of": "party", "reference": "Red"}, "'Blue', 'Green'"),
        ({"of": "age", "reference": "20"}, "categories"),
        ({"of": "party", "categories": "age"}, "neither compared"),
        ({"of": "party", "cuts": ["2024-03-10"]}, "phase"),
        ({"of": "party", "topics": 9}, "no topic 9"),
    ],
)
def test_bad_questions_get_plain_answers(model, arguments, said):
    with pytest.raises(InputError, match=said):
        model.effects(**arguments)


def test_a_shared_copy_gives_estimates_alone(model):
    shared = model.shareable()
    table = shared.effects("behavior")
    assert table["estimate"].notna().all() and table[["low", "p_adjusted", "authors"]].isna().all(axis=None)
    assert "no intervals" in draw(Answers(shared, Policy(shared)), effect_figures.effects, of="behavior").note


def test_a_sham_trait_is_flagged_about_one_time_in_twenty(model):
    benchmark = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "effects.py"))
    for drawn in None, 12:
        rates = benchmark["flagged"](model, 100, drawn)
        assert 0.01 < rates["topics"] < 0.09 and rates["without clustering"] > 0.3
        assert rates["any topic, corrected"] < 0.12 and rates["any word, corrected"] < 0.12


@pytest.mark.parametrize("presenting", [False, True])
@pytest.mark.parametrize(
    ("of", "topics", "dots"),
    [
        ("party", None, 3),
        ("list", None, 3),
        ("party*week", None, 12),
        ("age*week", 0, 4),
        ("day", 0, 20),
        ("party*phase", None, 6),
    ],
)
def test_the_figure_draws_its_table(model, of, topics, dots, presenting):
    cuts = ["2024-03-10"] if "phase" in of else None
    source = Answers(model, Policy(model, presenting))
    drawing = draw(source, effect_figures.effects, of=of, topics=topics, cuts=cuts)
    axis = "y" if "week" in of else "x"
    drawn = [
        value
        for trace in drawing.chart.data
        if "markers" in trace.mode
        for value in trace[axis]
        if value is not None
    ]
    assert len(drawn) == dots
    np.testing.assert_allclose(sorted(drawn), sorted(100 * drawing.table["estimate"]))
    said = drawing.chart.to_json() + drawing.title + drawing.note + drawing.x_title + drawing.y_title
    assert ("Green" in said) == (not presenting and of.startswith(("party", "list")))


def test_an_authors_places_stay_hidden_while_presenting(model):
    two = model.where(users=["author0", "author1"])
    assert "Colorado" in two.effects("state").to_csv()
    assert (
        "Colorado"
        not in Answers(two, Policy(two, presenting=True)).ask(stbtm.Model.effects, "state").to_csv()
    )


def test_a_period_that_is_barely_begun_is_not_drawn():
    posts = themed_posts(6000).sort_values("time", ignore_index=True)
    posts.loc[:39, "time"] = pd.Timestamp("2024-04-01", tz="UTC")
    posts["party"] = np.where(posts.index % 2, "Green", "Blue")
    model = stbtm.fit(posts, topics=3, sweeps=5, timezone="UTC")
    drawing = draw(Answers(model, Policy(model)), effect_figures.effects, of="party*month", topics=0)
    assert model.effects("party*month", topics=0)["low"].notna().all()
    assert drawing.table["estimate"].isna().tolist() == [False, True] and "1 period" in drawing.note
