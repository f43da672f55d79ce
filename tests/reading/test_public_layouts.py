"""Synthetic posts, laid out as public corpora, survey tools and statistics programs save them."""

import csv
import io
import json
import re
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stbtm import InputError, read_posts
from stbtm.reading import Fate, Ledger
from stbtm.reading.behavior import find_targets

TEXTS = [f"the water is rising on street {n}, and the power is out" for n in range(30)]
TIMES = pd.date_range("2022-03-01 08:00:07", periods=len(TEXTS), freq="317min", tz="UTC")
ISO = list(TIMES.strftime("%Y-%m-%dT%H:%M:%SZ"))
FULL_WIDTH = {code: code + 0xFEE0 for code in range(33, 127)}


def table(columns, *below_header):
    frame, text = pd.DataFrame(columns), io.StringIO()
    csv.writer(text).writerows([frame.columns, *below_header, *frame.to_numpy(object)])
    return text.getvalue()


@pytest.mark.parametrize(
    "columns",
    [
        {"tstamp": TIMES.strftime("%d%b%Y %H:%M:%S").str.lower()},
        {"tstamp": TIMES.strftime("%d%b%Y:%H:%M:%S").str.upper()},
        {"投稿日時": TIMES.strftime("%Y/%m/%d %H:%M:%S").str.translate(FULL_WIDTH)},
        {part.title(): getattr(TIMES, part) for part in ("year", "month", "day", "hour", "minute", "second")},
    ],
    ids=["Stata", "SAS", "full-width", "parts"],
)
def test_times_are_found(write, columns):
    path = write(table({**columns, "said": TEXTS}))
    assert list(read_posts(path)["time"]) == list(TIMES)
    assert list(read_posts(path, {"time": next(iter(columns))})["time"]) == list(TIMES)
    assert read_posts(path, {"time": None})["time"].isna().all()


@pytest.mark.parametrize(
    "columns",
    [
        {"WKT": "POINT (-74.5 40.25)"},
        {"緯度": "40.25".translate(FULL_WIDTH), "経度": "-74.5".translate(FULL_WIDTH)},
    ],
)
def test_points_are_found(write, columns):
    posts = read_posts(write(table({"text": TEXTS, **columns})))
    assert {*zip(posts["lat"], posts["lon"], strict=True)} == {(40.25, -74.5)}


@pytest.mark.parametrize(
    ("name", "other", "behavior"),
    [("parent", "root", "reply"), ("retweeted_status_mid", "", "retweet"), ("origin_weibo", "", "retweet")],
)
def test_a_column_that_points_to_another_post_tells_the_behavior(write, name, other, behavior):
    column = [f"Ugx{n}Abc" if n % 2 else other for n in range(len(TEXTS))]
    assert list(read_posts(write(table({"text": TEXTS, name: column})))["behavior"][:2]) == ["post", behavior]


def test_respondents_who_are_parents_did_not_reply(write):
    assert {*read_posts(write(table({"text": TEXTS, "parent": ["yes", "no"] * 15})))["behavior"]} == {"post"}


def test_a_comment_has_its_own_id_and_not_its_threads(write):
    ids = [f"k{n}x" for n in range(len(TEXTS))]
    assert list(read_posts(write(table({"post_id": "p1", "comment_id": ids, "body": TEXTS})))["id"]) == ids


def test_the_questions_below_a_surveys_header_are_no_answers(write):
    columns = {"Status": "IP Address", "Progress": 100, "Duration": 300, "RecordedDate": ISO, "Q2": TEXTS}
    questions = [
        "Response Type",
        "Progress",
        "Duration",
        "Recorded Date",
        "What is the worst problem in your town?",
    ]
    content = table(columns, questions, [json.dumps({"ImportId": name}) for name in columns])
    posts = read_posts(write(content), ledger=(ledger := Ledger()))
    assert (list(posts["text"]), list(posts["time"]), ledger.counts[Fate.NOTICE]) == (TEXTS, list(TIMES), 2)


def test_a_column_that_is_named_by_a_question_holds_the_text(write):
    content = table({"Timestamp": ISO, "What do you think about the new name of the station?": TEXTS})
    assert list(read_posts(write(content))["text"]) == TEXTS


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(TEXTS),
        json.dumps(TEXTS, indent=1),
        json.dumps({"date": ISO, "text": TEXTS}),
        pd.DataFrame({"date": ISO, "text": TEXTS}).to_json(orient="split"),
        f"```csv\n{table({'text': TEXTS})}```\n",
        "\n".join(["```", *(f'"{text}"' for text in TEXTS), "```"]),
    ],
    ids=["list", "indented list", "columns", "split", "fence", "fence without a header"],
)
def test_only_the_texts_are_posts(write, content):
    assert list(read_posts(write(content))["text"]) == TEXTS


def test_the_html_of_comments_is_undone(write):
    texts = ['so good<br><br>at <a href="https://example.org/?t=83">1:23</a>', "what does <br> do"]
    assert list(read_posts(write(table({"text": texts})))["text"]) == ["so good\n\nat 1:23", texts[1]]


@pytest.mark.parametrize("second", ["{} (1).js", "1 {}.js"])
def test_each_x_archive_has_its_own_author(write, tmp_path, second):
    script = (Path(__file__).with_name("cases") / "x_archive" / "tweets.js").read_text()
    for name, author in (("{}.js", "ann"), (second, "bob")):
        write(script, name.format("tweets"))
        write(
            f"window.YTD.account.part0 = {json.dumps([{'account': {'username': author}}])}",
            name.format("account"),
        )
    for source in (tmp_path, list(tmp_path.iterdir())):
        assert sorted(read_posts(source)["user"]) == ["ann", "bob"]


def test_columns_chosen_for_a_file_that_is_not_there_are_refused(write):
    with pytest.raises(InputError, match=r"'\*\.tsv', but no file has that name. The files are posts.csv"):
        read_posts(write(table({"text": TEXTS})), {"*.tsv": {"text": "text"}})


def test_json_files_may_give_one_key_values_of_different_types(write):
    paths = [write(json.dumps([{"text": TEXTS[0], "n": n}]), f"{n}.json") for n in (1, "many", 2.5)]
    assert list(read_posts(paths, keep="n")["n"]) == ["1", "many", "2.5"]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.none() | st.text("@ab é海", max_size=8), min_size=1, max_size=6))
def test_handles_are_those_that_a_plain_search_finds(texts):
    found = find_targets(pa.array(["@cut off", *texts], pa.string())[1:], [], "[abé]+").to_pylist()
    assert found == [" ".join(dict.fromkeys(re.findall("(?<![abé])@([abé]+)", text or ""))) for text in texts]
