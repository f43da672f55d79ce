import numpy as np
import pandas as pd
import pytest

from stbtm.charts.lines import banded_lines
from stbtm.errors import InputError

DAYS = pd.date_range("2012-10-25", periods=5, tz="America/New_York")


def two_lines():
    table = pd.DataFrame({"time": [*DAYS, *DAYS], "group": ["<a>"] * 5 + ["b"] * 5, "share": 0.2})
    return table.assign(low=0.1, high=0.3).drop(index=2)


def test_a_missing_row_breaks_the_line_and_its_band():
    first_band, _, first, second = banded_lines(two_lines(), "time", "share", "group").data
    assert np.isnan(first.y).tolist() == [False, False, True, False, False]
    assert first_band.y.count(None) == 2
    assert first.line.dash != second.line.dash


def test_lines_that_end_together_get_names_apart():
    figure = banded_lines(two_lines(), "time", "share", "group")
    first, second = (each for each in figure.layout.annotations if each.text)
    assert {first.text, second.text} == {"&lt;a&gt;", "b"}
    assert second.y - first.y > 0.01


def test_events_within_the_periods_are_marked():
    events = {"2012-10-29 20:00": "landfall", "2020-01-01": "later"}
    figure = banded_lines(two_lines(), "time", "share", "group", events=events)
    assert [shape.x0 for shape in figure.layout.shapes if shape.yref == "paper"] == [
        pd.Timestamp("2012-10-29 20:00")
    ]


@pytest.mark.parametrize("events", [{"soon": "x"}, ["2012-10-29"], {"2012-10-29T00:00Z": "x"}])
def test_bad_events_are_refused(events):
    with pytest.raises(InputError):
        banded_lines(two_lines(), "time", "share", "group", events=events)
