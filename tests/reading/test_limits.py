import gzip
import json
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from packing import members_of, workbook, zipped

from stbtm.errors import InputError
from stbtm.reading import Ledger, limits, preview, read_batches, read_posts, stated_rows

TABLE = pd.DataFrame(
    {
        "id": ["1454961392554029062", "2", "3"],
        "time": ["2024-01-02T10:00:00Z", "13/01/2024 8:05 PM", "1351541100"],
        "text": ["Café &amp; crème", '@ann "surf"\ntoday', "RT @bob: hi"],
        "lat": ["48.85", "-33.9", ""],
        "lon": ["2.35", "151.2", ""],
    }
)
CSV = TABLE.to_csv(index=False).encode()
BOOK = workbook(posts=[list(TABLE), *TABLE.to_numpy().tolist()])
SHEET = "xl/worksheets/sheet1.xml"
TEXTS = "xl/sharedStrings.xml"
SAMPLES = {
    "csv": CSV,
    "tsv in utf-16": TABLE.to_csv(index=False, sep="\t").encode("utf-16"),
    "json lines": TABLE.to_json(orient="records", lines=True).encode(),
    "json array": TABLE.to_json(orient="records", indent=1).encode(),
    "gzip": gzip.compress(CSV, mtime=0),
    "zip": zipped({"a.csv": CSV}),
    "parquet": TABLE.to_parquet(),
    "xlsx": BOOK,
    "sheet": members_of(BOOK)[SHEET],
}
# Reads each file with 1 GB more address space than a small read needs.
UNDER_A_CAP = """
import json, resource, sys
from stbtm import InputError, read_posts
read_posts(sys.argv[1:3])
size = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (size + 2**30, resource.getrlimit(resource.RLIMIT_AS)[1]))
for path in sys.argv[3:]:
    try:
        print(json.dumps(len(read_posts(path))))
    except InputError as error:
        print(json.dumps(str(error)))
"""


def with_sheet(sheet):
    return zipped({**members_of(BOOK), SHEET: sheet})


def repeated_in_parquet(value, rows=100_000):
    notes = pa.DictionaryArray.from_arrays([0] * rows, [value.decode()])
    pq.write_table(
        pa.table({"text": ["a"] * rows, "note": notes}), packed := pa.BufferOutputStream(), store_schema=False
    )
    return packed.getvalue().to_pybytes()


def repeated_in_a_workbook(value):
    members = members_of(workbook(posts=[["text"], *[["long"]] * 2_000]))
    return zipped({**members, TEXTS: members[TEXTS].replace(b"long", value)})


def test_short_values_may_repeat_as_often_as_they_like(write):
    assert len(read_posts(write(repeated_in_parquet(b"a" * 250)))) == 100_000


def test_a_dataframe_of_long_records_comes_in_smaller_batches(monkeypatch):
    monkeypatch.setattr(limits, "BATCH_BYTES", 2_500)
    monkeypatch.setattr("stbtm.reading.conversion._GATHERED_BYTES", 100)
    assert [len(batch) for batch in read_batches(pd.DataFrame({"text": ["a" * 1_000] * 5}))] == [2, 2, 1]


def test_parquet_files_state_their_rows_and_other_files_do_not(write, tmp_path):
    for name, sample in {"a.parquet": "parquet", "b.pq": "parquet", "c.csv": "csv"}.items():
        write(SAMPLES[sample], name)
    assert (stated_rows(tmp_path), stated_rows(tmp_path / "c.csv"), stated_rows(TABLE)) == (6, 0, 3)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on address space")
def test_input_past_a_limit_is_refused_under_a_cap_on_memory(write):
    letters, nested = b"a" * 2**20, CSV
    for _ in range(limits.ARCHIVE_DEPTH + 1):
        nested = gzip.compress(nested)
    long_line = letters * (limits.LINE_BYTES // 2**20 + 1)
    cases = {
        "200 times its size": gzip.compress(b"text\n") + gzip.compress(letters) * 4000,
        "unpacks to more than 200 times": zipped({"a.csv": letters * 17}),
        "packed more than 4 times": nested,
        "line 2: the line is longer than 64": b"text\n" + long_line,
        "record is longer than 64": b'{"text": "' + long_line + b'"}',
        "nested more than 100": b'{"text": "a", "b": ' + b"[" * 10**6,
        "line 3: the text is longer than 100,000": b"text\nshort\n" + letters,
        "more than 5,000 columns": b"text" + b",a" * 5000 + b"\nb" + b",c" * 5000,
        "repeats long texts until": repeated_in_parquet(letters),
        "repeats long texts": repeated_in_a_workbook(letters),
        "more than 30,000,000 cells": with_sheet(SAMPLES["sheet"].replace(b'r="C4"', b'r="ZZ1048576"')),
    }
    paths = [
        write(content, str(n)) for n, content in enumerate([CSV, SAMPLES["json lines"], *cases.values()])
    ]
    done = subprocess.run([sys.executable, "-c", UNDER_A_CAP, *paths], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for cause, message in zip(cases, done.stdout.splitlines(), strict=True):
        assert re.search(cause, str(json.loads(message)))


@pytest.mark.parametrize(
    ("limit", "sample"),
    [
        ("UNPACKED_BYTES", "gzip"),
        ("UNPACKED_BYTES", "zip"),
        ("UNPACKED_BYTES", "parquet"),
        ("WORKBOOK_BYTES", "xlsx"),
    ],
)
def test_the_unpacked_size_is_limited(write, monkeypatch, limit, sample):
    monkeypatch.setattr(limits, limit, 100)
    with pytest.raises(InputError, match=r"unpacks to more than \d+ GB"):
        read_posts(write(SAMPLES[sample]))


def test_the_dashboard_is_set_to_the_upload_limit():
    config = tomllib.loads((Path(__file__).parents[2] / ".streamlit" / "config.toml").read_text())
    assert config["server"]["maxUploadSize"] * 2**20 == limits.UPLOAD_BYTES


PATCHES = st.binary(max_size=6) | st.text('",;\t\r\n{}[]:0 9-e', max_size=6).map(str.encode)


@pytest.mark.parametrize("sample", SAMPLES)
@given(st.floats(0, 1), st.sampled_from([0, 1, 2, 6, 20, 10**6]), PATCHES)
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
def test_a_damaged_file_raises_nothing_but_input_error(write, sample, where, length, patch):
    start = int(where * len(SAMPLES[sample]))
    damaged = SAMPLES[sample][:start] + patch + SAMPLES[sample][start + length :]
    path = write(with_sheet(damaged) if sample == "sheet" else damaged)
    try:
        preview(path)
        posts = read_posts(path, keep="all", ledger=(ledger := Ledger()))
    except InputError:
        return
    assert posts.text.notna().all()
    assert ledger.posts == len(posts)
