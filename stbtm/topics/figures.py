"""The figures of the topics."""

from stbtm.charts.drawing import Drawing, Source, figure
from stbtm.charts.wording import counted
from stbtm.topics.charts import topic_overview
from stbtm.topics.tables import topic_table


@figure
def topics(source: Source) -> Drawing:
    """Each topic's share, and its words.

    Example
    -------
    >>> model.plot.topics()
    """
    table = source.ask(topic_table)
    note = f"Shares are of {counted(table['posts'].sum(), 'post')} with a topic."
    return Drawing(topic_overview(table), table, "What the posts are about", note, "Share of posts (%)")
