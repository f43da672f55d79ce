"""One HTML file that shows a model's findings, and works offline."""

import os
from collections.abc import Iterable, Sequence
from importlib.resources import files
from pathlib import Path
from typing import cast

import pandas as pd
from plotly.offline import get_plotlyjs

from stbtm.behavior.figures import behaviors
from stbtm.behavior.tables import behavior_rule
from stbtm.bursts import figures as burst_figures
from stbtm.bursts.tables import bursts
from stbtm.charts.drawing import Drawing, Map, draw
from stbtm.charts.escaping import html_text
from stbtm.charts.paper import for_paper
from stbtm.charts.wording import counted, percent, period_name, topic_name
from stbtm.corpus.places import Places
from stbtm.errors import InputError
from stbtm.files import replacing
from stbtm.model.pins import Outdated
from stbtm.model.selection import Selection
from stbtm.model.summary import summarize
from stbtm.overwriting import check_overwriting, starts_with
from stbtm.places import figures as place_figures
from stbtm.places.tables import STANDS_OUT, leading_places
from stbtm.privacy.policy import Policy
from stbtm.privacy.pooling import POOLED
from stbtm.privacy.words import LEAST_AUTHORS
from stbtm.publishing.figure_source import FigureSource
from stbtm.publishing.findings import findings
from stbtm.publishing.methods import methods, references
from stbtm.publishing.pinned import draw_pin
from stbtm.publishing.sharing import public_name, public_places, require_selected
from stbtm.themes.tables import themes
from stbtm.topics.charts import MIXED
from stbtm.topics.figures import topics
from stbtm.topics.posts import typical_posts

Labels = dict[int, str]
_ROWS = 15
_QUOTES = 3
_MOST_DATA_ROWS = 1000
_OTHER_REASON = "The model no longer has what it names, or too few authors are left."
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
    source = FigureSource.of(model, offensive, pools=True)
    title = html_text(f"Topics in {policy.redact(public_name(model)) or counted(len(model.posts), 'post')}")
    synthetic = '<p class="synthetic">Synthetic data: no real person wrote these posts.</p>'
    pinned, drawn = _pinned(model, policy)
    parts = [
        _OPENING,
        f'<meta name="viewport" content="width=device-width, initial-scale=1"><title>{title}</title>',
        f"<style>{files('stbtm.publishing').joinpath('report.css').read_text('utf-8')}</style>",
        f"<script>{get_plotlyjs()}</script></head><body><h1>{title}</h1>",
        synthetic if model.settings.synthetic else "",
        _list("Findings", findings(model, policy, pooled)),
        *pinned,
        *_topics(model, source),
        *_theme_shares(model, policy),
        _section("Behavior", behavior_rule(model)),
        _chart(draw(source, behaviors)),
        *_bursts(model, source, policy, pooled),
        *_places(model, source, pooled),
        *(_quotes(model, policy, source.labels) if quotes else []),
        _section("Methods", text := methods(model, offensive, drawn)),
        _list("References", references(text)),
        "</body></html>",
    ]
    with replacing(path) as file:
        file.write("\n".join(parts).encode())


def _pinned(model: Selection, policy: Policy) -> tuple[list[str], list[str]]:
    """The section, and the names of the figures that could be drawn."""
    parts, drawn = [], []
    for number, pin in enumerate(model.coding.pins, 1):
        caption = f"<b>Figure {number}.</b> {html_text(policy.redact(pin.caption))}"
        try:
            drawing = draw_pin(model, pin, policy.offensive)
        except InputError as error:
            # Other reasons may quote what a filter names.
            why = policy.redact(str(error)) if isinstance(error, Outdated) else _OTHER_REASON
            parts.append(
                f'<p>{caption} <i class="missing">It can no longer be drawn. {html_text(why)}</i></p>'
            )
            continue
        drawn.append(pin.figure)
        parts.append(f'<figure>{_chart(drawing)}<figcaption dir="auto">{caption}</figcaption></figure>')
        parts.append(_data_table(drawing.table))
    return parts and ["<h2>Figures</h2>", *parts], drawn


def _data_table(table: pd.DataFrame) -> str:
    columns = {name: _written(table[name]) for name in table}
    shown = pd.DataFrame(columns).head(_MOST_DATA_ROWS)
    more = f", of which the first {len(shown):,} are listed" * (len(shown) < len(table))
    return (
        f"<details{' open' * (len(table) <= _ROWS)}><summary>Its table: {counted(len(table), 'row')}{more}</summary>"
        f"{_table([*shown], [*shown.itertuples(index=False)])}</details>"
    )


def _written(column: pd.Series) -> pd.Series:
    if pd.api.types.is_datetime64_any_dtype(column):
        has_hours = (column.dropna() != column.dropna().dt.normalize()).any()
        return column.dt.strftime("%Y-%m-%d" + " %H:%M" * int(has_hours)).fillna("")

    def cell(value: object) -> str:
        if isinstance(value, list):
            return ", ".join(map(str, value))
        if isinstance(value, float):
            return "" if pd.isna(value) else f"{value:.0f}" if abs(value) >= 1000 else f"{value:.4g}"
        return "" if value is None or value is pd.NA else str(value)

    return column.head(_MOST_DATA_ROWS).astype(object).map(cell)


