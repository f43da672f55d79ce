"""The models' joint probability, written as the papers' generative story and sharing nothing with the kernels.

A Dirichlet-multinomial is an urn: each draw has the chance (its count so far + prior) / (all so far + mass).
"""

from collections import Counter
from math import log
from typing import NamedTuple


class Post(NamedTuple):
    words: tuple  # ascending
    user: int = 0
    place: int = -1
    time: int = -1
    behavior: int = 0


class Urns:
    def __init__(self, without=None):
        self.drawn, self.log_probability, self.without = Counter(), 0.0, without

    def draw(self, urn, outcome, outcomes, prior):
        if urn[0] != self.without:
            self.log_probability += log(
                (self.drawn[urn, outcome] + prior) / (self.drawn[urn] + outcomes * prior)
            )
        self.drawn[urn, outcome] += 1
        self.drawn[urn] += 1


def sources_of(post, kind):
    return [x for x, value in enumerate(post[1:4]) if x == 0 or (kind == "stbtm" and value >= 0)]


def log_joint(kind, posts, sizes, topics, priors, z, x, y, without=None, meaning=None):
    """z has a topic for each post, or under LDA for each word. `without` names a factor to leave out.

    `meaning` is κ μ_k·e, for each post and topic.
    """
    urns, per_word = Urns(without), iter(z if kind == "lda" else y)
    for number, post in enumerate(posts):
        if kind == "lda":
            for word, topic in zip(post.words, per_word, strict=False):
                urns.draw(("topic", post.user), topic, topics, priors.user)
                urns.draw(("word", topic), word, sizes.words, priors.word)
            continue
        topic, source, available = z[number], x[number], tuple(sources_of(post, kind))
        urns.draw(("source", available), source, len(available), priors.source)
        urns.draw(("topic", source, post[1 + source]), topic, topics, priors[source])
        if meaning is not None and without != "meaning":
            urns.log_probability += meaning[number][topic]
        if kind != "tlda":
            urns.draw(("behavior", topic), post.behavior, sizes.behaviors, priors.behavior)
        for word, topical in zip(post.words, per_word, strict=False):
            urns.draw(("switch",), topical, 2, priors.switch)
            if topical:
                urns.draw(("word", topic), word, sizes.words, priors.word)
            else:
                urns.draw(("background",), word, sizes.words, priors.background)
    return urns.log_probability
