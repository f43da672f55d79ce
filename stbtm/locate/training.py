"""Fitting the locator: gather evidence without some posts, and weigh it by how well it places them."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from stbtm.corpus.blocks import Words
from stbtm.corpus.columns import rows_where, tally
from stbtm.corpus.corpus import Corpus
from stbtm.corpus.own_places import is_check_in
from stbtm.corpus.repeats import Status
from stbtm.locate.evidence import (
    LEVELS,
    Evidence,
    Queries,
    TrainingPosts,
    gather_evidence,
    near_places,
    nested_regions,
)
from stbtm.locate.gazetteer import Gazetteer, build_gazetteer
from stbtm.locate.locator import AuthorHistory, Locator, chunks, fit_shrinkage, make_queries
from stbtm.model.blend import Examples, fit_weights, make_examples
from stbtm.model.fit import Fit
from stbtm.model.memory import MOST_POSTS_LEARNED
from stbtm.progress import Progress, ProgressCallback

_PARTS, _MOST_ROUNDS = 4, 2  # each round holds out one part of the authors
EXAMPLES_PER_AUTHOR = 25  # so that prolific accounts do not set the weights
_MOST_EXAMPLES, _FEWEST_EXAMPLES = 8000, 1000  # by unseen authors; half as many by known ones
_MOST_CELLS = 40_000_000  # examples by places
_SHARE_TO_TRY, _MOST_TO_TRY = 0.02, 200
_PULL_OF_A_LOCAL_NAME = 3

# Where fitting starts, and stays when there is little to learn from.
_TEXT_WEIGHTS = {
    f"{name} {level}": weight
    for name, weight in (("words", 0.3), ("handles", 0.5))
    for level in range(LEVELS)
} | {"words nearby": 0.8, "handles nearby": 0.7, "meaning": 0.15}
_WEIGHTS = {"popularity": 1.0, "topics": 0.7, "named places": 3.0, "time": 0.1, **_TEXT_WEIGHTS}
_KNOWN_AUTHOR_WEIGHTS = {name: weight / 2 for name, weight in _WEIGHTS.items()} | {
    "been there": 2.0,
    "own posts": 0.7,
    "own region": 0.2,
    "own hours": 0.3,
    "within the hour": 2.0,
    "that day": 2.0,
}


def fit_locator(fit: Fit, words: Words, progress: ProgressCallback) -> Locator | None:
    corpus, store, inference = fit.corpus, fit.store, fit.inference
    if corpus.sizes.places == 0:
        return None
    progress(Progress("Learning to locate posts"))
    random = np.random.default_rng([fit.settings.seed, 1])
    regions, gazetteer = nested_regions(corpus.places.table), build_gazetteer(corpus.places.table)
    near, word_vectors = near_places(corpus.places.table), fit.vectors.words if fit.vectors else None
    start, known_start = (
        {name: weight for name, weight in weights.items() if name != "meaning" or fit.vectors}
        for weights in (_WEIGHTS, _KNOWN_AUTHOR_WEIGHTS)
    )
    placed = rows_where(corpus.places.of_post >= 0)
    held_out = _some_of_each_author(corpus, placed, _SHARE_TO_TRY, _MOST_TO_TRY, random)
    pool = np.sort(
        random.permutation(np.delete(placed, np.searchsorted(placed, held_out)))[:MOST_POSTS_LEARNED]
    )
    wanted = int(np.clip(_MOST_CELLS // regions.shape[1], _FEWEST_EXAMPLES, _MOST_EXAMPLES))
    part = random.integers(_PARTS, size=corpus.author_group.max() + 1).astype(np.int8)[corpus.author_group]

    def evidence_from(rows: np.ndarray) -> Evidence:
        gather = partial(gather_evidence, len(inference.topic_shares), regions, near, word_vectors)
        [evidence] = words.map(gather, [rows], TrainingPosts.of(fit))
        return evidence

    def typed(rows: np.ndarray) -> Queries:
        """As users would ask: no check-ins, and half of them without a time."""
        texts = store.take(rows, ["text"])["text"]
        texts = texts[~is_check_in(texts)]
        rows, timed = texts.index.to_numpy(), random.random(len(texts)) < 0.5
        posts = corpus.observations.take(rows)
        posts = posts._replace(tokens=corpus.written(rows), period=np.where(timed, posts.period, -1))
        time = np.where(timed, corpus.time[rows], np.datetime64("NaT", "us"))
        named = gazetteer.nearness(map(gazetteer.find, texts.tolist()))
        return make_queries(inference, posts, corpus.targets.take(rows), time, named)

    def examples(evidence: Evidence, queries: Queries, remains: np.ndarray | None) -> Iterator[Examples]:
        """By known authors, if there are posts that remain as their history."""
        usable = np.ones(len(queries.time), bool)
        if remains is not None:
            written = tally(corpus.author[remains], corpus.sizes.authors + 1)
            usable = written[queries.posts.author] > 0
        for rows in chunks(np.flatnonzero(usable), regions.shape[1]):
            some = queries.take(rows)
            # Of these few authors alone, as all that are asked about may have written much of the corpus.
            history = None if remains is None else AuthorHistory(corpus, remains, some.posts.author, regions)
            features = evidence.text_features(corpus, some) | evidence.other_features(corpus, some)
            features |= history.features(some) if history else {}
            yield make_examples(features, known_start if history else start, some.posts.place, random)

    unseen: list[Examples] = []
    known: list[Examples] = []
    for held in range(_MOST_ROUNDS):
        by_unseen = _some_of_each_author(corpus, pool[part[pool] == held], 1.0, wanted, random)
        by_known = _some_of_each_author(corpus, pool[part[pool] != held], 0.1, wanted // 2, random)
        remains = (corpus.places.of_post >= 0) & (part != held)
        remains[by_known] = remains[held_out] = False
        if remains[pool].any():
            evidence = evidence_from(pool[remains[pool]])
            unseen += examples(evidence, typed(by_unseen), None)
            known += examples(evidence, typed(by_known), remains)
            del evidence  # or two would be held at once
            wanted -= len(by_unseen)
        if wanted == 0:
            break
    evidence, names = evidence_from(pool), gazetteer.table
    # Where many posts from one place say "Taj Mahal", it is a casino or a restaurant there.
    borrowed = ~names["inside"] & (evidence.local_pull(corpus, names["key"].tolist()) > _PULL_OF_A_LOCAL_NAME)
    gazetteer = Gazetteer(names[~borrowed].reset_index(drop=True), corpus.places.table)
    weights = fit_weights(unseen, start), fit_weights(known, known_start)
    return Locator(evidence, gazetteer, *weights, fit_shrinkage(unseen, weights[0]), held_out)


def _some_of_each_author(
    corpus: Corpus, rows: np.ndarray, share: float, most: int, random: np.random.Generator
) -> np.ndarray:
    """At most that share and that many of the rows, without repeats, and only a few from any one author."""
    rows = random.permutation(rows[corpus.status[rows] == Status.FITTED])[: int(share * len(rows))]
    turn = pd.Series(rows).groupby(corpus.author_group[rows]).cumcount().to_numpy()
    return np.sort(random.permutation(rows[turn < EXAMPLES_PER_AUTHOR])[:most])
