import numpy as np
import pandas as pd
import pytest

from stbtm.reading.numbers import as_numbers

NAN = np.nan


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["1,234", " 7 ", "", "NA", None, "1,000,000.5"], [1234, 7, NAN, NAN, NAN, 1_000_000.5]),
        (["-0.25", "−1", "+.5", "1e-05", "1E+3"], [-0.25, -1, 0.5, 1e-5, 1000]),
        (["0,53", "1,234", "1.000,5"], [0.53, 1.234, 1000.5]),
        (["1 234", "1\u202f234", "1'234"], [1234] * 3),
        (["87", "1.2K", "3M"], [87, 1200, 3_000_000]),
        (["0.12345678901234567"], [0.12345678901234567]),
    ],
)
def test_numbers_are_read_as_people_save_them(texts, numbers):
    np.testing.assert_array_equal(as_numbers("score", pd.Index(texts)), numbers)


@pytest.mark.parametrize(
    "texts",
    [
        ["02134", "10001"],
        ["1234567890123456789"],
        ["+15551234567"],
        ["1", "many"],
        ["5K", "10K"],
        ["inf"],
        [""],
        [],
    ],
)
def test_codes_and_words_are_no_numbers(texts):
    assert as_numbers("score", pd.Index(texts)) is None


def test_a_name_marks_ids():
    names = ["user_id", "user_id (author)", "authorId", "ZIP", "county fips", "paid", "covid", "likes"]
    assert [name for name in names if as_numbers(name, pd.Index(["12"])) is not None] == names[5:]
