"""How a model, and the progress of its fit, look in a notebook."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from typing import Any

from stbtm.charts.colors import topic_color
from stbtm.charts.wording import counted, percent, period_name
from stbtm.model.selection import Selection
from stbtm.model.summary import summarize
from stbtm.progress import Progress, ProgressCallback, ignore_progress
from stbtm.topics.tables import topic_table

_MOST_TOPICS = 50
_SECONDS_APART = 0.2  # a notebook drops output that comes too fast
_BAR_PIXELS = 120


def summary_html(model: Selection) -> str:
    """Its size, and a row for each topic."""
    info, topics = summarize(model), topic_table(model).sort_values("posts", ascending=False, kind="stable")
    periods = model.fit.corpus.periods
    span = [periods.starts[end] for end in model.posts.first_and_last_period()]
    facts = [
        f"{counted(info['posts'], 'post')}, of which {info['counted_posts']:,} are counted",
        *(f"only those {each.describe(model.labels)}" for each in model.filters),
        info["authors"] and counted(info["authors"], "author"),
        info["places"] and counted(info["places"], "place"),
        " to ".join(dict.fromkeys(period_name(start, periods.unit) for start in span)),
        f"meaning from {info['encoder']}" if info["encoder"] else "words alone",
        info["synthetic"] and "synthetic data",
        info["shared"] and "a shared copy",
    ]
    largest = max(topics["posts"].max(), 1)
    rows = [
        _row(
            "td",
            str(row.topic),
            _text(row.label),
            f"{row.posts:,}",
            f'<span style="display:inline-block;height:0.7em;background:{topic_color(row.topic)};'
            f'width:{_BAR_PIXELS * row.posts / largest:.0f}px"></span> {escape(percent(row.share))}',
            _text(", ".join(row.words)),
        )
        for row in list[Any](topics.head(_MOST_TOPICS).itertuples())
    ]
    rest = len(topics) - len(rows)
    return (
        # The classes keep MathJax from reading what lies between two dollar signs.
        '<div class="tex2jax_ignore mathjax_ignore">'
        f"<p><b>{_text(info['name'] or 'stbtm model')}: {counted(len(topics), 'topic')}</b><br>"
        f"{_text(' · '.join(filter(None, facts)))}</p>"
        f"<table>{_row('th', 'Topic', 'Label', 'Posts', 'Share', 'Words')}{''.join(rows)}</table>"
        + (f"<p>And {rest:,} smaller. <code>topics()</code> lists them all.</p>" if rest else "")
        + "</div>"
    )


def _text(text: str) -> str:
    return f"<bdi>{escape(text)}</bdi>"


def _row(tag: str, *cells: str) -> str:
    return "<tr>" + "".join(f'<{tag} style="text-align:left">{cell}</{tag}>' for cell in cells) + "</tr>"


@contextmanager
def shown_progress(given: ProgressCallback | None) -> Iterator[ProgressCallback]:
    """The callback given. Without one, a bar in a notebook, which goes when the work ends, and elsewhere nothing."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if given or not hasattr(shell, "kernel"):
        yield given or ignore_progress
        return
    from IPython.display import HTML, display

    output, stage, shown_at = display(HTML(""), display_id=True), "", 0.0

    def show(progress: Progress) -> None:
        nonlocal stage, shown_at
        if progress.stage != stage or time.monotonic() - shown_at > _SECONDS_APART:
            stage, shown_at = progress.stage, time.monotonic()
            output.update(HTML(_bar(progress)))

    try:
        yield show
    finally:
        output.update(HTML(""))


def _bar(progress: Progress) -> str:
    filled = f' value="{progress.done}" max="{progress.total}"' if progress.total else ""
    count = f"{progress.done:,}" * bool(progress.done) + (
        f" of {progress.total:,}" if filled and progress.done else ""
    )
    return f"<progress{filled}></progress> {escape(progress.stage)} {count}"
