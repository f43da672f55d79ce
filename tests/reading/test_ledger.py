import csv
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from packing import workbook

from stbtm.reading import Fate, Ledger, read_batches, read_posts

MESSY = """Exported posts
id,text,time,place
1,"two
lines",13/01/2024,Rome
2,too,many,cells,here
,,,
1,"two
lines",13/01/2024,Rome
3,"stray,14/01/2024,Rome
4,"fine",soon,Rome
id,text,time,place
5,,01/02/2024,
6,no time,,Rome
"""


def lines_of(ledger):
    return {fate: [example.line for example in found] for fate, found in ledger.examples.items() if found}


@pytest.mark.parametrize("block_bytes", [7, 1000])
def test_every_record_is_counted_once_with_its_line(write, monkeypatch, block_bytes):
    monkeypatch.setattr("stbtm.reading.delimited._BLOCK_BYTES", block_bytes)
    # Keeping columns and telling day from month each pass over the file again.
    posts = read_posts(write(MESSY), keep="all", ledger=(ledger := Ledger()))
    assert list(posts.id) == ["1", "4", "5", "6"]
    assert lines_of(ledger) == {
        Fate.BROKEN: [5, 9],
        Fate.EMPTY: [6],
        Fate.DUPLICATE: [7],
        Fate.UNREADABLE_TIME: [10],
        Fate.NOTICE: [11],
        Fate.NO_TEXT: [12],
        Fate.NO_PLACE: [12],
        Fate.NO_TIME: [13],
    }
    assert +ledger.counts == {fate: len(lines) for fate, lines in lines_of(ledger).items()}
    assert (ledger.records, ledger.posts, ledger.formats) == (9, 4, {"CSV": 1})


def test_without_a_ledger_the_counts_are_attached_and_broken_lines_warn_once(write):
    with pytest.warns(UserWarning, match="skipped: 2. The first is posts.csv, line 5: 5 cells") as warned:
        counts = read_posts(write(MESSY)).attrs["ledger"]
    assert len(warned) == 1
    assert (counts["records read"], counts["broken"], counts["duplicate"]) == (9, 2, 1)


def test_two_stray_quotes_do_not_merge_the_rows_between_them(write):
    path = write('id,user,place,text\n1,a,x,"open\n2,b,x,plain\n3,c,x,rain 5"\n')
    assert list(read_posts(path, ledger=(ledger := Ledger())).text) == ["plain", 'rain 5"']
    assert ledger.examples[Fate.BROKEN] == [("posts.csv", 2, 'a stray quote: 1,a,x,"open')]


def test_small_files_come_as_one_batch_and_keep_their_names(write, tmp_path):
    for number in range(30):
        write(f"id,text\n{10**12 + number % 29},a\n", f"{number:02}.csv")
    ledger = Ledger()
    assert [len(batch) for batch in read_batches(tmp_path, ledger=ledger)] == [29]
    assert (ledger.examples[Fate.DUPLICATE], ledger.formats) == ([("29.csv", 2, "a")], {"CSV": 30})


def test_a_workbook_counts_its_rows_from_the_top_of_the_sheet(write):
    read_posts(
        write(workbook(a=[[], [], ["", "id", "text"], ["", 1, "a"], ["", 1, "a"]])),
        ledger=(ledger := Ledger()),
    )
    assert lines_of(ledger)[Fate.DUPLICATE] == [5]


@given(st.lists(st.text('a,"\n ', max_size=8), min_size=1, max_size=8), st.integers(1, 40))
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=30)
def test_rows_and_lines_agree_with_the_csv_module(write, monkeypatch, texts, block_bytes):
    monkeypatch.setattr("stbtm.reading.delimited._BLOCK_BYTES", block_bytes)
    csv.writer(written := io.StringIO()).writerows(
        [("id", "text"), *enumerate(texts), (99, "again"), (99, "again")]
    )
    posts = read_posts(write(written.getvalue()), ledger=(ledger := Ledger()))
    assert list(posts.text) == [*(text.strip() for text in texts), "again"]
    assert lines_of(ledger)[Fate.DUPLICATE] == [written.getvalue().count("\n")]
