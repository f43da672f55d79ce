"""A list, a folder and an archive of the same files read alike."""

import json
from pathlib import Path

import pandas as pd
import pytest
from packing import zipped

from stbtm import InputError, read_posts
from stbtm.reading import Fate, Ledger, ReadOptions
from stbtm.reading.duplicates import Duplicates
from stbtm.reading.every_row import read_rows
from stbtm.reading.parts import split_source

CASES = Path(__file__).with_name("cases")
TABLE = "user,created_at,text\nann,2024-03-14 09:05Z,big waves\nbob,2024-03-14 10:05Z,deep snow\n"
LINES = '{"author": "cy", "timestamp": "2024-03-15T09:00Z", "body": "light rain"}\n'
PROSE = "These posts were collected in the spring of that year for a study of how people talk of weather"
METADATA = {
    "README.txt": "".join(f"{PROSE}, part {number}.\n" for number in range(30)),
    "LICENSE": f"{PROSE}\n\n{PROSE}, and may be shared.\n",
    "_SUCCESS": "",
    "index": b"\0\1\2\3" * 100,
    "about.json": json.dumps({"name": "weather", "description": PROSE}),
    "ids.json": json.dumps([str(10**17 + number) for number in range(30)]),
    "structure.json": json.dumps({"5001": {"5002": [], "5003": {"5004": []}}}),
    "follows.csv": "follower,followee\nann,bob\nbob,ann\n",
    "labels.tsv": "id\tlabel\n1\ttrue\n2\tfalse\n",
    "users.csv": "screen_name,followers_count,description\n"
    + "".join(
        f"user{number},{number},I write about the weather and the sea in town {number}\n"
        for number in range(30)
    ),
}


def read(source):
    ledger = Ledger()
    return read_posts(source, ledger=ledger), ledger


@pytest.mark.parametrize(
    ("case", "authors"),
    [("x_archive", {"ana_example"}), ("academictwitteR", {"ana_example"}), ("folder_with_metadata", None)],
)
def test_a_list_reads_as_its_folder(case, authors):
    in_folder, _ = read(CASES / case)
    listed, _ = read(sorted((CASES / case).rglob("*.js*")))
    pd.testing.assert_frame_equal(listed, in_folder)
    assert len(listed) == (1 if authors else 12) and authors in (None, set(listed["user"]))


@pytest.mark.parametrize("name", METADATA)
def test_metadata_is_passed_over_and_counted(name, write, tmp_path):
    members = {"a.csv": TABLE, "b.jsonl": LINES, name: METADATA[name]}
    paths = [write(content, each) for each, content in members.items()]
    found = [read(paths), read(paths[::-1]), read(tmp_path), read(write(zipped(members), "all.zip"))]
    for posts, ledger in found:
        assert sorted(posts["user"]) == ["ann", "bob", "cy"] and posts["time"].notna().all()
        assert ledger.counts[Fate.PASSED_OVER] == bool(METADATA[name])


def test_passing_over_is_warned_of_and_leaves_no_row(write):
    paths = [write(TABLE, "a.csv"), write(METADATA["follows.csv"] + "a,b,c,d\n", "follows.csv")]
    with pytest.warns(UserWarning, match=r"passed over: 1\. The first is follows\.csv"):
        assert list(read_rows(paths).posts["user"]) == ["ann", "bob"]


def test_posts_in_a_txt_file_are_read_beside_others(write, tmp_path):
    write(TABLE, "a.txt"), write(LINES, "b.jsonl"), write(METADATA["about.json"], "about.json")
    assert list(read(tmp_path)[0]["user"]) == ["ann", "bob", "cy"]


def test_a_damaged_file_of_posts_is_not_passed_over(write):
    with pytest.raises(InputError, match=r"b\.parquet is damaged"):
        read([write(TABLE, "a.csv"), write(b"PAR1 and no more", "b.parquet")])


def test_where_no_file_has_a_text_the_cause_is_named(write):
    with pytest.raises(InputError, match="no text column"):
        read([write(METADATA[name], name) for name in ("follows.csv", "labels.tsv")])


def test_files_named_like_companions_are_read_if_they_hold_posts(write):
    script = (CASES / "x_archive" / "tweets.js").read_text()
    paths = [write(script, "tweets (1).js"), write(LINES, "users_1.json"), write(TABLE, "a.csv")]
    assert len(read(paths)[0]) == 4


def test_parts_pass_over_what_one_pass_does(write, tmp_path):
    write(LINES, "a.jsonl"), write('{"pages": 3}\n', "b.jsonl"), write(METADATA["README.txt"], "README.txt")
    ledger, parts = Ledger(), split_source(tmp_path, ReadOptions(), 10)
    posts = [batch for part in parts for batch in part.batches([], ledger, Duplicates())]
    assert (len(parts), len(posts), ledger.counts[Fate.PASSED_OVER]) == (3, 1, 2)
    assert ledger.totals() == read(tmp_path)[1].totals()


def test_a_short_file_is_read_like_others_with_its_columns(write):
    rows = "".join(f"{number},{PROSE} {number}\n" for number in range(20))
    posts, ledger = read([write("n,zzz\n99,ok\n", "a.csv"), write(f"n,zzz\n{rows}", "b.csv")])
    assert (len(posts), ledger.counts[Fate.PASSED_OVER]) == (21, 0)
