import gzip
import json
import re
from datetime import datetime
from zipfile import ZipFile

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from packing import workbook, zipped
from pandas.testing import assert_frame_equal

from stbtm.errors import AmbiguousInput, InputError
from stbtm.reading import FIELDS, containers, preview, read_posts

HEADER = ["id", "user", "created_at", "text", "lat", "lon"]
ROWS = [
    ["1454961392554029062", "Ann", "2024-01-02T10:00:00Z", "Café; crème, “très” bon", "48.85", "2.35"],
    ["1454961392554029063", "@BOB", "2024-01-31T23:30:00Z", '@ann "surf" &amp; sun\ntoday', "-33.9", "151.2"],
    ["1454961392554029064", "cy", "", "NA", "0", "0"],
]
TABLE = pd.DataFrame(ROWS, columns=HEADER)
CSV = TABLE.to_csv(index=False, lineterminator="\n")
JSON_LINES = "".join(json.dumps(dict(zip(HEADER, row, strict=True))) + "\n" for row in ROWS)


def test_a_clean_file_gives_these_posts(write):
    posts = read_posts(write(CSV))
    assert list(posts.columns) == [*FIELDS, "targets", "date_only"]
    assert list(posts.id) == [row[0] for row in ROWS]
    assert list(posts.user) == ["ann", "bob", "cy"]
    assert list(posts.text) == ["Café; crème, “très” bon", '@ann "surf" & sun\ntoday', "NA"]
    assert list(posts.behavior) == ["post", "reply", "post"]
    assert posts.time.dtype == "datetime64[us, UTC]"
    assert posts.time[1] == pd.Timestamp("2024-01-31 23:30Z")
    assert posts.loc[1, ["lat", "lon", "targets"]].tolist() == [-33.9, 151.2, "ann"]
    assert posts.loc[2, ["time", "lat", "lon", "place"]].isna().all()


SAVES = {
    "tabs": TABLE.to_csv(index=False, sep="\t"),
    "pipes": TABLE.to_csv(index=False, sep="|"),
    "decimal commas": TABLE.astype({"lat": float, "lon": float}).to_csv(index=False, sep=";", decimal=","),
    "separator hint": "sep=;\n" + TABLE.to_csv(index=False, sep=";"),
    "index column": TABLE.to_csv(),
    "windows line ends": CSV.replace("\n", "\r\n"),
    "byte order mark": CSV.encode("utf-8-sig"),
    "utf-16": CSV.encode("utf-16"),
    "cp1252": CSV.encode("cp1252"),
    "gzip under any name": gzip.compress(CSV.encode()),
    "case and spaces": CSV.replace("created_at,text", " Created At ,TEXT"),
    "empty rows": "\n\n" + CSV + ",,,,,\n\n  \n,,\n",
    "title rows": "Tweets,,,,,\nExported,2024-02-01\n\n" + CSV,
    "joined to itself": CSV + CSV,
    "old mac line ends": CSV.replace("\n", "\r").replace("\rtoday", "\ntoday"),
    "units row": CSV.replace("lon\n", "lon\n,,(UTC),,°,°\n"),
    "units row of dashes": CSV.replace("lon\n", "lon\n,,,,-,-\n"),
    "totals row": CSV + "Total,,,,14.95,153.55\n",
    "row names from R": TABLE.set_axis([1, 2, 3]).to_csv(index_label=False),
    "surplus empty cells": CSV.replace("2.35\n", "2.35,,\n"),
    "rows without their last cells": CSV.replace("lon\n", "lon,place,note\n").replace(",0,0", ""),
    "ids as decimals": re.sub(r"(\d{19}),", r"\1.0,", CSV),
    "gzip twice": gzip.compress(gzip.compress(CSV.encode())),
    "zip": zipped({"export/a.csv": CSV, "export/README.txt": "notes", "__MACOSX/export/._a.csv": "\0"}),
    "zip of gzip of parquet": zipped({"a.parquet.gz": gzip.compress(TABLE.to_parquet())}),
    "workbook": workbook(posts=[HEADER, *ROWS]),
    "workbook with a title and notes": workbook(about=[["Notes"]], posts=[[], ["", "Title"], HEADER, *ROWS]),
    "workbook of two sheets in a zip": zipped(
        {"a.xlsx": workbook(a=[HEADER, ROWS[0]], b=[HEADER, *ROWS[1:]])}
    ),
    "parquet": TABLE.to_parquet(),
    "json below a comment": "// exported\n" + TABLE.to_json(orient="records"),
    "parquet of string views": TABLE.astype(pd.ArrowDtype(pa.string())).to_parquet(
        schema=pa.schema(dict.fromkeys(HEADER, pa.string_view()))
    ),
    "json lines": JSON_LINES + "\n",
    "json lines, marked and zipped": gzip.compress(JSON_LINES.encode("utf-8-sig")),
}


