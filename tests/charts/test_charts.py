import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

from stbtm.bursts.charts import all_timelines, one_timeline
from stbtm.charts.colors import topic_color
from stbtm.charts.escaping import plotly_text
from stbtm.charts.layout import topic_rows

# Machado, Oliveira and Fernandes (2009), on linear RGB.
SIGHTS = {
    "normal": np.eye(3),
    "protanopia": [[0.1523, 1.0526, -0.2049], [0.1145, 0.7863, 0.0992], [-0.0039, -0.0481, 1.0520]],
    "deuteranopia": [[0.3673, 0.8606, -0.2280], [0.2801, 0.6725, 0.0474], [-0.0118, 0.0429, 0.9689]],
    "tritanopia": [[1.2555, -0.0767, -0.1788], [-0.0784, 0.9308, 0.1476], [0.0047, 0.6914, 0.3039]],
}
TO_CONES = [[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]]
TO_OKLAB = [[0.2105, 0.7936, -0.0041], [1.9780, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]]


@pytest.mark.parametrize("sight", SIGHTS)
def test_topics_colors_lie_apart_for_every_sight(sight):
    rgb = np.array([[*bytes.fromhex(topic_color(topic)[1:])] for topic in range(80)]).T / 255
    linear = np.where(rgb < 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    oklab = (TO_OKLAB @ np.cbrt(TO_CONES @ (SIGHTS[sight] @ linear).clip(0, 1))).T
    assert pdist(oklab[:20]).min() > 0.06
    assert pdist(oklab).min() > 0.025


@pytest.mark.parametrize("unit", ["D", "h"])
def test_timelines_keep_the_local_clock_across_daylight_saving(unit):
    times = pd.date_range("2024-03-09", "2024-03-12", freq=unit, tz="America/New_York")
    timeline = pd.DataFrame({"topic": 0, "time": times, "posts": 1, "coverage": "whole"})
    line = all_timelines(timeline, pd.DataFrame(), {0: "Rain"}).data[0]
    drawn = pd.date_range(line.x0, periods=len(times), freq=f"{line.dx}ms") if line.x is None else line.x
    assert list(pd.to_datetime(drawn)) == list(times.tz_localize(None))


def test_plotly_text_holds_no_markup():
    assert plotly_text("<b>$x$ %{y} &lt;") == "&lt;b&gt;&#36;x&#36; &#37;{y} &amp;lt;"


def test_a_burst_is_marked_on_its_local_day():
    days = pd.date_range("2024-03-01", periods=3, tz="Asia/Tokyo")
    timeline = pd.DataFrame({"topic": 0, "time": days, "posts": [1, 50, 2], "share": 1.0})
    timeline = timeline.assign(low=0.5, high=1.0, authors=40, coverage="whole", total=50, all_posts=50)
    bursts = pd.DataFrame({"burst": [0], "topic": 0, "peak": days[1], "words": [["quake"]], "authors": 40})
    bursts["period"] = "day"
    marker = one_timeline(timeline, bursts, 0).data[-1]
    assert (pd.Timestamp(marker.x[0]), marker.y[0]) == (pd.Timestamp("2024-03-02"), 50)


def test_a_long_label_is_wrapped_whole_and_its_rows_grow():
    label = "power cuts, fallen trees and the long wait for the utility's crews to come back"
    short, long = (topic_rows([0, 1], {0: "snow", 1: each}) for each in ("rain", label))
    assert label in long.layout.yaxis.ticktext[1].replace(" <br>", " ")
    assert long.layout.yaxis.gridwidth >= 3 * 16 > short.layout.yaxis.gridwidth
