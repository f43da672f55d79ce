"""Marked handles, addresses and coordinates are planted in synthetic posts, and sought at every door.

The crawl tries the widgets that it meets, so a new view is covered without being listed here.
"""

import base64
import io
import re
import time
import zipfile

import numpy as np
import pandas as pd
import pytest
import streamlit as st
from made_up import themed_follows, themed_posts
from streamlit.proto.WidgetStates_pb2 import WidgetState
from streamlit.testing.v1.element_tree import Widget

import stbtm
from stbtm.ui.navigation import PAGES

MARKS = {
    "handle": "secret",
    "address": "zebra lane",
    "phone": "2125550199|0013 8000",
    "swearing": "bullshit",
    "account id": "acct77",
    "coordinate": r"21\.313[34]|157\.864[23]|39\.747[12]|104\.993[12]|41\.886[12]|87\.637[12]",
}
HOMES = {21.31: (21.31337, -157.86427), 39.74: (39.74717, -104.99317), 41.88: (41.88617, -87.63717)}
FLAT = "@secret_0's flat, 12 Zebra Lane"
NAME = "secretmary_tweets of @secret_3"
# These change the workspace, or leave the page. The files that "Make" writes are read by tests of their own.
NOT_PRESSED = re.compile(
    "Cancel|Delete|Discard|Explore|Fit|Hide|Make|Merge|Open$|Refit|Remove|Rename|Undo|Use another"
)
MOST_OPTIONS = 8  # of a longer list, the first and the last are tried


def marks_in(content):
    """Each with what surrounds it."""
    content = content.lower()
    found = {mark: re.search(pattern, content) for mark, pattern in MARKS.items()}
    return {mark: content[max(at.start() - 60, 0) : at.end() + 30] for mark, at in found.items() if at}


def handle(names):
    return names.str.replace("author", "secret_").replace("secret_1", "secretmary")


@pytest.fixture(scope="module")
def posts():
    posts = themed_posts(700, authors=30)
    burst = themed_posts(300, authors=30, seed=1).query("theme == 'surf'")
    burst = burst.assign(
        time=pd.Timestamp("2024-03-12 12:00", tz="UTC"), text=burst["text"] + " shark bullshit"
    )
    posts = pd.concat([posts, burst], ignore_index=True)
    posts["user"] = handle(posts["user"])
    posts["account"] = "acct77" + (posts["user"].factorize()[0] % 3).astype(str).astype(object)
    posts["place"] = posts["lat"].map({21.31: FLAT, 39.74: "Denver"})  # the third town goes by its cell
    posts[["lat", "lon"]] = posts["lat"].map(HOMES).tolist()
    for start, planted in enumerate(
        ["bullshit @secret_2", "at 12 Zebra Lane", "tel2125550199 RT@secretmary", "138 0013 8000 secret_4"]
    ):
        posts.loc[start::5, "text"] += f" {planted}"
    posts.loc[4::5, "text"] += " 21.31337, -157.86427 https://example.org/secret_5"
    return posts


@pytest.fixture(scope="module")
def model(posts):
    follows = themed_follows(36).apply(handle)  # six of these accounts never post
    model = stbtm.fit(posts, topics=3, sweeps=10, places="name", name=NAME).with_follows(follows)
    assert len(model.bursts())
    model = model.with_theme("bullshit of @secret_2", "surf waves at 12 Zebra Lane, by @secret_2")
    return model.rename(0, "bullshit by @secret_2")


