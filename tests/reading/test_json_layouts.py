import io
import json

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from stbtm.errors import InputError
from stbtm.reading import read_posts
from stbtm.reading.json_split import Splitter
from stbtm.reading.ledger import Fate, Ledger

RECORDS = [{"id": str(n), "user": "ann", "text": f'say "}}]" {n} [{{ é\\'} for n in range(9)]
LINES = [json.dumps(record) for record in RECORDS]
LAYOUTS = {
    "array": json.dumps(RECORDS),
    "pretty array": json.dumps(RECORDS, indent=2),
    "pretty objects": "\n".join(json.dumps(record, indent=1) for record in RECORDS),
    "run together": "".join(LINES),
    "wrapped": json.dumps({"query": {"a": [1]}, "results": RECORDS, "next": {"b": "]"}}, indent=1),
    "wrapped pages": "\n".join(json.dumps({"posts": RECORDS[n : n + 3], "cursor": "c"}) for n in (0, 3, 6)),
    "windows": "\ufeff" + "\r\n".join(LINES),
    "wrapped beside a message": json.dumps({"message": "ok", "data": RECORDS}),
    "wrapped under any key": json.dumps({"errors": [{"code": 1}], "haul": RECORDS}),
    "wrapped twice": json.dumps({"status": 200, "result": {"posts": RECORDS, "pagination": {}}}),
    "wrapped beside a longer list": json.dumps({"people": [{"bio": "a b " * 99}], "haul": RECORDS}),
    "an array of pages": json.dumps([{"posts": []}, {"posts": RECORDS[:4]}, {"posts": RECORDS[4:]}]),
    "an array a line": f"{json.dumps(RECORDS[:4])}\n{json.dumps(RECORDS[4:])}",
    "a page and then posts": "\n".join([json.dumps({"posts": RECORDS[:4]}), *LINES[4:]]),
    "by id": json.dumps({record["id"]: record for record in RECORDS}),
    "by day": json.dumps({"monday": RECORDS[:4], "tuesday": [], "friday": RECORDS[4:]}),
    "under their author": json.dumps(
        [{"user": "ann", "tweets": [{"id": r["id"], "text": r["text"]}]} for r in RECORDS]
    ),
    "pandas": pd.DataFrame(RECORDS).to_json(),
    "with NaN": json.dumps({"haul": [{"score": float("nan"), **record} for record in RECORDS]}),
    "appended files": "\n\ufeff".join(LINES),
    "utf-16": json.dumps(RECORDS, ensure_ascii=False).encode("utf-16"),
}


@pytest.fixture
def write(tmp_path):
    def write(content):
        path = tmp_path / "posts.json"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_posts(write, layout):
    assert_frame_equal(read_posts(write(LAYOUTS[layout])), read_posts(write("\n".join(LINES))))


@pytest.mark.parametrize("layout", ["array", "pretty objects", "wrapped", "wrapped pages"])
@pytest.mark.parametrize("size", [1, 37])
def test_records_may_straddle_chunks(write, monkeypatch, layout, size):
    monkeypatch.setattr("stbtm.reading.json_records._HEAD_BYTES", 150)
    monkeypatch.setattr("stbtm.reading.json_split.CHUNK_BYTES", size)
    ledger = Ledger()
    assert list(read_posts(write(LAYOUTS[layout]), ledger=ledger).text) == [r["text"] for r in RECORDS]
    assert ledger.records == len(RECORDS)


@pytest.mark.parametrize(
    "broken",
    [
        '{"id": "9", "text": "cu',
        '{"id": ',
        "Rate limit, waiting",
        "429 in 12:00",
        '{"a": [{"id": 1}, {"id": 2},',
        '{"a": tru}',
    ],
)
def test_a_broken_line_costs_only_itself(write, broken):
    ledger = Ledger()
    assert len(read_posts(write("\n".join([*LINES[:2], "", broken, *LINES[2:]])), ledger=ledger)) == 9
    assert [(e.line, e.text) for e in ledger.examples[Fate.BROKEN]] == [(4, broken.strip())]


@pytest.mark.parametrize("cut", [1, 10])
def test_an_array_that_is_cut_off_keeps_its_whole_records_and_says_so(write, cut):
    ledger = Ledger()
    assert len(read_posts(write(LAYOUTS["array"][:-cut]), ledger=ledger)) == (9 if cut == 1 else 8)
    assert ledger.counts[Fate.BROKEN] == 1


