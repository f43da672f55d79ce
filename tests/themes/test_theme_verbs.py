"""Themes on synthetic posts: labels, sheets, saving, refits, and a theme in the place of a topic."""

import inspect
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from made_up import THEMES, themed_posts

import stbtm
from stbtm import InputError
from stbtm.themes.checks import check_labels
from stbtm.workspace.workspace import Workspace


@pytest.fixture(scope="module")
def posts():
    posts = themed_posts()
    posts.loc[0, "text"] = '=waves, "quoted"\nand  a second line 🌊'
    return posts


@pytest.fixture(scope="module")
def plain(posts):
    return stbtm.fit(posts, topics=3, sweeps=20, timezone="UTC")


@pytest.fixture(scope="module")
def model(plain):
    return plain.with_theme("Waves", search="waves")


@pytest.fixture(scope="module")
def coded(model):
    taught = model.with_labels("Waves", {0: True, 5: False, 3: True})
    return taught.with_labels("Waves", {7: True, 8: False}, check=True).with_labels(1, {0: False}, check=True)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def answers(model, subject="Waves"):
    return model.coded_posts(subject)[["row", "label", "check"]].to_numpy().tolist()


# Labels.


@pytest.mark.parametrize("name", ["", "  ", "12", "x" * 201])
def test_a_name_that_would_confuse_is_refused(plain, name):
    with pytest.raises(InputError, match="name"):
        plain.with_theme(name, "waves")


def test_a_theme_described_anew_keeps_its_labels_and_a_removed_one_does_not(coded):
    assert answers(coded.with_theme("Waves", "surf")) == answers(coded)
    assert coded.without_theme("Waves").coded_posts()["subject"].tolist() == ["1"]


def test_teaching_and_checking_are_kept_apart(model):
    for check in (False, True):
        rows = model.to_label("Waves", 5, check)["row"].tolist()
        other = model.with_labels("Waves", dict.fromkeys(rows, True), not check)
        assert set(rows).isdisjoint(other.to_label("Waves", 900, check)["row"])
        with pytest.raises(InputError, match="cannot also"):
            other.with_labels("Waves", {rows[0]: True}, check)
    with pytest.raises(InputError, match="not taught"):
        model.with_labels(0, {1: True})


def test_only_a_label_that_teaches_changes_the_theme(model):
    before = model.theme_posts("Waves")
    row = int(before["member"].idxmin())
    pd.testing.assert_frame_equal(model.with_labels("Waves", {row: True}, True).theme_posts("Waves"), before)
    assert model.with_labels("Waves", {row: True}).theme_posts("Waves")["member"][row]


def test_the_last_label_is_taken_back(coded):
    assert [row for row, *_ in answers(coded.without_last_label("Waves"))] == [0, 5, 7, 8]
    assert [row for row, *_ in answers(coded.without_last_label("Waves", True))] == [0, 5, 3, 7]
    with pytest.raises(InputError, match="no label"):
        coded.without_last_label(0, check=True)


@pytest.mark.parametrize("labels", [{-1: True}, {900: True}, {1.5: True}, {1: None}, {1: "maybe"}, {1: 0.4}])
def test_a_bad_label_is_refused(model, labels):
    with pytest.raises(InputError):
        model.with_labels("Waves", labels)


def test_the_posts_to_teach_pass_the_filter(model, posts):
    asked = model.where(behaviors="reply").to_label("Waves", 20)
    assert set(posts["behavior"][asked["row"]]) == {"reply"}
    assert asked["text"].tolist() == posts["text"][asked["row"]].tolist()


def test_themes_say_what_is_checked_and_that_they_go_by_words(model, posts):
    rows = model.to_label("Waves", 60, check=True)["row"]
    checked = model.with_labels("Waves", posts["text"][rows].str.contains("waves"), check=True).themes()
    assert (model.themes()["checked"][0], checked["checked"][0]) == (False, True)
    assert checked["low"][0] < checked["share"][0] < checked["high"][0]
    assert "words alone" in checked["note"][0]


# Sheets.


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet"])
def test_exported_labels_come_back(model, coded, ending):
    coded.export(f"labels.{ending}", "labels")
    back = model.with_labels("Waves", f"labels.{ending}").with_labels(1, f"labels.{ending}")
    assert back.coding == coded.coding
    coded.with_labels("Waves", {20: True}).export(f"labels.{ending}", "labels")
    with pytest.raises(InputError, match="labels that the model lacks"):
        coded.export(f"labels.{ending}", "labels")


