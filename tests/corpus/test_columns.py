"""Columns that are made a run at a time, against the same made at once."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up import assert_same_model, themed_posts

import stbtm
from stbtm.corpus import columns
from stbtm.corpus.blocks import LocalWords, in_order
from stbtm.corpus.build import CorpusSettings, assemble_corpus
from stbtm.corpus.places import build_places
from stbtm.corpus.tokens import Tokens
from stbtm.progress import ignore_progress


@given(st.lists(st.integers(-1, 5), max_size=30), st.integers(1, 8))
def test_runs_give_what_numpy_does(values, run):
    ids = np.array(values, np.int32)
    rows = np.flatnonzero(ids >= 0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(columns, "ROWS_PER_RUN", run)
        np.testing.assert_array_equal(columns.rows_where(ids >= 0), rows)
        np.testing.assert_array_equal(columns.tally(ids, 6), np.bincount(ids[rows], minlength=6))
        assert columns.sorted_by(ids, rows).tolist() == sorted(rows, key=values.__getitem__)
        times = ids.astype("datetime64[us]")
        np.testing.assert_array_equal(columns.stored(times), times, strict=True)


@given(st.lists(st.lists(st.integers(0, 3), max_size=4), min_size=1, max_size=4))
def test_tokens_are_joined_as_in_memory(lengths):
    parts = [Tokens.from_lengths(np.array(some, int), np.arange(sum(some))) for some in lengths]
    for joined, expected in zip(columns.join_tokens(parts), Tokens.join(parts), strict=True):
        np.testing.assert_array_equal(joined, expected, strict=True)


def test_a_lost_connection_is_not_blamed_on_the_disk():
    def arriving():
        yield from (np.zeros(1), np.zeros(1))
        raise OSError("Timed out")

    with pytest.raises(OSError, match="Timed out"):
        columns.join_column(arriving())


@pytest.mark.parametrize("places", ["name", "h3:5"])
def test_the_model_does_not_depend_on_the_length_of_a_run(monkeypatch, places):
    posts = themed_posts(600).assign(place=lambda posts: posts["theme"].where(posts.index % 4 > 0))
    posts.loc[::9, "user"], posts.loc[::7, "lat"], posts.loc[::11, "time"] = None, np.nan, pd.NaT
    posts.loc[::5, "text"] = "the same words as others wrote @author1"
    options = {"topics": 3, "sweeps": 5, "places": places}
    at_once = stbtm.fit(posts, **options)
    monkeypatch.setattr(columns, "ROWS_PER_RUN", 70)
    in_runs = stbtm.fit(posts, **options)
    assert_same_model(in_runs, at_once)
    pd.testing.assert_frame_equal(in_runs.repeats(), at_once.repeats())
    pd.testing.assert_frame_equal(in_runs.fit.corpus.places.table, at_once.fit.corpus.places.table)


def test_a_place_of_more_than_a_block_keeps_its_middle_and_costs_the_others_nothing(monkeypatch):
    random = np.random.default_rng(0)
    town = random.choice(4, 2000, p=[0.9, 0.04, 0.04, 0.02])
    lat, lon = 40 + town + random.normal(0, 0.01, 2000), -90 + random.normal(0, 0.01, 2000)
    given = lat, lon, pd.Series(town).astype("str"), np.arange(2000), "name"
    whole = build_places(*given).table
    monkeypatch.setattr("stbtm.corpus.blocks.POSTS_PER_BLOCK", 200)
    thinned = build_places(*given).table
    pd.testing.assert_frame_equal(thinned[1:], whole[1:], check_exact=True)
    assert 0 < abs(thinned["lat"][0] - whole["lat"][0]) < 0.003


class WordsOnDisk(LocalWords):
    """As a cluster's client has them."""

    def renumber(self, new_ids):
        self.tokens = columns.join_tokens(self.map(lambda some: some.renumber(new_ids), in_order(self.posts)))


def peak_of_assembling(posts):
    random = np.random.default_rng(0)

    def names(prefix, count):
        return pd.Categorical.from_codes(
            random.integers(count, size=posts), [f"{prefix}{n}" for n in range(count)]
        )

    town, spoken = random.integers(40, size=posts), random.integers(300, size=(posts, 4))
    spoken[1::3] = spoken[::3][: len(spoken[1::3])]  # two posts in three share their text
    facts = pd.DataFrame(
        {
            "time": pd.to_datetime(1.7e9 + random.integers(10**6, size=posts), unit="s", utc=True).as_unit(
                "us"
            ),
            "date_only": False,
            "lat": 35 + town / 10,
            "lon": -90 + town / 10,
            "user": names("author", 50),
            "place": names("town", 40),
            "behavior": names("kind", 3),
            "targets": names("author", 50),
        }
    )
    words = WordsOnDisk(Tokens.from_lengths(np.full(posts, 4), spoken.ravel()), threads=1)
    spellings = pd.Index([f"word{n}" for n in range(300)])
    tracemalloc.start()
    try:
        assemble_corpus(words, spellings, facts, CorpusSettings(places="h3:5"), ignore_progress)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_a_corpus_is_assembled_in_under_25_bytes_a_post(monkeypatch):
    monkeypatch.setattr(columns, "ROWS_PER_RUN", 5_000)
    monkeypatch.setattr("stbtm.corpus.blocks.POSTS_PER_BLOCK", 5_000)
    monkeypatch.setattr("stbtm.corpus.vocabulary._POSTS_TO_TELL_LANGUAGES", 1_000)
    peak_of_assembling(1_000)  # loads the towns and the kernels
    assert peak_of_assembling(200_000) < 25 * 200_000
