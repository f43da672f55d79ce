"""One sweep of collapsed Gibbs sampling for LDA, in which each word has a topic and an author is a document.

As in `post_kernel`, a batch is weighed and drawn before it is moved. Here it holds one word from each of its
posts, so that no word misses a move of its neighbours.
"""

import numpy as np
from numpy import uint64

from stbtm.sampling.compiling import kernel
from stbtm.sampling.draws import ONE, draw_topics
from stbtm.sampling.lanes import load, load_counts, pick, spread, store
from stbtm.sampling.layout import LANES, TOPIC_WORDS
from stbtm.sampling.state import Assignments, Constants, Posts, Scratch
from stbtm.sampling.topic_weights import own_lane


@kernel
def sweep_words(
    posts: Posts,
    state: Assignments,
    counts: np.ndarray,
    model: Constants,
    scratch: Scratch,
    random: np.uint64,
) -> None:
    totals = uint64(TOPIC_WORDS * model.width)
    for start in range(0, len(posts.patterns), model.batch):
        first, end = uint64(start), uint64(min(start + model.batch, len(posts.patterns)))
        for position in range(uint64(posts.starts[end] - posts.starts[end - ONE])):
            while posts.starts[first] + position == posts.starts[first + ONE]:
                first += ONE  # the shorter posts come first, and are done
            for post in range(first, end):
                at = posts.starts[post] + position
                author, word, topic = posts.source_rows[post, 0], posts.word_rows[at], state.topics[at]
                sums = spread(0)
                for block in range(0, model.topics, LANES):
                    own = pick(own_lane(topic, block, model, scratch), spread(1), spread(0))
                    weight = (
                        (load_counts(counts, author + block) - own + model.topic_priors[0])
                        * (load_counts(counts, word + block) - own + model.word_prior)
                        * load(scratch.is_topic, block)
                        / (load_counts(counts, totals + block) - own + model.word_prior_sum)
                    )
                    store(scratch.weights, (post - first) * model.width + block, weight)
                    sums += weight
                store(scratch.lane_sums, (post - first) * uint64(LANES), sums)
            draw_topics(end - first, model, scratch, random)
            random += end - first
            for post in range(first, end):
                at, topic = posts.starts[post] + position, scratch.drawn_topics[post - first]
                old, state.topics[at] = state.topics[at], topic
                for row in (uint64(posts.source_rows[post, 0]), uint64(posts.word_rows[at]), totals):
                    counts[row + old] -= 1
                    counts[row + topic] += 1
