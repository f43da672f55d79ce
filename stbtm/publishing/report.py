"""One HTML file that shows a model's findings, and works offline."""

import os
from collections.abc import Iterable, Sequence
from importlib.resources import files
from pathlib import Path

import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from stbtm.behavior.charts import behavior_chart
from stbtm.behavior.tables import behavior_rule, behavior_shares
from stbtm.bursts.charts import all_timelines
from stbtm.bursts.tables import bursts
from stbtm.bursts.timeline import timeline
from stbtm.charts.colors import topic_color
from stbtm.charts.escaping import html_text
from stbtm.charts.wording import counted, percent, period_name, topic_name
from stbtm.errors import InputError
from stbtm.files import replacing
from stbtm.model.selection import Selection
from stbtm.overwriting import check_overwriting, starts_with
from stbtm.places.charts import painted_by_topic
from stbtm.places.tables import STANDS_OUT, leading_places
from stbtm.privacy.masker import MASK, Masker
from stbtm.privacy.pooling import LEAST_AUTHORS, with_pooled_places
from stbtm.privacy.words import is_handle, with_public_words
from stbtm.publishing.flat_map import flat_map
from stbtm.publishing.methods import methods
from stbtm.topics.charts import topic_overview
from stbtm.topics.posts import typical_posts
from stbtm.topics.tables import topic_table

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
    """Write the topics, behaviors, bursts, map and methods as one HTML file.

    It shows no handle and no exact coordinates. `quotes=True` adds typical posts, by which a search engine can
    find their authors. Offensive words are masked unless `offensive=True`.
    """
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise InputError(
            f"A report is a web page, and {Path(path).name} is not named as one. End it with .html."
        )
    check_overwriting(
        path, overwrite, lambda file: None if starts_with(file, _OPENING) else "is not a report"
    )
    if quotes and model.is_shared:
        raise InputError("A shared model holds no posts to quote. Make the report without quotes.")
    masker, pooled = Masker.of(model, offensive), with_pooled_places(model)
    public = with_public_words(pooled, masker)
    title = html_text(
        f"Topics in {masker.text(model.settings.name) or counted(model.fit.corpus.posts, 'post')}"
    )
    synthetic = '<p class="synthetic">Synthetic data: no real person wrote these posts.</p>'
    parts = [
        _OPENING,
        f'<meta name="viewport" content="width=device-width, initial-scale=1"><title>{title}</title>',
        f"<style>{files('stbtm.publishing').joinpath('report.css').read_text('utf-8')}</style>",
        f"<script>{get_plotlyjs()}</script></head><body><h1>{title}</h1>",
        synthetic if model.settings.synthetic else "",
        *_topics(public),
        *_behavior(public),
        *_bursts(public, set(public.corpus.vocabulary.words[is_handle(model)])),
        *_places(public, model, pooled),
        *(_quotes(public, masker) if quotes else []),
        _section(
            "Methods",
            methods(model) + ("" if offensive else f" Offensive words are cut to a letter and {MASK}."),
        ),
        "</body></html>",
    ]
    with replacing(path) as file:
        file.write("\n".join(parts).encode())


def _topics(model: Selection) -> list[str]:
    topics = topic_table(model)
    largest = topics.loc[topics["share"].idxmax()]
    lead = (
        f"{counted(topics['posts'].sum(), 'post')} fall into {counted(len(topics), 'topic')}. The largest is "
        f"“{largest['label']}”, with {percent(largest['share'])} of them."
    )
    rows = [(_name(model, row.topic), f"{row.posts:,}", ", ".join(row.words)) for row in topics.itertuples()]
    return [
        _section("Topics", lead),
        _chart(topic_overview(topics)),
        _table(("Topic", "Posts", "Words"), rows),
    ]


def _behavior(model: Selection) -> list[str]:
    lead = f"Each topic's posts by behavior. Entropy is low where one prevails. {behavior_rule(model)}"
    return [_section("Behavior", lead), _chart(behavior_chart(behavior_shares(model), model.labels))]