def _topics(model: Selection, source: FigureSource) -> list[str]:
    drawing = draw(source, topics)
    table = drawing.table
    lead = (
        f"Of {counted(len(model.posts), 'post')}{' that pass a filter' * bool(model.filters)}, "
        f"{table['posts'].sum():,} are counted in {counted(len(table), 'topic')}."
    )
    if unfit := summarize(model)["fit_no_topic"]:
        lead += f" Posts that fit no topic: {unfit:,} ({percent(unfit / len(model.posts))})."
    if table["mixed"].any():
        lead += f" Where a topic is marked as mixed, {MIXED[0].lower()}{MIXED[1:]}"
    rows = [
        (topic_name(row.topic, row.label) + " (mixed)" * row.mixed, f"{row.posts:,}", ", ".join(row.words))
        for row in table.itertuples()
    ]
    return [_section("Topics", lead), _chart(drawing), _table(("Topic", "Posts", "Words"), rows)]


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


def _bursts(model: Selection, source: FigureSource, policy: Policy, pooled: Places) -> list[str]:
    if not (model.counted.period >= 0).any():
        return [_section("Bursts", "These posts have no times, so they have no timeline.")]
    found, labels = bursts(model), source.labels
    found = policy.redact(found.assign(where=found["where"].map(_pooled_names(model, pooled)).astype("str")))
    lead = (
        "A shared model holds no posts' words, so it cannot find bursts."
        if model.is_shared
        else f"{counted(len(found), 'burst')} found{f'; the strongest {_ROWS} are listed' * (len(found) > _ROWS)}."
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
    chart = _chart(draw(source, burst_figures.bursts))
    return [_section("Bursts", lead), chart, _table(("Peak", "Words", "Topic", "Authors", "Where"), rows)]


def _pooled_names(model: Selection, pooled: Places) -> dict[str, str]:
    """The name under which each of the model's places is published."""
    pairs = pd.DataFrame({"own": model.posts.place, "pool": model.posts.of(pooled.of_post)}).drop_duplicates()
    own, pool = pairs[pairs["pool"] >= 0].to_numpy().T
    return dict(zip(model.fit.corpus.places.table["name"][own], pooled.table["name"][pool], strict=True))


def _places(model: Selection, source: FigureSource, pooled: Places) -> list[str]:
    posts = model.counted.where(model.counted.place >= 0)
    if pooled.table.empty:
        why = f"have places from under {LEAST_AUTHORS} known authors" if len(posts) else "have no places"
        return [_section("Places", f"These posts {why}, so there is no map.")]
    places, labels = source.ask(leading_places), source.labels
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
    drawing = draw(source, place_figures.leading_places)
    chart = cast(Map, drawing.chart)
    chart = chart._replace(places=chart.places.assign(pooled=chart.places["name"].str.startswith(POOLED)))
    lead += "A diamond is a pool, at the centre of its area."
    return [_section("Places", lead), _chart(drawing._replace(chart=chart)), table]


def _quotes(model: Selection, policy: Policy, labels: Labels) -> list[str]:
    parts = [_section("Typical posts", "Word for word, except for what is masked.")]
    for topic in labels:
        parts.append(f"<h3>{html_text(_name(labels, topic))}</h3>")
        texts = policy.redact(typical_posts(model, topic, _QUOTES)[["text"]])["text"]
        parts += [f'<blockquote dir="auto">{html_text(text)}</blockquote>' for text in texts]
    return parts


def _name(labels: Labels, topic: int) -> str:
    return topic_name(topic, labels[topic])


def _section(heading: str, text: str) -> str:
    return f"<h2>{heading}</h2>" + "".join(f"<p>{html_text(part)}</p>" for part in text.split("\n\n"))


def _list(heading: str, items: Iterable[str]) -> str:
    return f"<h2>{heading}</h2><ul>{''.join(f'<li>{html_text(item)}</li>' for item in items)}</ul>"


def _chart(drawing: Drawing) -> str:
    buttons = [["zoomIn2d", "zoomOut2d", "resetScale2d"]]
    tools = "hover" if isinstance(drawing.chart, Map) else False
    config = {"displayModeBar": tools, "modeBarButtons": buttons, "displaylogo": False}
    html = for_paper(drawing).to_html(config, include_plotlyjs=False, full_html=False)
    return f'<div class="wide">{html}</div>'


def _table(headings: Sequence[str], rows: Sequence[Iterable[object]]) -> str:
    head = "".join(f"<th>{html_text(heading)}</th>" for heading in headings)
    body = "".join(f"<tr>{''.join(f'<td>{html_text(cell)}</td>' for cell in row)}</tr>" for row in rows)
    return f'<div class="wide"><table><tr>{head}</tr>{body}</table></div>' if rows else ""
