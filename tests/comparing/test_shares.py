from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from made_up import themed_posts
from python_calamine import CalamineWorkbook
from scipy import stats

import stbtm
from stbtm.charts.drawing import Map, draw
from stbtm.comparing import figures, groups
from stbtm.comparing import shares as module
from stbtm.comparing.groups import group_by, ways
from stbtm.comparing.shares import Cells, means, shares
from stbtm.errors import InputError
from stbtm.model.filters import own_numbers
from stbtm.privacy.answers import Answers
from stbtm.privacy.policy import Policy

ZONE = "America/Chicago"


@pytest.fixture(scope="module")
def posts():
    posts, random = themed_posts(3000), np.random.default_rng(1)
    likes = pd.Series(random.pareto(0.7, len(posts)).astype(int)).mask(random.random(len(posts)) < 0.1)
    return posts.drop(columns="theme").assign(
        user=posts["user"].mask(posts.index % 50 == 0),
        time=posts["time"].mask(posts["time"].dt.day.between(5, 7), posts["time"] + pd.Timedelta(days=26)),
        likes=likes.map("{:,.0f}".format, na_action="ignore"),
        mood=random.uniform(-1, 1, len(posts)).round(3),
        share=random.choice(["x", "<b>y</b>"], len(posts)),
        week=random.choice(["odd", "even"], len(posts)),
        area=random.choice(["02134", "10001"], len(posts)),
    )


@pytest.fixture(scope="module")
def model(posts):
    teams = pd.DataFrame(
        {"user": [f"author{n}" for n in range(50)], "team": ["secretred", "secretblue"] * 25}
    )
    fitted = stbtm.fit(stbtm.read_posts(posts, keep="all"), topics=3, sweeps=30, timezone=ZONE)
    return fitted.with_authors(teams.assign(age=range(20, 70))).with_theme("Waves", search="waves")


def plain(model, posts):
    """The counted posts, with all that they can be grouped by."""
    local, number = posts["time"].dt.tz_convert(ZONE), posts["user"].str[6:].astype(float)
    table = posts.assign(
        topic=model.post_topics()["topic"],
        day=local.dt.normalize(),
        month=local.dt.tz_localize(None).dt.to_period("M").dt.start_time.dt.tz_localize(ZONE),
        state=posts["lat"].map({21.31: "Hawaii", 39.74: "Colorado", 41.88: "Illinois"}),
        team=(number % 2).map({0: "secretred", 1: "secretblue"}).where(number < 50),
        likes=posts["likes"].str.replace(",", "").astype(float),
        user=posts["user"].fillna(posts.index.to_series().astype(str)),
    )
    return table[model.post_topics()["counted"]]


@pytest.mark.parametrize("by", [["day"], ["state", "month"], ["team", "behavior"], ["week"]])
def test_shares_and_means_are_those_of_a_plain_count(model, posts, by):
    for chosen in (model, model.merge([0, 1]).where(start="2024-03-03", exclude={"search": "pizza"})):
        counted = plain(chosen, posts).dropna(subset=by)
        table = shares(chosen, by).set_index([*by, "topic"])
        on_topic = counted.groupby([*by, "topic"]).size()
        assert table.loc[table["posts"] > 0, "posts"].to_dict() == on_topic.to_dict()
        expected = on_topic / on_topic.groupby(by).transform("sum")
        assert table.loc[table["posts"] > 0, "share"].to_dict() == pytest.approx(expected.to_dict())
        authors = table[table["total"] > 0].groupby(by)["authors"].first()
        assert authors.to_dict() == counted.groupby(by)["user"].nunique().to_dict()
        expected = counted.groupby([*by, "topic"])["likes"].mean().dropna()
        found = means(chosen, "likes", by).set_index([*by, "topic"])["mean"].dropna()
        assert found.to_dict() == pytest.approx(expected.to_dict())


def slow_reaches(cells, column):
    """For each cell, t² over its effective posts, from each author's own residual."""
    parts = []
    for cell in cells:
        size, residual = cell.groupby("user").size().to_numpy(), cell[column] - cell[column].mean()
        # What centering leaves of the authors' sums, if posts were independent, and if an author's were equal.
        centre = np.eye(len(size)) - size[:, None] / size.sum()
        alone, equal = (np.trace(centre @ np.diag(each) @ centre.T) for each in (size, size**2))
        spread = (residual.groupby(cell["user"]).sum() ** 2).sum()
        parts.append((size, spread, cell[column].var() * alone, cell[column].var() * (equal - alone)))
    likeness = np.clip(sum(part[1] - part[2] for part in parts) / sum(part[3] for part in parts), 0, 1)
    return np.array(
        [
            stats.t.ppf(0.975, len(size) - 1) ** 2
            * (size * (1 + likeness * (size - 1))).sum()
            / size.sum() ** 2
            * max(spread / (alone + likeness * together), 1)
            for size, spread, alone, together in parts
        ]
    )


