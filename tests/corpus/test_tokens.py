import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from stbtm.corpus.tokens import Tokens, sum_rows

POSTS = st.lists(st.lists(st.integers(0, 6), max_size=6), min_size=1, max_size=8)


def as_tokens(posts):
    words = np.array([word for post in posts for word in post], np.int32)
    return Tokens.from_lengths(np.array([len(post) for post in posts]), words)


def as_lists(tokens):
    return [tokens.of(post).tolist() for post in range(tokens.posts)]


@given(POSTS)
def test_flat_arrays_behave_as_lists_do(posts):
    tokens, backwards = as_tokens(posts), np.arange(len(posts))[::-1]
    assert as_lists(tokens.take(backwards)) == posts[::-1]
    assert as_lists(tokens.below(4)) == [[word for word in post if word < 4] for post in posts]
    assert as_lists(tokens.sorted()) == [sorted(post) for post in posts]
    assert as_lists(tokens.distinct()) == [sorted(set(post)) for post in posts]
    assert as_lists(tokens) == posts


@given(POSTS)
def test_rows_are_summed_by_group(posts):
    group = np.arange(len(posts)) % 3 - 1
    expected = np.zeros((3, 7))
    for post, words in enumerate(posts):
        for word in words:
            expected[group[post], word] += 1
    assert (sum_rows(as_tokens(posts).counts(7), group, 2).toarray() == expected[:2]).all()