@pytest.mark.parametrize("save", SAVES)
def test_another_save_gives_the_same_posts(write, save):
    assert_frame_equal(read_posts(write(SAVES[save], "other.csv")), read_posts(write(CSV)))


def test_utf8_is_read_where_the_start_of_the_file_is_plain_ascii(write):
    assert read_posts(write("text\n" + "plain words\n" * 30_000 + "海 🌊\n")).text.iloc[-1] == "海 🌊"


def test_one_name_or_behavior_may_be_spelled_in_several_ways(write):
    posts = read_posts(write("user,behavior,text\nJos\u00e9,\uff32\uff34,a\nJose\u0301,Retweet.,b\n"))
    assert (set(posts.user), set(posts.behavior)) == ({"jos\u00e9"}, {"retweet"})


def test_a_totals_row_is_no_post_where_the_text_comes_first(write):
    assert list(read_posts(write("text,user,likes\nTotal,ann,2\nTotal,,2\n")).user) == ["ann"]


def test_commas_belong_to_the_text_in_a_file_of_one_column(write):
    assert list(read_posts(write("text\nsun, sea\nrain, wind\n")).text) == ["sun, sea", "rain, wind"]


def test_an_open_quote_in_an_unquoted_tsv_swallows_nothing(write):
    assert list(read_posts(write('user\ttext\na\t"to be\nb\tor not\n')).text) == ['"to be', "or not"]


def test_json_keys_may_be_nested_late_or_of_mixed_types(write):
    lines = [{"id": 2**63 - 1, "text": "cut \ud83d"}, {"id": "x", "text": 5}]
    lines.append({"text": "c", "user": {"screen_name": "Ann"}, "lat": 1, "lon": "2.5", "lang": "en"})
    posts = read_posts(write("\n".join(map(json.dumps, lines))), keep="all")
    assert list(posts.id[:2]) == [str(2**63 - 1), "x"]
    assert list(posts.text[:2]) == ["cut ?", "5"]
    assert posts.loc[2, ["user", "lat", "lon", "lang"]].tolist() == ["ann", 1, 2.5, "en"]


def test_a_folder_is_read_in_name_order_without_repeats_or_other_files(write, tmp_path):
    write(JSON_LINES + '{"id": "1454961392554029065", "text": "new"}', "b.jsonl")
    write(CSV, "a.csv")
    write("notes", "README.md")
    write(b"\0\5", "._a.csv")
    assert list(read_posts(tmp_path).id.str[-1]) == ["2", "3", "4", "5"]


def test_files_that_number_their_own_rows_lose_no_post(write):
    files = [write("id,text\n1,a\n1,again\n2,b\n", "1.csv"), write("id,text\n1,c\n2,b\n", "2.csv")]
    assert list(read_posts(files).text) == ["a", "again", "b", "c"]


@pytest.mark.parametrize("rounded", ["1.45496E+18", "1454961392554020000", ""])
def test_posts_that_share_a_rounded_or_missing_id_are_kept(write, rounded):
    assert list(read_posts(write(f"id,text\n{rounded},a\n{rounded},b\n")).text) == ["a", "b"]


@given(st.lists(st.integers(0, 30), min_size=1))
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=15)
def test_repeats_are_dropped_across_batches(write, monkeypatch, ids):
    monkeypatch.setattr(containers, "BATCH_ROWS", 3)
    posts = read_posts(write("id,text\n" + "".join(f"{10**12 + n},a\n" for n in ids)))
    assert list(posts.id) == [str(10**12 + n) for n in dict.fromkeys(ids)]


def test_a_late_date_tells_day_from_month_for_the_whole_file(write, monkeypatch):
    monkeypatch.setattr(containers, "BATCH_ROWS", 1)
    posts = read_posts(write("date,text\n01/02/2024,a\n02/02/2024,b\n13/02/2024,c\n"))
    assert list(posts.time.dt.strftime("%m-%d")) == ["02-01", "02-02", "02-13"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "posts.csv is empty"),
        (b"\xef\xbb\xbf \n", "is empty"),
        ("user,text\n", "is empty"),
        ("user,text", "is empty"),
        ("user,text\n,\n", "is empty"),
        ("user,words\nann,hello\n", "no text column. Its columns are 'user', 'words'"),
        ("user,text\nann,hi\nbob,sun, sea\ncy,a, b\n", "mostly broken: 2 of 3 .* line 3: 3 cells"),
        ('{"text": "a"}\n{"text": "b}\n{"text": c}\n', "mostly broken: 2 of 3 .* line 2"),
        ("text,time\na,soon\nb,later\n", "'soon' cannot be read as a time"),
        (gzip.compress(CSV.encode(), mtime=0)[:30], "cut off before its first post"),
        (gzip.compress(CSV.encode(), mtime=0)[:-8] + bytes(8), "damaged or cut off"),
        (TABLE.to_parquet()[:-20], "damaged or cut off"),
        (b"PK\x03\x04 sheet", "damaged or cut off"),
        (b"\xd0\xcf\x11\xe0 sheet", "Save the sheet as CSV or xlsx"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(20)) * 9, "not a text file"),
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_a_bad_file_is_refused_with_the_cause(write, content, cause):
    with pytest.raises(InputError, match=cause):
        read_posts(write(content))


