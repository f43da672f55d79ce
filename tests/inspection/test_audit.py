import json

import pandas as pd
import pytest
from made_up import themed_posts

import stbtm
from stbtm.reading.ledger import Fate


@pytest.fixture(scope="module")
def skewed(tmp_path_factory):
    """100 ordinary posts, 40 of a bot on one spot, a duplicate, and a broken line."""
    bot = pd.DataFrame(
        {"user": "bot", "text": ["tide swell reef paddle board"] * 40, "lat": 21.5, "lon": -158.0}
    )
    posts = pd.concat([themed_posts(100, words=3), bot], ignore_index=True)[
        ["user", "time", "text", "lat", "lon"]
    ]
    lines = posts.assign(id=posts.index + 10**12).to_csv(index=False).splitlines()
    path = tmp_path_factory.mktemp("audit") / "skewed.csv"
    path.write_text("\n".join([*lines, lines[1], "a,b,c,d,e,f,g,h,i"]) + "\n")
    return path


def test_the_audit_finds_the_bot(skewed):
    audit = stbtm.inspect(skewed)
    assert (audit.ledger.records, audit.ledger.posts, audit.ledger.counts[Fate.NO_TIME]) == (142, 140, 40)
    assert audit.accounts.iloc[0].tolist() == ["bot", 40, 40 / 140]
    assert audit.repeats.iloc[0].tolist() == ["tide swell reef paddle board", 40, 1, 40 / 140]
    assert audit.piles.query("lat == 21.5")[["posts", "authors"]].to_numpy().tolist() == [[40, 1]]
    assert audit.set_aside["posts"].sum() == 39
    assert audit.over_time["posts"].sum() == 100


def test_inspect_names_the_broken_line(command, skewed):
    rows = json.loads(command("inspect", skewed, "--format", "json").out)
    found = {(row["section"], row["item"]): row for row in rows}
    assert found["mapping", "text"]["detail"] == "text"
    assert found["ledger", "duplicate"]["count"] == 1
    assert "line 143" in found["ledger", "broken: example"]["detail"]
    assert "bot" in command("inspect", skewed).out


def test_a_fit_says_what_it_left_out(command, skewed, tmp_path):
    assert "left out: 1 (broken)" in command("fit", skewed, "-o", tmp_path / "m.stbtm", "--sweeps", 2).err
    assert stbtm.load(tmp_path / "m.stbtm").info["left_out"] == {"duplicate": 1, "broken": 1}


def test_text_alone_can_be_audited():
    audit = stbtm.inspect(themed_posts(30)[["text"]])
    assert audit.over_time.empty and audit.places.empty and audit.accounts.empty and audit.piles.empty


def test_inspect_shows_each_layout_and_takes_columns_for_one(command, tmp_path):
    (tmp_path / "a.csv").write_text("who,zzz,text\nann,big waves,x\nbob,deep snow,y\n")
    (tmp_path / "b.jsonl").write_text('{"author": "cy", "body": "big snow"}\n')
    (tmp_path / "c.json").write_text('{"pages": 3}')
    shown = command("inspect", tmp_path, "--columns", "*.csv:text=zzz", "--format", "json").out
    rows = [(row["section"], row["item"], row["detail"]) for row in json.loads(shown)]
    assert [detail for *what, detail in rows if what == ["mapping", "text"]] == ["zzz", "body"]
    assert ("chosen because", "text", "you chose it") in rows
    assert [item for section, item, _ in rows if section == "passed over"] == ["c.json"]


def test_many_posts_are_audited_alike_without_their_words(skewed, monkeypatch):
    monkeypatch.setattr("stbtm.inspection.tables.THOROUGH_POSTS", 20)
    monkeypatch.setattr("stbtm.reading.containers.BATCH_ROWS", 7)
    quick, thorough = stbtm.inspect(skewed), stbtm.inspect(skewed, thorough=True)
    assert (quick.is_thorough, thorough.is_thorough) == (False, True)
    for table in ("over_time", "places", "behaviors", "accounts", "piles"):
        pd.testing.assert_frame_equal(getattr(quick, table), getattr(thorough, table))
    assert quick.repeats.iloc[0].tolist() == ["tide swell reef paddle board", 40, 1, 40 / 140]
    texts = stbtm.read_posts(skewed)["text"]
    assert quick.set_aside["posts"].tolist() == [texts[texts.str.len() >= 24].duplicated().sum()]
