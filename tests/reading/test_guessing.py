"""Columns without a usual name are found by their values, and left alone where these prove nothing."""

import json
import pickle
import random

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from stbtm.errors import AmbiguousInput, InputError
from stbtm.reading import Ledger, containers, preview, read_posts

ROWS = 60
WORDS = "bread market train harbor match stadium rain garden coffee bridge late fresh closed today the at"
HANDLES = "ann_kettle bo99 cy_mossop DeeRuns eli.marsh fenwick gus_o hana2020 ivo_plant jo_t kit77 lumen"


def prose(seed, words=12):
    chance = random.Random(seed)
    return [" ".join(chance.choices(WORDS.split(), k=words)) for _ in range(ROWS)]


def cycle(values):
    values = values.split() if isinstance(values, str) else values
    return [values[row % len(values)] for row in range(ROWS)]


TEXTS = prose(0)
AUTHORS = cycle([*HANDLES.split(), *(f"{name}_jr" for name in HANDLES.split())])
TIMES = pd.date_range("2024-03-14 09:05", periods=ROWS, freq="317min")
WRITTEN, UNIX = [*map(str, TIMES)], [int(time.timestamp()) for time in TIMES]
JOINED = cycle([*map(str, pd.date_range("2011-01-05 10:00", periods=24, freq="41D"))])
BIOS = cycle(prose(1, 20)[:24])
LATS, LONS = ([round(start + row / 997, 5) for row in range(ROWS)] for start in (40.7, -73.9))


def found(table, **options):
    shown = preview(pd.DataFrame(table), **options)
    assert shown.problem is None
    return shown.mapping


@pytest.mark.parametrize(
    "names",
    [
        ("Benutzername", "Veröffentlichungsdatum", "Beitragstext"),
        ("nombre de usuario", "Fecha de publicación", "Mensaje"),
        ("用户昵称", "发布时间", "微博正文"),
        ("投稿者", "投稿日時", "本文"),
        ("Автор", "Дата", "Текст поста"),
        ("authorMeta.name", "createTimeISO", "desc"),
        ("höfundur", "dagsetning", "færsla"),
        ("V1", "V2", "V3"),
    ],
    ids=str,
)
def test_columns_are_found_in_any_language(names):
    columns = dict(zip(names, (AUTHORS, WRITTEN, TEXTS), strict=True))
    others = {"x1": cycle("positive negative neutral"), "x2": cycle("en es en_US"), "x3": range(ROWS)}
    assert found(others | columns) == dict(zip(("user", "time", "text"), names, strict=True))


@pytest.mark.parametrize("order", [[0, 1, 2, 3, 4, 5], [5, 3, 4, 0, 2, 1]])
def test_a_file_without_a_header_reads_like_one_with(write, order):
    ids = [1768200000000000001 + 7919 * row for row in range(ROWS)]
    table = pd.DataFrame({"id": ids, "user": AUTHORS, "time": UNIX, "lat": LATS, "lon": LONS, "text": TEXTS})
    bare = write(table.iloc[:, order].to_csv(header=False, index=False), "bare.csv")
    assert_frame_equal(read_posts(bare), read_posts(write(table.to_csv(index=False))))


@pytest.mark.parametrize(
    ("others", "time"),
    [
        ({"harvested_date": WRITTEN[::-1], "publish_date": WRITTEN}, "publish_date"),
        ({"user_created": JOINED, "Date Created": WRITTEN}, "Date Created"),
        ({"created": JOINED, "when": WRITTEN}, "when"),
        ({"1": JOINED, "2": WRITTEN}, "2"),
        ({"1": ["2025-01-01 10:00:00"] * ROWS, "2": WRITTEN}, "2"),
        ({"date": WRITTEN, "post_created": cycle(WRITTEN[:7])}, "date"),
        ({"timestamp": [*map(str, TIMES + pd.Timedelta(hours=2))], "created": UNIX}, "created"),
        ({"date": TIMES.strftime("%Y-%m-%d"), "Zeitpunkt": WRITTEN}, "Zeitpunkt"),
        ({"Datum": TIMES.strftime("%d.%m.%Y"), "Uhrzeit": TIMES.strftime("%H:%M")}, "Uhrzeit"),
        ({"1": range(1467810369, 1467810369 + ROWS), "2": TIMES.strftime("%a %b %d %X UTC %Y")}, "2"),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, dict) else value,
)
def test_the_time_is_that_of_the_post(others, time):
    table = pd.DataFrame({"user": AUTHORS, "text": TEXTS, **others})
    assert preview(table).mapping["time"] == time
    assert list(read_posts(table).time) == list(TIMES.tz_localize("UTC"))


