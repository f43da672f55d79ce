"""No result depends on where batches or files are cut, or on who reads which file."""

import json

import pandas as pd
import pytest

from stbtm.errors import InputError
from stbtm.reading import Ledger, ReadOptions, containers, preview, read_batches
from stbtm.reading.duplicates import Duplicates
from stbtm.reading.parts import split_source
from stbtm.reading.verdicts import refuse_if_misread

# The columns; the field to look at; and its values, or the cause of the refusal.
CASES = {
    "bad times last": ({"time": ["2024-01-02"] * 4 + ["soon"] * 3}, "time", ["2024-01-02"] * 4 + [None] * 3),
    "bad times first": ({"time": ["soon"] * 3 + ["2024-01-02"] * 4}, "time", [None] * 3 + ["2024-01-02"] * 4),
    "mostly bad times": (
        {"time": ["2024-01-02", "soon", "soon"] * 2},
        "time",
        "'soon' cannot be read as a time",
    ),
    "a late date tells": (
        {"time": ["01/02/2024"] * 3 + ["13/02/2024"]},
        "time",
        ["2024-02-01"] * 3 + ["2024-02-13"],
    ),
    "one stray latitude": ({"lat": [48.0] * 10 + [95.0], "lon": [2.0] * 11}, "lat", ["48.0"] * 10 + [None]),
    "swapped columns": ({"lat": [-74.0] * 3 + [-118.0], "lon": [40.0] * 4}, "lat", "seem swapped"),
    "a late pair tells": ({"coordinates": ["-74, 40"] * 3 + ["-118, 34"]}, "lat", ["40.0"] * 3 + ["34.0"]),
    "acts": (
        {"type": [None, None, "poll", "rt", "rt"]},
        "behavior",
        ["post", "post", "poll", "retweet", "retweet"],
    ),
    "no acts": ({"type": ["reply", "photo", "photo"]}, "behavior", ["post"] * 3),
}


def in_one_pass(folder, ledger):
    return list(read_batches(folder, ledger=ledger))


def in_parts(folder, ledger):
    batches = []
    for part in split_source(folder, ReadOptions(), 100):
        batches += part.batches([], own := Ledger(), Duplicates())
        ledger.absorb(own)
    refuse_if_misread(ledger)
    return batches


@pytest.mark.parametrize(
    ("batch_rows", "file_rows", "read"),
    [(100, 100, in_one_pass), (1, 100, in_one_pass), (1, 2, in_one_pass), (100, 3, in_parts)],
)
@pytest.mark.parametrize("case", CASES)
def test_the_result_is_the_same_wherever_the_cuts_are(
    write, tmp_path, monkeypatch, case, batch_rows, file_rows, read
):
    monkeypatch.setattr(containers, "BATCH_ROWS", batch_rows)
    columns, field, expected = CASES[case]
    table = pd.DataFrame(columns).assign(text="a")
    for start in range(0, len(table), file_rows):
        write(table[start : start + file_rows].to_parquet(index=False), f"{start:02}.parquet")
    if isinstance(expected, str):
        with pytest.raises(InputError, match=expected):
            read(tmp_path, Ledger())
    else:
        values = [value for batch in read(tmp_path, Ledger()) for value in batch[field]]
        assert [None if pd.isna(value) else str(value)[:10] for value in values] == expected


def test_a_mistyped_first_date_is_outvoted_by_later_batches(write, monkeypatch):
    monkeypatch.setattr(containers, "BATCH_ROWS", 10)
    path = write("time,text\n02/13/2024,a\n" + "01/02/2024,a\n" * 9 + "13/02/2024,a\n" * 21)
    assert next(read_batches(path)).time[1] == pd.Timestamp("2024-02-01", tz="UTC")


@pytest.mark.parametrize("read", [in_one_pass, in_parts])
def test_a_last_file_with_only_a_broken_line_is_counted_under_its_name(write, tmp_path, read):
    (tmp_path / "late").mkdir()
    write(f"{json.dumps({'text': 'a'})}\n" * 2, "a.jsonl")
    write('{"text": "cu', "late/b.jsonl")
    read(tmp_path, ledger := Ledger())
    assert (ledger.posts, ledger.table().examples[2]) == (2, ['late/b.jsonl, line 1: {"text": "cu'])


def test_a_preview_does_not_refuse_for_a_bad_start_alone(write, monkeypatch):
    monkeypatch.setattr(containers, "BATCH_ROWS", 3)
    assert preview(write("time,text\n" + "soon,a\n" * 3 + "2024-01-02,a\n" * 4)).problem is None
    assert "cannot be read as a time" in preview(write("time,text\n" + "soon,a\n" * 4)).problem
