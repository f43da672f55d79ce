"""Tables as tools write them: with titles, without a header, without quotes."""

import csv
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from packing import workbook

from stbtm.reading import Fate, Ledger, ReadOptions
from stbtm.reading.containers import open_containers
from stbtm.reading.ledger import LINE

TEXTS = [
    "Fresh bread at the market",
    "Late again, and cold, too",
    "Rain, rain",
    "What a match",
    "Sun, at last",
]
NAMES = ["Wer", "Wann", "Beitrag"]
ROWS = [[f"name_{n % 3}", f"2024-03-14 0{n}:05:00", text] for n, text in enumerate(TEXTS)]


def written(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


def raw(path):
    """The names, the rows, their lines and the ledger, before any column is given a meaning."""
    with open_containers(path, ReadOptions()) as containers:
        batches = list(next(containers).batches(ledger := Ledger()))
    records = [record for batch in batches for record in batch.to_pylist()]
    lines = [record.pop(LINE) for record in records]
    return list(records[0]), [list(record.values()) for record in records], lines, ledger


TITLES = {
    "labels": [["Report:", "Mentions"], ["From:", "Thu Mar 14 00:00:00 UTC 2024"], ["Label:", ""], []],
    "labels filled up by a spreadsheet": [
        ["Report:", "Mentions", ""],
        ["Brand:", "Harbor", ""],
        ["", "", ""],
    ],
    "groups of columns": [["Visual Properties", "", "Other Columns"]],
    "as wide as the table": [["Harbor study", "second wave", "do not share"], []],
    "pairs": [["Project", "Harbor", ""], ["Exported", "2024-03-15", ""], ["Owner", "Lab", ""]],
    "comments": [["# exported by a script", " with options", " and more"], ["# second line"]],
}


@pytest.mark.parametrize("save", [written, lambda rows: workbook(posts=rows)], ids=["csv", "xlsx"])
@pytest.mark.parametrize("title", TITLES)
def test_unfamiliar_names_are_found_below_a_title(write, title, save):
    assert raw(write(save([*TITLES[title], NAMES, *ROWS])))[:2] == (NAMES, ROWS)


@pytest.mark.parametrize("separator", ",\t;")
@pytest.mark.parametrize("columns", [(0, 1, 2), (2, 1), (0, 2), (2,)])
@pytest.mark.parametrize("has_header", [True, False])
def test_a_first_row_is_the_header_only_if_it_is_one(write, columns, separator, has_header):
    names, *rows = [[row[n] for n in columns] for row in [NAMES, *ROWS]]
    path = write(written([names, *rows] if has_header else rows, delimiter=separator))
    assert raw(path)[:2] == (names if has_header else ["1", "2", "3"][: len(columns)], rows)


def test_rows_that_are_mostly_empty_are_no_title(write):
    rows = [["7", "a fine day", "", ""], ["8", "a cold day", "Rome", "city"]]
    assert raw(write(written(rows)))[1] == rows


def test_a_first_row_without_its_time_is_no_header(write):
    rows = [["name_1", "", "The first post of all"], *ROWS]
    assert raw(write(written(rows)))[1] == rows


@pytest.mark.parametrize("first", range(3))
@pytest.mark.parametrize("columns", [(0, 1, 2), (2, 1, 0), (0, 2, 1), (2,)])
@pytest.mark.parametrize("has_header", [True, False])
def test_texts_with_commas_but_no_quotes_are_put_together(write, columns, has_header, first):
    names, *rows = [[row[n] for n in columns] for row in [NAMES, *ROWS[first:], *ROWS[:first]]]
    _, found, _, ledger = raw(write("".join(",".join(row) + "\n" for row in [names] * has_header + rows)))
    assert (found, ledger.counts[Fate.REJOINED]) == (rows, 3 * (len(columns) > 1))


def test_surplus_cells_go_to_the_column_that_they_fit_or_to_none(write):
    rows = "".join(f"a fine day,New York,{n}\n" for n in range(9))
    odd = "sun, sea,New York,1\na fine day,Rome, Italy,2\nsun,sea air,New York,3\n"
    _, found, _, ledger = raw(write(f"text,place,likes\n{rows}{odd}"))
    assert found[9:] == [["sun, sea", "New York", "1"], ["a fine day", "Rome, Italy", "2"]]
    assert [example.line for example in ledger.examples[Fate.BROKEN]] == [13]


@pytest.mark.parametrize("columns", [(2, 1, 0), (0, 1, 2), (2,)])
def test_where_nothing_is_quoted_a_quote_is_part_of_the_text(write, columns):
    quoting = [["name_1", "2024-03-14 09:05:00", text] for text in ('"To be', "or not", 'to be" he said')]
    rows = [[row[n] for n in columns] for row in [*ROWS, *quoting, *ROWS]]
    assert raw(write("".join(",".join(row) + "\n" for row in rows)))[1] == rows


def test_quotes_may_be_escaped_with_a_backslash(write):
    rows = [*ROWS, ["name_1", "2024-03-14 09:05:00", 'She said "no", twice\nand left'], *ROWS]
    text = written([NAMES, *rows], doublequote=False, escapechar="\\", quoting=csv.QUOTE_ALL)
    assert raw(write(text))[1] == rows


def test_files_that_were_joined_with_their_byte_order_marks_give_only_their_rows(write):
    content = written([NAMES, *ROWS], quoting=csv.QUOTE_ALL).encode("utf-8-sig")
    assert raw(write(content * 2))[1] == ROWS * 2


def test_a_carriage_return_inside_a_text_ends_no_row(write):
    assert raw(write("id,text\n1,sun\rsea\n2,rain\r\r\n"))[1:3] == (
        [["1", "sun\rsea"], ["2", "rain"]],
        [2, 3],
    )


@given(st.lists(st.text('a1,,"\n ', max_size=12), max_size=8), st.integers(1, 40), st.integers(3, 30))
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
def test_arrow_and_reading_row_by_row_agree_on_any_damage(write, monkeypatch, damage, block, cells):
    path = write(written([["user", "time", "text"], *ROWS]) + "\n".join(damage))

    def read(block, cells):
        monkeypatch.setattr("stbtm.reading.delimited._BLOCK_BYTES", block)
        monkeypatch.setattr("stbtm.reading.delimited._BATCH_CELLS", cells)
        *found, ledger = raw(path)
        return found, +ledger.counts, ledger.examples

    # The last row of a batch is always read by itself, so in batches of one row all are.
    assert read(10**6, 10**6) == read(block, cells) == read(10**6, 3)