def test_intervals_are_those_of_a_slow_twin(model, posts):
    counted = plain(model, posts).assign(on=lambda table: (table["topic"] == 1).astype(float))
    table = shares(model, "team", 1)
    reaches = slow_reaches([counted[counted["team"] == team] for team in table["team"]], "on")
    for bound in (table["low"], table["high"]):  # Wilson's bounds are where the score test just rejects
        np.testing.assert_allclose((table["share"] - bound) ** 2, reaches * bound * (1 - bound))
    table = means(model, "mood", "team", 1)
    cells = [counted[(counted["team"] == team) & (counted["on"] == 1)] for team in table["team"]]
    reaches = slow_reaches(cells, "mood") * [cell["mood"].var() for cell in cells]
    for cell, reach, row in zip(cells, reaches**0.5, table.itertuples(), strict=True):
        residuals = (cell["mood"] - row.mean).groupby(cell["user"]).sum()
        skew, critical = (
            (residuals**3).sum() / (residuals**2).sum() ** 1.5,
            stats.t.ppf(0.975, row.authors - 1),
        )
        short, long = sorted([row.high - row.mean, row.mean - row.low])
        assert short == pytest.approx(reach)
        t = (
            -np.sign(skew) * long / reach * critical
        )  # which Hall's transformation takes to the critical value
        assert abs(t + skew * t**2 / 3 + skew**2 * t**3 / 27 + skew / 6) == pytest.approx(critical)


def simulated(authors, random, groups=600):
    """Synthetic groups whose authors write very unequal amounts."""
    author = np.arange(groups * authors).repeat(
        np.ceil(random.lognormal(1.2, 1.1, groups * authors)).astype(int)
    )
    return SimpleNamespace(author_group=author, of=lambda column: column), author, author // authors


@pytest.mark.parametrize("authors", [3, 10, 100])
@pytest.mark.parametrize(("share", "likeness"), [(0.3, 0.001), (0.3, 0.3), (0.02, 0.1)])
def test_intervals_cover_the_true_share(authors, share, likeness):
    random = np.random.default_rng(0)
    posts, author, group = simulated(authors, random)
    own = random.beta(share * (1 / likeness - 1), (1 - share) * (1 / likeness - 1), author[-1] + 1)
    topic = (random.random(len(author)) < own[author]).astype(int)
    found = module._shares(Cells(posts, group, topic, (600, 2)), False)
    covered = ((found["low"] <= share) & (share <= found["high"]))[:, 1].mean()
    assert 0.93 <= covered <= (0.99 if authors == 100 else 1)
    assert (found["high"][found["posts"] == 0] > 0).all()


@pytest.mark.parametrize("authors", [3, 10, 100])
def test_intervals_cover_the_true_mean(authors):
    random = np.random.default_rng(0)
    posts, author, group = simulated(authors, random)
    values = random.normal(size=author[-1] + 1)[author] + random.normal(size=len(author))
    found = module._means(Cells(posts, group, 0 * group, (600, 1)), values)
    covered = ((found["low"] <= 0) & (found["high"] >= 0)).mean()
    assert 0.93 <= covered <= (0.99 if authors == 100 else 1)


def test_a_long_tail_widens_the_interval_of_a_mean():
    random = np.random.default_rng(0)
    posts, author, group = simulated(100, random)
    likes = np.exp(0.7 * (random.normal(size=author[-1] + 1)[author] + random.normal(size=len(author))))
    found, truth = module._means(Cells(posts, group, 0 * group, (600, 1)), likes), np.exp(0.7**2)
    assert (found["high"] - found["mean"]).mean() > 1.05 * (found["mean"] - found["low"]).mean()
    assert ((found["low"] <= truth) & (truth <= found["high"])).mean() >= 0.93


def test_no_posts_give_no_share_and_one_author_no_interval(model):
    table = shares(model, "day", 0).set_index("day")
    assert table.loc["2024-03-06", "total"].item() == 0
    assert table.loc[table["total"] == 0, ["share", "low", "high"]].isna().all(axis=None)
    alone = shares(model.where(users="author1"), "month")
    assert alone["share"].notna().any()
    assert alone["low"].isna().all()
    nothing = model.where(start="2030")
    assert shares(nothing, ["day", "team"]).empty
    assert means(nothing, "likes")["mean"].isna().all()
    with pytest.raises(InputError, match="No post is left"):
        nothing.plot.shares("day")