@pytest.fixture(scope="module")
def themed_file(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("marked") / "marked.stbtm"
    model.save(path)
    return path


class Crawler:
    def __init__(self, visit, workspace, monkeypatch):
        self.visit, self.workspace, self.downloads, self.tried = visit, workspace, {}, set()
        download_button = st.download_button

        def recorded(label, data, *args, key=None, **options):
            if str(key).startswith("data-of-"):
                self.downloads[key] = data
            return download_button(label, data, *args, key=key, **options)

        monkeypatch.setattr(st, "download_button", recorded)

    def views(self, page, **query):
        """The steps that lead to each view, and all that it sends to the browser."""
        return self._walk(self.visit(page, **query), (page,))

    def downloaded(self):
        files = [self.downloads.pop(key)() for key in list(self.downloads)]
        return "\n".join(file.decode() if isinstance(file, bytes) else file for file in files)

    def _walk(self, app, steps):
        while self.workspace.jobs.busy() or app.get("progress"):
            time.sleep(0.05)
            if not self.workspace.jobs.busy():
                app.run()
        assert not app.exception, steps
        yield steps, "\n".join([content_of(app), self.downloaded()])
        new = {name: values for name, (_, values) in controls_of(app).items() if name not in self.tried}
        self.tried |= new.keys()
        for name, values in reversed(new.items()):  # those at the top may replace what lies below
            for value in values:
                if self._use(app, name, value) and (value is not values[-1] or name[0] == "button"):
                    yield from self._walk(app, (*steps, (name, value)))

    def _use(self, app, name, value):
        if (control := controls_of(app).get(name)) is None:
            self.tried.discard(name)  # for when it is met again
            return False
        control[0](value)
        app.run()
        return True


def controls_of(app):
    """For each widget, how to set it and the values to try. The last puts it back as it was."""
    controls = {}
    for node in app.main:
        if node.type == "tab_container" and node.proto.tab_container.id:  # tabs that are drawn when opened
            key = node.proto.tab_container.id.split("-", 2)[2]
            labels = [tab.label for tab in node.children.values()]
            controls["tabs", key] = (
                (lambda label, key=key: app.session_state.__setitem__(key, label)),
                [*labels[1:], labels[0]],
            )
        if not isinstance(node, Widget) or node.disabled or str(node.key).startswith(("present", "filter")):
            continue
        name = node.type, node.label
        if node.type == "button" and not NOT_PRESSED.match(node.label):
            controls[name] = (lambda _, node=node: node.click()), [None]
        elif node.type in ("toggle", "checkbox"):
            controls[name] = node.set_value, [not node.value, node.value]
        elif node.type == "text_input":
            controls[name] = node.set_value, ["surf", node.value]
        elif node.type in ("button_group", "radio", "selectbox", "select_slider"):
            controls[name] = options_of(node)
    return controls


def options_of(node):
    """AppTest knows the options only as they are shown, so they are sent as a browser would."""

    def pick(option):
        state = WidgetState(id=node.id)
        if node.type not in ("selectbox", "radio"):
            state.string_array_value.data[:] = [option] if option else []
        elif option:
            state.string_value = option
        node.__class__ = type("Picked", (type(node),), {"_widget_state": state})

    state = node._widget_state
    shown = [*state.string_array_value.data, state.string_value][0]
    options = [option for option in node.options if option != shown]
    return pick, [*(options if len(options) <= MOST_OPTIONS else [options[0], options[-1]]), shown]


def content_of(app):
    protos = "\n".join(str(node.proto) for node in app.main if hasattr(node, "proto"))
    protos = re.sub(r'(?m)^ *id: ".*', "", protos)  # a widget's key is not shown
    specs = "".join(chart.proto.spec for chart in app.get("plotly_chart"))
    packed = re.findall(r'"dtype": ?"(f[48])", ?"bdata": ?"([^"]*)"', specs.replace(r"\u002f", "/"))
    numbers = [str(np.frombuffer(base64.b64decode(data), kind).tolist()) for kind, data in packed]
    tables = [table.value.to_csv() for table in (*app.dataframe, *app.table)]
    return "\n".join([protos, *numbers, *tables, str(app.query_params)])


@pytest.fixture
def crawler(visit, workspace, monkeypatch, posts):
    rows = pd.concat([posts, posts[:1].assign(text="")])  # the audit quotes the record that it leaves out
    workspace.keep_uploads([(f"{NAME}.csv", io.BytesIO(rows.to_csv(index=False).encode()))])
    return Crawler(visit, workspace, monkeypatch)


@pytest.mark.parametrize("page", PAGES)
def test_no_view_shows_a_mark_while_presenting(crawler, page):
    views = 0
    for steps, content in crawler.views(page, present="1"):
        assert not marks_in(content), steps
        views += 1
    assert views > 1


def test_the_same_crawl_finds_every_mark_when_not_presenting(crawler):
    unseen = set(MARKS)
    for _, content in (view for page in reversed(PAGES) for view in crawler.views(page)):
        unseen -= marks_in(content).keys()
        if not unseen:
            break
    assert not unseen


def test_a_filter_that_was_set_before_shows_no_mark(crawler):
    chosen = '{"places":["Denver"],"column":["account"],"values":["acct770","acct771","acct772"]}'
    for page in PAGES:
        app = crawler.visit(page, present="1", filter=chosen)
        app.query_params.clear()  # the link holds it still
        assert marks_in(content_of(app)) == {}, page


def test_a_maps_download_never_has_the_point_where_people_posted(crawler):
    assert "coordinate" in marks_in(content_of(crawler.visit("places")))
    files = crawler.downloaded()
    assert '"lat"' in files
    assert "coordinate" not in marks_in(files)


@pytest.mark.parametrize("quotes", [False, True])
def test_the_report_has_no_mark(model, tmp_path, quotes):
    model.report(tmp_path / "report.html", quotes=quotes)
    report = (tmp_path / "report.html").read_text()
    assert "Denver" in report and ("<blockquote" in report) == quotes
    assert marks_in(report) == {}


def unpacked(path):
    """A model's bytes, and its arrays and tables as text."""
    parts = [path.read_bytes().decode("latin-1")]
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            parts.append((content := archive.read(name)).decode("latin-1"))
            if name.endswith(".parquet"):
                parts.append(pd.read_parquet(io.BytesIO(content)).to_csv())
            elif name.endswith(".npy"):
                parts.append(str(np.load(io.BytesIO(content)).tolist()))
    return "\n".join(parts)


def test_a_shared_model_has_no_mark_but_swearing(model, themed_file, tmp_path):
    model.shareable().save(tmp_path / "shared.stbtm")
    assert marks_in(unpacked(themed_file)).keys() == MARKS.keys()
    assert marks_in(unpacked(tmp_path / "shared.stbtm")).keys() <= {"swearing"}