@pytest.mark.parametrize("saving", [{}, {"sep": ";"}, {"sep": "\t", "encoding": "utf-16"}])
def test_a_sheet_is_read_as_spreadsheets_save_it(model, saving):
    model.export_sheet("sheet.csv", "Waves", 8, check=True)
    sheet = pd.read_csv("sheet.csv").assign(label=["Yes", "no ", "1", "0", "TRUE", "False", "", "y"])
    sheet[::-1].to_csv("sheet.csv", index=False, **saving)
    expected = dict(zip(sheet["row"].drop(6), [True, False] * 3 + [True], strict=True))
    assert check_labels(model.with_labels("Waves", "sheet.csv"), "Waves") == expected
    with pytest.raises(InputError, match="somebody's labels"):
        model.export_sheet("sheet.csv", "Waves")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda sheet: sheet.assign(row=sheet["row"] + 1), "is not that of"),
        (lambda sheet: sheet.assign(row="first"), "no post in row"),
        (lambda sheet: sheet.drop(columns="text"), "need the columns"),
        (lambda sheet: sheet.assign(label=""), "no label"),
        (lambda sheet: sheet.assign(subject="Snow"), "no label"),
        (lambda sheet: sheet.assign(label="perhaps"), "yes or no"),
        (lambda sheet: pd.concat([sheet, sheet.assign(label=~sheet["label"])]), "both yes and no"),
    ],
)
def test_a_bad_sheet_is_refused(model, coded, change, message):
    with pytest.raises(InputError, match=message):
        model.with_labels("Waves", change(coded.coded_posts("Waves")))


def test_posts_chosen_to_teach_are_no_check(model, coded):
    with pytest.raises(InputError, match="not at random"):
        model.with_labels("Waves", coded.coded_posts("Waves"), check=True)


# Keeping.


def test_the_coding_is_saved_and_is_not_shared(coded):
    coded.save("model.stbtm")
    assert stbtm.load("model.stbtm").coding == coded.coding
    coded.shareable().save("shared.stbtm")
    assert b"Waves" in Path("model.stbtm").read_bytes()
    assert b"Waves" not in Path("shared.stbtm").read_bytes()
    shared = stbtm.load("shared.stbtm")
    assert shared.themes().empty and shared.coded_posts().empty
    with pytest.raises(InputError, match="shared copy"):
        shared.with_theme("Waves")


def test_two_dashboards_add_to_one_coding_and_leave_a_linked_file_alone(model, tmp_path):
    model.save("model.stbtm")
    written, first = Path("model.stbtm").read_bytes(), Workspace(tmp_path / "home")
    first.open_in_place(Path("model.stbtm"))
    second, saved = Workspace(first.folder), first.opened()
    for row, workspace in enumerate([first, second, first]):
        workspace.edit(lambda model, row=row: model.with_labels("Waves", {row: True}), saved.id)
    second.edit(lambda model: model.rename(0, "Mine"), saved.id)
    restarted = Workspace(first.folder).model(saved)
    assert [row for row, *_ in answers(restarted)] == [0, 1, 2]
    assert restarted.labels[0] == "Mine"
    assert Path("model.stbtm").read_bytes() == written
    saved = first.update(lambda model: model.without_last_label("Waves"), saved.id)
    assert len(answers(Workspace(first.folder).model(saved))) == 2


def test_a_refit_renumbers_labels_and_drops_the_checks_of_topics(model, posts):
    inside, outside = (posts.index[(posts["behavior"] == "post") == side][-3:] for side in (True, False))
    coded = model.with_labels("Waves", {inside[0]: True, outside[0]: False})
    coded = coded.with_labels("Waves", {inside[1]: False, outside[1]: True}, check=True)
    new = coded.with_labels(0, {inside[2]: True}, check=True).where(behaviors="post").refit(topics=2)
    assert new.coded_posts()[["text", "label", "check"]].to_numpy().tolist() == [
        [posts["text"][inside[0]], True, False],
        [posts["text"][inside[1]], False, True],
    ]
    new.save("new.stbtm")
    assert stbtm.load("new.stbtm").coding == new.coding
    assert new.themes()["taught"][0] == 2


def test_labels_outside_a_refit_go_on_teaching(model, posts):
    is_snow = posts["theme"] == "snow"
    early = posts[is_snow & (posts["time"] < "2024-03-10 00:00Z")].index[:30]
    others = posts[(posts["theme"] == "food") & (posts["time"] < "2024-03-10 00:00Z")].index[:30]
    taught = model.with_labels("Waves", dict.fromkeys(early, True) | dict.fromkeys(others, False))
    later = taught.where(start="2024-03-10")
    new, is_snow = later.refit(), later.posts.of(is_snow.to_numpy())
    assert new.coded_posts().empty
    assert new.theme_posts("Waves")["member"][is_snow].mean() > 0.9
    assert (
        new.without_theme("Waves")
        .with_theme("Waves", search="waves")
        .theme_posts("Waves")["member"][is_snow]
        .sum()
        == 0
    )


def test_a_theme_outlasts_a_refit_that_lacks_its_words(model):
    new = model.with_theme("Sea", "waves").where(behaviors="reply").refit(topics=2)
    assert new.themes()["posts"].tolist() == [0, 0]
    assert model.refit(stop_words=["waves"]).themes()["posts"][0] == model.themes()["posts"][0]


# In the place of a topic.


