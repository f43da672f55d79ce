"""What tools did to a text is undone, and an undamaged text stays as it is."""

import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stbtm.reading import read_posts

TEXTS = [
    "it’s “fine”… 😂",
    "café in São Paulo",
    "привет, мир",
    "今天地铁又晚点了",
    "καλημέρα κόσμε",
    "one\ntwo é",
]


def read(**columns):
    return read_posts(pd.DataFrame(columns))


def r_code_points(text):
    return "".join(c if c.isascii() else f"<U+{ord(c):0{8 if ord(c) > 0xFFFF else 4}X}>" for c in text)


def r_bytes(text):
    return "".join(chr(byte) if byte < 128 else f"<{byte:x}>" for byte in text.encode())


DAMAGES = {
    "Python's bytes": lambda text: repr(text.encode()),
    "Python's bytes, unwrapped": lambda text: repr(text.encode())[2:-1],
    "JSON's escapes": lambda text: json.dumps(text)[1:-1],
    "R's code points": r_code_points,
    "R's bytes": r_bytes,
    "read as Latin-1": lambda text: text.encode().decode("latin-1"),
    "read as Latin-1, twice": lambda text: text.encode().decode("latin-1").encode().decode("latin-1"),
    "read as Latin-1, saved by R": lambda text: r_code_points(text.encode().decode("latin-1")),
}


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_text_is_restored(damage):
    assert list(read(text=[*map(DAMAGES[damage], TEXTS)]).text) == TEXTS


@pytest.mark.parametrize("encoding", ["cp1252", "cp1250", "cp1251", "mac_roman"])
def test_utf8_that_was_read_in_another_encoding_is_restored(encoding):
    assert read(text=["it’s over…".encode().decode(encoding)]).text[0] == "it’s over…"


@given(st.text("ab '\"\\\né😂", min_size=1).map(str.strip))
def test_any_bytes_literal_is_restored(text):
    assert read(text=[repr(text.encode())]).text[0] == text


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("ha <ed><U+00A0><U+00BD><ed><U+00B8><U+0082>", "ha 😂"),
        ("ha <ed><a0><bd><ed><b8><82><U+2764>", "ha 😂❤"),
        ("ha <f0><U+009F><U+0098><U+0082>", "ha 😂"),
        ("cut <ed><a0><bd>", "cut \ufffd\ufffd\ufffd"),
        ("informa<e7><e3>o, don<92>t", "informação, don’t"),
        ("don\x92t", "don’t"),
        ("â€œgreatâ€ she said", "“great” she said"),
        ("a<LF>b<CR><LF>c_x000D_\nd", "a\nb\nc\nd"),
        ("love \uf8ffüíú", "love 💜"),
        (r"don\'t\nstop", "don't\nstop"),
        ("'=1+1", "=1+1"),
        ("b'bread &amp; butter'", "bread & butter"),
        ("[removed]", ""),
    ],
)
def test_a_tool_s_marks_are_undone(written, meant):
    assert read(text=[written]).text[0] == meant


@pytest.mark.parametrize(
    "text",
    [
        *TEXTS,
        "b'day at Ann's, the kids'",
        "'Tis the season",
        r"saved in C:\new\notes",
        r'print("\n")',
        "<dd> and term<dd>, I <3 <be>",
        "<U+FFFFFFFF>",
        "¯\\_(ツ)_/¯",
        "NÃO É… Він їде, «café» à 5€",
    ],
)
def test_an_undamaged_text_stays(text):
    assert read(text=[text]).text[0] == text


def test_an_escape_in_a_platform_s_json_was_typed_by_its_author(write):
    tweet = {"id_str": "1", "user": {"screen_name": "ann"}, "text": r"type \u00e9", "created_at": None}
    assert read_posts(write(json.dumps(tweet), "posts.json")).text[0] == tweet["text"]


def test_authors_places_and_behaviors_are_read_from_the_repaired_cells():
    posts = read(text=["'@bo hi", "b'RT @bo: hi'"], user=["b'Ann'", "[deleted]"], place=["SÃ£o Paulo", None])
    assert list(posts.behavior) == ["reply", "retweet"]
    assert (posts.user[0], posts.place[0]) == ("ann", "São Paulo")
    assert pd.isna(posts.user[1])


@pytest.mark.parametrize("written", ["'123'", "'123", '"123"', '="123"', "b'123'", "123.0", "123\t"])
def test_an_id_loses_its_quotes(written):
    assert read(id=[written], text=["hi"]).id[0] == "123"
