import pandas as pd

from stbtm.charts.colors import topic_color
from stbtm.charts.escaping import plotly_text
from stbtm.charts.timelines import topic_timeline


def test_eighty_topics_have_eighty_colors():
    assert len({topic_color(topic) for topic in range(80)}) == 80


def test_plotly_text_holds_no_markup():
    assert plotly_text("<b>$x$ %{y} &lt;") == "&lt;b&gt;&#36;x&#36; &#37;{y} &amp;lt;"


def test_a_burst_is_marked_on_its_local_day():
    days = pd.date_range("2024-03-01", periods=3, tz="Asia/Tokyo")
    timeline = pd.DataFrame({"topic": 0, "time": days, "posts": [1, 50, 2], "share": 1.0})
    timeline = timeline.assign(low=0.5, high=1.0, authors=40, coverage="whole")
    bursts = pd.DataFrame({"burst": [0], "topic": 0, "peak": days[1], "words": [["quake"]], "authors": 40})
    marker = topic_timeline(timeline, bursts, 0).data[-1]
    assert (pd.Timestamp(marker.x[0]), marker.y[0]) == (pd.Timestamp("2024-03-02"), 50)
