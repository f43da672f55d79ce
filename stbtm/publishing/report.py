"""One HTML file that shows a model's findings, and works offline."""

import os
from collections.abc import Iterable, Sequence
from importlib.resources import files
from pathlib import Path

import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from stbtm.behavior.charts import behavior_chart
from stbtm.behavior.tables import behavior_rule, behavior_shares
from stbtm.bursts.charts import all_timelines
from stbtm.bursts.tables import bursts
from stbtm.bursts.timeline import timeline
from stbtm.charts.colors import topic_color
from stbtm.charts.escaping import html_text
from stbtm.charts.flat_map import flat_map
from stbtm.charts.wording import counted, percent, period_name, topic_name
from stbtm.corpus.places import Places
from stbtm.errors import InputError
from stbtm.files import replacing
from stbtm.model.selection import Selection
from stbtm.model.summary import summarize
from stbtm.overwriting import check_overwriting, starts_with
from stbtm.places.charts import colored_topics, painted_by_topic
from stbtm.places.tables import STANDS_OUT, leading_places
from stbtm.privacy.masker import MASK
from stbtm.privacy.policy import Policy
from stbtm.privacy.pooling import POOLED
from stbtm.privacy.words import LEAST_AUTHORS
from stbtm.publishing.methods import methods
from stbtm.publishing.sharing import public_name, public_places, require_selected
from stbtm.themes.tables import themes
from stbtm.topics.charts import MIXED, topic_overview
from stbtm.topics.posts import typical_posts
from stbtm.topics.tables import topic_table

Labels = dict[int, str]
_ROWS = 15
_QUOTES = 3
_NO_REQUESTS = (
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
)
_OPENING = (  # by which an earlier report is known
    '<!doctype html><html lang="en"><head><meta charset="utf-8">\n'
    f'<meta http-equiv="Content-Security-Policy" content="{_NO_REQUESTS}">'
)


def report(
    model: Selection,
    path: str | os.PathLike,
    quotes: bool = False,
    offensive: bool = False,
    *,
    overwrite: bool = False,
) -> None:
    """See `Model.report`."""
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise InputError(
            f"A report is a web page, and {Path(path).name} is not named as one. End it with .html."
        )
    check_overwriting(
        path, overwrite, lambda file: None if starts_with(file, _OPENING) else "is not a report"
    )
    if quotes and model.is_shared:
        raise InputError("A shared model holds no posts to quote. Make the report without quotes.")
    require_selected(model)
    policy, pooled = Policy.for_publishing(model, offensive), public_places(model)
    topics = policy.redact(topic_table(model))
    labels = dict(zip(topics["topic"].tolist(), topics["label"].tolist(), strict=True))
    title = html_text(f"Topics in {policy.redact(public_name(model)) or counted(len(model.posts), 'post')}")
    synthetic = '<p class="synthetic">Synthetic data: no real person wrote these posts.</p>'
    parts = [
        _OPENING,
        f'<meta name="viewport" content="width=device-width, initial-scale=1"><title>{title}</title>',
        f"<style>{files('stbtm.publishing').joinpath('report.css').read_text('utf-8')}</style>",
        f"<script>{get_plotlyjs()}</script></head><body><h1>{title}</h1>",
        synthetic if model.settings.synthetic else "",
        *_topics(model, topics),
        *_theme_shares(model, policy),
        *_behavior(model, policy, labels),
        *_bursts(model, policy, labels, pooled),
        *_places(model, policy, labels, pooled),
        *(_quotes(model, policy, labels) if quotes else []),
        _section(
            "Methods",
            methods(model, offensive)
            + ("" if offensive else f" Offensive words are cut to a letter and {MASK}."),
        ),
        "</body></html>",
    ]
    with replacing(path) as file:
        file.write("\n".join(parts).encode())


def _topics(model: Selection, topics: pd.DataFrame) -> list[str]:
    largest = topics.loc[topics["share"].idxmax()]
    lead = (
        f"Of {counted(len(model.posts), 'post')}{' that pass a filter' * bool(model.filters)}, "
        f"{topics['posts'].sum():,} are counted in {counted(len(topics), 'topic')}. The largest is "
        f"“{largest['label']}”, with {percent(largest['share'])} of those."
    )
    if unfit := summarize(model)["fit_no_topic"]:
        lead += f" Posts that fit no topic: {unfit:,} ({percent(unfit / len(model.posts))})."
    if topics["mixed"].any():
        lead += f" Where a topic is marked as mixed, {MIXED[0].lower()}{MIXED[1:]}"
    rows = [
        (topic_name(row.topic, row.label) + " (mixed)" * row.mixed, f"{row.posts:,}", ", ".join(row.words))
        for row in topics.itertuples()
    ]
    return [
        _section("Topics", lead),
        _chart(topic_overview(topics)),
        _table(("Topic", "Posts", "Words"), rows),
    ]


def _theme_shares(model: Selection, policy: Policy) -> list[str]:
    if not model.coding.themes:
        return []
    lead = (
        "Themes were described by hand, and a classifier found their posts. They may overlap. The share of a checked "
        "theme is corrected for the classifier's errors, and has a 95% interval. "
        "That of an unchecked one may be far off."
    )
    rows = [
        (
            row.theme + " (unchecked)" * (not row.checked),
            f"{row.posts:,}",
            percent(row.share) + (f" ({percent(row.low)} to {percent(row.high)})" if row.checked else ""),
            row.note,
        )
        for row in policy.redact(themes(model)).itertuples()
    ]
    return [_section("Themes", lead), _table(("Theme", "Posts found", "Share", "Note"), rows)]