def test_a_missing_file_and_an_empty_folder_are_named(tmp_path):
    with pytest.raises(InputError, match=r"no file .*gone\.csv"):
        read_posts(tmp_path / "gone.csv")
    with pytest.raises(InputError, match="holds no CSV"):
        read_posts(tmp_path)


def test_a_preview_shows_the_rows_while_the_mapping_is_wrong(write):
    path = write("Who;Words\n" + "ann;hello\n" * 500)
    before = preview(path)
    assert (before.format, before.available, before.posts) == ("CSV", ["Who", "Words"], None)
    assert "no text column" in before.problem
    assert before.raw.shape == (100, 2)
    after = preview(path, columns={"text": "words", "user": "Who"})
    assert (after.mapping, after.problem) == ({"user": "Who", "text": "Words"}, None)
    assert after.posts.loc[0, ["user", "text"]].tolist() == ["ann", "hello"]


def test_a_preview_of_several_files_passes_empty_ones_and_names_its_question(write):
    shown = preview([write("", "a.csv"), write("date,text\n01/02/2024,a\n", "b.csv")])
    assert (shown.available, shown.posts, shown.question) == (["date", "text"], None, "day_first")


def test_other_files_tell_day_from_month_only_if_they_agree(write):
    dates = ["01/02/2024", "13/02/2024", "02/13/2024"]
    files = [write(f"date,text\n{date},a\n", f"{n}.csv") for n, date in enumerate(dates)]
    assert list(read_posts(files[:2]).time.dt.month) == [2, 2]
    assert list(read_posts(files[1:]).time.dt.day) == [13, 13]
    with pytest.raises(AmbiguousInput, match=r"^0\.csv") as asked:
        read_posts(files)
    assert asked.value.option == "day_first"


def test_a_file_without_a_header_has_numbered_columns(write):
    path = write("4,2024-01-02 10:00,post,hello\n0,2024-01-03 10:00,reply,again\n")
    assert preview(path).available == ["1", "2", "3", "4"]
    assert list(read_posts(path, columns={"text": "4"}).text) == ["hello", "again"]


def test_the_header_option_settles_a_file_of_words_alone(write):
    path = write("ann,hello\nbob,again\n")
    assert preview(path).available == ["ann", "hello"]
    assert list(read_posts(path, columns={"text": "2"}, header=False).text) == ["hello", "again"]
    assert preview(write("2023,2024\n1,2\n"), header=True).available == ["2023", "2024"]


def test_a_workbook_gives_typed_cells_under_a_header_on_its_second_row(write):
    rows = [["Visual Properties", "", "Other"], ["id", "time", "text"], [7, datetime(2024, 1, 2, 10), 2024]]
    post = read_posts(write(workbook(Edges=rows))).loc[0]
    assert (post.id, post.time, post.text) == ("7", pd.Timestamp("2024-01-02 10:00Z"), "2024")


def test_only_the_posts_and_the_account_of_an_x_archive_are_opened(write, monkeypatch):
    tweet = {"tweet": {"id_str": "1", "full_text": "hi", "created_at": "Mon Oct 29 20:05:00 +0000 2012"}}
    members = {
        "data/account.js": 'window.YTD.account.part0 = [{"account": {"username": "Ann"}}]',
        "data/tweets.js": f"window.YTD.tweets.part0 = [{json.dumps(tweet)}]",
        "data/direct-messages.js": "private",
        "assets/manifest.json": "{}",
    }
    path, opened, really_open = write(zipped(members)), set(), ZipFile.open
    monkeypatch.setattr(
        ZipFile, "open", lambda zip_, info: opened.add(info.filename) or really_open(zip_, info)
    )
    assert read_posts(path).loc[0, ["user", "text"]].tolist() == ["ann", "hi"]
    assert opened == {"data/account.js", "data/tweets.js"}


def test_the_sandy_corpus_is_read_whole(real_data):
    posts = read_posts(real_data / "sandy" / "posts.csv.gz")
    assert (len(posts), posts.user.nunique(), posts.behavior.nunique()) == (223_063, 933, 4)
    assert posts.lat.notna().mean() == pytest.approx(0.94, abs=0.01)
