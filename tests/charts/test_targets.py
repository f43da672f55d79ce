import pandas as pd

from stbtm.charts.layout import blank_figure, name_tick, row_targets, share_bars, topic_rows
from stbtm.charts.targets import Target, chart_targets, row_positions


def test_bars_are_offered_by_their_names_and_users_text_stays_escaped():
    ticks = [name_tick("a long <b>name</b>", 12), name_tick("short", 8)]
    figure = share_bars(ticks, pd.Series([2, 1]), ["two", "one"], "red", ids=["x", "y"])
    assert chart_targets(figure) == [
        Target("a long &lt;b&gt;name&lt;/b&gt;: two", ("x",), 0),
        Target("short: one", ("y",), 1),
    ]


def test_a_name_means_the_first_point_of_its_row_and_a_row_without_one_means_nothing():
    figure = topic_rows([7, 3, 5], {7: "rain", 3: "sun", 5: "wind"})
    figure.add_scatter(y=[2.3, 0.4, -0.4], customdata=[[5, 0], [7, 1], [7, 2]], hovertext=["a", "b", "c"])
    targets = chart_targets(figure)
    assert [target.name for target in targets] == ["7 · rain: b", "7 · rain: c", "5 · wind: a"]
    assert row_positions(figure, targets) == [0, None, 2]


def test_a_click_is_offered_once_and_a_name_is_not_repeated():
    figure = topic_rows([7], {7: "rain"})
    figure.add_traces([row_targets([7], ["<b>7 · rain</b><br>3 posts"])] * 2)
    assert chart_targets(figure) == [Target("7 · rain · 3 posts", (7,), 0)]


def test_points_that_are_in_no_row_are_offered_too():
    figure = blank_figure(100).add_scatter(y=[0.5, 9], customdata=[[1], [2]], hovertext=["one", "two"])
    targets = chart_targets(figure)
    assert targets == [Target("one", (1,)), Target("two", (2,))] and row_positions(figure, targets) == []
