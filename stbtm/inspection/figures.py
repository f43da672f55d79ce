"""The drawings of an upload's audit. It has no model, so they are not part of `Model.plot`."""

import pandas as pd

from stbtm.charts.drawing import Drawing, Map
from stbtm.charts.wording import counted
from stbtm.inspection.charts import count_bars, painted_by_volume, volume_chart, volume_legend
from stbtm.inspection.tables import Audit


def posts_over_time(audit: Audit) -> Drawing:
    table = audit.over_time
    note = f"{counted(table['posts'].sum(), 'post')} with a time."
    axes = f"Time ({audit.timezone})", f"Posts per {audit.period}"
    return Drawing(volume_chart(table), table, "Posts over time", note, *axes)


def posts_on_a_map(places: pd.DataFrame) -> Drawing:
    chart = Map(painted_by_volume(places), volume_legend(places["posts"].max()), {"weights": places["posts"]})
    note = f"{counted(places['posts'].sum(), 'post')} from {counted(len(places), 'place')}."
    return Drawing(chart, places, "Where the posts were written", note)


def posts_by_column(audit: Audit, table: pd.DataFrame, column: str, title: str) -> Drawing:
    """`table` is one of the audit's, with `posts, share`."""
    note = f"Beside a bar: its share of all {counted(audit.ledger.posts, 'post')}, and its posts."
    return Drawing(count_bars(table[column], table), table, title, note, "Share of posts (%)")