def _bursts(model: Selection, handles: set[str]) -> list[str]:
    if not model.has_times:
        return [_section("Bursts", "These posts have no times, so they have no timeline.")]
    found, periods = bursts(model), model.fit.corpus.periods
    found["words"] = found["words"].map(lambda words: [word for word in words if word not in handles])
    lead = f"A line is a topic's posts by {periods.unit} ({periods.timezone}), scaled to its own peak. " + (
        "A shared model holds no posts' words, so it cannot find bursts."
        if model.is_shared
        else "A diamond is a burst: far more authors than usual used some words. "
        f"{counted(len(found), 'burst')} found{f'; the strongest {_ROWS} are listed' if len(found) > _ROWS else ''}."
    )
    rows = [
        (
            period_name(row.peak, periods.unit),
            ", ".join(row.words),
            _name(model, row.topic),
            row.authors,
            row.area,
        )
        for row in found.assign(area=found["where"].fillna(found["reach"]).fillna(""))
        .head(_ROWS)
        .itertuples()
    ]
    chart = _chart(all_timelines(timeline(model), found, model.labels))
    return [_section("Bursts", lead), chart, _table(("Peak", "Words", "Topic", "Authors", "Where"), rows)]


def _places(model: Selection, unpooled: Selection, unmasked: Selection) -> list[str]:
    if not model.has_places:
        why = f"have places from under {LEAST_AUTHORS} authors" if unpooled.has_places else "have no places"
        return [_section("Places", f"These posts {why}, so there is no map.")]
    places = leading_places(model)
    small = (~unpooled.corpus.places.table["place"].isin(unmasked.corpus.places.table["place"])).sum()
    lost = ((unpooled.corpus.places.of_post >= 0) & (model.fit.corpus.places.of_post < 0)).sum()
    lead = (
        f"The topic that stands out most in each place. Of {counted(len(unpooled.corpus.places.table), 'place')}, "
        f"{small:,} had under {LEAST_AUTHORS} authors and were pooled"
        + (f", except for {counted(lost, 'post')} left out. " if lost else ". ")
        + ("" if model.has_authors else "The posts name no authors, so each counts as one. ")
    )
    leads = places["lift"] >= STANDS_OUT
    places["leader"] = places["topic"].map(lambda topic: _name(model, topic)).where(leads, "none")
    busiest = places.nlargest(_ROWS, "authors").itertuples()
    rows = [(row.name, f"{row.authors:,}", f"{row.posts:,}", row.leader) for row in busiest]
    table = _table(("Place", "Authors", "Posts", "Topic that stands out"), rows)
    if not model.has_coordinates:
        return [_section("Places", lead + "Without coordinates there is no map."), table]
    lead += "A diamond is a pool, at the centre of its area. In grey places no topic stands out."
    legend = "".join(
        f'<span><span class="swatch" style="background:{topic_color(topic)}"></span>'
        f"{html_text(_name(model, topic))}</span>"
        for topic in sorted(set(places["topic"][leads]))
    )
    chart = _chart(flat_map(painted_by_topic(places, model.labels, places["authors"] ** 0.5)), tools=True)
    return [_section("Places", lead), chart, f'<div class="legend">{legend}</div>', table]


def _quotes(model: Selection, masker: Masker) -> list[str]:
    parts = [_section("Typical posts", "Word for word, except for what is masked.")]
    for topic in model.labels:
        parts.append(f"<h3>{html_text(_name(model, topic))}</h3>")
        texts = typical_posts(model, topic, _QUOTES)["text"]
        parts += [f'<blockquote dir="auto">{html_text(masker.text(text))}</blockquote>' for text in texts]
    return parts


def _name(model: Selection, topic: int) -> str:
    return topic_name(topic, model.labels[topic])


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