@pytest.mark.parametrize(
    "other",
    [
        {"scraped_at": WRITTEN},
        {"account_created": WRITTEN},
        {"aldur": JOINED},
        {"election_date": ["2024-11-05"] * ROWS},
        {"views": UNIX},
        {"video_length": cycle("01:30 12:05 00:45")},
        {"retweet_count": cycle([0, 1])},
        {"retweets": cycle([0, 1])},
        {"retweet": cycle([0, 1, 25])},
        {"retweeted_by": AUTHORS},
        {"response_tweet_id": range(ROWS)},
        {"reply_settings": cycle("everyone following")},
        {"user_lat": LATS, "user_lon": LONS},
        {"x": LATS, "y": LONS},
        {"video_title": prose(2)},
        {"title": cycle(prose(2)[:5])},
        {"thread_id": range(ROWS)},
    ],
    ids=" ".join,
)
def test_other_columns_change_nothing(other):
    plain = pd.DataFrame({"user": AUTHORS, "text": TEXTS})
    assert_frame_equal(read_posts(plain.assign(**other)), read_posts(plain))


@pytest.mark.parametrize(
    "other",
    [
        {"flokkur": cycle("Green Labour Liberal Tory")},
        {"1": cycle("very_positive not_related needs_help other_info caution_advice")},
        {"1": cycle([f"topic_{number}" for number in range(25)])},
        {"1": cycle([f"{word}{word}.com" for word in WORDS.split() + HANDLES.split()])},
        {"1": [text.split()[0] for text in TEXTS]},
        {"subreddit": AUTHORS},
        {"reply_to_user": AUTHORS},
        {"user_location": cycle("Leeds Paris Lima")},
        {"user_followers": cycle([1234567, 7654321, 2345678, 3456789])},
        {"channel": cycle("web email twitter")},
        {"name": [f"t3_{row:05x}" for row in range(ROWS)]},
    ],
    ids=lambda other: str(next(iter(other.values()))[0]),
)
def test_labels_and_codes_are_no_authors(other):
    assert "user" not in found({"text": TEXTS, **other})


@pytest.mark.parametrize(
    "other",
    [
        {"lýsing": BIOS},
        {"user_description": prose(2, 20)},
        {"caption": cycle("example.com news.example.org")},
        {"tweets": range(ROWS)},
        {"translation": prose(2)},
        {"items": [json.dumps(text.split()) for text in prose(2, 30)]},
    ],
    ids=" ".join,
)
def test_the_text_is_the_prose_of_the_post(other):
    assert found({"user": AUTHORS, **other, "færsla": TEXTS})["text"] == "færsla"


@pytest.mark.parametrize(
    "columns",
    [
        {"höfundur": cycle(HANDLES.split()[:6])},
        {"1": cycle("ann_kettle bo_lind cy_mossop"), "2": WRITTEN},
        {"1": cycle([700100 + 37 * number for number in range(9)])},
        {"from": cycle(["Ann Kettle", "Bo Lind"]), "to": cycle(["Cy Mossop", "Dee Runs"])},
        {"authorChannelId": AUTHORS, "authorDisplayName": cycle(["Ann Kettle", "Bo Lind"])},
    ],
    ids=" ".join,
)
def test_a_few_authors_are_found(columns):
    assert found({"text": TEXTS, **columns})["user"] == next(iter(columns))


def test_a_table_of_profiles_has_no_text():
    with pytest.raises(InputError, match="no text column"):
        read_posts(pd.DataFrame({"username": AUTHORS, "description": TEXTS, "followers_count": range(ROWS)}))


def test_a_title_and_a_body_are_one_text():
    table = pd.DataFrame({"Titel": prose(2, 5), "Inhalt": TEXTS})
    assert read_posts(table).text[0] == f"{table.Titel[0]}\n{TEXTS[0]}"
    assert list(read_posts(table, {"title": None}).text) == TEXTS
    assert list(read_posts(table[["Titel"]]).text) == list(table.Titel)


@pytest.mark.parametrize(
    "marks",
    [
        {"retweet": cycle([1, 0, 0]), "isReplyTweet": cycle([False, True, False])},
        {"fwd_from": cycle(["news", None, None]), "reply_to_msg_id": cycle([None, 7, None])},
        {"isRT": cycle("t f f"), "in_response_to_tweet_id": cycle([None, 7, None])},
        {"Art": cycle("Retweet Reply Tweet")},
    ],
    ids=" ".join,
)
def test_flags_and_reply_columns_tell_the_behavior(marks):
    assert list(read_posts(pd.DataFrame({"text": TEXTS, **marks})).behavior) == cycle("retweet reply post")


