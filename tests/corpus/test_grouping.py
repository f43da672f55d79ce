from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from stbtm.corpus.grouping import number_keys, words_of_groups
from stbtm.corpus.tokens import Tokens
from stbtm.model.cache import Cache


@pytest.mark.parametrize(("keys", "largest"), [(0, 1), (500, 600), (500, 10**12)])
def test_keys_are_numbered_as_by_sorting(keys, largest):
    keys = np.random.default_rng(0).integers(largest, size=keys)
    for ours, sorting in zip(number_keys(keys), np.unique(keys, return_inverse=True), strict=True):
        np.testing.assert_array_equal(ours, sorting)


def test_a_groups_words_are_those_of_its_posts(monkeypatch):
    monkeypatch.setattr("stbtm.corpus.grouping.ENTRIES_PER_BLOCK", 7)
    random = np.random.default_rng(0)
    lengths, group = random.integers(5, size=100), random.integers(-1, 30, size=100)
    tokens = Tokens.from_lengths(lengths, random.integers(20, size=lengths.sum()))
    expected = np.zeros((32, 20), bool)
    for post in np.flatnonzero(group >= 0):
        expected[group[post], tokens.of(post)] = True
    blocks = [block.toarray() for block in words_of_groups(tokens, 20, group, 32)]
    assert len(blocks) > 5
    np.testing.assert_array_equal(np.vstack(blocks), expected)


def test_tables_do_not_depend_on_the_size_of_blocks(demo_model, monkeypatch):
    def tables(model):
        busiest = model.leading_places().nlargest(1, "posts")["place"].item()
        return model.topics(), model.timeline(), model.bursts(), model.place_words(busiest)

    whole = tables(demo_model)
    monkeypatch.setattr("stbtm.corpus.grouping.ENTRIES_PER_BLOCK", 1001)
    monkeypatch.setattr("stbtm.model.posts._POSTS_AT_ONCE", 1001)
    monkeypatch.setattr("stbtm.bursts.rising.WORDS_AT_ONCE", 1001)
    afresh = replace(demo_model, fit=replace(demo_model.fit, cache=Cache()))
    for in_blocks, at_once in zip(tables(afresh), whole, strict=True):
        assert len(at_once)
        pd.testing.assert_frame_equal(in_blocks, at_once, check_exact=True)
