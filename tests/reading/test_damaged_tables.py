import csv
import gzip
import io
import json
import zlib

import pandas as pd
import pytest

import stbtm
from stbtm.errors import InputError
from stbtm.reading import Fate, Ledger, preview, read_posts
from stbtm.reading.side_tables import read_follows


def read(path, **options):
    posts = read_posts(path, ledger=(ledger := Ledger()), **options)
    odd = (Fate.BROKEN, Fate.SHORT, Fate.MAYBE_MERGED, Fate.CUT_OFF)
    return posts, {fate: [each.line for each in ledger.examples[fate]] for fate in odd if ledger.counts[fate]}


def test_rows_without_their_last_cells_are_posts(write):
    posts, lines = read(write('id,text,lat,lon\n1,a\n2,"b\nc"\n3,d,1.5,2.5\n4\n'))
    assert (list(posts.text), posts.lon[2], lines) == (["a", "b\nc", "d", ""], 2.5, {Fate.SHORT: [2, 3, 6]})


def test_an_unfamiliar_header_is_found_above_rows_that_are_mostly_short(write):
    path = write("Nr,Beitrag,Ort,Thema\n1,a\n2,b\n3,c,Rom\n4,d\n")
    assert preview(path).available == ["Nr", "Beitrag", "Ort", "Thema"]


def test_rows_that_lack_many_cells_are_all_read(write):
    assert len(read(write("text" + ",c" * 50 + "\n" + "a\n" * 40))[0]) == 40


@pytest.mark.parametrize("line", ["and so on,Rome,x", "sea", "7,2024-01-03,a post without its user,1.5,2.5"])
def test_a_short_line_whose_cells_are_out_of_place_is_broken(write, line):
    rows = "".join(f"{n},ann,2024-01-02,hi,1.5,2.5\n" for n in range(3))
    posts, lines = read(write(f"id,user,time,text,lat,lon\n{rows}{line}\n"))
    assert (len(posts), lines) == (3, {Fate.BROKEN: [5]})


@pytest.mark.parametrize(
    "table",
    [
        'id,user,text\n1,a,"open\n2,b,rain 5"\n3,c,sun\n',
        'id,text,user\r\n1,"open,a\r\n\r\n2,rain 5",b\r\n3,sun,c\r\n',
        'text,user,time\n"open,a,2024-01-02\nrain 5",b,2024-01-03\nsun,c,2024-01-04\n',
        'id,time,text,place\n1,2024-01-02,"open\n2,2024-01-03,rain 5"\n3,2024-01-04,sun,Rome\n',
    ],
)
def test_two_stray_quotes_do_not_merge_neighbouring_rows(write, table):
    posts, lines = read(write(table))
    assert (list(posts.text), lines[Fate.BROKEN]) == (['rain 5"', "sun"], [2])


def test_where_nothing_tells_stray_quotes_from_a_text_of_two_lines_there_is_a_warning(write):
    with pytest.warns(UserWarning, match="may be several rows .* line 2"):
        assert list(read_posts(write('user,text\nann,"open\nbob,rain 5"\n')).text) == ["open\nbob,rain 5"]


@pytest.mark.parametrize("header", ["id user text", "user text", "user id time text likes shares"])
def test_texts_of_several_lines_with_commas_and_numbers_stay_whole(write, header):
    texts = [
        "we have\n1,000,000 people, and more",
        "top\n2\n3",
        "sun, sea\nrain, wind, hail",
        "a\nb, c\n" * 2 + "d",
    ]
    texts += ["it costs\n$3,000,000 now", "verse\n" + "\n".join(["roses, red"] * 8)]
    cells = {"user": "ann", "time": "2024-01-02", "likes": 12, "shares": 13}
    writer = csv.DictWriter(written := io.StringIO(), header.split(), extrasaction="ignore")
    writer.writeheader()
    writer.writerows({"id": 10**12 + n, "text": text, **cells} for n, text in enumerate(texts))
    posts, lines = read(write(written.getvalue()))
    assert (list(posts.text), lines) == (texts, {})


def cut_gzip(text):
    """As a collector leaves it that was stopped after this text."""
    packer = zlib.compressobj(wbits=31)
    return packer.compress(text) + packer.flush(zlib.Z_SYNC_FLUSH)


@pytest.mark.parametrize("bytes_lost", [0, 2, 4])
@pytest.mark.parametrize("kind", ["csv", "jsonl"])
def test_a_gzip_that_is_cut_off_gives_its_whole_records_and_a_warning(write, kind, bytes_lost):
    texts = [f"post {n} 🌊" for n in range(3_000)]
    lines = ["text", *texts] if kind == "csv" else [json.dumps({"text": text}) for text in texts]
    content = "".join(f"{line}\n" for line in lines).encode()
    path = write(cut_gzip(content[: len(content) - bytes_lost]))
    with pytest.warns(UserWarning, match="cut off, and were read as far as they go: 1"):
        posts = read_posts(path)
    assert list(posts.text) == texts[: 3_000 - bool(bytes_lost)]


def test_a_fit_warns_of_a_file_that_is_cut_off(write):
    path = write(cut_gzip(b"text\n" + b"storm water\nbeach waves\n" * 10 + b"sto"))
    with pytest.warns(UserWarning, match="cut off"):
        assert stbtm.fit(path, topics=2, sweeps=1).info["left_out"] == {Fate.CUT_OFF: 1}


def test_a_follow_list_that_is_cut_off_is_refused(write):
    with pytest.raises(InputError, match="cut off"):
        read_follows(write(gzip.compress(b"follower,followee\nann,bob\n")[:-4]))


def test_ids_that_a_float_has_rounded_lose_no_post(write):
    table = pd.DataFrame({"id": [1454961392554029062.0, 1454961392554029063.0], "text": ["a", "b"]})
    assert list(read_posts(write(table.to_parquet())).text) == ["a", "b"]


@pytest.mark.parametrize(
    ("written", "read_as"),
    [
        ("1454961392554029000", "1454961392554029062"),
        ("1454961392554029100", "1454961392554029062"),
        ("1.45496E+18", "1454961392554029062"),
        ("1454999999999999000", "1454999999999999000"),
    ],
)
def test_an_address_restores_only_the_id_that_was_rounded(write, written, read_as):
    path = write(f"id,text,tweet_url\n{written},a,https://example.org/ann/status/1454961392554029062\n")
    assert read_posts(path).id[0] == read_as


def test_a_small_place_across_the_date_line_has_its_centre_there(write):
    box = [[[179.9, -16.9], [179.9, -16.7], [-179.7, -16.7], [-179.7, -16.9]]]
    tweet = {
        "id_str": "1",
        "text": "a",
        "user": {"screen_name": "ann"},
        "place": {"bounding_box": {"coordinates": box}},
    }
    assert read_posts(write(json.dumps(tweet))).loc[0, ["lat", "lon"]].tolist() == pytest.approx(
        [-16.8, -179.9]
    )
