"""Marked handles, addresses and coordinates are planted in synthetic posts, and sought at every door."""

import io
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from crawling import Crawler, content_of, numbers_in
from made_up import themed_follows, themed_posts

import stbtm
from stbtm.plotting import paper_figure
from stbtm.ui.figure_dialog import Recipe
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


@pytest.fixture
def crawler(visit, workspace, monkeypatch, posts):
    rows = pd.concat([posts, posts[:1].assign(text="")])  # the audit quotes the record that it leaves out
    workspace.keep_uploads([(f"{NAME}.csv", io.BytesIO(rows.to_csv(index=False).encode()))])
    return Crawler(visit, workspace, monkeypatch)


def exported(crawler):
    """The figures and tables that the view's Export buttons would give."""
    drawings = [each.on_paper() if isinstance(each, Recipe) else each for each in crawler.figures.values()]
    figures = [*map(paper_figure, drawings)]
    specs = "".join(figure.to_json() for figure in figures)
    return "\n".join([specs, numbers_in(specs), *(figure.table.to_csv() for figure in figures)])


@pytest.mark.parametrize("page", PAGES)
def test_no_view_shows_a_mark_while_presenting(crawler, page):
    views = 0
    for steps, app in crawler.views(page, present="1"):
        assert not marks_in(content_of(app) + exported(crawler)), steps
        views += 1
    assert views > 1 or page == "overview"  # which has no control


def test_the_same_crawl_finds_every_mark_when_not_presenting(crawler):
    unseen = set(MARKS)
    for _, app in (view for page in reversed(PAGES) for view in crawler.views(page)):
        unseen -= marks_in(content_of(app)).keys()
        if not unseen:
            break
    assert not unseen


def test_a_filter_that_was_set_before_shows_no_mark(crawler):
    chosen = '{"places":["Denver"],"column":["account"],"values":["acct770","acct771","acct772"]}'
    for page in PAGES:
        app = crawler.visit(page, present="1", filter=chosen)
        app.query_params.clear()  # the link holds it still
        assert marks_in(content_of(app) + exported(crawler)) == {}, page


@pytest.mark.parametrize("present", ["0", "1"])
def test_the_code_names_the_filter_unless_presenting(crawler, present):
    app = crawler.visit("topics", present=present, filter='{"column":["account"],"values":["acct770"]}')
    app.query_params.clear()
    app.session_state["show-code"] = True
    app.button("export-topics").click().run()
    assert "Export the figure" in content_of(app)
    assert ["acct770" in code.value for code in app.code] == ([] if present == "1" else [True])
    assert bool(marks_in(content_of(app))) == (present == "0")


def test_a_maps_download_never_has_the_point_where_people_posted(crawler):
    assert "coordinate" in marks_in(content_of(crawler.visit("places")))
    files = exported(crawler)
    assert ",lat," in files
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
