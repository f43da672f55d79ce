import gzip
import json

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from stbtm.errors import InputError
from stbtm.reading import FIELDS, containers, preview, read_batches, read_posts

HEADER = ["id", "user", "created_at", "text", "lat", "lon"]
ROWS = [
    ["1454961392554029062", "Ann", "2024-01-02T10:00:00Z", "Café; crème, “très” bon", "48.85", "2.35"],
    ["1454961392554029063", "@BOB", "2024-01-31T23:30:00Z", '@ann "surf" &amp; sun\ntoday', "-33.9", "151.2"],
    ["1454961392554029064", "cy", "", "NA", "0", "0"],
]
TABLE = pd.DataFrame(ROWS, columns=HEADER)
CSV = TABLE.to_csv(index=False, lineterminator="\n")
JSON_LINES = "".join(json.dumps(dict(zip(HEADER, row, strict=True))) + "\n" for row in ROWS)


@pytest.fixture
def write(tmp_path):
    def write(content, name="posts.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


def test_a_clean_file_gives_these_posts(write):
    posts = read_posts(write(CSV))
    assert list(posts.columns) == [*FIELDS, "targets"]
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
    "parquet": TABLE.to_parquet(),
    "json lines": JSON_LINES + "\n",
    "json lines, marked and zipped": gzip.compress(JSON_LINES.encode("utf-8-sig")),
}


@pytest.mark.parametrize("save", SAVES)
def test_another_save_gives_the_same_posts(write, save):
    assert_frame_equal(read_posts(write(SAVES[save], "other.csv")), read_posts(write(CSV)))


def test_utf8_is_read_where_the_start_of_the_file_is_plain_ascii(write):
    assert read_posts(write("text\n" + "plain words\n" * 30_000 + "海 🌊\n")).text.iloc[-1] == "海 🌊"


def test_commas_belong_to_the_text_in_a_file_of_one_column(write):
    assert list(read_posts(write("text\nsun, sea\nrain, wind\n")).text) == ["sun, sea", "rain, wind"]


def test_an_open_quote_in_an_unquoted_tsv_swallows_nothing(write):
    assert list(read_posts(write('user\ttext\na\t"to be\nb\tor not\n')).text) == ['"to be', "or not"]


def test_json_keys_may_be_nested_late_or_of_mixed_types(write, monkeypatch):
    monkeypatch.setattr("stbtm.reading.json_lines._BATCH_CHARACTERS", 100)
    lines = [{"id": 2**63 - 1, "text": "cut \ud83d"}, {"id": "x", "text": 5}, {"text": "filler " * 20}]
    lines.append({"text": "c", "user": {"screen_name": "Ann"}, "lat": 1, "lon": "2.5", "lang": "en"})
    batches = list(read_batches(write("\n".join(map(json.dumps, lines))), keep="all"))
    assert [list(batch.columns[9:]) for batch in batches] == [["lang"], ["lang"]]
    assert list(batches[0].id[:2]) == [str(2**63 - 1), "x"]
    assert list(batches[0].text[:2]) == ["cut ?", "5"]
    assert batches[1].loc[0, ["user", "lat", "lon", "lang"]].tolist() == ["ann", 1, 2.5, "en"]


def test_a_folder_is_read_in_name_order_without_repeats_or_other_files(write, tmp_path):
    write(JSON_LINES + '{"id": "1454961392554029065", "text": "new"}', "b.jsonl")
    write(CSV, "a.csv")
    write("notes", "README.md")
    write(b"\0\5", "._a.csv")
    assert list(read_posts(tmp_path).id.str[-1]) == ["2", "3", "4", "5"]


def test_files_that_number_their_own_rows_lose_no_post(write):
    files = [write("id,text\n1,a\n1,again\n2,b\n", "1.csv"), write("id,text\n1,c\n2,b\n", "2.csv")]
    assert list(read_posts(files).text) == ["a", "b", "c"]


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
        ("user,text\nann,hi\nbob,sun, sea\n", "row 3: 3 cells where the header has 2"),
        ('user,text\nann,"never closed\nbob,sun\n', "quote"),
        ('{"text": "a"}\n{"text": "b', "line 2"),
        ("text,time\na,2024-01-01\nb,soon\n", "record 2: 'soon' cannot be read as a time"),
        ("text,lat,lon\na,151.2,-33.9\n", "latitude 151.2 .* swapped"),
        ("text,lat,lon\na,north,2\n", "'north' cannot be read as a latitude"),
        (gzip.compress(CSV.encode())[:-20], "damaged or cut off"),
        (TABLE.to_parquet()[:-20], "damaged or cut off"),
        (b"PK\x03\x04 sheet", "save the sheet as CSV"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(20)) * 9, "not a text file"),
        (b"text\n" + b"plain words\n" * 30_000 + b"caf\xe9\n", "`encoding`"),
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


@given(st.sampled_from([CSV, JSON_LINES]), st.integers(0, 300), st.integers(0, 20), st.binary(max_size=6))
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_a_damaged_file_raises_nothing_but_input_error(write, content, start, length, patch):
    whole = content.encode()
    try:
        posts = read_posts(write(whole[:start] + patch + whole[start + length :]))
    except InputError:
        return
    assert posts.text.notna().all()


def test_a_preview_shows_the_rows_while_the_mapping_is_wrong(write):
    path = write("Who;Words\n" + "ann;hello\n" * 500)
    before = preview(path)
    assert (before.format, before.available, before.posts) == ("CSV", ["Who", "Words"], None)
    assert "no text column" in before.problem
    assert before.raw.shape == (100, 2)
    after = preview(path, columns={"text": "words", "user": "Who"})
    assert (after.mapping, after.problem) == ({"user": "Who", "text": "Words"}, None)
    assert after.posts.loc[0, ["user", "text"]].tolist() == ["ann", "hello"]


def test_the_sandy_corpus_is_read_whole(real_data):
    posts = read_posts(real_data / "sandy" / "posts.csv.gz")
    assert (len(posts), posts.user.nunique(), posts.behavior.nunique()) == (223_063, 933, 4)
    assert posts.lat.notna().mean() == pytest.approx(0.94, abs=0.01)
