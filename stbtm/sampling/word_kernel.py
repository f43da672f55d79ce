"""One sweep of collapsed Gibbs sampling for LDA, in which each word has a topic and an author is a document."""

import numpy as np
from numpy import uint64

from stbtm.sampling.draws import draw_topic, kernel, uniform
from stbtm.sampling.lanes import LANES, load, load_counts, one_hot, power_of_two, spread, store
from stbtm.sampling.layout import TOPIC_WORDS
from stbtm.sampling.state import Assignments, Constants, Posts, Scratch


@kernel
def sweep_words(
    posts: Posts,
    state: Assignments,
    counts: np.ndarray,
    model: Constants,
    scratch: Scratch,
    random: np.uint64,
) -> None:
    totals = TOPIC_WORDS * model.width
    for post in range(uint64(len(posts.patterns))):
        author = posts.source_rows[post, 0]
        for at in range(uint64(posts.starts[post]), uint64(posts.starts[post + uint64(1)])):
            word, old = posts.word_rows[at], uint64(state.topics[at])
            lane_totals = spread(0)
            for block in range(0, model.topics, LANES):
                own = one_hot(np.int64(old) - block)
                lane_totals += (
                    (load_counts(counts, author + block) - own + model.topic_priors[0])
                    * (load_counts(counts, word + block) - own + model.word_prior)
                    * power_of_two(load(scratch.first_exponents, block))
                    / (load_counts(counts, totals + block) - own + model.word_prior_sum)
                )
                store(scratch.weights, block, lane_totals)
            random, chance = uniform(random)
            topic = draw_topic(scratch, lane_totals, chance)
            for row in (uint64(author), uint64(word), uint64(totals)):
                counts[row + old] -= 1
                counts[row + topic] += 1
            state.topics[at] = topic
