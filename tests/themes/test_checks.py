"""Checks of a model of synthetic posts, whose true subjects are known."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from made_up import themed_posts, topic_of

import stbtm
from stbtm.publishing.methods import methods
from stbtm.themes.checks import corrected_share, random_sample
from stbtm.themes.theme import Theme

POSTS = themed_posts()
# A coder to whom garlic is of the surf too, and a wetsuit never, so that the topic errs both ways.
TRUTH = (POSTS["theme"].eq("surf") & ~POSTS["text"].str.contains("wetsuit")) | POSTS["text"].str.contains(
    "garlic"
)


def checked(model, subject, rows):
    return model.with_labels(subject, {row: TRUTH[row] for row in rows}, check=True)


def with_theme(model, name="Surf", taught=(), **given):
    labels = tuple((int(row), bool(TRUTH[row])) for row in taught)
    theme = Theme(name, **given or {"search": "waves"}, labels=labels)
    return replace(model, coding=model.coding.with_theme(theme))


@pytest.fixture(scope="module")
def surf(themed_model):
    return topic_of(themed_model, "surf")


def test_the_sample_stays_until_it_is_labelled_and_holds_no_post_that_taught(themed_model):
    model = with_theme(themed_model)
    rows = random_sample(model, "Surf", 30)
    assert random_sample(model.where(behaviors="reply"), "Surf", 30).tolist() == rows.tolist()
    model = checked(with_theme(model, taught=rows[:5]), "Surf", rows[5:10])
    assert random_sample(model, "Surf", 20).tolist() == rows[10:].tolist()
    assert sorted([*random_sample(model, "Surf", 5000), *rows[:10]]) == POSTS.index.tolist()


def test_without_a_check_the_share_is_the_classifiers(themed_model, surf):
    share, low, high = corrected_share(themed_model, surf)
    assert share == pytest.approx(themed_model.topics().set_index("topic")["share"][surf])
    assert np.isnan([low, high]).all() and themed_model.checks().empty


@pytest.mark.parametrize("parts", [{}, {"end": "2024-03-10"}])
def test_the_figures_agree_with_a_plain_count(themed_model, surf, parts):
    rows = random_sample(themed_model, surf, 200)
    model = checked(themed_model, surf, rows).where(**parts)
    posts = model.post_topics().assign(truth=TRUTH).query("counted")
    found, sample = posts["topic"] == surf, posts[posts.index.isin(rows)]
    rates = sample.groupby(sample["topic"] == surf)["truth"].mean()
    share = found.map(rates).mean()
    row = model.checks().iloc[0]
    assert (row["subject"], row["labelled"], row["used"]) == (surf, 200, len(sample))
    expected = [rates[True], rates[True] * found.mean() / share, share, found.mean()]
    assert row[["precision", "recall", "share", "uncorrected"]].tolist() == pytest.approx(expected)
    assert row["low"] < share < row["high"]


def test_labelling_every_post_gives_the_truth_however_the_theme_was_taught(themed_model):
    model = checked(with_theme(themed_model, taught=range(100)), "Surf", range(100, len(POSTS)))
    assert corrected_share(model, "Surf") == pytest.approx([TRUTH.mean()] * 3)
    assert model.labels_needed("Surf", 0.001) == 0


def test_labels_belong_to_a_topic_as_it_was_when_they_were_given(themed_model, surf, tmp_path):
    model = checked(themed_model, surf, range(100))
    merged = model.merge([surf, topic_of(model, "snow")])
    assert merged.checks().empty
    checked(merged, surf, range(30)).save(tmp_path / "merged.stbtm")
    merged = stbtm.load(tmp_path / "merged.stbtm")
    assert merged.checks()["labelled"].tolist() == [30]
    assert merged.undo().checks().equals(model.checks())
    assert model.merge([each for each in range(3) if each != surf]).checks().equals(model.checks())
    assert model.hide(surf).checks().empty
    assert model.hide(surf).undo().checks().equals(model.checks())


def test_a_filter_that_leaves_no_label_gives_no_interval(themed_model, surf):
    model = checked(themed_model, surf, POSTS.index[POSTS["behavior"] == "post"][:20]).where(
        behaviors="reply"
    )
    row = model.checks().iloc[0]
    assert row["used"] == 0 and row[["precision", "recall", "low", "high"]].isna().all()
    assert "none of which is counted here" in methods(model)
    assert model.where(behaviors="post").labels_needed(surf, 0.1) == 0  # no post passes both filters


def test_the_labels_needed_give_about_that_width(themed_model, surf):
    model = checked(themed_model, surf, random_sample(themed_model, surf, 100))
    more = model.labels_needed(surf, 0.05)
    _, low, high = corrected_share(checked(model, surf, random_sample(model, surf, more)), surf)
    assert high - low == pytest.approx(0.05, rel=0.2)
    assert model.labels_needed(surf, 0.5) == 0 < themed_model.labels_needed(surf, 0.5)


@pytest.mark.parametrize(
    ("subject", "width"), [(0, 5), (0, 0), (0, "wide"), (0, np.nan), (9, 0.1), ("No", 0.1)]
)
def test_bad_input_is_refused(themed_model, subject, width):
    with pytest.raises(stbtm.InputError):
        themed_model.labels_needed(subject, width)


def test_the_report_states_themes_and_checks_and_masks_them(themed_model, surf, tmp_path):
    model = with_theme(themed_model, taught=range(12))
    model = with_theme(model, "<b>Of @author7</b>", description="snow, says jo@example.org")
    model = checked(checked(model, "Surf", range(12, 92)), surf, range(40))
    model.report(tmp_path / "report.html")
    text = (tmp_path / "report.html").read_text("utf-8").partition("<h2>Methods</h2>")[2]
    assert f"the search “waves”, and 12 labels ({TRUTH[:12].sum()} yes) taught it" in text
    assert "“Surf” was checked on 80 posts" in text and text.count("It is unchecked") == 1
    assert f"corrected share of {corrected_share(model, surf).value:.0%}" in text
    assert not any(secret in text for secret in ("author7", "jo@example", "<b>"))


def test_the_command_prints_the_table(themed_model, surf, command, monkeypatch):
    model = checked(with_theme(themed_model), surf, range(80))
    monkeypatch.setattr("stbtm.load", lambda path: model)
    printed = command("checks", "any.stbtm", "--width", "0.05", "--format", "csv")
    row = pd.read_csv(io.StringIO(printed.out)).iloc[0]
    assert row["share"] == pytest.approx(corrected_share(model, surf).value)
    assert row["labels_needed"] == model.labels_needed(surf, 0.05)
    assert "Unchecked themes: Surf." in printed.err