def _behavior(model: Selection, policy: Policy, labels: Labels) -> list[str]:
    lead = f"Each topic's posts by behavior. Entropy is low where one prevails. {behavior_rule(model)}"
    return [_section("Behavior", lead), _chart(behavior_chart(policy.redact(behavior_shares(model)), labels))]


def _bursts(model: Selection, policy: Policy, labels: Labels, pooled: Places) -> list[str]:
    if not (model.counted.period >= 0).any():
        return [_section("Bursts", "These posts have no times, so they have no timeline.")]
    found, periods = bursts(model), model.fit.corpus.periods
    found = policy.redact(found.assign(where=found["where"].map(_pooled_names(model, pooled)).astype("str")))
    lead = f"A line is a topic's posts by {periods.unit} ({periods.timezone}), scaled to its own peak. " + (
        "A shared model holds no posts' words, so it cannot find bursts."
        if model.is_shared
        else "A diamond is a burst: far more authors than usual used some words. "
        f"{counted(len(found), 'burst')} found{f'; the strongest {_ROWS} are listed' if len(found) > _ROWS else ''}."
    )
    listed = found.assign(area=found["where"].fillna(found["reach"]).fillna("")).head(_ROWS)
    rows = [
        (
            period_name(row.peak, row.period),
            ", ".join(row.words),
            _name(labels, row.topic),
            row.authors,
            row.area,
        )
        for row in listed.itertuples()
    ]
    chart = _chart(all_timelines(policy.redact(timeline(model)), found, labels))
    return [_section("Bursts", lead), chart, _table(("Peak", "Words", "Topic", "Authors", "Where"), rows)]


def _pooled_names(model: Selection, pooled: Places) -> dict[str, str]:
    """The name under which each of the model's places is published."""
    pairs = pd.DataFrame({"own": model.posts.place, "pool": model.posts.of(pooled.of_post)}).drop_duplicates()
    own, pool = pairs[pairs["pool"] >= 0].to_numpy().T
    return dict(zip(model.fit.corpus.places.table["name"][own], pooled.table["name"][pool], strict=True))


def _places(model: Selection, policy: Policy, labels: Labels, pooled: Places) -> list[str]:
    posts = model.counted.where(model.counted.place >= 0)
    if pooled.table.empty:
        why = f"have places from under {LEAST_AUTHORS} known authors" if len(posts) else "have no places"
        return [_section("Places", f"These posts {why}, so there is no map.")]
    places = policy.redact(leading_places(model, grouping=pooled))
    own = model.fit.corpus.places.table["place"][pd.unique(posts.place)]
    lost = int((posts.of(pooled.of_post) < 0).sum())
    lead = "The topic that stands out most in each place, among its counted posts. "
    if not model.is_shared:
        lead += (
            f"Of {counted(len(own), 'place')}, {(~own.isin(pooled.table['place'])).sum():,} had under "
            f"{LEAST_AUTHORS} authors or a private name, and were pooled"
        ) + (f", except for {counted(lost, 'post')} left out. " if lost else ". ")
    leads, sizes = places["lift"] >= STANDS_OUT, ["posts"] if model.is_shared else ["authors", "posts"]
    places["leader"] = places["topic"].map(lambda topic: _name(labels, topic)).where(leads, "none")
    rows = [
        (row["name"], *(f"{row[size]:,}" for size in sizes), row["leader"])
        for _, row in places.nlargest(_ROWS, sizes[0]).iterrows()
    ]
    table = _table(("Place", *map(str.capitalize, sizes), "Topic that stands out"), rows)
    if places["lat"].isna().all():
        return [_section("Places", lead + "Without coordinates there is no map."), table]
    lead += "A diamond is a pool, at the centre of its area. "
    lead += "In darker grey places another topic stands out, and in pale ones none."
    legend = "".join(
        f'<span><span class="swatch" style="background:{topic_color(topic)}"></span>'
        f"{html_text(_name(labels, topic))}</span>"
        for topic in colored_topics(places)
    )
    places["pooled"] = places["name"].str.startswith(POOLED)
    chart = _chart(flat_map(painted_by_topic(places, labels, places[sizes[0]] ** 0.5)), tools=True)
    return [_section("Places", lead), chart, f'<div class="legend">{legend}</div>', table]


def _quotes(model: Selection, policy: Policy, labels: Labels) -> list[str]:
    parts = [_section("Typical posts", "Word for word, except for what is masked.")]
    for topic in labels:
        parts.append(f"<h3>{html_text(_name(labels, topic))}</h3>")
        texts = policy.redact(typical_posts(model, topic, _QUOTES)[["text"]])["text"]
        parts += [f'<blockquote dir="auto">{html_text(text)}</blockquote>' for text in texts]
    return parts


def _name(labels: Labels, topic: int) -> str:
    return topic_name(topic, labels[topic])


def _section(heading: str, lead: str) -> str:
    return f"<h2>{heading}</h2><p>{html_text(lead)}</p>"


def _chart(figure: go.Figure, tools: bool = False) -> str:
    figure.update_layout(template="plotly_white", font_family="system-ui, sans-serif")
    buttons = [["zoomIn2d", "zoomOut2d", "resetScale2d"]]
    config = {"displayModeBar": tools, "modeBarButtons": buttons, "displaylogo": False}
    return figure.to_html(config, include_plotlyjs=False, full_html=False)


def _table(headings: Sequence[str], rows: Sequence[Iterable[object]]) -> str:
    head = "".join(f"<th>{heading}</th>" for heading in headings)
    body = "".join(f"<tr>{''.join(f'<td>{html_text(cell)}</td>' for cell in row)}</tr>" for row in rows)
    return f"<table><tr>{head}</tr>{body}</table>" if rows else ""
