"""The figure of who writes on a topic."""

from stbtm.charts.captions import subject
from stbtm.charts.colors import topic_color
from stbtm.charts.drawing import Drawing, Source, figure
from stbtm.charts.layout import name_tick, share_bars
from stbtm.charts.wording import counted, percent
from stbtm.people import comparisons
from stbtm.topics.tables import topic_table


@figure
def topic_authors(source: Source, topic: int = 0, top: int = 10) -> Drawing:
    """The authors who post most on a topic.

    Parameters
    ----------
    topic, top
        A topic's id or a theme's name, and the most authors to draw.

    Example
    -------
    >>> model.plot.topic_authors(0, top=5)
    """
    table = source.ask(comparisons.topic_authors, topic, top)
    ticks = [name_tick(user, 32) for user in table["user"]]
    texts = [f"{row.posts:,} · {percent(row.of_topic)}" for row in table.itertuples()]
    size = source.ask(topic_table).set_index("topic")["posts"][topic]
    note = f"Beside each author's posts on it is their share of its {counted(size, 'counted post')}."
    chart = share_bars(ticks, table["posts"], texts, topic_color(topic))
    return Drawing(chart, table, f"Who posts most on {subject(source, topic)}", note, "Posts")
