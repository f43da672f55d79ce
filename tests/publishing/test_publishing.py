import json
import zipfile
from dataclasses import replace

import h3
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
import pytest
from made_up import themed_posts

import stbtm
from stbtm.model.post_store import PostRecorder, PostStore
from stbtm.places.tables import place_sizes
from stbtm.publishing.export import export
from stbtm.publishing.report import report
from stbtm.publishing.sharing import public_places, shareable

MARKUP = "</script><img src=x>"
POOL = h3.latlng_to_cell(47.6, -122.3, 5)
LONER = (-33.86123, 151.20456)


@pytest.fixture(scope="module")
def posts():
    """Three towns, five neighbors with a cell each, and one author far away."""
    posts = themed_posts(600)
    posts["id"] = [f"90071992547409{number:05}" for number in range(600)]
    posts["label"] = ["=1+1", "<r>&</r>", "secretnote"] * 200
    posts.loc[:99, "text"] += " @famousone author7 #author7"
    posts.loc[posts["user"] == "author9", "text"] += " pettortoise"
    homes = [h3.cell_to_latlng(cell) for cell in h3.cell_to_children(POOL)[:5]]
    for number, (lat, lon) in enumerate([*homes, LONER]):
        posts.loc[posts["user"] == f"author{number}", ["lat", "lon"]] = lat + 0.001, lon
    return posts


@pytest.fixture(scope="module")
def model(posts):
    return stbtm.fit(
        posts, topics=3, sweeps=40, places="h3:6", keep_handles=True, min_authors=1, name="by @author7"
    )


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet"])
def test_exported_posts_follow_edits_across_batches(model, posts, tmp_path, monkeypatch, ending):
    def in_two(store, columns):
        return store.take(np.arange(250), columns), store.take(np.arange(250, 600), columns)

    monkeypatch.setattr(PostStore, "batches", in_two)
    path = tmp_path / f"posts.{ending}"
    export(model.merge([0, 1]).rename(0, "=2+2").hide(2), path)
    read = {
        "csv": lambda: pd.read_csv(path, dtype={"id": str}),
        "xlsx": lambda: pd.read_excel(path, engine="calamine", dtype={"id": str}),
        "parquet": lambda: pd.read_parquet(path),
    }
    table, guard, shown = read[ending](), "'" * (ending == "csv"), model.fit.post_topic < 2
    assert table["id"].tolist() == posts["id"].tolist()
    assert table["topic"].fillna(-1).tolist() == np.where(shown, 0, -1).tolist()
    assert set(table["label"][shown]) == {guard + "=2+2"}
    assert set(table["set_aside"][~shown]) == {"its topic is hidden"}
    assert table["label_input"][:2].tolist() == [guard + "=1+1", "<r>&</r>"]


def test_what_xlsx_cannot_hold_is_refused_and_the_old_file_stays(model, tmp_path, monkeypatch):
    path = tmp_path / "posts.xlsx"
    path.write_text("old")
    monkeypatch.setattr("stbtm.publishing.workbook.LONGEST_TEXT", 30)
    with pytest.raises(stbtm.InputError, match="holds 30 characters"):
        export(model, path, overwrite=True)
    monkeypatch.setattr("stbtm.publishing.workbook.MOST_ROWS", 599)
    with pytest.raises(stbtm.InputError, match="holds 599 rows"):
        export(model, path)
    assert path.read_text() == "old"


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet"])
def test_the_other_tables_are_written(model, tmp_path, ending):
    read = {"csv": pd.read_csv, "parquet": pd.read_parquet}.get(ending)
    for table, rows in {"topics": 3, "authors": 60, "places": 12, "bursts": len(model.bursts())}.items():
        export(model, path := tmp_path / f"{table}.{ending}", table)
        assert len(read(path) if read else pd.read_excel(path, engine="calamine")) == rows


def test_geojson_pools_neighbors_at_their_cells_centre_and_leaves_a_loner_out(model, tmp_path):
    export(model, tmp_path / "places.geojson")
    places = [
        each["properties"] for each in json.loads((tmp_path / "places.geojson").read_bytes())["features"]
    ]
    assert sorted(place["authors"] for place in places) == [5, 18, 18, 18]
    assert [place["place"] for place in places if place["pooled"]] == [POOL]
    for place in places:
        assert (place["lat"], place["lon"]) == pytest.approx(h3.cell_to_latlng(place["place"]), abs=1e-5)


@pytest.mark.parametrize("small, pooled", [(4, {}), (5, {"Other places": 5})])
def test_small_named_places_are_pooled_only_if_that_makes_five(small, pooled):
    posts = themed_posts(300, authors=20).drop(columns=["lat", "lon"])
    number = posts["user"].str.removeprefix("author").astype(int)
    posts["place"] = ("Home " + posts["user"]).where(number < small, "Town")
    model = stbtm.fit(posts, topics=2, sweeps=2)
    sizes = place_sizes(model, grouping=public_places(model))
    assert dict(zip(sizes["name"], sizes["authors"], strict=True)) == {"Town": 20 - small} | pooled


def test_the_report_keeps_labels_as_text_and_names_nobody(model, posts, tmp_path):
    page = body_of_report(model.rename(0, MARKUP).rename(1, "fans of @famousone"), tmp_path)
    assert "&lt;/script&gt;&lt;img src=x&gt;" in page
    assert "3 topics (seed 0" in page and "40 sweeps" in page and "2 named by hand" in page
    for private in ("<img", "famousone", "author7", "Sydney", "ynthetic", "<blockquote"):
        assert private not in page
    assert body_of_report(model, tmp_path, quotes=True).count("<blockquote") == 9


