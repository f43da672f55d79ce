"""One sweep of collapsed Gibbs sampling for the models with a topic per post. docs/papers.md has the formulas.

There are no flags: B-LDA is this kernel on posts without places and periods, and Twitter-LDA on posts that
also all have one behavior.

Posts go in batches: all are weighed and drawn, and then all are moved in the counts. A batch of one is the
exact sampler. In a larger one no post waits for the one before, so the processor works on many at once.
A post stays in the counts while it is weighed, and is taken out of each count as that is read.

Indices in the kernel's files are unsigned, which spares numba's test for negative ones.
"""

from typing import Any

import numpy as np
from numpy import uint64

from stbtm.sampling.compiling import inlined, kernel
from stbtm.sampling.draws import ONE, draw_topics
from stbtm.sampling.lanes import keep_loop_rolled
from stbtm.sampling.layout import TOPIC_WORDS
from stbtm.sampling.lists import list_marked
from stbtm.sampling.meaning import weigh_meaning
from stbtm.sampling.state import Assignments, Constants, Posts, Scratch, Work
from stbtm.sampling.switches import draw_sources, draw_word_switches, find_pulls, move_sources
from stbtm.sampling.topic_weights import list_topical_words, tabulate_totals, weigh_topics


@kernel
def sweep_posts(
    posts: Posts,
    state: Assignments,
    counts: np.ndarray,
    model: Constants,
    scratch: Scratch,
    random: np.uint64,
) -> None:
    work = Work(posts, state, counts, model, scratch)
    for start in range(0, len(state.topics), model.batch):
        first, size = uint64(start), uint64(min(model.batch, len(state.topics) - start))
        list_topical_words(work, first, size)
        tabulate_totals(posts.starts[first + size] - posts.starts[first + size - ONE], counts, model, scratch)
        find_pulls(work, first, size)
        weigh_topics(work, first, size)
        weigh_meaning(work, first, size)
        draw_topics(size, model, scratch, random)
        draw_sources(work, first, size, random + size)
        move_sources(work, first, size)
        _move_topics(work, first, size)
        random = draw_word_switches(work, first, size, random + size + size)


@inlined
def _move_topics(work: Work, first: Any, size: Any) -> None:
    posts, state, counts, model, scratch = work
    for slot in range(size):
        scratch.marks[slot] = scratch.drawn_topics[slot] != state.topics[first + slot]
    for item in range(list_marked(scratch.marks, size, uint64(1), scratch.chosen)):
        slot = scratch.chosen[item]
        post, new = first + slot, scratch.drawn_topics[slot]
        old, length = state.topics[post], scratch.list_starts[slot + ONE] - scratch.list_starts[slot]
        state.topics[post] = new
        _move(counts, posts.behavior_rows[post], old, new, 1)
        _move(counts, uint64(TOPIC_WORDS * model.width), old, new, length)
        for at in range(uint64(posts.starts[post]), uint64(posts.starts[post + ONE])):
            keep_loop_rolled()
            _move(counts, posts.word_rows[at], old, new, state.topical[at])


@inlined
def _move(counts: np.ndarray, row: Any, old_topic: Any, topic: Any, amount: Any) -> None:
    counts[row + old_topic] -= amount
    counts[row + topic] += amount
