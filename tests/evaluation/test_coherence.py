from collections import Counter
from itertools import combinations
from math import log

import numpy as np
import pandas as pd
import pytest
from made_up import THEMES, themed_posts

import stbtm
from stbtm.corpus.build import CorpusSettings, build_corpus
from stbtm.evaluation.coherence import Coherence, diversity
from stbtm.progress import ignore_progress


def coherence_of(posts):
    settings = CorpusSettings(min_authors=1)
    return Coherence(build_corpus([stbtm.read_posts(posts[["user", "text"]])], settings, ignore_progress))


def written(*posts):
    return coherence_of(pd.DataFrame(posts, columns=["user", "text"]))


def slow_npmi(posts, words, capped):
    counted, seen = [], set()
    for user, text in zip(posts["user"], posts["text"], strict=True):
        held = frozenset(text.split())
        if not (capped and len(held) >= 4 and held in seen):
            counted.append((user, held))
        seen.add(held)
    posts_of = Counter(user for user, _ in counted)

    def weight(*wanted):
        users = [user for user, held in counted if held >= set(wanted)]
        return sum(min(1, 20 / posts_of[user]) if capped else 1 for user in users)

    scores = []
    for one, other in combinations(words, 2):
        authors = {user for user, held in counted if held >= {one, other}}
        if not authors:
            scores.append(-1)
        elif capped and len(authors) < 3:
            scores.append(0)
        else:
            joint = weight(one, other) / weight()
            scores.append(log(joint * weight() ** 2 / weight(one) / weight(other)) / -log(joint))
    return np.mean(scores)


@pytest.mark.parametrize("capped", [True, False])
def test_npmi_matches_a_count_made_post_by_post(capped):
    posts = themed_posts(300, authors=12)
    posts = pd.concat([posts, posts[:30].assign(user="copier"), posts[:1].assign(text="surf snow")])
    words = [*THEMES["surf"].split()[:7], "snow", "ski", "unheard"]
    assert coherence_of(posts).npmi(words, capped) == pytest.approx(slow_npmi(posts, words, capped))


def test_one_accounts_template_scores_well_only_when_uncapped():
    coherence = written(*[("gauge", "tide inches")] * 30, *[(f"user{n}", "pizza oven") for n in range(5)])
    assert coherence.npmi(["tide", "inches"], capped=False) == pytest.approx(1)
    assert coherence.npmi(["tide", "inches"]) == 0
    assert coherence.npmi(["pizza", "oven"]) == pytest.approx(1)
    assert coherence.npmi(["pizza", "tide"]) == -1


def test_words_that_every_post_holds_score_one():
    assert written(*[(f"user{n}", "pizza oven") for n in range(5)]).npmi(["pizza", "oven"]) == 1


def test_a_single_word_has_no_coherence():
    assert np.isnan(written(("one", "pizza oven"), ("two", "pizza")).npmi(["pizza"]))


def test_diversity_is_the_share_of_distinct_words():
    assert diversity([["surf", "good"], ["snow", "good"]]) == 0.75