def body_of_report(model, folder, **options):
    report(model, folder / "report.html", **options)
    return (folder / "report.html").read_text("utf-8").split("<body>")[-1]


def test_the_report_masks_offensive_words_unless_asked(tmp_path):
    posts = themed_posts(200)
    posts["text"] = posts["text"].str.replace("bread|pizza|soup", "shitty", regex=True)
    model = stbtm.fit(posts, topics=3, sweeps=20)
    page = body_of_report(model, tmp_path, quotes=True)
    assert "s•••" in page and "shitty" not in page
    assert "shitty" in body_of_report(model, tmp_path, offensive=True)


def test_the_report_shows_no_word_of_one_author(tmp_path):
    posts = themed_posts(200)
    posts["text"] = np.where(posts["user"] == "author9", "pettortoise hibernates pizza", "pizza pasta")
    model = stbtm.fit(posts, topics=2, sweeps=5, min_authors=1)
    assert any("pettortoise" in words for words in model.topics()["words"])
    page = body_of_report(model, tmp_path)
    assert "pasta" in page and "pettortoise" not in page


def test_the_report_of_synthetic_posts_without_places_or_times_says_so(tmp_path):
    model = stbtm.fit(themed_posts(100)[["text"]], topics=2, sweeps=2, synthetic=True)
    page = body_of_report(model, tmp_path)
    assert "100 synthetic posts" in page and "have no places" in page and "have no times" in page


def unpacked(path):
    """Every byte of a saved model, with its compressed tables as text."""
    with zipfile.ZipFile(path) as archive:
        tables = [
            pq.read_table(archive.open(name)) for name in archive.namelist() if name.endswith("parquet")
        ]
    return path.read_bytes() + "".join(table.to_pandas().to_csv() for table in tables).encode()


def test_a_shared_file_holds_nothing_of_single_people(model, posts, tmp_path):
    edited = model.rename(0, "earlier name").rename(0, "kept")
    edited.save(tmp_path / "whole.stbtm")
    shareable(edited).save(tmp_path / "shared.stbtm")
    whole, shared = unpacked(tmp_path / "whole.stbtm"), unpacked(tmp_path / "shared.stbtm")
    texts = [posts["text"][0], posts["id"][0], "author7", "famousone", "secretnote", "pettortoise"]
    texts += ["earlier name", "151.20456", "-157.86\n", h3.latlng_to_cell(*LONER, 6)]
    arrays = [
        model.fit.corpus.tokens.of(0),
        model.fit.corpus.time[:1],
        model.fit.corpus.author[:20],
        model.fit.post_topic[:50],
    ]
    for secret in [text.encode() for text in texts] + [array.tobytes() for array in arrays]:
        assert secret in whole
        assert secret not in shared


def test_a_shared_model_reopens_with_the_same_counts_and_reads_new_posts(model, tmp_path):
    edited = model.merge([0, 1]).rename(0, "both")
    shareable(edited).save(tmp_path / "shared.stbtm")
    shared, new = stbtm.load(tmp_path / "shared.stbtm"), themed_posts(30, seed=1)[["text"]]
    assert shared.labels[0] == "both"
    assert shared.timeline()["posts"].tolist() == edited.timeline()["posts"].tolist()
    assert shared.behaviors()["reply"].tolist() == edited.behaviors()["reply"].tolist()
    assert shared.transform(new)["topic"].tolist() == edited.transform(new)["topic"].tolist()


def test_a_shared_model_does_not_tell_the_topic_of_a_lone_post_in_a_place_and_period():
    posts = themed_posts(300).assign(lat=40.0, lon=-100.0)
    posts["time"] = pd.date_range("2024-01-01", periods=300, tz="UTC")
    posts.loc[::2, "lat"] = 30.0
    model = stbtm.fit(posts, topics=3, sweeps=20, period="day")
    shared = shareable(model)
    pairs = [
        set(
            zip(
                each.fit.corpus.places.table["place"][each.fit.corpus.places.of_post],
                each.fit.corpus.periods.of_post,
                strict=True,
            )
        )
        for each in (model, shared)
    ]
    assert len(pairs[0] & pairs[1]) < 0.7 * 300  # half would by chance
    assert place_sizes(shared)["posts"].tolist() == place_sizes(model)["posts"].tolist()


def test_a_model_whose_posts_are_in_parts_publishes_the_same(model, tmp_path):
    halves = [PostRecorder(), PostRecorder()]
    for half, rows in zip(halves, np.split(np.arange(600), [250]), strict=True):
        list(half.record([model.fit.store.take(rows)]))
    parted = replace(
        model, fit=replace(model.fit, store=PostStore(*(half.store.parts[0] for half in halves)))
    )
    for name, each in (("whole", model), ("parted", parted)):
        export(each, tmp_path / f"{name}.parquet")
    assert pd.read_parquet(tmp_path / "parted.parquet").equals(pd.read_parquet(tmp_path / "whole.parquet"))
    quotes = [
        body_of_report(each, tmp_path, quotes=True).split("Typical posts")[1] for each in (model, parted)
    ]
    assert quotes[0] == quotes[1]


@pytest.mark.parametrize("name", ["export", "report", "share"])
def test_no_command_writes_over_its_model(themed_file, command, name):
    with pytest.raises(SystemExit, match=r"End it with|a full model"):
        command(
            name, themed_file, "-o", themed_file.parent / ".." / themed_file.parent.name / themed_file.name
        )