@pytest.mark.parametrize("layout", ["array", "pretty array", "pretty objects", "wrapped"])
def test_a_broken_record_costs_only_itself(write, layout):
    ledger = Ledger()
    posts = read_posts(write(LAYOUTS[layout].replace('"4"', '"4')), ledger=ledger)
    assert ("".join(posts.id), ledger.counts[Fate.BROKEN]) == ("01235678", 1)


def test_a_page_that_is_cut_off_spares_the_next(write):
    first, *rest = LAYOUTS["wrapped pages"].split("\n")
    ledger = Ledger()
    posts = read_posts(write("\n".join([first[:-40], *rest])), ledger=ledger)
    assert ("".join(posts.id), ledger.records) == ("01345678", 9)


def test_posts_filed_under_keys_that_the_head_does_not_show_are_read(write, monkeypatch):
    monkeypatch.setattr("stbtm.reading.json_records._HEAD_BYTES", 150)
    ledger = Ledger()
    path = write(json.dumps({"monday": RECORDS[:4], "friday": RECORDS[4:], "meta": {"count": 9}}))
    assert (len(read_posts(path, ledger=ledger)), ledger.counts[Fate.NOTICE]) == (9, 1)


VALUES = st.recursive(
    st.none() | st.floats() | st.integers() | st.text('a{}[],"\\\né\ud83d'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=6,
)


@given(
    st.lists(st.dictionaries(st.sampled_from("ab"), VALUES), max_size=12),
    st.sampled_from(
        [("", "\n", ""), ("", "", ""), ("[", ",", "]"), ('{"n": 10, "k": [\n', ",\n", '], "z": 1}')]
    ),
    st.sampled_from([None, 1]),
    st.sampled_from([1, 50, 10_000]),
)
@settings(
    suppress_health_check=[HealthCheck.function_scoped_fixture],
    max_examples=150,
    deadline=None,
    derandomize=True,
)
def test_splitting_gives_back_what_was_joined(monkeypatch, records, layout, indent, size):
    monkeypatch.setattr("stbtm.reading.json_split.CHUNK_BYTES", size)
    (opening, between, closing), texts = layout, [json.dumps(record, indent=indent) for record in records]
    starts = [opening + between.join([*texts[:n], ""]) for n in range(len(texts))]
    stream = io.BytesIO((opening + between.join(texts) + closing).encode())
    runs = Splitter(stream, b"", "").runs({"k": {}} if "k" in opening else {})
    found = [(line, raw.decode()) for run in runs for line, raw in zip(run.lines, run.records, strict=True)]
    assert found == [(start.count("\n") + 1, text) for start, text in zip(starts, texts, strict=True)]


def test_a_list_inside_each_record_is_not_taken_for_the_posts(write):
    path = write('{"said": "a", "tags": [{"text": "x"}]}\n{"said": "b", "tags": []}')
    assert list(read_posts(path, {"text": "said"}).text) == ["a", "b"]


@pytest.mark.parametrize("deep", ["[" * 100_000, "[" * 100 + "]" * 100 + "}"], ids=["endless", "by one"])
def test_deep_nesting_is_refused(write, deep):
    with pytest.raises(InputError, match=r"line 2: .* nested more than 100"):
        read_posts(write(LINES[0] + '\n{"a":' + deep))


def test_an_endless_record_is_refused(write, monkeypatch):
    monkeypatch.setattr("stbtm.reading.limits.LINE_BYTES", 2**20)
    with pytest.raises(InputError, match="longer than 1 MiB"):
        read_posts(write('{"text": "' + "a" * 2**21))


@given(
    st.sampled_from(list(LAYOUTS)[:6]),
    st.integers(0, 500),
    st.integers(0, 20),
    st.text('{}[]",:\\\n1', max_size=4),
)
@settings(
    suppress_health_check=[HealthCheck.function_scoped_fixture],
    max_examples=60,
    deadline=None,
    derandomize=True,
)
def test_damaged_json_raises_nothing_but_input_error(write, layout, start, length, patch):
    whole = LAYOUTS[layout]
    try:
        posts = read_posts(write(whole[:start] + patch + whole[start + length :]))
    except InputError:
        return
    assert posts.text.notna().all()