def test_a_themes_tables_agree_with_pandas(model, posts):
    chosen = model.merge([0, 1]).hide(2).counting("all").where(start="2024-03-05")
    posts = posts.join(model.theme_posts("Waves")).query("time >= '2024-03-05 00:00Z'")
    members = posts.query("member")
    assert chosen.themes()["posts"][0] == chosen.behaviors(topic="Waves")["posts"].item() == len(members) > 0

    timeline, days = chosen.timeline("Waves").set_index("time"), posts.groupby(posts["time"].dt.floor("D"))
    assert timeline["posts"].tolist() == days["member"].sum().tolist()
    assert timeline["total"].tolist() == days.size().tolist()
    by_author = chosen.topic_authors("Waves", top=100).set_index("user")["posts"]
    assert by_author.to_dict() == members["user"].value_counts().to_dict()
    assert chosen.topic_places("Waves")["topic_posts"].sum() == len(members)
    compared = chosen.compare({"columns": {"theme": "surf"}}, topic="Waves")
    assert compared["first"].item() == pytest.approx(posts.query("theme == 'surf'")["member"].mean())
    assert chosen.typical_posts("Waves", n=500).index.isin(members.index).all()


def test_a_themes_words_are_its_own(model):
    for table in (
        model.top_words("Waves", rank="voices"),
        model.top_words("Waves"),
        model.distinctive_words("Waves"),
    ):
        assert table["word"][0] == "waves"
        assert set(table["word"]) <= set(THEMES["surf"].split())


@pytest.mark.parametrize("description", ["waves", "nothing of the kind"])
def test_every_table_of_a_topic_takes_a_theme(plain, description):
    model = plain.with_theme("Mine", description)
    given = {"user": "author0", "words": "surf", "first": {"end": "2024-03-10"}}
    given["place"] = model.place_topics()["place"][0]
    verbs = [
        getattr(model, name)
        for name, verb in vars(stbtm.Model).items()
        if inspect.isfunction(verb) and "topic" in inspect.signature(verb).parameters
        if inspect.signature(verb).return_annotation is pd.DataFrame
    ]
    assert len(verbs) >= 18
    for verb in verbs:
        needed = {name: given[name] for name in inspect.signature(verb).parameters if name in given}
        if verb == model.wording and not model.theme_posts("Mine")["member"].any():
            with pytest.raises(InputError, match="too few authors"):  # as for a topic without posts
                verb(topic="Mine", **needed)
            continue
        table = verb(topic="Mine", **needed)
        assert list(table) == list(verb(topic=0, **needed))
        assert all(set(table[column]) <= {"Mine"} for column in ("topic", "label") if column in table)


def test_a_themes_tables_follow_its_labels(model):
    before = model.behaviors(topic="Waves")["posts"].item()
    rows = np.flatnonzero(~model.theme_posts("Waves")["member"])[:300]
    assert (
        model.with_labels("Waves", dict.fromkeys(rows, True)).behaviors(topic="Waves")["posts"].item()
        > before
    )
    with pytest.raises(InputError, match="not fitted"):
        model.timeline("Waves", estimate="theta")


def test_the_export_and_the_report_have_the_themes(model):
    chosen = model.with_theme("<b>Snow", "snow").where(behaviors="post")
    chosen.export("posts.csv")
    expected = model.theme_posts("Waves")["member"][chosen.posts.rows]
    assert pd.read_csv("posts.csv")["theme_Waves"].tolist() == expected.tolist()
    chosen.with_labels("Waves", dict.fromkeys(chosen.posts.rows[:30], False), check=True).report(
        "report.html"
    )
    page = Path("report.html").read_text("utf-8")
    assert "<td>&lt;b&gt;Snow (unchecked)</td>" in page and "<td>Waves</td>" in page


# The command line.


def test_a_theme_is_made_taught_and_removed_on_the_command_line(plain, command, monkeypatch):
    plain.save("m.stbtm")
    command("theme", "add", "m.stbtm", "Waves", "--search", "waves")
    assert "Waves" in command("themes", "m.stbtm").out
    monkeypatch.setattr("sys.stdin", io.StringIO("y\nwhat\ny\nu\nn\nq\n"))
    command("theme", "label", "m.stbtm", "Waves")
    assert stbtm.load("m.stbtm").coded_posts()["label"].tolist() == [True, False]

    command("theme", "sheet", "m.stbtm", "1", "--check", "-n", 4, "-o", "sheet.csv")
    pd.read_csv("sheet.csv").assign(label="no").to_csv("sheet.csv", index=False)
    command("theme", "import", "m.stbtm", "1", "sheet.csv")
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    command("theme", "remove", "m.stbtm", "Waves")
    assert stbtm.load("m.stbtm").coded_posts()["subject"].tolist() == ["1"] * 4


def test_filters_and_groups_name_the_models_own_topics_and_themes(model):
    model = model.counting("all").with_theme("Beach", search="beach")
    waves, topic = model.theme_posts("Waves")["member"], model.post_topics()["topic"]
    for group, is_in in [
        *(({"topics": each}, (topic == each).fillna(False)) for each in range(3)),
        ({"theme": "Beach"}, model.theme_posts("Beach")["member"]),
    ]:
        assert model.where(**group).behaviors(topic="Waves")["posts"].item() == (waves & is_in).sum()
        assert model.compare(group, topic="Waves")["first"].item() == pytest.approx(waves[is_in].mean())