def test_a_shared_copy_has_shares_and_no_intervals(model):
    shared = model.shareable()
    table = shares(shared, "month")
    assert table["posts"].tolist() == shares(model, "month")["posts"].tolist()
    assert table[["authors", "low", "high"]].isna().all(axis=None)
    assert "hour" not in ways(shared)["by"].tolist()
    assert "author" not in shared.plot.shares("month").layout.title.subtitle.text
    for arguments in ({"by": "hour"}, {"by": "phase", "cuts": ["2024-03-10 12:00"]}):
        with pytest.raises(InputError, match="knows only the day"):
            shares(shared, **arguments)


def test_a_theme_has_the_share_of_its_own_table(model):
    table = shares(model, "year", ["Waves", 2])
    assert table["topic"].tolist() == ["Waves", 2]
    assert table["share"].tolist() == pytest.approx(
        [model.themes()["share"].item(), model.topics().set_index("topic")["share"][2]]
    )


def test_phases_begin_on_the_models_clock(model, posts):
    days = plain(model, posts)["day"].dt.strftime("%F")
    totals = [
        (days < "2024-03-10").sum(),
        days.between("2024-03-10", "2024-03-11").sum(),
        (days > "2024-03-11").sum(),
    ]
    table = shares(model, "phase", 0, ["2024-03-10", "2024-03-12"])
    assert table["phase"].tolist() == ["before 10 Mar 2024", "10 Mar 2024 to 11 Mar 2024", "from 12 Mar 2024"]
    assert table["total"].tolist() == totals
    named = shares(model, "phase", 0, {"During": "2024-03-10", "After": "2024-03-12"})
    assert named[["phase", "total"]].to_numpy().tolist() == [["During", totals[1]], ["After", totals[2]]]


def test_own_columns_may_have_our_names(model):
    assert shares(model, "share", 0)["share (column)"].tolist() == ["<b>y</b>", "x"]
    table = shares(model, ["week", "week (built-in)"], 0)
    assert set(table["week"]) == {"odd", "even"}
    assert (table["week (built-in)"].dt.day_name() == "Monday").all()
    for name in ways(model)["by"]:
        assert len(shares(model, name, 0, ["2024-03-10"] if name == "phase" else None))


def test_a_column_of_too_many_texts_is_not_offered_but_one_of_many_numbers_is(model, monkeypatch):
    monkeypatch.setattr(groups, "MOST_VALUES", 20)
    assert not any(groups._is_free_text(model, name) for name in ("mood", "share", "team"))
    assert {"mood", "share", "team"} < set(ways(model)["by"])
    assert groups._is_free_text(model, "text")


def test_numbers_are_put_in_round_bins(model):
    assert group_by(model, "age").values[[0, -1]].tolist() == ["20 to 24", "65 to 69"]
    assert group_by(model, "likes").values[:3].tolist() == ["0", "1 to 9", "10 to 99"]
    mood, numbers = group_by(model, "mood"), model.counted.of(own_numbers(model.fit, "mood"))
    assert mood.values[[0, 5, -1]].tolist() == ["-1 to under -0.8", "0 to under 0.2", "0.8 to 1"]
    assert ((mood.codes == 5) == ((numbers >= 0) & (numbers < 0.2))).all()
    assert own_numbers(model.fit, "area") is None


def test_few_authors_are_drawn_but_not_where_they_live(model):
    few = model.where(users=["author0", "author1"])
    assert drawn(few, by="month").table["share"].notna().any()
    with pytest.raises(InputError, match="No group has 5 authors"):
        drawn(few, by="place")
    drawing = drawn(model.where(users=[f"author{n}" for n in (0, 3, 6, 9, 12, 1)]), by="city", of=0)
    assert drawing.table["authors"].tolist() == [5]
    assert "5 authors." in drawing.note


def test_namesakes_stay_apart():
    posts = themed_posts(300).assign(lat=[45.52, 43.66] * 150, lon=[-122.68, -70.26] * 150)
    table = shares(stbtm.fit(posts, topics=2, sweeps=5), "city", 0)
    assert sorted(table["city"]) == ["Portland, Maine", "Portland, Oregon"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"by": "colour"}, "cannot be grouped by 'colour'.*'team'"),
        ({"by": []}, "Say what to group"),
        ({"by": ["day", "day"]}, "two different"),
        ({"by": ["day", "team", "state"]}, "two different"),
        ({"by": "day", "of": 9}, "no topic 9"),
        ({"by": "day", "cuts": ["2024-03-10"]}, "phase"),
        ({"by": "phase"}, "need the dates"),
        ({"by": "phase", "cuts": ["soon"]}, "cannot be read"),
        ({"by": "phase", "cuts": ["2024-03-10", "2024-03-09"]}, "in order"),
        ({"by": "team", "chart": "lines"}, "Lines need"),
        ({"by": "team", "chart": "map"}, "A map shows"),
        ({"by": "team", "chart": "pie"}, "heatmap"),
        ({"by": "team", "events": {"2024-03-10": "storm"}}, "axis of time"),
    ],
)
def test_bad_requests_are_refused(model, arguments, message):
    with pytest.raises(InputError, match=message):
        model.plot.shares(**arguments)