@pytest.mark.parametrize(
    ("field", "columns"),
    [
        ("text", {"a": TEXTS, "b": prose(2)}),
        ("time", {"text": TEXTS, "a": WRITTEN, "b": WRITTEN[::-1]}),
        ("time", {"text": TEXTS, "a": JOINED, "b": [f"2025-01-01 10:00:{row:02}" for row in range(ROWS)]}),
        ("user", {"text": TEXTS, "sender": AUTHORS, "owner": sorted(AUTHORS)}),
        ("lat", {"text": TEXTS, "1": [lat - 30 for lat in LATS], "2": LATS}),
    ],
)
def test_equally_likely_columns_are_asked_about_with_samples(field, columns):
    table = pd.DataFrame(columns)
    *_, first, second = columns
    with pytest.raises(AmbiguousInput) as raised:
        read_posts(table)
    asked = pickle.loads(pickle.dumps(raised.value))
    assert (asked.option, asked.field, [*asked.candidates]) == ("columns", field, [first, second])
    assert all(values[0] in str(asked) for values in asked.candidates.values())
    assert asked.candidates[second][0] == str(columns[second][0])[:80]
    answered = found(columns, columns={field: second})
    assert answered[field] == second and (field != "lat" or answered["lon"] == first)
    assert field == "text" or field not in found(columns, columns={field: None})


def test_dates_that_cannot_be_read_are_not_lost_in_silence():
    with pytest.raises(InputError, match="cannot be read as a time"):
        read_posts(pd.DataFrame({"text": TEXTS, "publish_date": cycle(["14 Xyzzy 2024", "15 Xyzzy 2024"])}))


def test_the_ledger_says_what_was_chosen_and_why():
    ledger, table = Ledger(), pd.DataFrame({"user": AUTHORS, "a": WRITTEN, "b": TEXTS})
    read_posts(table, {"text": "b"}, ledger=ledger)
    assert ledger.mapping == {"user": "user", "time": "a", "text": "b"}
    assert ledger.reasons == {"user": "its name says so", "time": "it holds dates", "text": "you chose it"}


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_small_files_and_batches_are_read_as_their_whole_is(tmp_path, monkeypatch, suffix):
    table = pd.DataFrame({"höfundur": AUTHORS, "aldur": JOINED, "dagur": WRITTEN, "færsla": TEXTS})
    for start in range(0, ROWS, 3):
        part = table[start : start + 3]
        content = part.to_csv(index=False) if suffix == "csv" else part.to_json(orient="records", lines=True)
        (tmp_path / f"{start:02}.{suffix}").write_text(content, "utf-8")
    whole = read_posts(table)
    monkeypatch.setattr(containers, "BATCH_ROWS", 2)
    assert whole.user.notna().all()
    assert_frame_equal(read_posts(tmp_path), whole)


def test_a_file_in_doubt_is_not_passed_over_beside_another(write):
    doubtful = write(pd.DataFrame({"a": TEXTS, "b": prose(2)}).to_csv(index=False), "two.csv")
    with pytest.raises(AmbiguousInput, match=r"^two\.csv"):
        read_posts([write("text\nfirst post\n", "one.csv"), doubtful])


def test_a_choice_for_one_layout_leaves_the_others_alone(write):
    files = [
        write("a,b\nfirst post,other words\n", "one.csv"),
        write('{"user": "ann", "text": "second post", "b": "more words"}', "two.jsonl"),
    ]
    assert list(read_posts(files, {"text": "a"}).text) == ["first post", "second post"]
    assert list(read_posts(files, {"*.csv": {"text": "b"}}).text) == ["other words", "second post"]
    with pytest.raises(InputError, match="no column 'c'"):
        read_posts(files, {"text": "c"})


@pytest.mark.parametrize(
    ("names", "lat", "lon"),
    [("Breite;Laenge", "-33,87", "-70,65"), ("lat;lon", "33.87° S", "70.65W")],
)
def test_degrees_are_read_as_people_write_them(tmp_path, names, lat, lon):
    (tmp_path / "posts.csv").write_text(f"text;{names}\nbig waves at the beach;{lat};{lon}\n", "utf-8")
    assert read_posts(tmp_path / "posts.csv")[["lat", "lon"]].values.tolist() == [[-33.87, -70.65]]
