"""Families of near-identical posts, found in one pass."""

import numpy as np

from stbtm.corpus.tokens import Tokens
from stbtm.jit import compiled

JACCARD_OF_A_FAMILY = 0.6
_REMEMBERED_PER_WORD = 8
_TALLY_SLOTS = 4096


def find_families(word_sets: Tokens, group: np.ndarray, least_shared: int) -> np.ndarray:
    """For each post, the first post of its family: itself, or an earlier one of its group that is much like it.

    `word_sets` holds each post's distinct words, and a group's posts must be neighbours. A post is compared
    with the last few families that used each of its words, so the time is linear in the text.
    """
    vocabulary_size = int(word_sets.words.max(initial=0)) + 1
    recent = np.full((vocabulary_size, _REMEMBERED_PER_WORD), -1, np.int32)
    holder = np.full(vocabulary_size, -1, np.int32)
    tally = np.full((_TALLY_SLOTS, 2), -1, np.int32)
    family = np.arange(word_sets.posts, dtype=np.int32)
    _link(
        word_sets.offsets,
        word_sets.words,
        group.astype(np.int32),
        least_shared,
        recent,
        holder,
        tally,
        family,
    )
    return family


@compiled
def _link(
    offsets: np.ndarray,
    words: np.ndarray,
    group: np.ndarray,
    least_shared: int,
    recent: np.ndarray,
    holder: np.ndarray,
    tally: np.ndarray,
    family: np.ndarray,
) -> None:
    group_start = 0
    for post in range(len(family)):
        if group[post] != group[group_start]:
            group_start = post
        start, end = offsets[post], offsets[post + 1]
        if end - start < least_shared:
            continue
        for at in range(start, end):
            holder[words[at]] = post
        hits_to_compare = min(2, end - start)
        for at in range(start, end):
            for slot in range(_REMEMBERED_PER_WORD):
                other = recent[words[at], slot]
                if other < group_start or family[post] != post:
                    continue
                cell = other % _TALLY_SLOTS
                tally[cell, 1] = tally[cell, 1] + 1 if tally[cell, 0] == post else 1
                tally[cell, 0] = post
                if tally[cell, 1] < hits_to_compare:
                    continue
                shared = 0
                for theirs in range(offsets[other], offsets[other + 1]):
                    shared += holder[words[theirs]] == post
                together = end - start + offsets[other + 1] - offsets[other] - shared
                if shared >= least_shared and shared >= JACCARD_OF_A_FAMILY * together:
                    family[post] = other
        for at in range(start, end):
            moving = family[post]
            for slot in range(_REMEMBERED_PER_WORD):
                moving, recent[words[at], slot] = recent[words[at], slot], moving
                if moving == family[post]:
                    break