def test_too_many_groups_and_means_of_text_are_refused(model, monkeypatch):
    with pytest.raises(InputError, match="has no mean"):
        means(model, "area")
    monkeypatch.setattr(module, "MOST_ROWS", 100)
    with pytest.raises(InputError, match="at most 100"):
        shares(model, ["day", "team"])
    monkeypatch.setattr(groups, "MOST_VALUES", 1)
    with pytest.raises(InputError, match="2 different values"):
        shares(model, "team")


def drawn(model, figure=figures.shares, policy=None, **arguments):
    return draw(Answers(model, policy or Policy(model)), figure, **arguments)


def test_each_chart_draws_the_tables_values(model):
    table = shares(model, ["team", "month"], 0)
    assert (table["total"] < 30).sum() == 2
    table = table[table["total"] >= 30]
    lines = drawn(model, by=["team", "month"], of=0).chart
    assert {line.name: list(line.y) for line in lines.data if line.name} == table.groupby("team")[
        "share"
    ].agg(list).to_dict()
    heat = drawn(model, by=["team", "month"], of=0, chart="heatmap").chart
    rows = {
        name.strip(): list(row) for name, row in zip(heat.layout.yaxis.ticktext, heat.data[0].z, strict=True)
    }
    assert rows == table.groupby("team")["share"].agg(list).to_dict()

    dots, table = drawn(model, figures.means, column="mood", by="team").chart, means(model, "mood", "team")
    topics = [int(tick.split()[0]) for tick in dots.layout.yaxis.ticktext]
    found = {
        (each.name, topics[round(y)]): x for each in dots.data for x, y in zip(each.x, each.y, strict=True)
    }
    assert found == table.set_index(["team", "topic"])["mean"].to_dict()

    filled = drawn(model, by="state", of=0, chart="map").chart
    assert isinstance(filled, Map)
    expected = shares(model, "state", 0).set_index("state")["share"].to_dict()
    assert filled.places.set_index("name")["value"].to_dict() == expected
    assert filled.places.set_index("name")["lat"].idxmin() == "Hawaii"


@pytest.mark.parametrize("chart", ["auto", "dots", "heatmap"])
@pytest.mark.parametrize(
    "by", ["hour", "age", "place", ["team", "day"], ["share", "team"], ["month", "team"]]
)
def test_any_grouping_is_drawn_and_own_values_stay_private(model, by, chart):
    assert "<b>y" not in model.plot.shares(by, [0, "Waves"], chart=chart).to_json().replace(
        "\\u003c", "<"
    ).replace("\\u003e", ">")
    for policy in (Policy(model, presenting=True), Policy.for_publishing(model)):
        drawing = drawn(model, policy=policy, by=by, chart=chart)
        assert len(drawing.table)
        assert "secret" not in drawing.chart.to_json() + drawing.table.to_csv() + drawing.note


@pytest.mark.parametrize("ending", ["csv", "parquet", "xlsx"])
def test_exports_carry_authors_columns_and_numbers(model, posts, tmp_path, ending):
    def exported(table):
        model.export(path := tmp_path / f"{table}.{ending}", table)
        if ending == "xlsx":
            heading, *rows = (
                CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
            )
            return pd.DataFrame(rows, columns=heading).replace("", np.nan).infer_objects()
        return pd.read_parquet(path) if ending == "parquet" else pd.read_csv(path, dtype={"area": str})

    table, number = exported("posts"), posts["user"].str[6:].astype(float)
    assert all(pd.api.types.is_numeric_dtype(table[name]) for name in ("likes", "mood", "age"))
    np.testing.assert_array_equal(
        table["likes"].astype(float), posts["likes"].str.replace(",", "").astype(float)
    )
    np.testing.assert_array_equal(table["mood"], posts["mood"])
    np.testing.assert_array_equal(table["age"].astype(float), (number + 20).where(number < 50))
    assert table["area"].tolist() == posts["area"].tolist()
    assert exported("authors").set_index("user").loc["author3", ["team", "age"]].tolist() == [
        "secretblue",
        23,
    ]
