"""Three studies of real posts, each from the Compare page and again as a script, against a count in pandas."""

from datetime import date

import pandas as pd
import pytest
from test_ui_compare import finding, table_of

import stbtm


@pytest.fixture
def study(real_data, workspace, tmp_path):
    """Opens a quick fit of a sample. Gives the model, its counted rows of the file, and the topic of some words."""

    def begin(name, words, size=20_000, **options):
        posts = pd.read_csv(real_data / name / "posts.csv.gz").sample(size, random_state=0, ignore_index=True)
        model = stbtm.fit(posts, topics=10, sweeps=40, **options)
        model.save(tmp_path / "study.stbtm")
        workspace.open_in_place(tmp_path / "study.stbtm")
        topics = model.post_topics()
        posts = posts.assign(topic=topics["topic"])[topics["counted"]]
        topic = int(model.search(words).sort_values("posts")["topic"].iloc[-1])
        return model, posts.assign(on=posts["topic"] == topic), topic

    return begin


def pick(app, **choices):
    for name, value in choices.items():
        widgets = app.multiselect if isinstance(value, list) else app.selectbox
        widgets(key=f"{name.replace('_', '-')}-picker").set_value(value).run()
    assert not app.exception and app.get("plotly_chart")
    return app


def test_sandy_before_during_and_after_the_storm(study, visit):
    model, posts, topic = study("sandy", "hurricane", timezone="America/New_York")
    cuts = {"Before": None, "During": "2012-10-26", "After": "2012-11-01"}
    app = pick(visit("compare"), grouping="phase", subjects=[str(topic)])
    for at, (name, start) in enumerate(cuts.items()):
        app.text_input(key=f"stretch-name-{at}").set_value(name)
        if start:
            app.date_input(key=f"stretch-day-{at}").set_value(date.fromisoformat(start))
    app.run()

    time = pd.to_datetime(posts["created_at"], utc=True).dt.tz_convert("America/New_York")
    expected = posts["on"].groupby((time >= cuts["During"]).astype(int) + (time >= cuts["After"])).mean()
    for table in table_of(app), model.plot.shares("phase", of=topic, cuts=cuts).table:
        assert table["share"].tolist() == pytest.approx(expected.tolist())
    assert "posts in During" in finding(app) and "in Before" in finding(app)


def test_covid_by_state_and_month(study, visit):
    model, posts, topic = study("covid", "vaccine", size=10_000, timezone="UTC")
    app = pick(visit("compare"), grouping="state", second_grouping="month", subjects=[str(topic)])

    in_texas = model.where(places="Texas").post_topics()["counted"]
    texas = posts[in_texas[posts.index]]
    assert texas["lat"].between(25, 37).all() and texas["lon"].between(-107, -93).all()
    expected = texas["on"].groupby(texas["time"].str[:7]).mean()
    for table in table_of(app), model.plot.shares(["state", "month"], of=topic).table:
        rows = table[table["state"].str.startswith("Texas") & (table["total"] > 0)]
        assert dict(zip(rows["month"].dt.strftime("%Y-%m"), rows["share"], strict=True)) == pytest.approx(
            expected.to_dict()
        )


def test_congress_by_party_controlling_for_time(study, visit, workspace, real_data):
    model, posts, topic = study("congress", "ukraine", timezone="UTC")
    members = pd.read_csv(real_data / "congress" / "users.csv")[["user", "party"]].query(
        "party in ['D', 'R']"
    )
    workspace.update(lambda model: model.with_authors(members))
    app = pick(
        visit("compare", **{"compare-view": "effects"}),
        trait="party",
        controls=["month"],
        reference="D",
        subjects=[str(topic)],
    )

    posts = posts.merge(members, on="user").assign(month=lambda rows: rows["created_at"].str[:7])
    numbers = pd.DataFrame({"on": posts["on"], "is_r": posts["party"] == "R"}, dtype=float)
    within = numbers - numbers.groupby(posts["month"]).transform("mean")
    expected = (within["on"] @ within["is_r"]) / (within["is_r"] @ within["is_r"])
    script = model.with_authors(members).plot.effects("party", ["month"], reference="D", topics=topic)
    for table in table_of(app), script.table:
        assert table["estimate"].tolist() == pytest.approx([expected])

    monthly = posts.pivot_table("on", "month", "party")
    gaps = table_of(pick(app, interaction="month"))["estimate"]
    assert gaps.tolist() == pytest.approx((monthly["R"] - monthly["D"]).tolist())
